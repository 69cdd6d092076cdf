/* What the phases of a case share: seeded randomness, progress, and the size of a warm-up. */
#include "harness/measure/trial.h"

#include <math.h>

uint64_t trial_random(trial *run, uint64_t bound) {
    return fl_hash_u64(run->draws++, ~run->options->seed) % bound;
}

void trial_shuffle(trial *run, uint64_t *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t other = trial_random(run, i + 1);
        items[i] = i;
        items[i] = items[other];
        items[other] = i;
    }
}

uint64_t *trial_order(trial *run, size_t count) {
    uint64_t *order = g_new(uint64_t, count);
    trial_shuffle(run, order, count);
    return order;
}

bool trial_stopped(const trial *run) {
    return run->options->stop && *run->options->stop;
}

bool trial_advance(trial *run, size_t keys) {
    run->work_done += (double)keys;
    if (run->options->progress) {
        run->options->progress(fmin(run->work_done / run->work, 1), run->options->progress_context);
    }
    return !trial_stopped(run);
}

/* A line that is still cold costs as much as ten warm ones, so a table that fits the cache gets
 * eight reads a line. A larger one only has to fill the cache. The least number warms the code. */
size_t trial_warming_reads(const trial *run, uint64_t table_bytes) {
    enum { CACHE_LINE = 64, LEAST = 4096 };
    const uint64_t bytes = table_bytes <= run->cache_bytes ? 8 * table_bytes : 2 * run->cache_bytes;
    return bytes / CACHE_LINE + LEAST;
}
