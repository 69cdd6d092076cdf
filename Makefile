# filterlab. Everything built or run goes under $(BUILD).
BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
            -Wmissing-prototypes -Wvla -Wformat=2 -Wundef
# Fused multiply-adds would let sizes differ between processors.
BASE_CFLAGS = -std=c11 -ffp-contract=off -pthread -MMD -MP $(SANITIZE:%=-fsanitize=% -fno-sanitize-recover=all)
BASE_LDFLAGS = -pthread $(SANITIZE:%=-fsanitize=%)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all clean

include mk/library.mk
include mk/harness.mk
include mk/embed.mk
include mk/test.mk
include mk/peers.mk

all: lib $(BUILD)/filterlab

clean:
	rm -rf $(BUILD)
