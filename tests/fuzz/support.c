/* What the fuzzers of filters share. */
#include <glib.h>
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"

static void *allocate(void *context, size_t size, size_t alignment) {
    fuzz_heap *heap = context;
    void *memory = NULL;
    if (size > heap->most_bytes - heap->bytes) {
        g_assert_false(heap->loading);
        return NULL;
    }
    g_assert_cmpint(posix_memalign(&memory, alignment, size), ==, 0);
    heap->bytes += size;
    return memory;
}

static void release(void *context, void *memory, size_t size) {
    ((fuzz_heap *)context)->bytes -= size;
    free(memory);
}

fl_allocator fuzz_allocator(fuzz_heap *heap) {
    return (fl_allocator){.allocate = allocate, .release = release, .context = heap};
}

fl_batch fuzz_keys_of(fl_key_kind kind, uint64_t *numbers, fl_key *strings, size_t count) {
    for (size_t i = 0; i < count; i++) {
        numbers[i] = i + 1 < count ? fl_hash_u64(i, 0) : UINT64_MAX;
        strings[i] = (fl_key){.data = &numbers[i / 2], .size = i + 1 < count ? 2 + i % 19 : 0};
    }
    return (fl_batch){.kind = kind, .count = count, .bytes = strings, .u64 = numbers};
}
