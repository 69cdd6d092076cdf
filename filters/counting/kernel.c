/* A cell is a saturating 4-bit counter. */
#include "counting/counting.h"

#define CELLS_PER_BYTE_SHIFT 1

FL_INLINE uint32_t is_marked(const uint8_t *data, uint64_t cell) {
    return fl_counter(data, cell) != 0;
}

FL_INLINE void mark(uint8_t *data, uint64_t cell) {
    uint32_t *word = (uint32_t *)data + cell / 8;
    const unsigned shift = fl_counter_shift(cell);
    if (FL_LIKELY(~*word & (uint32_t)FL_COUNTER_MAX << shift)) {
        *word += 1U << shift;
    }
}

#include "core/bloom_steps.h"

/* Raises again the first `lowered` counters of a key that turned out to be absent. */
static __attribute__((noinline, cold)) fl_status undo_removal(fl_bloom bloom, uint64_t walk,
                                                              unsigned lowered) {
    for (; lowered > 0; lowered--) {
        mark(bloom.table.data, fl_bloom_next(&bloom, &walk));
    }
    return FL_ERR_NOT_FOUND;
}

/* Lowers as it goes and undoes on an empty counter, so the usual case takes one pass. */
FL_INLINE fl_status remove_key(void *state, fl_spot spot) {
    const fl_bloom bloom = *(const fl_bloom *)state;
    uint64_t walk = spot.hash;
    unsigned left = bloom.probes;
    do {
        const uint64_t cell = fl_bloom_next(&bloom, &walk);
        const uint32_t counter = fl_counter(bloom.table.data, cell);
        if (FL_LIKELY(counter - 1 < FL_COUNTER_MAX - 1)) {
            ((uint32_t *)bloom.table.data)[cell / 8] -= 1U << fl_counter_shift(cell);
        } else if (counter == 0) {
            return undo_removal(bloom, spot.hash, bloom.probes - left);
        }
    } while (--left);
    return FL_OK;
}

FL_DEFINE_SINGLES(remove_key, locate, remove_key)
FL_DEFINE_BATCH(remove_key, fl_bloom, .prefetch = prefetch_probes, .step = remove_key)

void FL_KERNEL(fl_counting_bind)(const void *state, fl_ops *ops) {
    (void)state;
    *ops = (fl_ops){.insert = FL_CALL(insert),
                    .query = FL_CALL(query),
                    .insert_if_absent = FL_CALL(insert_if_absent),
                    .remove = FL_CALL(remove_key)};
}
