/* What `filterlab bench` was asked to do. */
#ifndef HARNESS_CLI_BENCH_H
#define HARNESS_CLI_BENCH_H

#include "harness/cli/cli.h"
#include "harness/measure/measure.h"

/* One set of keys to measure. */
typedef struct bench_set {
    const key_source *source;
    uint64_t keys;
    bool large; /* from --large: measured at the first rate only, and built once */
} bench_set;

typedef struct bench_request {
    measure_options options;
    GStrv specs;
    measure_filter *filters;
    size_t filter_count;
    GPtrArray *sources; /* of key_source */
    GArray *sets;       /* of bench_set */
    GArray *rates;      /* of double */
    char *out;
    gboolean json, pdf;
} bench_request;

/* Parses the options and reads any key files. `request` starts zeroed. */
bool bench_request_read(bench_request *request, cli_call *call, GError **error);
void bench_request_clear(bench_request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bench_request, bench_request_clear)

/* Sets the request's filters from --filters, --hash and --threads, each of which may be NULL. */
bool bench_read_entrants(bench_request *request, const char *filters, const char *hashes,
                         const char *threads, GError **error);

/* What the main table leaves out: further batch sizes, scaling with threads, and floors. */
void bench_print_extra_tables(const measure_options *options, const results *record);

#endif
