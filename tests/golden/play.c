#include "tests/golden/play.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROBES = 2001, POOL = MOST_KEYS + PROBES, STRINGS = MOST_REVISITED + PROBES };

static uint64_t integers[POOL];
static fl_key strings[STRINGS];
static uint8_t text[STRINGS + LONGEST_KEY];
static uint8_t results[POOL];

/* The strings are overlapping runs of one text at every alignment, with high bytes and NULs. */
void make_keys(void) {
    uint64_t random = 1;
    for (size_t i = 0; i < POOL; i++) {
        random = random * UINT64_C(6364136223846793005) + 1;
        integers[i] = random ^ random >> 32;
    }
    for (size_t i = 0; i < sizeof text; i++) {
        text[i] = i % 7 == 3 ? 0 : (uint8_t)(integers[i] >> 56);
    }
    for (size_t i = 0; i < STRINGS; i++) {
        strings[i] = (fl_key){.data = text + i, .size = i < LONGEST_KEY ? i : 5 + i % 37};
    }
}

fl_batch keys_of(fl_key_kind kind) {
    return kind == FL_KEYS_BYTES ? fl_batch_bytes(strings, STRINGS) : fl_batch_u64(integers, POOL);
}

void require(bool condition, const fl_config *config, const char *fault) {
    if (!condition) {
        (void)fprintf(stderr, "%s for %" PRIu64 " keys of kind %d at %g, on %s: %s\n",
                      config->filter, config->capacity, (int)config->keys, config->fpr,
                      fl_isa_name(config->isa), fault);
        exit(EXIT_FAILURE);
    }
}

static void note(uint64_t *digest, uint64_t value) {
    *digest = fl_hash_u64(value, *digest);
}

typedef enum action { INSERT, INSERT_IF_ABSENT, REMOVE, QUERY } action;

static fl_status call_one(fl_filter *filter, action what, fl_batch keys, size_t i) {
    static fl_status (*const of_bytes[])(fl_filter *, const void *,
                                         size_t) = {fl_insert, fl_insert_if_absent, fl_remove};
    static fl_status (*const of_u64[])(fl_filter *, uint64_t) = {
        fl_insert_u64, fl_insert_if_absent_u64, fl_remove_u64};
    if (keys.kind != FL_KEYS_BYTES) {
        return what == QUERY ? fl_query_u64(filter, keys.u64[i])
                             : of_u64[what](filter, keys.u64[i]);
    }
    const fl_key key = keys.bytes[i];
    return what == QUERY ? fl_query(filter, key.data, key.size)
                         : of_bytes[what](filter, key.data, key.size);
}

/* Leaves a 1 or a 0 for each key in `results`, and traces them and any change to the filter. */
static void call(fl_filter *filter, action what, fl_batch keys, bool batched, trace *so_far) {
    static fl_status (*const of_batch[])(fl_filter *, fl_batch, uint8_t *) = {
        fl_insert_batch, fl_insert_if_absent_batch, fl_remove_batch};
    memset(results, 0, keys.count);
    if (batched) {
        const fl_status status = what == QUERY ? fl_query_batch(filter, keys, results)
                                               : of_batch[what](filter, keys, results);
        note(&so_far->answers, (uint64_t)(int64_t)status);
    }
    for (size_t i = 0; !batched && i < keys.count; i++) {
        results[i] = call_one(filter, what, keys, i) == (what == QUERY ? FL_PRESENT : FL_OK);
    }
    so_far->answers = fl_hash(results, keys.count, so_far->answers);
    uint64_t digest = 0;
    if (what != QUERY && fl_digest(filter, &digest) == FL_OK) {
        note(&so_far->contents, digest);
    }
}

static uint64_t stopped_clock(void *context) {
    (void)context;
    return 1;
}

static void play_by(fl_config config, size_t count, bool batched, trace *so_far) {
    const fl_batch keys = fl_batch_slice(keys_of(config.keys), 0, count);
    config.clock.now_ns = stopped_clock;
    fl_filter *filter = NULL;
    fl_status status = fl_create(&config, &filter, NULL);
    if (status == FL_OK) {
        call(filter, INSERT, keys, batched, so_far);
    } else if (status == FL_ERR_STATIC) {
        status = fl_build(&config, keys, &filter, NULL);
    }
    note(&so_far->answers, (uint64_t)(int64_t)status);
    if (status != FL_OK) {
        return;
    }
    const size_t kept = count < MOST_REVISITED ? count : MOST_REVISITED;
    const fl_batch pool = fl_batch_slice(keys_of(config.keys), count - kept, kept + PROBES);
    call(filter, QUERY, pool, batched, so_far);
    require(!memchr(results, 0, kept), &config, "lost a key");
    so_far->bytes += batched ? fl_get_stats(filter).bytes : 0;

    /* A variant that lacks one of these refuses it, and its contents are traced all the same. */
    call(filter, REMOVE, fl_batch_slice(pool, 0, kept / 3), batched, so_far);
    call(filter, INSERT_IF_ABSENT, fl_batch_slice(pool, kept / 4, kept / 4), batched, so_far);
    call(filter, QUERY, fl_batch_slice(pool, 0, PROBES), batched, so_far);
    fl_destroy(filter);
}

void play(const fl_config *config, size_t count, trace *so_far) {
    if (count <= MOST_REVISITED) {
        play_by(*config, count, false, so_far);
    }
    play_by(*config, count, true, so_far);
}
