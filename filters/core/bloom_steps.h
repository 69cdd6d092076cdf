/* The steps of a k-probe Bloom filter, for any kind of cell.
 *
 * Include it after defining, for cells inside the bytes of a table:
 *   CELLS_PER_BYTE_SHIFT
 *   SELECTOR(cell)              which cell of its byte, for a scalar or fl_lanes
 *   is_marked(data, cell)       1 or 0
 *   mark(data, cell)            marks commute
 *   mark_byte(byte, selector)   the same, given the byte and the selector
 */
#ifndef FL_BLOOM_STEPS_H
#define FL_BLOOM_STEPS_H

#include "core/bloom.h"
#include "core/pipeline.h"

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
    if (bloom.probes % 2) {
        mark(bloom.table.data, fl_bloom_next(&bloom, &spot.hash));
    }
    for (unsigned pairs = bloom.probes / 2; pairs > 0; pairs--) {
        mark(bloom.table.data, fl_bloom_next(&bloom, &spot.hash));
        mark(bloom.table.data, fl_bloom_next(&bloom, &spot.hash));
    }
    return FL_OK;
}

FL_INLINE uint32_t next_is_marked(const fl_bloom *bloom, uint64_t *walk) {
    return is_marked(bloom->table.data, fl_bloom_next(bloom, walk));
}

/* In a cached table, stopping at the first empty cell mispredicts about once a key, which costs
 * more than the remaining probes. */
FL_INLINE fl_status query(void *state, fl_spot spot) {
    const fl_bloom *bloom = state;
    const bool stop_early = bloom->probes > 10 || fl_table_is_vast(&bloom->table);
    uint32_t marked = bloom->probes % 2 ? next_is_marked(bloom, &spot.hash) : 1;
    if (stop_early) {
        for (unsigned pairs = bloom->probes / 2; pairs > 0 && marked; pairs--) {
            marked = next_is_marked(bloom, &spot.hash);
            marked &= next_is_marked(bloom, &spot.hash);
        }
        return (fl_status)marked;
    }
    for (unsigned pairs = bloom->probes / 2; pairs > 0; pairs--) {
        marked &= next_is_marked(bloom, &spot.hash);
        marked &= next_is_marked(bloom, &spot.hash);
    }
    return (fl_status)marked;
}

FL_INLINE fl_status insert_if_absent(void *state, fl_spot spot) {
    return query(state, spot) == FL_PRESENT ? FL_PRESENT : insert(state, spot);
}

FL_DEFINE_SINGLES(insert, locate, insert)
FL_DEFINE_SINGLES(query, locate, query)
FL_DEFINE_SINGLES(insert_if_absent, locate, insert_if_absent)
FL_DEFINE_BATCH(insert_in_order, fl_bloom, .prefetch = prefetch_probes, .step = insert)
FL_DEFINE_BATCH(insert_if_absent, fl_bloom, .prefetch = prefetch_probes, .step = insert_if_absent)

#endif
