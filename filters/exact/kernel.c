/* The calls of an exact set.
 *
 * A batch has one stage more than the shared pipeline, since a bucket can send a search on to a
 * record or to a second bucket: it prefetches a key's bucket, later looks in it and prefetches what
 * it points to, and later still takes the step. */
#include "core/pipeline.h"
#include "exact/slots.h"

typedef fl_status step_fn(fl_exact *set, fl_exact_key key);

static __attribute__((noinline)) fl_status search_integer(const fl_exact *set, uint64_t hash) {
    return find(set, (fl_exact_key){.hash = hash}, holds_integer).bucket ? FL_PRESENT : FL_ABSENT;
}

/* The first slot with the key's tag nearly always settles it, with no branch on the answer. */
FL_INLINE fl_status query_integer(fl_exact *set, fl_exact_key key) {
    const fl_exact_bucket *bucket = home_bucket(set, key.hash);
    const uint64_t slots = tagged(bucket, tag_of(key.hash));
    const uint64_t found = (slots != 0) & holds_integer(set, bucket->words[first_slot(slots)], key);
    if (FL_UNLIKELY(((slots & (slots - 1)) | bucket->passed) & (found - 1))) {
        return search_integer(set, key.hash);
    }
    return (fl_status)found;
}

FL_INLINE fl_status query_string(fl_exact *set, fl_exact_key key) {
    return find(set, key, holds_string).bucket ? FL_PRESENT : FL_ABSENT;
}

FL_INLINE fl_status add_new_integer(fl_exact *set, fl_exact_key key) {
    if (FL_UNLIKELY(!has_room(set, 1, 0))) {
        return fl_exact_add(set, key, 1);
    }
    set->header.keys++;
    fill_slot(set, key.hash, key.hash & KEY_BITS);
    return FL_OK;
}

FL_INLINE fl_status add_new_string(fl_exact *set, fl_exact_key key) {
    if (FL_UNLIKELY(!has_room(set, 1, record_bytes(key.size)) || (uint64_t)key.size > UINT32_MAX)) {
        return fl_exact_add(set, key, 1);
    }
    set->header.keys++;
    fill_slot(set, key.hash, append_record(set, key, 1));
    return FL_OK;
}

FL_INLINE fl_status insert_integer(fl_exact *set, fl_exact_key key) {
    const slot at = find_digit(set, key.hash, 0);
    if (!at.bucket) {
        return add_new_integer(set, key);
    }
    if (FL_UNLIKELY((*word_of(at) & DIGIT_BITS) == DIGIT_BITS)) {
        return fl_exact_add(set, key, 1);
    }
    *word_of(at) += DIGIT_ONE;
    return FL_OK;
}

FL_INLINE fl_status insert_string(fl_exact *set, fl_exact_key key) {
    const slot at = find(set, key, holds_string);
    if (!at.bucket) {
        return add_new_string(set, key);
    }
    fl_exact_record record = read_record(set, *word_of(at) >> OFFSET_SHIFT);
    if (FL_UNLIKELY(record.count++ >= FL_EXACT_MOST_COPIES)) {
        return FL_ERR_REPEATED;
    }
    write_record(set, *word_of(at) >> OFFSET_SHIFT, record);
    return FL_OK;
}

FL_INLINE fl_status insert_if_absent_integer(fl_exact *set, fl_exact_key key) {
    return find(set, key, holds_integer).bucket ? FL_PRESENT : add_new_integer(set, key);
}

FL_INLINE fl_status insert_if_absent_string(fl_exact *set, fl_exact_key key) {
    return find(set, key, holds_string).bucket ? FL_PRESENT : add_new_string(set, key);
}

FL_INLINE fl_status after_removal(fl_exact *set, fl_status status) {
    if (FL_UNLIKELY(fl_exact_is_sparse(set)) && status == FL_OK) {
        fl_exact_shrink(set);
    }
    return status;
}

FL_INLINE fl_status remove_integer(fl_exact *set, fl_exact_key key) {
    const slot at = find_digit(set, key.hash, 0);
    if (!at.bucket) {
        return FL_ERR_NOT_FOUND;
    }
    if (*word_of(at) & DIGIT_BITS) {
        *word_of(at) -= DIGIT_ONE;
        return FL_OK;
    }
    /* Only where there are more slots than keys can this key have another digit. */
    if (set->header.slots != set->header.keys && find_digit(set, key.hash, 1).bucket) {
        return after_removal(set, fl_exact_remove_integer(set, key.hash));
    }
    set->header.keys--;
    empty_slot(set, key.hash, at);
    return after_removal(set, FL_OK);
}

FL_INLINE fl_status remove_string(fl_exact *set, fl_exact_key key) {
    const slot at = find(set, key, holds_string);
    if (!at.bucket) {
        return FL_ERR_NOT_FOUND;
    }
    const uint64_t offset = *word_of(at) >> OFFSET_SHIFT;
    fl_exact_record record = read_record(set, offset);
    record.count--;
    write_record(set, offset, record);
    if (record.count) {
        return FL_OK;
    }
    memset(set->records + offset + sizeof record, 0, key.size); /* so that no saved file has it */
    set->header.dead += record_bytes(key.size);
    set->header.keys--;
    empty_slot(set, key.hash, at);
    return after_removal(set, FL_OK);
}

/* Prefetches what the step will read after the home bucket, without a branch. */
FL_INLINE void look_ahead(const fl_exact *set, uint64_t hash, bool strings, bool inserts) {
    const fl_exact_bucket *bucket = home_bucket(set, hash);
    const uint64_t slots = tagged(bucket, tag_of(hash));
    const bool goes_on = (bucket->passed != 0) | (inserts && bucket->tags[FL_EXACT_SLOTS - 1]);
    uintptr_t next =
        fl_select(goes_on & !slots, (uintptr_t)second_bucket(set, hash), (uintptr_t)bucket);
    if (strings) {
        const uintptr_t record =
            (uintptr_t)set->records + (bucket->words[first_slot(slots)] >> OFFSET_SHIFT);
        next = fl_select(slots != 0, record, next);
        fl_prefetch((const void *)(next + 31)); /* a record may straddle two lines */
    }
    fl_prefetch((const void *)next);
}

typedef struct stages {
    step_fn *step;
    bool strings, is_query, inserts;
} stages;

FL_INLINE void start_keys(const fl_exact *set, const fl_batch *keys, size_t first, size_t count,
                          uint64_t *hashes) {
    fl_hash_keys(keys, first, count, set->table.salt, hashes);
    fl_through_memory(hashes);
    for (size_t i = 0; fl_table_is_far(&set->table) && i < count; i++) {
        fl_prefetch(home_bucket(set, hashes[i]));
    }
}

FL_INLINE fl_status finish_keys(fl_exact *set, fl_batch keys, const uint64_t *hashes, stages how,
                                uint8_t *restrict results) {
    fl_status failure = FL_OK;
    for (size_t i = 0; i < keys.count; i++) {
        const fl_key bytes = how.strings ? keys.bytes[i] : (fl_key){0};
        const fl_status status = how.step(
            set, (fl_exact_key){.hash = hashes[i], .data = bytes.data, .size = bytes.size});
        results[i] = how.is_query ? (uint8_t)status : status == FL_OK;
        if (!how.is_query && FL_UNLIKELY(status < 0)) {
            failure = status;
        }
    }
    return failure;
}

/* Only hashes pass from stage to stage, so a step may move the table. */
FL_INLINE fl_status run_batch(fl_exact *set, const fl_batch *batch, uint8_t *results, stages how) {
    enum { GROUP = 32, RING = 4 * GROUP, NEAR_BYTES = 1 << 20 };
    fl_batch keys = *batch;
    keys.kind = how.strings ? FL_KEYS_BYTES : FL_KEYS_U64;
    uint64_t ring[RING];
    uint8_t unwanted[GROUP];
    fl_status failure = FL_OK;
    for (size_t at = 0; at < keys.count + 2 * GROUP; at += GROUP) {
        if (at < keys.count) {
            start_keys(set, &keys, at, (size_t)fl_min(GROUP, keys.count - at), ring + at % RING);
        }
        if (at >= GROUP && set->table.bytes + set->room > NEAR_BYTES) {
            for (size_t i = at - GROUP; i < fl_min(at, keys.count); i++) {
                look_ahead(set, ring[i % RING], how.strings, how.inserts);
            }
        }
        if (at >= 2 * GROUP) {
            const size_t due = at - 2 * GROUP;
            const fl_status status =
                finish_keys(set, fl_batch_slice(keys, due, (size_t)fl_min(GROUP, keys.count - due)),
                            ring + due % RING, how, results ? results + due : unwanted);
            failure = status == FL_OK ? failure : status;
        }
    }
    return failure;
}

#define DEFINE_CALL(operation, ...)                                                                \
    static fl_status operation##_u64(void *state, uint64_t key) {                                  \
        const uint64_t hash = fl_hash_integer(key, ((fl_table *)state)->salt);                     \
        return operation##_integer(state, (fl_exact_key){.hash = hash});                           \
    }                                                                                              \
    static fl_status operation##_bytes(void *state, const void *key, size_t size) {                \
        const uint64_t hash = fl_hash_string(key, size, ((fl_table *)state)->salt);                \
        return operation##_string(state, (fl_exact_key){.hash = hash, .data = key, .size = size}); \
    }                                                                                              \
    static fl_status operation##_batch(void *state, const fl_batch *keys, uint8_t *results) {      \
        if (keys->kind == FL_KEYS_BYTES) {                                                         \
            return run_batch(state, keys, results,                                                 \
                             (stages){.step = operation##_string, .strings = true, __VA_ARGS__});  \
        }                                                                                          \
        return run_batch(state, keys, results,                                                     \
                         (stages){.step = operation##_integer, __VA_ARGS__});                      \
    }

DEFINE_CALL(query, .is_query = true)
DEFINE_CALL(insert, .inserts = true)
DEFINE_CALL(insert_if_absent, .inserts = true)
DEFINE_CALL(remove, .inserts = false)

/* Keys that are the caller's hashes are integers like any others. A hash function of the caller's
 * would hide the keys from the set, so without `hashed` it is refused. */
#define CALL(operation, takes_hashes)                                                              \
    {                                                                                              \
        .bytes = operation##_bytes, .u64 = operation##_u64,                                        \
        .hashed = (takes_hashes) ? operation##_u64 : NULL, .batch = operation##_batch              \
    }

void FL_KERNEL(fl_exact_bind)(const void *state, fl_ops *ops) {
    const bool hashed = ((const fl_table *)state)->plan->keys == FL_KEYS_HASHED;
    *ops = (fl_ops){.insert = CALL(insert, hashed),
                    .query = CALL(query, hashed),
                    .insert_if_absent = CALL(insert_if_absent, hashed),
                    .remove = CALL(remove, hashed)};
}
