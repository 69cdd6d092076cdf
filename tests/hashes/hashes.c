#include "harness/hashes/hashes.h"
#include "tests/filters/cases.h"

#include <criterion/criterion.h>
#include <math.h>

/* From each hash's specification or reference tests. */
Test(hashes, give_their_published_values) {
    static const struct {
        const char *name, *key;
        uint64_t value;
    } vectors[] = {
        {"xxh3", "", 0x2d06800538d394c2},
        {"murmur3", "The quick brown fox jumps over the lazy dog", 0xe34bbc7bbc071b6c},
        {"fnv1a", "", 0xcbf29ce484222325},
        {"fnv1a", "foobar", 0x85944171f73967e8},
        {"crc32", "123456789", 0xcbf43926},
        {"md5", "", 0xd41d8cd98f00b204},
        {"md5", "abc", 0x900150983cd24fb0},
        {"sha256", "abc", 0xba7816bf8f01cfea},
        {"java31", "hello", 99162322},
        {"java31", "polygenelubricants", 0x80000000},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++) {
        const key_hash *hash = key_hash_find(vectors[i].name);
        const size_t size = strlen(vectors[i].key);
        const uint64_t value = hash->function(vectors[i].key, size, 0);
        cr_expect_eq(value >> (64 - hash->bits), vectors[i].value, "%s", hash->name);
        cr_expect_neq(hash->function(vectors[i].key, size, 1), value, "%s", hash->name);
    }
    cr_expect_null(key_hash_find("md4"));
}

static uint64_t sound_32_bits(const void *key, size_t size, uint64_t seed) {
    return key_hash_widen((uint32_t)fl_hash(key, size, seed));
}

Test(hashes, widening_invents_no_weakness) {
    static const char *const specs[] = {"standard",
                                        "standard:index=mask",
                                        "standard:index=modulo",
                                        "blocked",
                                        "register",
                                        "cuckoo",
                                        "fuse",
                                        "ribbon",
                                        "sharded"};
    enum { KEYS = 20000, PROBES = 200000 };
    g_autofree uint64_t *keys = static_counters(0, KEYS);
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        const fl_config config = {
            .filter = specs[i], .fpr = 0.01, .keys = FL_KEYS_U64, .hash = sound_32_bits};
        g_autoptr(fl_filter) filter = static_build(config, keys, KEYS);
        const double expected = fl_get_stats(filter).expected_fpr * PROBES;
        const double hits = (double)case_hits(filter, CASE_ABSENT, PROBES);
        cr_expect_lt(fabs(hits - expected), 5 * sqrt(expected), "%s: %g, not %g", specs[i], hits,
                     expected);
    }
}

Test(hashes, widening_hides_no_weakness) {
    const uint64_t one = key_hash_widen(0x12345678);
    cr_expect_eq(one >> 48, key_hash_widen(0x1234ffff) >> 48);
    cr_expect_eq(one & 0xffff, key_hash_widen(0xffff5678) & 0xffff);
    cr_expect_neq(one & 0xffff, key_hash_widen(0x1234d678) & 0xffff);
}
