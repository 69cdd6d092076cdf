#include "cases.h"

#include <criterion/criterion.h>

static fl_config configure(uint64_t capacity, double fpr, const char *spec) {
    return (fl_config){.filter = spec, .capacity = capacity, .fpr = fpr, .keys = FL_KEYS_U64};
}

/* An assertion is a message to Criterion's runner even when it holds, too slow for these loops. */
static void require_ok(fl_status status, const char *spec, const char *message) {
    if (status != FL_OK) {
        cr_assert_fail("%s: %s: %s", spec, fl_status_text(status), message);
    }
}

fl_plan case_plan(uint64_t capacity, double fpr, const char *spec, ...) {
    va_list arguments;
    va_start(arguments, spec);
    g_autofree char *text = g_strdup_vprintf(spec, arguments);
    va_end(arguments);
    const fl_config config = configure(capacity, fpr, text);
    fl_plan plan;
    fl_error error = {0};
    require_ok(fl_make_plan(&config, &plan, &error), text, error.message);
    return plan;
}

fl_filter *case_filter(uint64_t capacity, double fpr, const char *spec, ...) {
    va_list arguments;
    va_start(arguments, spec);
    g_autofree char *text = g_strdup_vprintf(spec, arguments);
    va_end(arguments);
    const fl_config config = configure(capacity, fpr, text);
    fl_filter *filter = NULL;
    fl_error error = {0};
    require_ok(fl_create(&config, &filter, &error), text, error.message);
    return filter;
}

void case_insert(fl_filter *filter, uint64_t first, size_t count) {
    g_autofree uint64_t *keys = static_counters(first, count);
    require_ok(fl_insert_batch(filter, fl_batch_u64(keys, count), NULL),
               fl_get_plan(filter)->variant->name, "an insert");
}

size_t case_hits_among(const fl_filter *filter, fl_batch keys) {
    g_autofree uint8_t *found = g_malloc(keys.count + 1);
    require_ok(fl_query_batch(filter, keys, found), fl_get_plan(filter)->variant->name, "a query");
    size_t hits = 0;
    for (const uint8_t *at = found; (at = memchr(at, 1, found + keys.count - at)); at++) {
        hits++;
    }
    return hits;
}

size_t case_hits(const fl_filter *filter, uint64_t first, size_t count) {
    enum { CHUNK = 1 << 16 };
    size_t hits = 0;
    for (size_t at = 0; at < count; at += CHUNK) {
        const size_t length = MIN(count - at, CHUNK);
        g_autofree uint64_t *keys = static_counters(first + at, length);
        hits += case_hits_among(filter, fl_batch_u64(keys, length));
    }
    return hits;
}
