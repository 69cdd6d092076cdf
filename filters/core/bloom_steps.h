/* The kernel of a k-probe Bloom filter, for any kind of cell.
 *
 * Include it after defining CELLS_PER_BYTE_SHIFT and two inline functions on a table's memory:
 *   uint32_t is_marked(const uint8_t *data, uint64_t cell)  - 1 or 0
 *   void mark(uint8_t *data, uint64_t cell)                 - marks commute
 */
#ifndef FL_BLOOM_STEPS_H
#define FL_BLOOM_STEPS_H

#include "core/bloom.h"
#include "core/partition.h"
#include "core/pipeline.h"

enum { CHUNK = 1024 };

FL_INLINE fl_spot locate(const void *state, uint64_t hash) {
    (void)state;
    return (fl_spot){.hash = hash};
}

FL_INLINE void prefetch_cell(const fl_bloom *bloom, uint64_t cell) {
    fl_prefetch(bloom->table.data + (cell >> CELLS_PER_BYTE_SHIFT));
}

FL_INLINE void prefetch_probes(const void *state, fl_spot spot) {
    const fl_bloom *bloom = state;
    for (unsigned i = bloom->probes; i > 0; i--) {
        prefetch_cell(bloom, fl_bloom_next(bloom, &spot.hash));
    }
}

FL_INLINE fl_status insert(void *state, fl_spot spot) {
    const fl_bloom bloom = *(const fl_bloom *)state;
    unsigned left = bloom.probes;
    do {
        mark(bloom.table.data, fl_bloom_next(&bloom, &spot.hash));
    } while (--left);
    return FL_OK;
}

FL_INLINE uint32_t all_marked(const fl_bloom *bloom, uint64_t *walk, unsigned probes) {
    uint32_t marked = 1;
    do {
        marked &= is_marked(bloom->table.data, fl_bloom_next(bloom, walk));
    } while (--probes);
    return marked;
}

/* Stopping at the first empty cell would mispredict about once a key, which costs more than a few
 * further probes that overlap in the memory system. */
FL_INLINE fl_status query(void *state, fl_spot spot) {
    enum { AT_ONCE = 8 };
    const fl_bloom *bloom = state;
    unsigned left = bloom->probes;
    for (; left > AT_ONCE; left -= AT_ONCE / 2) {
        if (!all_marked(bloom, &spot.hash, AT_ONCE / 2)) {
            return FL_ABSENT;
        }
    }
    return (fl_status)all_marked(bloom, &spot.hash, left);
}

FL_INLINE fl_status insert_if_absent(void *state, fl_spot spot) {
    return query(state, spot) == FL_PRESENT ? FL_PRESENT : insert(state, spot);
}

FL_DEFINE_SINGLES(insert, locate, insert)
FL_DEFINE_SINGLES(query, locate, query)
FL_DEFINE_SINGLES(insert_if_absent, locate, insert_if_absent)
FL_DEFINE_BATCH(insert_in_order, fl_bloom, .prefetch = prefetch_probes, .step = insert)
FL_DEFINE_BATCH(insert_if_absent, fl_bloom, .prefetch = prefetch_probes, .step = insert_if_absent)

/* Tests one probe of each key in `alive`, keeps those that pass, and returns how many. */
FL_INLINE size_t query_round(const fl_bloom *bloom, const uint64_t *hashes, uint64_t stride,
                             uint16_t *alive, size_t count, bool prefetch_next) {
    size_t kept = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const uint16_t key = alive[i];
        uint64_t walk = hashes[key] * stride;
        const uint64_t marked = is_marked(bloom->table.data, fl_bloom_next(bloom, &walk));
        alive[kept] = key;
        kept += marked;
        if (prefetch_next) {
            walk &= -marked; /* a key that is out asks for cell 0, which stays cached */
            prefetch_cell(bloom, fl_bloom_next(bloom, &walk));
        }
    }
    return kept;
}

/* Probes in rounds, dropping the keys that miss: no branch depends on the data, and an absent key
 * costs about two cache lines, not k. */
static fl_status query_batch(void *state, const fl_batch *keys, uint8_t *found) {
    const fl_bloom bloom = *(const fl_bloom *)state;
    const bool far = fl_table_is_far(&bloom.table);
    uint64_t hashes[CHUNK];
    uint16_t alive[CHUNK];
    for (size_t at = 0; at < keys->count; at += CHUNK) {
        size_t count = (size_t)fl_min(CHUNK, keys->count - at);
        fl_hash_keys(keys, at, count, bloom.table.salt, hashes);
        memset(found + at, 0, count);
        for (size_t i = 0; i < count; i++) {
            alive[i] = (uint16_t)i;
            if (far) {
                prefetch_cell(&bloom, fl_reduce_one(hashes[i], bloom.table.range));
            }
        }
        uint64_t stride = 1;
        for (unsigned left = bloom.probes; left > 0 && count > 0; left--) {
            count = far && left > 1 ? query_round(&bloom, hashes, stride, alive, count, true)
                                    : query_round(&bloom, hashes, stride, alive, count, false);
            stride *= FL_BLOOM_MULTIPLIER;
        }
        for (size_t i = 0; i < count; i++) {
            found[at + alive[i]] = 1;
        }
    }
    return FL_OK;
}

/* An entry is a cell's number, cut to 32 bits: its region supplies the rest. */
static void drain(const fl_table *table, uint64_t region, const void *entries, size_t bytes) {
    uint8_t *data = table->data + (region & ~(uint64_t)(UINT32_MAX >> CELLS_PER_BYTE_SHIFT));
    const uint32_t *cells = entries;
#pragma GCC unroll 8
    for (size_t i = 0; i < bytes / sizeof *cells; i++) {
        mark(data, cells[i]);
    }
}

static fl_status insert_batch(void *state, const fl_batch *keys, uint8_t *inserted) {
    const fl_table *table = state;
    const fl_bloom bloom = *(const fl_bloom *)state;
    fl_bins opened;
    if (!fl_bins_open(&opened, table, (uint64_t)keys->count * bloom.probes, sizeof(uint32_t))) {
        return insert_in_order_batch(state, keys, inserted);
    }
    const fl_bins bins = opened;
    const unsigned shift = bins.region_shift + CELLS_PER_BYTE_SHIFT;
    uint64_t walks[CHUNK];
    for (size_t at = 0; at < keys->count; at += CHUNK) {
        const size_t count = (size_t)fl_min(CHUNK, keys->count - at);
        fl_hash_keys(keys, at, count, bloom.table.salt, walks);
        for (unsigned probe = 0; probe < bloom.probes; probe++) {
#pragma GCC unroll 4
            for (size_t i = 0; i < count; i++) {
                const uint64_t cell = fl_bloom_next(&bloom, &walks[i]);
                const uint32_t entry = (uint32_t)cell;
                if (fl_bins_put(&bins, cell >> shift, &entry, sizeof entry)) {
                    fl_bins_drain(&opened, table, (uint32_t)(cell >> shift), drain);
                }
            }
        }
    }
    fl_bins_finish(&opened, table, drain);
    if (inserted) {
        memset(inserted, 1, keys->count);
    }
    return FL_OK;
}

#endif
