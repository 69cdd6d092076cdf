/* What `filterlab bench` enters in each case: every filter with every hash, way of sharing it and
 * number of threads. */
#include "harness/cli/bench.h"

static void add_hash(GPtrArray *hashes, const key_hash *hash) {
    if (!g_ptr_array_find(hashes, hash, NULL)) {
        g_ptr_array_add(hashes, (void *)hash);
    }
}

static bool refuse_hash(const char *name, GError **error) {
    g_autoptr(GString) known = g_string_new("all");
    for (size_t i = 0; key_hash_at(i); i++) {
        g_string_append_printf(known, ", %s", key_hash_at(i)->name);
    }
    return cli_fail(error, "--hash is one of %s, not '%s'", known->str, name);
}

/* The default is always there, to compare with. */
static bool read_hashes(const char *text, GPtrArray *hashes, GError **error) {
    g_auto(GStrv) names = cli_list("--hash", text ? text : "default", error);
    add_hash(hashes, key_hash_at(0));
    for (char **name = names; name && *name; name++) {
        if (g_str_equal(*name, "all")) {
            for (size_t i = 0; key_hash_at(i); i++) {
                add_hash(hashes, key_hash_at(i));
            }
        } else if (key_hash_find(*name)) {
            add_hash(hashes, key_hash_find(*name));
        } else {
            return refuse_hash(*name, error);
        }
    }
    return names;
}

/* Marks each number in `wanted`. One thread is always there, to scale from. */
static bool read_threads(const char *text, bool *wanted, measure_options *options, GError **error) {
    g_autoptr(GArray) counts = cli_counts("--threads", text, 1, error);
    wanted[1] = true;
    for (guint i = 0; counts && i < counts->len; i++) {
        const uint64_t count = g_array_index(counts, uint64_t, i);
        if (count > MEASURE_MAX_THREADS) {
            return cli_fail(error, "--threads must be at most %d", MEASURE_MAX_THREADS);
        }
        wanted[count] = true;
        options->threads = MAX(options->threads, (unsigned)count);
    }
    if (options->threads > g_get_num_processors()) {
        cli_say("%u threads will take turns on this machine's %u processors", options->threads,
                g_get_num_processors());
    }
    return counts;
}

static void add_shared(GArray *filters, measure_filter filter, const bool *wanted,
                       const measure_options *options) {
    const unsigned modes = measure_thread_modes(filter.spec, options->registry);
    for (filter.mode = THREADS_LOCK_FREE; filter.mode < THREADS_END; filter.mode++) {
        for (filter.threads = 1; filter.threads <= options->threads; filter.threads++) {
            if (wanted[filter.threads] && modes & 1U << filter.mode) {
                g_array_append_val(filters, filter);
            }
        }
    }
}

bool bench_read_entrants(bench_request *request, const char *filters, const char *hashes,
                         const char *threads, GError **error) {
    measure_options *options = &request->options;
    bool wanted[MEASURE_MAX_THREADS + 1] = {false};
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    request->specs = cli_filters(options->registry, filters, error);
    if (!request->specs || !read_hashes(hashes, functions, error) ||
        (threads && !read_threads(threads, wanted, options, error))) {
        return false;
    }
    GArray *all = g_array_new(FALSE, FALSE, sizeof(measure_filter));
    for (char **spec = request->specs; *spec; spec++) {
        for (guint i = 0; i < functions->len; i++) {
            const measure_filter filter = {.spec = *spec, .hash = functions->pdata[i]};
            if (threads) {
                add_shared(all, filter, wanted, options);
            } else {
                g_array_append_val(all, filter);
            }
        }
    }
    request->filter_count = all->len;
    request->filters = (measure_filter *)(void *)g_array_free(all, FALSE);
    return true;
}
