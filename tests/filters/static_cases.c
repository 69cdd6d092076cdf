/* The cases that every static variant must pass, and the helpers of their own tests. */
#include "static_cases.h"

#include <criterion/criterion.h>
#include <glib.h>
#include <math.h>

#define ABSENT_KEYS (UINT64_C(1) << 62)

uint64_t *static_counters(uint64_t first, size_t count) {
    uint64_t *keys = g_new(uint64_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        keys[i] = first + i;
    }
    return keys;
}

static size_t count_found(const fl_filter *filter, const uint64_t *keys, size_t count) {
    g_autofree uint8_t *found = g_malloc(count + 1);
    cr_assert_eq(fl_query_batch(filter, fl_batch_u64(keys, count), found), FL_OK);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += found[i];
    }
    return total;
}

fl_filter *static_build(fl_config config, const uint64_t *keys, size_t count) {
    fl_filter *filter = NULL;
    fl_error error = {0};
    config.keys = config.keys == FL_KEYS_HASHED ? FL_KEYS_HASHED : FL_KEYS_U64;
    const fl_status status = fl_build(&config, fl_batch_u64(keys, count), &filter, &error);
    cr_assert_eq(status, FL_OK, "%s, %zu keys: %s", config.filter, count, error.message);
    cr_assert_eq(count_found(filter, keys, count), count, "%s lost a key", config.filter);
    return filter;
}

uint64_t static_digest(const fl_filter *filter) {
    uint64_t digest = 0;
    cr_assert_eq(fl_digest(filter, &digest), FL_OK);
    return digest;
}

void static_assert_rate(const fl_filter *filter, size_t probes) {
    g_autofree uint64_t *absent = static_counters(ABSENT_KEYS, probes);
    const double expected = fl_get_stats(filter).expected_fpr * (double)probes;
    const double found = (double)count_found(filter, absent, probes);
    cr_assert_leq(fabs(found - expected), 5 * sqrt(expected) + 2, "%s: %g found, %g expected",
                  fl_plan_spec(fl_get_plan(filter)).text, found, expected);
}

void static_assert_alike_everywhere(const char *spec, size_t count) {
    g_autofree uint64_t *keys = static_counters(0, 2 * count);
    g_autofree uint8_t *found = g_malloc(2 * count);
    fl_filter *portable =
        static_build((fl_config){.filter = spec, .isa = FL_ISA_PORTABLE}, keys, count);
    fl_filter *best = static_build((fl_config){.filter = spec}, keys, count);
    cr_assert_eq(static_digest(portable), static_digest(best), "%s", spec);
    cr_assert_eq(fl_query_batch(best, fl_batch_u64(keys, 2 * count), found), FL_OK);
    size_t differences = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        differences += fl_query_u64(portable, keys[i]) != found[i];
        differences += fl_query_u64(best, keys[i]) != found[i];
    }
    cr_assert_eq(differences, 0, "%s", spec);
    fl_destroy(portable);
    fl_destroy(best);
}

static void for_each_static(void (*check)(fl_config config)) {
    const fl_registry *registry = fl_builtin_registry();
    size_t checked = 0;
    for (size_t i = 0; i < registry->count; i++) {
        if (!(registry->variants[i]->capabilities & FL_CAP_INSERT)) {
            check((fl_config){.filter = registry->variants[i]->name, .fpr = 0.01});
            checked++;
        }
    }
    cr_assert_gt(checked, 0);
}

static void check_small_sizes(fl_config config) {
    for (size_t count = 0; count <= 300; count++) {
        g_autofree uint64_t *keys = static_counters((uint64_t)count << 32, count);
        fl_filter *filter = static_build(config, keys, count);
        cr_assert_leq(fl_get_stats(filter).expected_fpr, count ? config.fpr : 0);
        static_assert_rate(filter, 1000);
        fl_destroy(filter);
    }
}

Test(static, every_small_size_builds_and_meets_its_target) {
    for_each_static(check_small_sizes);
}

static void check_duplicates_of(fl_config config, size_t distinct, size_t count) {
    g_autofree uint64_t *keys = g_new(uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        keys[i] = (count - i) % distinct;
    }
    g_autofree uint64_t *before = g_memdup2(keys, count * sizeof *keys);
    g_autofree uint64_t *once = static_counters(0, distinct);
    fl_filter *repeated = static_build(config, keys, count);
    fl_filter *plain = static_build(config, once, distinct);
    cr_assert_arr_eq(keys, before, count * sizeof *keys);
    cr_assert_eq(fl_get_stats(repeated).estimated_keys, (double)distinct);
    cr_assert_eq(static_digest(repeated), static_digest(plain), "%s", config.filter);
    fl_destroy(repeated);
    fl_destroy(plain);
}

static void check_duplicates(fl_config config) {
    check_duplicates_of(config, 1, 1000);
    check_duplicates_of(config, 1, 257);
    check_duplicates_of(config, 3, 50000);
    check_duplicates_of(config, 1000, 3000);
    check_duplicates_of(config, 50000, 50001);
}

Test(static, order_and_duplicates_do_not_change_the_filter) {
    for_each_static(check_duplicates);
}

static void check_capacity(fl_config config) {
    g_autofree uint64_t *keys = static_counters(0, 5000);
    config.capacity = 100;
    fl_filter *over = static_build(config, keys, 5000);
    config.capacity = UINT64_C(1000000000000);
    fl_filter *under = static_build(config, keys, 5000);
    cr_assert(fl_get_stats(over).over_capacity);
    cr_assert_leq(fl_get_stats(over).expected_fpr, config.fpr);
    cr_assert_eq(fl_get_stats(over).bytes, fl_get_stats(under).bytes);
    cr_assert_float_eq((double)fl_get_plan(under)->bytes / 1e12, 0.92, 0.08);
    fl_destroy(over);
    fl_destroy(under);
}

Test(static, the_keys_given_set_the_size_whatever_the_capacity) {
    for_each_static(check_capacity);
}

static void check_weak_hashes(fl_config config) {
    enum { COUNT = 30000 };
    g_autofree uint64_t *hashes = static_counters(0, COUNT);
    config.keys = FL_KEYS_HASHED;
    fl_destroy(static_build(config, hashes, COUNT));
    for (size_t i = 0; i < COUNT; i++) {
        hashes[i] = ~(hashes[i] << 49);
    }
    fl_destroy(static_build(config, hashes, COUNT));
}

Test(static, a_callers_weak_hashes_still_build) {
    for_each_static(check_weak_hashes);
}

typedef struct ledger {
    size_t allowed, live, peak;
} ledger;

static void *allocate_while_allowed(void *context, size_t size, size_t alignment) {
    ledger *book = context;
    if (book->allowed-- == 0) {
        return NULL;
    }
    book->live += size;
    book->peak = MAX(book->peak, book->live);
    return memset(fl_default_allocator()->allocate(NULL, size, alignment), 0xa5, size);
}

static void release_counted(void *context, void *memory, size_t size) {
    ((ledger *)context)->live -= size;
    fl_default_allocator()->release(NULL, memory, size);
}

static void check_allocation_failures(fl_config config) {
    enum { COUNT = 20000 };
    g_autofree uint64_t *keys = static_counters(0, COUNT);
    keys[COUNT - 1] = keys[0];
    fl_filter *expected = static_build(config, keys, COUNT);
    ledger book;
    const fl_allocator allocator = {allocate_while_allowed, release_counted, &book};
    config.keys = FL_KEYS_U64;
    config.allocator = &allocator;
    fl_filter *filter = NULL;
    for (size_t allowed = 0; !filter; allowed++) {
        book = (ledger){.allowed = allowed};
        const fl_status status = fl_build(&config, fl_batch_u64(keys, COUNT), &filter, NULL);
        cr_assert(filter || (status == FL_ERR_MEMORY && book.live == 0), "%s, allocation %zu",
                  config.filter, allowed);
    }
    cr_assert_eq(static_digest(filter), static_digest(expected));
    fl_destroy(filter);
    fl_destroy(expected);
    cr_assert_eq(book.live, 0);
    cr_assert_lt(book.peak, (size_t)40 * COUNT);
}

Test(static, any_allocation_may_fail_while_duplicates_are_removed) {
    for_each_static(check_allocation_failures);
}
