/* What the fuzzers do with one input. Each aborts if a promise is broken. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* True if the input was accepted, and then put to use. */
bool fuzz_loader(const uint8_t *data, size_t size);
bool fuzz_keys(const uint8_t *data, size_t size);

/* Gives a filter file the size and the checksums that its bytes call for. */
void seal_file(void *file, size_t size);

#endif
