/* Well-known hashes in the form that fl_config.hash takes, to set against the default. */
#ifndef HARNESS_HASHES_H
#define HARNESS_HASHES_H

#include <filterlab.h>

typedef struct key_hash {
    const char *name;
    fl_hash_fn function; /* NULL for the library's own */
    unsigned bits;       /* before widening */
} key_hash;

/* The default comes first. NULL past the last. */
const key_hash *key_hash_at(size_t index);

/* NULL for an unknown name. */
const key_hash *key_hash_find(const char *name);

/* A filter reads all 64 bits of a hash unmixed, so a 32-bit one must fill them. The high half is
 * the hash itself, which is what a multiply-shift sees. The low half is the hash times an odd
 * number: under a mask just the same keys collide as would without it, yet a fingerprint taken from
 * there is no copy of the index. */
uint64_t key_hash_widen(uint32_t hash);

#endif
