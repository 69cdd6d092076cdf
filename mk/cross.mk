# The library for AArch64, run under qemu against the digests that the native build must give.
CROSS := aarch64-linux-gnu-
CROSS_BUILD := $(BUILD)/aarch64

DEBS_test-neon += $(LIBRARY_DEBS) gcc-aarch64-linux-gnu=$(CROSS)gcc qemu-user=qemu-aarch64 \
                  $(if $(filter aarch64%,$(MACHINE)),,libc6-dev-arm64-cross)

# Alone in a folder, since its neighbours in /usr/include are the host's C library.
$(CROSS_BUILD)/include/xxhash.h: /usr/include/xxhash.h
	@mkdir -p $(@D)
	cp $< $@

.PHONY: test-neon
test-neon: $(CROSS_BUILD)/include/xxhash.h
	$(MAKE) --no-print-directory test-golden BUILD=$(CROSS_BUILD) CC=$(CROSS)gcc AR=$(CROSS)ar \
	    CPPFLAGS='-isystem $(<D)' CFLAGS='-O2 -Werror' LDFLAGS=-static SANITIZE= EMULATOR=qemu-aarch64
