/* A spot is a key's two hashes, which serve every link. Redis has only strings, so an integer is
 * its decimal digits. */
#include "core/pipeline.h"
#include "foreign/murmur.h"
#include "redisbloom/redisbloom.h"

FL_INLINE fl_spot spot_of_bytes(const void *state, const uint8_t *key, size_t size) {
    const uint64_t start = fl_murmur2(key, size, FL_MURMUR2_FACTOR);
    (void)state;
    return (fl_spot){.hash = start, .second = fl_murmur2(key, size, start)};
}

static fl_spot spot_of_integer(const void *state, uint64_t key) {
    const fl_integer_type type = ((const fl_table *)state)->plan->integers;
    const uint64_t value = type == FL_INT32 ? (uint64_t)(int64_t)(int32_t)key : key;
    const bool is_negative = type != FL_UINT64 && value > INT64_MAX;
    uint8_t text[sizeof "-18446744073709551615"];
    size_t start = sizeof text;
    uint64_t rest = is_negative ? -value : value;
    do {
        text[--start] = (uint8_t)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    text[start - 1] = '-';
    start -= is_negative;
    return spot_of_bytes(state, text + start, sizeof text - start);
}

#include "foreign/steps.h"

static inline uint64_t whole(uint64_t sum) {
    return sum;
}

FL_INLINE fl_stride stride_of(fl_spot spot) {
    return (fl_stride){.start = spot.hash, .step = spot.second, .fold = whole};
}

/* Most keys are absent from a link that is not the last, and only its first probes are read. */
FL_INLINE void prefetch(const void *state, fl_spot spot) {
    const fl_redis *redis = state;
    const size_t last = redis->header->link_count - 1;
    for (size_t i = 0; i < last; i++) {
        fl_stride_prefetch(redis->arrays[i], stride_of(spot), FL_STRIDE_SCREEN);
    }
    fl_stride_prefetch(redis->arrays[last], stride_of(spot), FL_MAX_POSITIONS);
}

/* Do any of the first `links` have the key? The later ones are larger, and so likelier to. */
FL_INLINE bool is_in_links(const fl_redis *redis, size_t links, fl_spot spot) {
    while (links > 0 && !fl_stride_test(&redis->arrays[links - 1], stride_of(spot))) {
        links--;
    }
    return links > 0;
}

static fl_status query(void *state, fl_spot spot) {
    const fl_redis *redis = state;
    return (fl_status)is_in_links(redis, redis->header->link_count, spot);
}

static fl_status insert_if_absent(void *state, fl_spot spot) {
    fl_redis *redis = state;
    size_t open = redis->header->link_count - 1;
    open += redis->header->links[open].items == redis->header->links[open].capacity;
    if (is_in_links(redis, open, spot)) {
        return FL_PRESENT;
    }
    const fl_status status = open < redis->header->link_count ? FL_OK : fl_redis_grow(redis);
    if (status != FL_OK) {
        return status;
    }
    const bool is_new = fl_stride_set(redis->arrays[open], stride_of(spot));
    redis->header->links[open].items += is_new;
    redis->header->items += is_new;
    return is_new ? FL_OK : FL_PRESENT;
}

FL_INLINE fl_status insert(void *state, fl_spot spot) {
    const fl_status status = insert_if_absent(state, spot);
    return status == FL_PRESENT ? FL_OK : status;
}

FL_DEFINE_FOREIGN(query, .prefetch = prefetch, .is_query = true)
FL_DEFINE_FOREIGN(insert_if_absent, .prefetch = prefetch)
FL_DEFINE_FOREIGN(insert, .prefetch = prefetch)

void FL_KERNEL(fl_redisbloom_bind)(const void *state, fl_ops *ops) {
    (void)state;
    *ops = (fl_ops){.insert = FL_FOREIGN_CALL(insert),
                    .query = FL_FOREIGN_CALL(query),
                    .insert_if_absent = FL_FOREIGN_CALL(insert_if_absent)};
}
