#!/bin/sh
# Runs c-tests/ under AddressSanitizer, with leak checks, and then under ThreadSanitizer.
# SANITIZERS picks one of "address" and "thread". Arguments go to the C tests.
#
# The library is instrumented, and so is Rust's own: ThreadSanitizer has to see inside its locks.
set -eu
cd "$(dirname "$0")/.."

triple=$(uname -m)-unknown-linux-gnu
rustup --quiet component add rust-src

unset C_TESTS_STOCK
export ASAN_OPTIONS=detect_leaks=1:detect_stack_use_after_return=1:allocator_may_return_null=1
export TSAN_OPTIONS=halt_on_error=1:die_after_fork=0:atexit_sleep_ms=0:allocator_may_return_null=1

for sanitizer in ${SANITIZERS:-address thread}; do
  folder=$PWD/target/sanitizers/$sanitizer
  RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zsanitizer=$sanitizer" \
    cargo build --package uvite --lib -Zbuild-std --target "$triple" --target-dir "$folder"

  # gcc's runtime is too old for Rust's code, so Rust's stands in under gcc's name.
  short=$(printf %.1s "$sanitizer")san
  ln -sf "$(rustc --print target-libdir)/librustc-stable_rt.$short.a" "$folder/lib$short.a"

  # Fault injection starts thousands of processes, few of which have threads that meet.
  left_out=
  [ "$sanitizer" = address ] || left_out=--skip=faults_

  C_TESTS_LIB=$folder/$triple/debug C_TESTS_CC=gcc C_TESTS_CXX=g++ \
    C_TESTS_CFLAGS="-fsanitize=$sanitizer -static-lib$short -L$folder -rdynamic" \
    cargo test --package uvite --test c_tests -- $left_out "$@"
done
