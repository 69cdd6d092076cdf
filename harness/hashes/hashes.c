/* With seed 0 each hash gives its published values. One that has no seed of its own takes any other
 * seed as 8 little-endian bytes ahead of the key. */
#include "harness/hashes/hashes.h"

#include <glib.h>
#include <murmurhash.h>
#include <zlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t key_hash_widen(uint32_t hash) {
    return (uint64_t)hash << 32 | (uint32_t)(hash * 0x9e3779b9U);
}

static size_t seed_size(uint64_t seed) {
    return seed ? sizeof seed : 0;
}

static uint64_t xxh3(const void *key, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(key, size, seed);
}

/* The first half of MurmurHash3_x64_128, as Guava and Cassandra use it. */
static uint64_t murmur3(const void *key, size_t size, uint64_t seed) {
    uint64_t halves[2];
    lmmh_x64_128(key, (unsigned)size, (uint32_t)(seed ^ seed >> 32), halves);
    return halves[0];
}

static uint64_t fnv1a_add(uint64_t hash, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001b3);
    }
    return hash;
}

static uint64_t fnv1a(const void *key, size_t size, uint64_t seed) {
    return fnv1a_add(fnv1a_add(UINT64_C(0xcbf29ce484222325), &seed, seed_size(seed)), key, size);
}

static uint32_t java31_add(uint32_t hash, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        hash = 31 * hash + ((const uint8_t *)data)[i];
    }
    return hash;
}

/* Java's String.hashCode, for ASCII text. */
static uint64_t java31(const void *key, size_t size, uint64_t seed) {
    return key_hash_widen(java31_add(java31_add(0, &seed, seed_size(seed)), key, size));
}

/* Given NULL, zlib would start again. */
static uint64_t zlib_crc32(const void *key, size_t size, uint64_t seed) {
    const uLong seeded = seed ? crc32_z(0, (const Bytef *)&seed, sizeof seed) : 0;
    return key_hash_widen((uint32_t)(size ? crc32_z(seeded, key, size) : seeded));
}

static void free_checksum(void *checksum) {
    g_checksum_free(checksum);
}

/* The digest's first 8 bytes. Each thread keeps its GChecksum, so that no key pays for malloc. */
static uint64_t digest(GPrivate *kept, GChecksumType type, fl_key key, uint64_t seed) {
    GChecksum *checksum = g_private_get(kept);
    if (!checksum) {
        checksum = g_checksum_new(type);
        g_private_set(kept, checksum);
    }
    g_checksum_reset(checksum);
    g_checksum_update(checksum, (const guchar *)&seed, (gssize)seed_size(seed));
    g_checksum_update(checksum, key.data, (gssize)key.size);
    uint64_t words[4];
    gsize size = sizeof words;
    g_checksum_get_digest(checksum, (guint8 *)words, &size);
    return GUINT64_FROM_BE(words[0]);
}

static uint64_t md5(const void *key, size_t size, uint64_t seed) {
    static GPrivate kept = G_PRIVATE_INIT(free_checksum);
    return digest(&kept, G_CHECKSUM_MD5, (fl_key){key, size}, seed);
}

static uint64_t sha256(const void *key, size_t size, uint64_t seed) {
    static GPrivate kept = G_PRIVATE_INIT(free_checksum);
    return digest(&kept, G_CHECKSUM_SHA256, (fl_key){key, size}, seed);
}

static const key_hash hashes[] = {
    {"default", NULL, 64},     {"xxh3", xxh3, 64}, {"murmur3", murmur3, 64}, {"fnv1a", fnv1a, 64},
    {"crc32", zlib_crc32, 32}, {"md5", md5, 64},   {"sha256", sha256, 64},   {"java31", java31, 32},
};

const key_hash *key_hash_at(size_t index) {
    return index < G_N_ELEMENTS(hashes) ? &hashes[index] : NULL;
}

const key_hash *key_hash_find(const char *name) {
    size_t index = 0;
    while (key_hash_at(index) && !g_str_equal(hashes[index].name, name)) {
        index++;
    }
    return key_hash_at(index);
}
