/* Threads on one filter. */
#include "tests/threads/races/races.h"

typedef struct scene {
    fl_filter *filter;
    atomic_size_t published; /* keys below this are in the filter */
    atomic_uint winners[KEYS];
    atomic_bool done;
} scene;

static void read_only(void *shared, unsigned thread) {
    const scene *all = shared;
    uint64_t digest = 0;
    (void)thread;
    require(finds_all(all->filter, numbers(0, KEYS / 2)));
    require(fl_get_stats(all->filter).bytes > 0);
    require(fl_digest(all->filter, &digest) == FL_OK);
}

static uint64_t read_clock(void *context) {
    return *(const uint64_t *)context;
}

/* The clock moves to a later slice, so a window's queries must work out what has expired. */
void test_readers(const char *spec) {
    uint64_t now = 1;
    fl_config config = config_for(spec);
    config.clock = (fl_clock){.now_ns = read_clock, .context = &now};
    scene all = {.filter = filter_holding(config, numbers(0, KEYS / 2))};
    now = 500000000;
    run_threads(read_only, &all);
    fl_destroy(all.filter);
}

/* Each thread adds every key, by a call of its own. */
static void add_everything(void *shared, unsigned thread) {
    scene *all = shared;
    for (size_t first = 0; first < KEYS; first += RUN) {
        const fl_batch keys = numbers(first, RUN);
        if (thread == 0) {
            require(fl_insert_batch(all->filter, keys, NULL) == FL_OK);
            atomic_store(&all->published, first + RUN);
        } else if (thread == 1) {
            require(fl_insert_if_absent_batch(all->filter, keys, NULL) == FL_OK);
        }
        for (size_t i = 0; thread > 1 && i < RUN; i++) {
            require((thread == 2 ? fl_insert_u64 : fl_insert_if_absent_u64)(all->filter,
                                                                            keys.u64[i]) >= 0);
        }
        const size_t published = atomic_load(&all->published);
        require(finds_all(all->filter, keys));
        require(!published || finds_all(all->filter, numbers(published - RUN, RUN)));
        require(first % (KEYS / 2) || fl_get_stats(all->filter).fill > 0);
    }
}

void test_same_adds(const char *spec, fl_isa isa) {
    fl_config config = config_for(spec);
    fl_filter *serial = filter_holding(config, numbers(0, KEYS));
    config.concurrent = true;
    config.isa = isa;
    scene all = {.filter = filter_holding(config, numbers(0, 0))};
    run_threads(add_everything, &all);
    uint64_t digests[2];
    require(fl_digest(serial, &digests[0]) == FL_OK && fl_digest(all.filter, &digests[1]) == FL_OK);
    require(digests[0] == digests[1]);
    fl_destroy(serial);
    fl_destroy(all.filter);
}

/* The threads race for the first half of the keys, and each has a part of the rest to itself. */
static void change(void *shared, unsigned thread) {
    scene *all = shared;
    const bool removes = fl_plan_capabilities(fl_get_plan(all->filter)) & FL_CAP_REMOVE;
    for (size_t first = 0; first < KEYS / 2; first += RUN) {
        if (first / RUN % THREADS == thread) {
            const fl_batch own = numbers(KEYS / 2 + first, RUN);
            require(fl_insert_batch(all->filter, own, NULL) == FL_OK);
            require(finds_all(all->filter, own));
            require(!removes || fl_remove_batch(all->filter, own, NULL) == FL_OK);
        }
        for (size_t key = first; key < first + RUN; key++) {
            all->winners[key] += fl_insert_if_absent_u64(all->filter, key) == FL_OK;
        }
    }
    require(fl_get_stats(all->filter).bytes > 0);
}

void test_sharded_changes(const char *spec) {
    scene all = {.filter = filter_holding(config_for(spec), numbers(0, 0))};
    run_threads(change, &all);
    size_t inserted = 0;
    for (size_t key = 0; key < KEYS / 2; key++) {
        require(all.winners[key] <= 1);
        require(!all.winners[key] || fl_query_u64(all.filter, key) == FL_PRESENT);
        inserted += all.winners[key];
    }
    /* All the keys fall in one slice of a window, which is then far over its rate. */
    const bool expires = fl_plan_capabilities(fl_get_plan(all.filter)) & FL_CAP_EXPIRE;
    require(inserted > (expires ? 0 : KEYS / 2 * 95 / 100));
    fl_destroy(all.filter);
}

/* Shard 0 is cleared, so only its keys may be missing. */
static void replace_or_read(void *shared, unsigned thread) {
    scene *all = shared;
    for (size_t turn = 0; thread == 0 && turn < 8; turn++) {
        require(fl_shard_clear(all->filter, 0) == FL_OK);
        require(fl_shard_replace(all->filter, turn % 4, numbers(0, KEYS), NULL) == FL_OK);
        if (fl_plan_capabilities(fl_get_plan(all->filter)) & FL_CAP_MERGE && turn == 0) {
            const fl_status status = fl_merge(all->filter, all->filter, NULL);
            require(status == FL_OK || status == FL_ERR_FULL);
        }
        all->done = turn == 7;
    }
    for (size_t first = 0; thread != 0 && (!all->done || first < KEYS); first += RUN) {
        const fl_batch keys = numbers(first % KEYS, RUN);
        uint8_t found[RUN];
        require(fl_query_batch(all->filter, keys, found) == FL_OK);
        for (size_t i = 0; i < RUN; i++) {
            size_t shard = 0;
            require(fl_shard_of_u64(all->filter, keys.u64[i], &shard) == FL_OK);
            require(shard == 0 || (found[i] && fl_query_u64(all->filter, keys.u64[i])));
        }
    }
}

void test_shard_replacement(const char *spec) {
    scene all = {.filter = filter_holding(config_for(spec), numbers(0, KEYS))};
    run_threads(replace_or_read, &all);
    fl_destroy(all.filter);
}
