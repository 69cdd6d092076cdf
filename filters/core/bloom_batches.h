/* The batches of a k-probe Bloom filter that go probe by probe, not key by key. */
#ifndef FL_BLOOM_BATCHES_H
#define FL_BLOOM_BATCHES_H

#include "core/bloom_steps.h"

enum { CHUNK = 1024, AHEAD = 96 };

/* One probe of the keys of a chunk that are still in the running. */
typedef struct probe_round {
    const uint64_t *hashes;
    uint64_t stride;       /* the multiplier to the power of the probe's number */
    const uint16_t *alive; /* NULL: every key */
    size_t count;
} probe_round;

FL_INLINE size_t key_at(probe_round round, size_t i) {
    return round.alive ? round.alive[i] : i;
}

FL_INLINE uint64_t cell_at(const fl_bloom *bloom, probe_round round, size_t i) {
    return fl_reduce_one(round.hashes[key_at(round, i)] * round.stride, bloom->table.range);
}

/* Lists the keys that pass, and returns how many. */
FL_INLINE size_t run_round(const fl_bloom *bloom, probe_round round, uint16_t *restrict passed) {
    size_t kept = 0;
    size_t i = 0;
    if (fl_table_is_far(&bloom->table)) {
        for (size_t ahead = 0; ahead < fl_min(AHEAD, round.count); ahead++) {
            prefetch_cell(bloom, cell_at(bloom, round, ahead));
        }
#pragma GCC unroll 2
        for (; i + AHEAD < round.count; i++) {
            prefetch_cell(bloom, cell_at(bloom, round, i + AHEAD));
            passed[kept] = (uint16_t)key_at(round, i);
            kept += is_marked(bloom->table.data, cell_at(bloom, round, i));
        }
    }
#pragma GCC unroll 4
    for (; i < round.count; i++) {
        passed[kept] = (uint16_t)key_at(round, i);
        kept += is_marked(bloom->table.data, cell_at(bloom, round, i));
    }
    return kept;
}

FL_INLINE void query_chunk(const fl_bloom *bloom, const uint64_t *hashes, size_t count,
                           uint8_t *found) {
    uint16_t lists[2][CHUNK];
    probe_round round = {.hashes = hashes, .stride = 1, .count = count};
    round.count = run_round(bloom, round, lists[0]);
    round.alive = lists[0];
    for (unsigned probe = 1; probe < bloom->probes && round.count > 0; probe++) {
        round.stride *= FL_BLOOM_MULTIPLIER;
        round.count = run_round(bloom, round, lists[probe % 2]);
        round.alive = lists[probe % 2];
    }
    memset(found, 0, count);
#pragma GCC unroll 4
    for (size_t i = 0; i < round.count; i++) {
        found[round.alive[i]] = 1;
    }
}

/* Probes in rounds, dropping the keys that miss: no branch depends on the data, and an absent key
 * costs about two cache lines, not k. */
static fl_status query_batch(void *state, const fl_batch *keys, uint8_t *found) {
    const fl_bloom bloom = *(const fl_bloom *)state;
    uint64_t hashes[CHUNK];
    for (size_t at = 0; at < keys->count; at += CHUNK) {
        const size_t count = (size_t)fl_min(CHUNK, keys->count - at);
        fl_hash_keys(keys, at, count, bloom.table.salt, hashes);
        query_chunk(&bloom, hashes, count, found + at);
    }
    return FL_OK;
}

/* One probe of each key of a group. */
typedef struct row {
    _Alignas(FL_CACHE_LINE) uint64_t byte[FL_GROUP];
    uint64_t selector[FL_GROUP];
} row;

/* fl_bloom_next for a vector of walks. */
FL_INLINE fl_lanes next_cells(const fl_bloom *bloom, uint64_t *walks) {
    const fl_lanes walk = fl_load_lanes(walks);
    fl_store_lanes(walks, fl_times(walk, FL_BLOOM_MULTIPLIER));
    return fl_reduce(walk, bloom->table.range);
}

FL_INLINE void locate_row(const fl_bloom *bloom, uint64_t *walks, row *out) {
#pragma GCC unroll 4
    for (size_t i = 0; i < FL_GROUP; i += FL_LANES) {
        const fl_lanes cell = next_cells(bloom, walks + i);
        fl_store_lanes(out->byte + i, cell >> CELLS_PER_BYTE_SHIFT);
        fl_store_lanes(out->selector + i, SELECTOR(cell));
    }
    fl_through_memory(out);
    if (fl_table_is_far(&bloom->table)) {
#pragma GCC unroll 16
        for (size_t i = 0; i < FL_GROUP; i++) {
            fl_prefetch(bloom->table.data + out->byte[i]);
        }
    }
}

/* Calls `change` on every probe of the whole groups in `batch`, a row at a time, until it returns
 * false. Returns how many probes were changed. */
FL_INLINE uint64_t sweep(const fl_bloom *state, const fl_batch *batch,
                         bool (*change)(uint8_t *byte, uint64_t selector)) {
    const fl_bloom bloom = *state;
    const fl_batch keys = *batch;
    const uint64_t rows = (uint64_t)(keys.count / FL_GROUP) * bloom.probes;
    const uint64_t lag = fl_min(rows, AHEAD / FL_GROUP);
    _Alignas(FL_CACHE_LINE) uint64_t walks[FL_GROUP];
    row ring[FL_RING];
    size_t hashed = 0;
    for (uint64_t at = 0, next_group = 0; at < rows + lag; at++) {
        if (at < rows) {
            if (at == next_group) {
                fl_hash_keys(&keys, hashed, FL_GROUP, bloom.table.salt, walks);
                hashed += FL_GROUP;
                next_group += bloom.probes;
            }
            locate_row(&bloom, walks, &ring[at % FL_RING]);
        }
        if (at >= lag) {
            const row *due = &ring[(at - lag) % FL_RING];
#pragma GCC unroll 16
            for (size_t i = 0; i < FL_GROUP; i++) {
                if (FL_UNLIKELY(!change(bloom.table.data + due->byte[i], due->selector[i]))) {
                    return (at - lag) * FL_GROUP + i;
                }
            }
        }
    }
    return rows * FL_GROUP;
}

/* After a sweep has dealt with the first `done` keys, runs `in_order` on the others. */
FL_INLINE fl_status finish_sweep(void *state, const fl_batch *keys, size_t done, uint8_t *results,
                                 fl_status (*in_order)(void *, const fl_batch *, uint8_t *)) {
    if (results) {
        memset(results, 1, done);
    }
    if (done == keys->count) {
        return FL_OK;
    }
    const fl_batch rest = fl_batch_slice(*keys, done, keys->count - done);
    return in_order(state, &rest, results ? results + done : NULL);
}

FL_INLINE bool always_mark(uint8_t *byte, uint64_t selector) {
    mark_byte(byte, selector);
    return true;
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

static bool insert_by_region(const fl_bloom *state, const fl_batch *keys) {
    const fl_bloom bloom = *state;
    fl_bins bins;
    if (!fl_bins_open(&bins, &state->table, (uint64_t)keys->count * bloom.probes,
                      sizeof(uint32_t))) {
        return false;
    }
    const unsigned shift = bins.region_shift + CELLS_PER_BYTE_SHIFT;
    uint64_t walks[FL_BINS_CHUNK] = {0};
    uint64_t cells[FL_BINS_CHUNK];
    for (size_t at = 0; at + FL_BINS_CHUNK <= keys->count; at += FL_BINS_CHUNK) {
        fl_hash_keys(keys, at, FL_BINS_CHUNK, bloom.table.salt, walks);
        for (unsigned probe = 0; probe < bloom.probes; probe++) {
#pragma GCC unroll 4
            for (size_t i = 0; i < FL_BINS_CHUNK; i += FL_LANES) {
                fl_store_lanes(cells + i, next_cells(&bloom, walks + i));
            }
            fl_bins_add(&bins, &state->table, cells, FL_BINS_CHUNK, sizeof(uint32_t), shift, drain);
        }
    }
    fl_bins_finish(&bins, &state->table, drain);
    return true;
}

static fl_status insert_batch(void *state, const fl_batch *keys, uint8_t *inserted) {
    size_t done = keys->count - keys->count % FL_BINS_CHUNK;
    if (!insert_by_region(state, keys)) {
        sweep(state, keys, always_mark);
        done = keys->count - keys->count % FL_GROUP;
    }
    return finish_sweep(state, keys, done, inserted, insert_in_order_batch);
}

#endif
