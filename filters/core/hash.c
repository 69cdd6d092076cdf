/* The out-of-line parts of hashing, and the checksum of a filter's contents. */
#include "core/hash.h"
#include "core/filter.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t fl_absorb_long(const uint8_t *key, size_t size, uint64_t salt) {
    return XXH3_64bits_withSeed(key, size, salt);
}

uint64_t fl_hash(const void *key, size_t size, uint64_t seed) {
    return fl_hash_string(key, size, fl_salt(seed));
}

uint64_t fl_hash_u64(uint64_t key, uint64_t seed) {
    return fl_hash_integer(key, fl_salt(seed));
}

fl_status fl_digest(const fl_filter *filter, uint64_t *digest) {
    const fl_variant *variant = filter->plan.variant;
    if (!variant->section) {
        return FL_ERR_UNSUPPORTED;
    }
    fl_section section;
    *digest = 0;
    for (size_t index = 0; variant->section(filter->state, index, &section); index++) {
        *digest = XXH3_64bits_withSeed(section.data, (size_t)section.size, *digest);
    }
    return FL_OK;
}
