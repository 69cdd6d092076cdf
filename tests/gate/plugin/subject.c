/* A plug-in for testing the gate, built once for each FAULT. `subject` is a blocked filter with
 * that fault. Beside it stands a sound copy of every built-in variant, so that the plug-in has as
 * many cases as the default set.
 *
 *   sound    nothing
 *   slow     batch queries do a tenth of their work twice
 *   weak     the hash keeps only 24 bits
 *   rehashed another sound hash, which is no fault
 *   large    2% more memory
 *   lossy    the first key is dropped
 *   gone     `subject` is not there
 *   crashing a batch query aborts
 */
#include <filterlab.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef FAULT
#define FAULT "sound"
#endif

#define HAS(fault) (strcmp(FAULT, fault) == 0)

enum { MOST_VARIANTS = 64 };

typedef struct subject {
    fl_filter *inner;
    bool has_dropped;
} subject;

static uint64_t weak_hash(const void *key, size_t length, uint64_t seed) {
    return fl_hash_u64(fl_hash(key, length, seed) >> 40, seed);
}

static uint64_t other_hash(const void *key, size_t length, uint64_t seed) {
    return fl_hash(key, length, seed + 1);
}

static fl_config inner_config(const fl_plan *plan) {
    return (fl_config){.filter = "blocked",
                       .capacity = plan->capacity + (HAS("large") ? plan->capacity / 50 : 0),
                       .fpr = plan->target_fpr,
                       .keys = plan->keys,
                       .hash = HAS("weak")       ? weak_hash
                               : HAS("rehashed") ? other_hash
                                                 : NULL};
}

static fl_status size(fl_plan *plan, fl_error *error) {
    const fl_config config = inner_config(plan);
    fl_plan inner;
    const fl_status status = fl_make_plan(&config, &inner, error);
    plan->bytes = status == FL_OK ? inner.bytes : 0;
    return status;
}

static fl_status create(const fl_plan *plan, const fl_context *context, void **state) {
    fl_config config = inner_config(plan);
    config.allocator = &context->allocator;
    fl_filter *inner = NULL;
    const fl_status status = fl_create(&config, &inner, NULL);
    subject *self = status == FL_OK ? calloc(1, sizeof *self) : NULL;
    if (!self) {
        fl_destroy(inner);
        return FL_ERR_MEMORY;
    }
    self->inner = inner;
    *state = self;
    return FL_OK;
}

static void destroy(void *state) {
    fl_destroy(((subject *)state)->inner);
    free(state);
}

static bool drops(subject *self) {
    const bool first = HAS("lossy") && !self->has_dropped;
    self->has_dropped = true;
    return first;
}

static fl_status insert(void *state, const void *key, size_t length) {
    return drops(state) ? FL_OK : fl_insert(((subject *)state)->inner, key, length);
}

static fl_status insert_u64(void *state, uint64_t key) {
    return drops(state) ? FL_OK : fl_insert_u64(((subject *)state)->inner, key);
}

static fl_status query(void *state, const void *key, size_t length) {
    return fl_query(((subject *)state)->inner, key, length);
}

static fl_status query_u64(void *state, uint64_t key) {
    return fl_query_u64(((subject *)state)->inner, key);
}

static fl_status query_batch(void *state, const fl_batch *keys, uint8_t *found) {
    const fl_filter *inner = ((subject *)state)->inner;
    if (HAS("crashing")) {
        abort();
    }
    if (HAS("slow")) {
        fl_query_batch(inner, fl_batch_slice(*keys, 0, keys->count / 10), found);
    }
    return fl_query_batch(inner, *keys, found);
}

static const fl_variant variant = {
    .abi = FL_ABI_VERSION,
    .capabilities = FL_CAP_INSERT,
    .name = "subject",
    .summary = "A blocked filter whose fault is: " FAULT,
    .size = size,
    .create = create,
    .destroy = destroy,
    .ops = {.insert = {.bytes = insert, .u64 = insert_u64},
            .query = {.bytes = query, .u64 = query_u64, .batch = query_batch}},
};

const fl_registry *fl_plugin(void) {
    static char names[MOST_VARIANTS][40];
    static fl_variant copies[MOST_VARIANTS];
    static const fl_variant *variants[MOST_VARIANTS + 1] = {&variant};
    static fl_registry registry;
    const fl_registry *built_in = fl_builtin_registry();
    size_t count = 0;
    for (; count < built_in->count && count < MOST_VARIANTS; count++) {
        copies[count] = *built_in->variants[count];
        (void)snprintf(names[count], sizeof names[count], "copy-%s", copies[count].name);
        copies[count].name = names[count];
        variants[count + 1] = &copies[count];
    }
    registry = (fl_registry){.variants = variants + HAS("gone"), .count = count + !HAS("gone")};
    return &registry;
}
