/* The steps of a register filter. */
#include "register/pattern.h"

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

#define DEFINE_CALLS(layout)                                                                       \
    DEFINE_CALL(layout, in_order, insert, .is_query = false)                                       \
    DEFINE_CALL(layout, query, query, .is_query = true)                                            \
    DEFINE_CALL(layout, insert_if_absent, insert_if_absent, .is_query = false)                     \
    static void layout##_drain(const fl_table *table, uint64_t region, const void *entries,        \
                               size_t bytes) {                                                     \
        (void)region;                                                                              \
        drain(table, entries, bytes / sizeof(uint64_t), layout##_pairs(table));                    \
    }                                                                                              \
    static fl_status layout##_insert_batch(void *state, const fl_batch *keys, uint8_t *inserted) { \
        return fl_insert_by_region(state, keys, inserted, WORD_SHIFT, layout##_drain)              \
                   ? FL_OK                                                                         \
                   : layout##_in_order_batch(state, keys, inserted);                               \
    }

DEFINE_CALLS(six_probes)
DEFINE_CALLS(any_probes)

void FL_KERNEL(fl_register_bind)(const void *state, fl_ops *ops) {
    *ops = PICK_OPS(state);
}
