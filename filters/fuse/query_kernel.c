/* Queries of a fuse filter. A batch follows core/pipeline.h, with a wider group: up to four cells
 * and a fingerprint for each key. */
#include "core/pipeline.h"
#include "fuse/fuse.h"

enum { LAG = 2 * FL_GROUP, RING = 4, KEYS_AHEAD = 8 * FL_GROUP };

typedef struct group {
    _Alignas(FL_CACHE_LINE) uint64_t fingerprint[FL_GROUP];
    uint64_t byte[FL_FUSE_MOST_ARITY][FL_GROUP];  /* where each cell begins */
    uint64_t shift[FL_FUSE_MOST_ARITY][FL_GROUP]; /* and, if packed, its bit in that byte */
} group;

FL_INLINE bool is_zero(const fl_fuse *fuse, fl_fuse_layout layout, uint64_t difference) {
    if (layout == FL_FUSE_PACKED) {
        return (difference & fuse->fingerprint_mask) == 0;
    }
    return layout == FL_FUSE_BYTE ? (uint8_t)difference == 0 : (uint16_t)difference == 0;
}

FL_INLINE fl_status query(const fl_fuse *fuse, unsigned arity, fl_fuse_layout layout,
                          uint64_t hash) {
    if (FL_UNLIKELY(fuse->header.round)) {
        hash = fl_hash_integer(hash, fuse->round_salt);
    }
    uint64_t cells[FL_FUSE_MOST_ARITY];
    fl_fuse_cells(fuse, arity, hash, cells);
    uint64_t difference = FL_FINGERPRINT(hash, fl_times_one);
#pragma GCC unroll 4
    for (unsigned step = 0; step < arity; step++) {
        difference ^= fl_fuse_read(fuse, layout, cells[step]);
    }
    return (fl_status)is_zero(fuse, layout, difference);
}

FL_INLINE void locate_group(const fl_fuse *fuse, unsigned arity, fl_fuse_layout layout,
                            const uint64_t *hashes, group *located) {
#pragma GCC unroll 4
    for (size_t i = 0; i < FL_GROUP; i += FL_LANES) {
        fl_lanes hash = fl_load_lanes(hashes + i);
        if (FL_UNLIKELY(fuse->header.round)) {
            hash ^= fuse->round_salt;
            FL_MIX(hash, fl_times);
        }
        fl_store_lanes(located->fingerprint + i, FL_FINGERPRINT(hash, fl_times));
        const fl_lanes first = fl_reduce(hash, fuse->table.range);
#pragma GCC unroll 4
        for (unsigned step = 0; step < arity; step++) {
            fl_lanes cell = first;
            if (step) {
                cell = FL_FUSE_CELL(fuse, arity, hash, first, step);
            }
            if (layout == FL_FUSE_PACKED) {
                const fl_lanes bit = fl_times(cell, fuse->width);
                fl_store_lanes(located->byte[step] + i, bit >> 3);
                fl_store_lanes(located->shift[step] + i, bit & 7);
            } else {
                fl_store_lanes(located->byte[step] + i, cell << (layout == FL_FUSE_PAIR ? 1 : 0));
            }
        }
    }
    fl_through_memory(located);
}

FL_INLINE void prefetch_cells(const fl_fuse *fuse, unsigned arity, const group *located,
                              size_t first, size_t count) {
#pragma GCC unroll 16
    for (size_t i = first; i < first + count; i++) {
#pragma GCC unroll 4
        for (unsigned step = 0; step < arity; step++) {
            fl_prefetch(fuse->table.data + located->byte[step][i]);
        }
    }
}

FL_INLINE void probe_packed(const fl_fuse *fuse, unsigned arity, const group *located, size_t i,
                            uint8_t *found) {
    fl_lanes difference = fl_load_lanes(located->fingerprint + i);
#pragma GCC unroll 4
    for (unsigned step = 0; step < arity; step++) {
        difference ^= fl_gather(fuse->table.data, located->byte[step] + i) >>
                      fl_load_lanes(located->shift[step] + i);
    }
    /* Taking 1 borrows from the top bit only if no bit differs. */
    fl_store_nonzero(found + i, ((difference & fuse->fingerprint_mask) - 1) >> 63);
}

FL_INLINE void probe_whole(const fl_fuse *fuse, unsigned arity, fl_fuse_layout layout,
                           const group *located, size_t first, uint8_t *found) {
#pragma GCC unroll 4
    for (size_t i = first; i < first + FL_LANES; i++) {
        uint64_t difference = located->fingerprint[i];
#pragma GCC unroll 4
        for (unsigned step = 0; step < arity; step++) {
            const uint8_t *cell = fuse->table.data + located->byte[step][i];
            difference ^= layout == FL_FUSE_BYTE ? *cell : fl_load32(cell);
        }
        found[i] = is_zero(fuse, layout, difference);
    }
}

/* Prefetches for the group `ahead`, if any, between the probes: in one burst they would stall. */
FL_INLINE void probe_group(const fl_fuse *fuse, unsigned arity, fl_fuse_layout layout,
                           const group *due, const group *ahead, uint8_t *found) {
#pragma GCC unroll 4
    for (size_t i = 0; i < FL_GROUP; i += FL_LANES) {
        if (ahead) {
            prefetch_cells(fuse, arity, ahead, i, FL_LANES);
        }
        if (layout == FL_FUSE_PACKED) {
            probe_packed(fuse, arity, due, i, found);
        } else {
            probe_whole(fuse, arity, layout, due, i, found);
        }
    }
}

/* The table's misses crowd out the processor's own prefetching of the keys. */
FL_INLINE void prefetch_keys(const fl_batch *keys, size_t first) {
    if (first + FL_GROUP <= keys->count && keys->kind != FL_KEYS_BYTES) {
        fl_prefetch(keys->u64 + first);
        fl_prefetch(keys->u64 + first + FL_GROUP / 2);
    }
}

FL_INLINE fl_status query_batch(fl_fuse fuse, unsigned arity, fl_fuse_layout layout, fl_batch keys,
                                uint8_t *found) {
    const size_t whole = keys.count - keys.count % FL_GROUP;
    const size_t lag = (size_t)fl_min(LAG, whole);
    uint64_t hashes[FL_GROUP];
    group ring[RING];
    for (size_t at = 0; at < whole + lag; at += FL_GROUP) {
        group *ahead = &ring[at / FL_GROUP % RING];
        const group *due = &ring[(at - lag) / FL_GROUP % RING];
        const bool far = at < whole && fl_table_is_far(&fuse.table);
        if (far) {
            prefetch_keys(&keys, at + KEYS_AHEAD);
        }
        if (at < whole) {
            fl_hash_keys(&keys, at, FL_GROUP, fuse.table.salt, hashes);
            locate_group(&fuse, arity, layout, hashes, ahead);
        }
        if (at >= lag && far) {
            probe_group(&fuse, arity, layout, due, ahead, found + at - lag);
        } else if (at >= lag) {
            probe_group(&fuse, arity, layout, due, NULL, found + at - lag);
        } else if (far) {
            prefetch_cells(&fuse, arity, ahead, 0, FL_GROUP);
        }
    }
    if (whole < keys.count) {
        fl_hash_keys(&keys, whole, keys.count - whole, fuse.table.salt, hashes);
        for (size_t i = whole; i < keys.count; i++) {
            found[i] = (uint8_t)query(&fuse, arity, layout, hashes[i - whole]);
        }
    }
    return FL_OK;
}

FL_INLINE uint64_t same_hash(const void *state, uint64_t hash) {
    (void)state;
    return hash;
}

#define DEFINE_QUERY(name, arity, layout)                                                          \
    FL_INLINE fl_status name##_step(const void *state, uint64_t hash) {                            \
        return query(state, arity, layout, hash);                                                  \
    }                                                                                              \
    FL_DEFINE_SINGLES(name, same_hash, name##_step)                                                \
    static fl_status name##_batch(void *state, const fl_batch *keys, uint8_t *found) {             \
        return query_batch(*(const fl_fuse *)state, arity, layout, *keys, found);                  \
    }

DEFINE_QUERY(packed3, 3, FL_FUSE_PACKED)
DEFINE_QUERY(byte3, 3, FL_FUSE_BYTE)
DEFINE_QUERY(pair3, 3, FL_FUSE_PAIR)
DEFINE_QUERY(packed4, 4, FL_FUSE_PACKED)
DEFINE_QUERY(byte4, 4, FL_FUSE_BYTE)
DEFINE_QUERY(pair4, 4, FL_FUSE_PAIR)

void FL_KERNEL(fl_fuse_bind)(const void *state, fl_ops *ops) {
    static const fl_call calls[][3] = {{FL_CALL(packed3), FL_CALL(byte3), FL_CALL(pair3)},
                                       {FL_CALL(packed4), FL_CALL(byte4), FL_CALL(pair4)}};
    const fl_fuse *fuse = state;
    ops->query = calls[fuse->arity - 3][fl_fuse_layout_of(fuse)];
}
