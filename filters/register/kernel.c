/* The steps of a register filter. A spot's `second` is the key's bits, so only locating depends on
 * the number of probes. It is stamped out for six, which 1% takes, and for any number. */
#include "core/pipeline.h"
#include "register/register.h"

enum { WORD_SHIFT = 3 };

/* A bit in each half of a lane, chosen by the lowest five bits of that half of `fields`. */
FL_INLINE fl_lanes pair_of(fl_lanes fields) {
#if defined(FL_KERNEL_PORTABLE)
    return (UINT32_C(1) << fields % 32) | (uint64_t)(UINT32_C(1) << (fields >> 32) % 32) << 32;
#else
    return (fl_lanes)(((fl_v32){0} + 1) << ((fl_v32)fields & 31));
#endif
}

FL_INLINE fl_lanes bits_of(fl_lanes fields, unsigned pairs) {
    fl_lanes bits = pair_of(fields);
#pragma GCC unroll 6
    for (unsigned pair = 1; pair < FL_REGISTER_MOST_PAIRS && pair < pairs; pair++) {
        bits |= pair_of(fields >> pair * FL_REGISTER_FIELD_BITS);
    }
    return bits;
}

FL_INLINE void find_group_bits(const uint64_t *hashes, unsigned pairs, uint64_t *restrict bits) {
#pragma GCC unroll 4
    for (size_t i = 0; i < FL_GROUP; i += FL_LANES) {
        const fl_lanes fields = fl_mul32(fl_load_lanes(hashes + i), FL_REGISTER_FACTOR);
        fl_store_lanes(bits + i, bits_of(fields, pairs));
    }
}

/* Even for one key, a vector takes fewer instructions. */
FL_INLINE fl_spot locate(const fl_table *table, uint64_t hash, unsigned pairs) {
    fl_spot spot = fl_locate_cell(table, hash, WORD_SHIFT);
    const fl_lanes bits = bits_of((fl_lanes){fl_mul32_one(hash, FL_REGISTER_FACTOR)}, pairs);
    memcpy(&spot.second, &bits, sizeof spot.second);
    return spot;
}

FL_INLINE uint64_t *word_at(const fl_table *table, fl_spot spot) {
    return (uint64_t *)(table->data + spot.first);
}

FL_INLINE fl_status insert(void *state, fl_spot spot) {
    *word_at(state, spot) |= spot.second;
    return FL_OK;
}

FL_INLINE fl_status query(void *state, fl_spot spot) {
    return (fl_status)((spot.second & ~*word_at(state, spot)) == 0);
}

/* Setting bits that are set already changes nothing, so this needs no branch. */
FL_INLINE fl_status insert_if_absent(void *state, fl_spot spot) {
    const fl_status found = query(state, spot);
    insert(state, spot);
    return found;
}

/* An entry is the word's offset in the table above the low half of the hash. */
FL_INLINE void drain(const fl_table *table, const uint64_t *entries, size_t count, unsigned pairs) {
    fl_table copy = *table;
    size_t at = 0;
    for (; at + FL_GROUP <= count; at += FL_GROUP) {
        _Alignas(FL_CACHE_LINE) uint64_t bits[FL_GROUP];
        find_group_bits(entries + at, pairs, bits);
        fl_through_memory(bits);
#pragma GCC unroll 16
        for (size_t i = 0; i < FL_GROUP; i++) {
            insert(&copy, (fl_spot){.first = entries[at + i] >> 32, .second = bits[i]});
        }
    }
    for (; at < count; at++) {
        const uint64_t bits = locate(&copy, entries[at], pairs).second;
        insert(&copy, (fl_spot){.first = entries[at] >> 32, .second = bits});
    }
}

#define DEFINE_CALL(layout, name, operation, ...)                                                  \
    FL_DEFINE_SINGLES(layout##_##operation, layout##_locate, operation)                            \
    FL_DEFINE_BATCH(layout##_##name, fl_table, .locate = layout##_locate_group,                    \
                    .prefetch = fl_prefetch_cell, .step = (operation), __VA_ARGS__)

/* `pairs` is an expression that may use `table`. */
#define DEFINE_LAYOUT(layout, pairs)                                                               \
    FL_INLINE fl_spot layout##_locate(const fl_table *table, uint64_t hash) {                      \
        return locate(table, hash, pairs);                                                         \
    }                                                                                              \
    FL_INLINE void layout##_locate_group(const void *state, fl_group *group) {                     \
        const fl_table *table = state;                                                             \
        fl_locate_cells(table, group, WORD_SHIFT);                                                 \
        find_group_bits(group->hash, pairs, group->second);                                        \
    }                                                                                              \
    DEFINE_CALL(layout, in_order, insert, .is_query = false)                                       \
    DEFINE_CALL(layout, query, query, .is_query = true)                                            \
    DEFINE_CALL(layout, insert_if_absent, insert_if_absent, .is_query = false)                     \
    static void layout##_drain(const fl_table *table, uint64_t region, const void *entries,        \
                               size_t bytes) {                                                     \
        (void)region;                                                                              \
        drain(table, entries, bytes / sizeof(uint64_t), pairs);                                    \
    }                                                                                              \
    static fl_status layout##_insert_batch(void *state, const fl_batch *keys, uint8_t *inserted) { \
        return fl_insert_by_region(state, keys, inserted, WORD_SHIFT, layout##_drain)              \
                   ? FL_OK                                                                         \
                   : layout##_in_order_batch(state, keys, inserted);                               \
    }                                                                                              \
    static const fl_ops layout##_ops = {.insert = FL_CALL(layout##_insert),                        \
                                        .query = FL_CALL(layout##_query),                          \
                                        .insert_if_absent = FL_CALL(layout##_insert_if_absent)};

DEFINE_LAYOUT(six_probes, 3)
DEFINE_LAYOUT(any_probes, fl_register_pairs(table->plan))

void FL_KERNEL(fl_register_bind)(const void *state, fl_ops *ops) {
    const fl_table *table = state;
    *ops = fl_register_pairs(table->plan) == 3 ? six_probes_ops : any_probes_ops;
}
