/* The steps of a blocked filter, stamped out once for each layout. */
#include "blocked/blocked.h"
#include "core/partition.h"
#include "core/pipeline.h"

FL_INLINE unsigned block_shift(fl_block_layout layout) {
    return layout.block_bits == 256 ? 5 : 6;
}

FL_INLINE unsigned block_vectors(fl_block_layout layout) {
    return layout.block_bits / 8 / FL_VECTOR_BYTES;
}

/* The key's bits in vector `part` of its block. */
FL_INLINE fl_v32 pattern(uint64_t hash, unsigned part, fl_block_layout layout) {
    const fl_v32 products = ((const fl_v32 *)fl_block_multipliers)[part] * (uint32_t)hash;
    if (layout.word_bits == 32) {
        return ((fl_v32){0} + 1) << (products >> 27);
    }
    return (fl_v32)(((fl_v64){0} + 1) << ((fl_v64)products >> 58));
}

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

#define DEFINE_LAYOUT(layout, block, word)                                                         \
    static const fl_block_layout layout = {.block_bits = (block), .word_bits = (word)};            \
    FL_INLINE fl_spot layout##_locate(const void *state, uint64_t hash) {                          \
        return fl_locate_cell(state, hash, block_shift(layout));                                   \
    }                                                                                              \
    FL_INLINE void layout##_locate_group(const void *state, fl_group *group) {                     \
        fl_locate_cells(state, group, block_shift(layout));                                        \
    }                                                                                              \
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

DEFINE_LAYOUT(half_line_4, 256, 64)
DEFINE_LAYOUT(half_line_8, 256, 32)
DEFINE_LAYOUT(line_8, 512, 64)
DEFINE_LAYOUT(line_16, 512, 32)

void FL_KERNEL(fl_blocked_bind)(const void *state, fl_ops *ops) {
    const fl_block_layout layout = fl_blocked_layout(((const fl_table *)state)->plan);
    if (layout.block_bits == 256) {
        *ops = layout.word_bits == 64 ? half_line_4_ops : half_line_8_ops;
    } else {
        *ops = layout.word_bits == 64 ? line_8_ops : line_16_ops;
    }
}
