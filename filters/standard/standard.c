/* The standard Bloom filter: a key sets k bits anywhere in the table, and is present if all are
 * set.
 *
 * It is the smallest Bloom filter, 1.44 log2(1/p) bits a key, and keeps any target at any size. The
 * price is up to k cache misses a key, and no removal.
 */
#include "standard/standard.h"

#include "core/plan.h"
#include "core/restore.h"
#include "core/shared.h"

static const fl_param params[] = {
    [FL_BLOOM_CELLS] = {.name = "bits",
                        .summary = "size of the table",
                        .least = 1,
                        .most = (double)FL_MAX_BITS},
    [FL_BLOOM_PROBES] = {.name = "probes",
                         .summary = "bits set by each key",
                         .least = 1,
                         .most = FL_MAX_POSITIONS},
};

static fl_status size(fl_plan *plan, fl_error *error) {
    return fl_bloom_size(plan, 1, error);
}

static void bind(const void *state, fl_ops *ops) {
    if (fl_table_is_shared(state)) {
        FL_PICK_KERNEL(fl_standard_bind_shared, fl_table_isa(state))(state, ops);
    } else {
        FL_PICK_KERNEL(fl_standard_bind, fl_table_isa(state))(state, ops);
    }
}

static void stats(const void *state, fl_stats *out) {
    const fl_bloom *bloom = state;
    uint64_t set = 0;
    for (uint64_t at = 0; at < bloom->table.bytes; at += 8) {
        set += fl_popcount(fl_shared_word(bloom->table.data + at));
    }
    fl_bloom_stats(bloom, set, out);
}

const fl_variant fl_standard_variant = {
    .abi = FL_ABI_VERSION,
    .capabilities = FL_CAP_INSERT | FL_CAP_MERGE | FL_CAP_CONCURRENT,
    .name = "standard",
    .summary = "the classic Bloom filter: small at any rate, several cache misses a key",
    .params = params,
    .param_count = FL_LENGTH(params),
    .size = size,
    .model = fl_bloom_model,
    .create = fl_bloom_create,
    .destroy = fl_table_destroy,
    .bind = bind,
    .clear = fl_table_clear,
    .merge = fl_table_union,
    .stats = stats,
    .locate = fl_bloom_locate,
    .section = fl_table_section,
    .restore = fl_standard_restore,
};
