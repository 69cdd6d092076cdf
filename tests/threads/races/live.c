/* Two threads insert, one queries and one rebuilds without pause. Each rebuild starts from the keys
 * whose inserts had begun before it, so only the journal can save the later ones. */
#include <sched.h>
#include <string.h>

#include "tests/threads/races/races.h"

enum { WRITERS = 2, EACH = KEYS / WRITERS };

typedef struct scene {
    fl_config config;
    fl_live *live;
    atomic_size_t stored[WRITERS], inserted[WRITERS]; /* of each writer's keys */
    atomic_uint rebuilds;
} scene;

static bool finished(const scene *all) {
    return all->inserted[0] == EACH && all->inserted[1] == EACH;
}

static void write_keys(scene *all, unsigned writer) {
    for (size_t done = 0; done < EACH; done += RUN) {
        const fl_batch keys = numbers((size_t)writer * EACH + done, RUN);
        while (all->rebuilds < done / RUN) { /* spreads the inserts over many rebuilds */
            sched_yield();
        }
        all->stored[writer] = done + RUN;
        require(writer == 0 || fl_live_insert_batch(all->live, keys, NULL) == FL_OK);
        for (size_t i = 0; writer == 0 && i < RUN; i++) {
            require(fl_live_insert_u64(all->live, keys.u64[i]) == FL_OK);
        }
        all->inserted[writer] = done + RUN;
    }
}

static void read_keys(const scene *all) {
    for (size_t writer = 0; writer < WRITERS; writer++) {
        const fl_batch keys = numbers(writer * EACH, all->inserted[writer]);
        uint8_t found[EACH];
        require(fl_live_query_batch(all->live, keys, found) == FL_OK);
        require(!memchr(found, 0, keys.count));
        require(!keys.count || fl_live_query_u64(all->live, keys.u64[keys.count - 1]));
    }
}

static fl_status take_digest(const fl_filter *filter, void *digest) {
    return fl_digest(filter, digest);
}

static void rebuild(scene *all) {
    uint64_t digest = 0;
    require(fl_live_inspect(all->live, take_digest, &digest) == FL_OK);
    require(fl_live_begin_rebuild(all->live) == FL_OK);
    const size_t stored[WRITERS] = {all->stored[0], all->stored[1]};
    all->rebuilds++;
    fl_filter *rebuilt = filter_holding(all->config, numbers(0, stored[0]));
    require(fl_insert_batch(rebuilt, numbers(EACH, stored[1]), NULL) == FL_OK);
    require(fl_live_replace(all->live, rebuilt, NULL) == FL_OK);
    read_keys(all);
}

static void play(void *shared, unsigned thread) {
    scene *all = shared;
    if (thread < WRITERS) {
        write_keys(all, thread);
    }
    while (thread >= WRITERS && !finished(all)) {
        if (thread == WRITERS) {
            rebuild(all);
        } else {
            read_keys(all);
            sched_yield();
        }
    }
}

void test_live(const char *spec, bool concurrent) {
    scene all = {.config = config_for(spec)};
    all.config.concurrent = concurrent;
    require(fl_live_create(filter_holding(all.config, numbers(0, 0)), &all.live) == FL_OK);
    run_threads(play, &all);
    read_keys(&all);
    fl_live_destroy(all.live);
}
