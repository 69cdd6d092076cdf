/* The steps of a blocked filter, stamped out once for each layout. */
#include "blocked/pattern.h"

FL_INLINE fl_status insert(const fl_table *table, fl_spot spot, fl_block_layout layout) {
    fl_v32 *block = (fl_v32 *)(table->data + spot.first);
#pragma GCC unroll 4
    for (unsigned part = 0; part < block_vectors(layout); part++) {
        block[part] |= pattern(spot.hash, part, layout);
    }
    return FL_OK;
}

FL_INLINE fl_status query(const fl_table *table, fl_spot spot, fl_block_layout layout) {
    const fl_v32 *block = (const fl_v32 *)(table->data + spot.first);
    fl_v32 missing = {0};
    const unsigned last = block_vectors(layout) - 1;
    if (last == 0) {
        return (fl_status)fl_covers(block[0], pattern(spot.hash, 0, layout));
    }
#pragma GCC unroll 4
    for (unsigned part = 0; part <= last; part++) {
        missing |= pattern(spot.hash, part, layout) & ~block[part];
    }
    return (fl_status)fl_covers((fl_v32){0}, missing);
}

/* Setting bits that are set already changes nothing, so this needs no branch. */
FL_INLINE fl_status insert_if_absent(const fl_table *table, fl_spot spot, fl_block_layout layout) {
    const fl_status found = query(table, spot, layout);
    insert(table, spot, layout);
    return found;
}

/* An entry is the block's offset in the table above the low half of the hash. */
FL_INLINE void drain(const fl_table *table, const void *entries, size_t bytes,
                     fl_block_layout layout) {
    const fl_table copy = *table;
    const uint32_t *halves = entries;
#pragma GCC unroll 8
    for (size_t i = 0; i < bytes / sizeof *halves; i += 2) {
        insert(&copy, (fl_spot){.hash = halves[i], .first = halves[i + 1]}, layout);
    }
}

#define DEFINE_CALL(layout, name, operation, ...)                                                  \
    FL_INLINE fl_status layout##_##operation##_step(void *state, fl_spot spot) {                   \
        return operation(state, spot, layout);                                                     \
    }                                                                                              \
    FL_DEFINE_SINGLES(layout##_##operation, layout##_locate, layout##_##operation##_step)          \
    FL_DEFINE_BATCH(layout##_##name, fl_table, .locate = layout##_locate_group,                    \
                    .prefetch = fl_prefetch_cell, .step = layout##_##operation##_step,             \
                    __VA_ARGS__)

#define DEFINE_OPS(layout)                                                                         \
    DEFINE_CALL(layout, in_order, insert, .is_query = false)                                       \
    DEFINE_CALL(layout, query, query, .is_query = true)                                            \
    DEFINE_CALL(layout, insert_if_absent, insert_if_absent, .is_query = false)                     \
    static void layout##_drain(const fl_table *table, uint64_t region, const void *entries,        \
                               size_t bytes) {                                                     \
        (void)region;                                                                              \
        drain(table, entries, bytes, layout);                                                      \
    }                                                                                              \
    static fl_status layout##_insert_batch(void *state, const fl_batch *keys, uint8_t *inserted) { \
        return fl_insert_by_region(state, keys, inserted, block_shift(layout), layout##_drain)     \
                   ? FL_OK                                                                         \
                   : layout##_in_order_batch(state, keys, inserted);                               \
    }                                                                                              \
    static const fl_ops layout##_ops = {.insert = FL_CALL(layout##_insert),                        \
                                        .query = FL_CALL(layout##_query),                          \
                                        .insert_if_absent = FL_CALL(layout##_insert_if_absent)};

FOR_EACH_LAYOUT(DEFINE_OPS)

void FL_KERNEL(fl_blocked_bind)(const void *state, fl_ops *ops) {
    const fl_block_layout layout = fl_blocked_layout(((const fl_table *)state)->plan);
    *ops = PICK_LAYOUT(layout, ops);
}
