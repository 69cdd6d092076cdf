/* Everything that depends on the operating system or the processor. */
#include <stdlib.h>
#include <time.h>

#include "filterlab.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

enum { HUGE_PAGE = 2 << 20 };

static void *allocate(void *context, size_t size, size_t alignment) {
    (void)context;
    void *memory = NULL;
    if (posix_memalign(&memory, size >= HUGE_PAGE ? HUGE_PAGE : alignment, size) != 0) {
        return NULL;
    }
#ifdef __linux__
    if (size >= HUGE_PAGE) {
        /* Memory that the heap has used before is already on small pages until it is dropped.
         * Both calls are advice, so their failure is harmless. */
        const size_t whole = size - size % HUGE_PAGE;
        (void)madvise(memory, whole, MADV_HUGEPAGE);
        (void)madvise(memory, whole, MADV_DONTNEED);
    }
#endif
    return memory;
}

static void release(void *context, void *memory, size_t size) {
    (void)context;
    (void)size;
    free(memory);
}

const fl_allocator *fl_default_allocator(void) {
    static const fl_allocator heap = {.allocate = allocate, .release = release};
    return &heap;
}

static uint64_t wall_time(void *context) {
    (void)context;
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_REALTIME, &now); /* every system has this clock */
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

fl_clock fl_wall_clock(void) {
    return (fl_clock){.now_ns = wall_time};
}

bool fl_isa_available(fl_isa isa) {
#if defined(__x86_64__)
    if (isa == FL_ISA_AVX2) {
        __builtin_cpu_init();
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
               __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    }
#elif defined(__aarch64__)
    if (isa == FL_ISA_NEON) {
        return true;
    }
#endif
    return isa == FL_ISA_AUTO || isa == FL_ISA_PORTABLE;
}

fl_isa fl_isa_best(void) {
    if (fl_isa_available(FL_ISA_AVX2)) {
        return FL_ISA_AVX2;
    }
    return fl_isa_available(FL_ISA_NEON) ? FL_ISA_NEON : FL_ISA_PORTABLE;
}
