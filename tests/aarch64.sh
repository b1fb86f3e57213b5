#!/bin/sh
# Builds for aarch64, compares its headers with stock's, and runs c-tests/ under qemu-user.
# Arguments go to the C tests. The C cross compiler comes from conda-forge.
set -eu
cd "$(dirname "$0")/.."

for tool in micromamba rustup qemu-aarch64; do
  command -v $tool > /dev/null || { echo "$tool is not on PATH" >&2; exit 1; }
done
stock=$(python3 scripts/conda_env.py)
tools=${UVITE_CROSS_ENV:-$PWD/target/cross}
triple=aarch64-unknown-linux-gnu
cross=$tools/bin/aarch64-conda-linux-gnu-

[ -x "${cross}g++" ] || micromamba create --yes --quiet --override-channels --channel conda-forge \
  --prefix "$tools" gxx_impl_linux-aarch64
rustup --quiet target add $triple

CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=${cross}gcc \
  make TARGET=$triple CROSS="$cross" PROFILE=release

stage=${CARGO_TARGET_DIR:-target}/$triple/release/stage
export C_TESTS_LIB=$stage/lib C_TESTS_INCLUDE=$stage/include
export C_TESTS_CC="${cross}gcc" C_TESTS_CXX="${cross}g++" C_TESTS_RUNNER=qemu-aarch64
export QEMU_LD_PREFIX="$tools/aarch64-conda-linux-gnu/sysroot"
export QEMU_SET_ENV="LD_LIBRARY_PATH=$(dirname "$("${cross}g++" -print-file-name=libstdc++.so.6)")"
unset C_TESTS_STOCK

"$stock/bin/python" -m unittest tests.install.test_headers tests.install.test_ffi_header
cargo test --test c_tests -- "$@"
