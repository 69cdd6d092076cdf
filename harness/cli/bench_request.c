/* The options of `filterlab bench`. Every one is checked before a key file is read. */
#include "harness/cli/bench.h"
#include "harness/cli/timing.h"

#include <inttypes.h>

/* The options as typed. */
typedef struct typed {
    char *filters, *datasets, *counts, *large, *rates, *probes, *seed, *isa, *grow;
    char *ops, *calls, *batch, *samples, *threads, *hashes;
    GStrv keys, absent, plugins;
    gboolean no_timing, floor;
    key_options reading;
} typed;

static void typed_clear(typed *text) {
    key_options_clear(&text->reading);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(typed, typed_clear)

static bool parse(cli_call *call, typed *text, bench_request *request, GError **error) {
    const GOptionEntry entries[] = {
        CLI_TEXT("filters", 0, &text->filters, "A,B", "Filters, as NAME[:PARAMETER=VALUE] (all)"),
        CLI_TEXT("dataset", 0, &text->datasets, "A,B", "Generated keys (orders)"),
        CLI_TEXTS("keys", 0, &text->keys, "FILE", "Your own keys; may be repeated; - is stdin"),
        CLI_TEXTS("absent", 0, &text->absent, "FILE",
                  "Probes that are not keys (derived from them)"),
        CLI_TEXT("count", 'n', &text->counts, "N,...", "Numbers of keys (1M, or all of --keys)"),
        CLI_TEXT("large", 0, &text->large, "N,...",
                 "More sizes: first dataset and rate, one build"),
        CLI_TEXT("fpr", 0, &text->rates, "P,...", "Target false-positive rates (1%)"),
        CLI_TEXT("probes", 0, &text->probes, "N", "Absent keys to probe (chosen from the target)"),
        CLI_TEXT("seed", 0, &text->seed, "S", "Seed of the data (1)"),
        CLI_TEXT("grow", 0, &text->grow, "G", "Growing filters start with room for n/G keys (10)"),
        CLI_TEXT("ops", 0, &text->ops, "A,B",
                 "Time only: insert, query_hit, query_miss, query_mixed, remove"),
        CLI_TEXT("calls", 0, &text->calls, "A,B", "Time only: single, batch"),
        CLI_TEXT("batch", 0, &text->batch, "N,...|all",
                 "Keys a batch call (inserts all, others 1024)"),
        CLI_TEXT("samples", 0, &text->samples, "N",
                 "Samples a timing (9; fewer for large inserts)"),
        CLI_TEXT("threads", 0, &text->threads, "T,...",
                 "Time lock-free, sharded and one-mutex use by T threads"),
        CLI_TEXT("hash", 0, &text->hashes, "H,...|all",
                 "Also with xxh3, murmur3, fnv1a, crc32, md5, sha256, java31"),
        CLI_FLAG("floor", 0, &text->floor, "Also time random reads of a table of each size"),
        CLI_FLAG("no-timing", 0, &text->no_timing, "Measure only space and accuracy"),
        CLI_ISA(&text->isa),
        CLI_PLUGIN(&text->plugins),
        CLI_TEXT("out", 0, &request->out, "DIR", "Write results, charts and report.html here"),
        CLI_FLAG("pdf", 0, &request->pdf, "Draw the charts as PDF too"),
        CLI_JSON(&request->json),
        {0}};
    return cli_parse(call, entries, key_options_group(&text->reading), error);
}

static bool check_combinations(const typed *text, const bench_request *request, GError **error) {
    if (!cli_check_key_options(text->keys, text->datasets, text->absent, &text->reading, error)) {
        return false;
    }
    if (text->no_timing && (text->ops || text->calls || text->batch || text->samples ||
                            text->threads || text->floor)) {
        return cli_fail(
            error, "--ops, --calls, --batch, --samples, --threads and --floor are about timing, "
                   "which --no-timing leaves out");
    }
    return request->out || !request->pdf || cli_fail(error, "--pdf needs --out DIR");
}

static bool read_options(const typed *text, measure_options *options, GError **error) {
    *options = measure_defaults();
    options->seed = CLI_DEFAULT_SEED;
    options->floor = text->floor;
    options->ops = text->no_timing ? 0 : options->ops;
    options->registry = cli_registry(text->plugins, error);
    return options->registry && cli_isa(text->isa, &options->isa, error) &&
           cli_count("--seed", text->seed, 0, &options->seed, error) &&
           cli_count("--probes", text->probes, 1, &options->probes, error) &&
           cli_count("--grow", text->grow, 1, &options->grow, error) &&
           timing_read((timing_texts){text->ops, text->calls, text->batch, text->samples}, options,
                       error);
}

static bool read_counts(const char *option, const char *text, GArray **counts, GError **error) {
    *counts =
        text ? cli_counts(option, text, 1, error) : g_array_new(FALSE, FALSE, sizeof(uint64_t));
    return *counts;
}

static void free_source(void *source) {
    key_source_free(source);
}

static bool add_source(bench_request *request, key_source *source) {
    if (source) {
        g_ptr_array_add(request->sources, source);
    }
    return source;
}

static bool open_sources(typed *text, bench_request *request, GError **error) {
    const uint64_t seed = request->options.seed;
    request->sources = g_ptr_array_new_with_free_func(free_source);
    if (text->keys) {
        text->reading.note = cli_say_note;
        return add_source(request, key_source_new_files((const char *const *)text->keys,
                                                        (const char *const *)text->absent,
                                                        &text->reading, seed, error));
    }
    g_auto(GStrv) names = cli_list("--dataset", text->datasets ? text->datasets : "orders", error);
    for (char **name = names; name && *name; name++) {
        const dataset *set = dataset_find(*name, error);
        if (!set ||
            !add_source(request, key_source_new_dataset(set, DATASET_MAX_KEYS, seed, error))) {
            return false;
        }
    }
    return names;
}

static bool add_sets(bench_request *request, const key_source *source, const GArray *counts,
                     bool large, GError **error) {
    for (guint i = 0; i < counts->len; i++) {
        const bench_set set = {source, g_array_index(counts, uint64_t, i), large};
        if (set.keys > key_source_count(source)) {
            return cli_fail(error, "%s has %" PRIu64 " distinct keys, not %" PRIu64,
                            key_source_name(source), key_source_count(source), set.keys);
        }
        for (guint j = 0; j < request->sets->len; j++) {
            const bench_set *other = &g_array_index(request->sets, bench_set, j);
            if (other->source == source && other->keys == set.keys) {
                return cli_fail(error, "%" PRIu64 " is in both -n and --large", set.keys);
            }
        }
        g_array_append_val(request->sets, set);
    }
    return true;
}

static bool read_sets(typed *text, bench_request *request, GError **error) {
    g_autoptr(GArray) counts = NULL;
    g_autoptr(GArray) large = NULL;
    request->rates = cli_rates("--fpr", text->rates ? text->rates : "1%", error);
    if (!request->rates || !read_counts("-n", text->counts, &counts, error) ||
        !read_counts("--large", text->large, &large, error) ||
        !open_sources(text, request, error)) {
        return false;
    }
    const key_source *first = request->sources->pdata[0];
    if (counts->len == 0) {
        const uint64_t count = text->keys ? key_source_count(first) : 1000000;
        g_array_append_val(counts, count);
    }
    request->sets = g_array_new(FALSE, FALSE, sizeof(bench_set));
    for (guint i = 0; i < request->sources->len; i++) {
        if (!add_sets(request, request->sources->pdata[i], counts, false, error)) {
            return false;
        }
    }
    return add_sets(request, first, large, true, error);
}

bool bench_request_read(bench_request *request, cli_call *call, GError **error) {
    g_auto(typed) text = {0};
    return parse(call, &text, request, error) && check_combinations(&text, request, error) &&
           read_options(&text, &request->options, error) &&
           bench_read_entrants(request, text.filters, text.hashes, text.threads, error) &&
           read_sets(&text, request, error);
}

void bench_request_clear(bench_request *request) {
    g_strfreev(request->specs);
    g_free(request->filters);
    g_clear_pointer(&request->sources, g_ptr_array_unref);
    g_clear_pointer(&request->sets, g_array_unref);
    g_clear_pointer(&request->rates, g_array_unref);
}
