# Everyday commands. docs/install.md describes installing.

ifneq ($(shell uname -s),Linux)
$(error uvite supports Linux only: not macOS, the BSDs or Windows)
endif

PREFIX ?= /opt/uvite
DESTDIR ?=
# PROFILE=dev builds faster.
PROFILE = release
CARGO ?= cargo
PYTHON ?= python3
export PREFIX DESTDIR

# To build for the other processor, set TARGET to its Rust triple and CROSS to its tools' prefix.
TARGET =
CROSS =
ARCH := $(if $(TARGET),$(firstword $(subst -, ,$(TARGET))),$(shell uname -m))

TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
OUT := $(TARGET_DIR)/$(if $(TARGET),$(TARGET)/)$(patsubst dev,debug,$(PROFILE))
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)

.PHONY: all run test test-programs test-install test-aarch64 test-sanitizers test-loom soak bench headers check-headers lint \
	install uninstall dist clean
.DELETE_ON_ERROR:

all:
include packaging/stage.mk
all: $(STAGED)

run: $(OUT)/tour
	@$(OUT)/tour

$(OUT)/tour: ffi-examples/tour.c $(STAGE)/lib/libuv.so
	$(CC) -Wall -Wextra $(CFLAGS) -Iinclude $< -o $@ -L$(STAGE)/lib -luv \
		-Wl,--disable-new-dtags,-rpath,'$$ORIGIN/stage/lib'

test:
	$(CARGO) test --workspace

test-programs: all
	$(PYTHON) tests/programs/run.py

# A new user's trials. They run on conda-forge's Python, which has cffi.
test-install:
	"$$($(PYTHON) scripts/conda_env.py)/bin/python" -m unittest discover -v -t . -s tests/install

test-aarch64:
	tests/aarch64.sh

test-sanitizers:
	tests/sanitizers.sh

test-loom:
	RUSTFLAGS='--cfg loom' RUST_BACKTRACE=0 $(CARGO) test --package uvite --lib --profile loom -- \
		--test-threads=1 models::$(MODEL)

SOAK_SECONDS ?= 600

soak: $(OUT)/soak
	SOAK_SECONDS=$(SOAK_SECONDS) $(OUT)/soak soak

$(OUT)/soak: $(wildcard c-tests/soak/* c-tests/support/*) $(STAGE)/lib/libuv.so
	$(CC) -D_GNU_SOURCE -O2 -g -Wall -Wextra -Werror $(CFLAGS) -Iinclude -Ic-tests/support \
		$(filter %.c,$^) -o $@ -L$(STAGE)/lib -luv -ldl \
		-Wl,--disable-new-dtags,-rpath,'$$ORIGIN/stage/lib'

bench: all
	$(PYTHON) bench/run.py

GENERATE := $(CARGO) check --quiet --package uvite --features headers

headers:
	UVITE_HEADERS_OUT=include $(GENERATE)

check-headers:
	rm -rf $(TARGET_DIR)/include
	mkdir -p $(TARGET_DIR)
	cp -R include $(TARGET_DIR)/include
	UVITE_HEADERS_OUT=$(TARGET_DIR)/include $(GENERATE)
	@diff -ru include $(TARGET_DIR)/include || { echo 'include/ is stale: run "make headers"'; false; }

lint: check-headers
	$(CARGO) fmt --all --check
	$(CARGO) clippy --workspace --all-targets --features uvite/headers -- -D warnings
	$(CARGO) fmt --manifest-path fuzz/Cargo.toml --check
	$(CARGO) clippy --manifest-path fuzz/Cargo.toml --target-dir $(TARGET_DIR) -- -D warnings
	ruff check .
	ruff format --check .
	mypy bench scripts python
	for folder in ffi-examples/python-*; do MYPYPATH=$$folder mypy $$folder/*.py || exit; done

install: $(STAGED)
	@packaging/install.sh install $(STAGE) $(INSTALLED)

uninstall:
	@packaging/install.sh uninstall $(STAGE) $(INSTALLED)

DIST := uvite-$(VERSION)-linux-$(ARCH)

dist: $(STAGED)
	tar -czf $(TARGET_DIR)/$(DIST).tar.gz -C $(STAGE) --owner=0 --group=0 \
		--transform 's,^,$(DIST)/,S' $(INSTALLED)

clean:
	$(CARGO) clean
