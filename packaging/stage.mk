# Builds an installation in $(STAGE). No file in it names its own place, so `make install` and
# `make dist` only copy it. Each rule lists its sources: after `make`, installing needs no cargo.

STAGE := $(OUT)/stage

HEADERS := $(wildcard include/*.h include/*/*.h)
INSTALLED := $(HEADERS) \
	bin/uvite \
	lib/libuv.a \
	lib/libuv.so.1.0.0 \
	lib/libuv.so.1 \
	lib/libuv.so \
	lib/cmake/libuv/libuvConfig.cmake \
	lib/cmake/libuv/libuvConfigVersion.cmake \
	lib/pkgconfig/libuv.pc \
	lib/pkgconfig/libuv-static.pc \
	lib/uvite/libuvite_takeover.so \
	share/doc/uvite/LICENSE \
	share/doc/uvite/tour.c \
	share/lua/5.1/uvite.lua
STAGED := $(addprefix $(STAGE)/,$(INSTALLED))

BUILD := $(CARGO) build --profile $(PROFILE) $(if $(TARGET),--target $(TARGET))
COPY = install -D -m 644 $< $@
LIBUV_VERSION := $(shell sed -n 's/^.define UV_VERSION_\(MAJOR\|MINOR\|PATCH\) //p' \
	include/uv/version.h | paste -sd .)

$(STAGE)/lib/libuv.so.1.0.0: Cargo.toml Cargo.lock build.rs $(shell find src -type f)
	$(BUILD) --package uvite
	install -D $(OUT)/libuv.so $@

$(STAGE)/lib/libuv.so.1: $(STAGE)/lib/libuv.so.1.0.0
	ln -sf $(<F) $@

$(STAGE)/lib/libuv.so: $(STAGE)/lib/libuv.so.1
	ln -sf $(<F) $@

# Cargo's archive exports Rust's standard library, which would clash with any other Rust library's
# copy. So it is linked into one object, in which only the API stays global.
$(STAGE)/lib/libuv.a: $(STAGE)/lib/libuv.so.1.0.0
	$(CROSS)nm --dynamic --defined-only $< | cut -d ' ' -f 3 > $(OUT)/exports.txt
	$(CROSS)ld -r --gc-sections --force-group-allocation $$(sed 's/^/-u /' $(OUT)/exports.txt) \
		$(OUT)/libuv.a -o $(OUT)/uvite.o
	$(CROSS)objcopy --keep-global-symbols=$(OUT)/exports.txt --strip-unneeded \
		--remove-section=.llvmbc --remove-section=.llvmcmd $(OUT)/uvite.o
	rm -f $@
	$(CROSS)ar rcsD $@ $(OUT)/uvite.o

$(STAGE)/bin/uvite: Cargo.toml Cargo.lock $(shell find cli -name '*.rs' -o -name '*.toml')
	$(BUILD) --package uvite-cli --package uvite-takeover
	install -D $(OUT)/uvite $@

$(STAGE)/lib/uvite/libuvite_takeover.so: $(STAGE)/bin/uvite
	install -D $(OUT)/$(@F) $@

$(STAGE)/include/%.h: include/%.h
	@$(COPY)

$(STAGE)/include/uvite/ffi.h: include/uvite/ffi.h
	@$(COPY)
	@sed -i 's|= [0-9a-fx]*, /\* $(ARCH): \([0-9a-fx]*\) \*/|= \1,|' $@

$(STAGE)/lib/pkgconfig/%: packaging/pkgconfig/% include/uv/version.h
	@$(COPY)
	@sed -i 's/@LIBUV_VERSION@/$(LIBUV_VERSION)/' $@

$(STAGE)/lib/cmake/libuv/%: packaging/cmake/% include/uv/version.h
	@$(COPY)
	@sed -i 's/@LIBUV_VERSION@/$(LIBUV_VERSION)/' $@

$(STAGE)/share/doc/uvite/LICENSE: LICENSE
	@$(COPY)

$(STAGE)/share/doc/uvite/tour.c: ffi-examples/tour.c
	@$(COPY)

$(STAGE)/share/lua/5.1/uvite.lua: lua/uvite.lua
	@$(COPY)
