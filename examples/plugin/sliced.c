/* A plug-in: a Bloom filter cut into equal slices, with one bit for each key in each slice. A slice
 * ends up at most half full, so every slice halves the false-positive rate.
 *
 *     cc -O2 -shared -fPIC -Ifilters examples/plugin/sliced.c -lm -o sliced.so
 *     build/filterlab check sliced --plugin sliced.so
 *     build/filterlab bench --plugin sliced.so --filters sliced,standard
 */
#include <filterlab.h>
#include <math.h>

typedef struct sliced {
    const fl_plan *plan;
    const fl_context *context;
    uint64_t slices, slice_bits;
    uint8_t bits[];
} sliced;

static double slices_for(const fl_plan *plan) {
    return ceil(-log2(plan->target_fpr));
}

static double slice_bits_for(const fl_plan *plan) {
    return ceil((double)plan->capacity / log(2)) + 1;
}

static fl_status size(fl_plan *plan, fl_error *error) {
    const double bytes = ceil(slices_for(plan) * slice_bits_for(plan) / 8);
    if (plan->capacity == 0 || plan->target_fpr == 0 || bytes > 0x1p48) {
        return fl_fail(error, FL_ERR_ARGUMENT, "sliced needs a capacity and a rate within 256 TiB");
    }
    plan->bytes = (uint64_t)bytes;
    return FL_OK;
}

static fl_status create(const fl_plan *plan, const fl_context *context, void **state) {
    sliced *filter = fl_allocate(context, sizeof *filter + plan->bytes);
    if (!filter) {
        return FL_ERR_MEMORY;
    }
    *filter = (sliced){.plan = plan,
                       .context = context,
                       .slices = (uint64_t)slices_for(plan),
                       .slice_bits = (uint64_t)slice_bits_for(plan)};
    *state = filter;
    return FL_OK;
}

static void destroy(void *state) {
    sliced *filter = state;
    fl_release(filter->context, filter, sizeof *filter + filter->plan->bytes);
}

static uint64_t bit_in_slice(const sliced *filter, uint64_t hash, uint64_t slice) {
    return slice * filter->slice_bits + fl_hash(&hash, sizeof hash, slice) % filter->slice_bits;
}

static fl_status insert(void *state, const void *key, size_t length) {
    sliced *filter = state;
    const uint64_t hash = fl_hash(key, length, filter->plan->seed);
    for (uint64_t slice = 0; slice < filter->slices; slice++) {
        const uint64_t bit = bit_in_slice(filter, hash, slice);
        filter->bits[bit / 8] |= (uint8_t)(1 << bit % 8);
    }
    return FL_OK;
}

static fl_status query(void *state, const void *key, size_t length) {
    const sliced *filter = state;
    const uint64_t hash = fl_hash(key, length, filter->plan->seed);
    for (uint64_t slice = 0; slice < filter->slices; slice++) {
        const uint64_t bit = bit_in_slice(filter, hash, slice);
        if (!(filter->bits[bit / 8] >> bit % 8 & 1)) {
            return FL_ABSENT;
        }
    }
    return FL_PRESENT;
}

static const fl_variant variant = {
    .abi = FL_ABI_VERSION,
    .capabilities = FL_CAP_INSERT,
    .name = "sliced",
    .summary = "A Bloom filter with one bit for each key in each of its slices",
    .size = size,
    .create = create,
    .destroy = destroy,
    .ops = {.insert = {.bytes = insert}, .query = {.bytes = query}},
};

const fl_registry *fl_plugin(void) {
    static const fl_variant *const variants[] = {&variant};
    static const fl_registry registry = {.variants = variants, .count = 1};
    return &registry;
}
