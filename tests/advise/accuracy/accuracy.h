/* The advisor's accuracy check. It shares the measuring engine with the advisor, and nothing else.
 */
#ifndef TESTS_ADVISE_ACCURACY_H
#define TESTS_ADVISE_ACCURACY_H

#include "harness/measure/measure.h"

typedef struct workload {
    const char *dataset;
    uint64_t keys;
    const char *need;
    double fpr;      /* 0: none given */
    double cap_bits; /* a key; 0: no cap */
    uint64_t miss_ns;
    unsigned present, inserts, removals; /* percentages */
    unsigned batch;                      /* 0: single calls */
    unsigned room;                       /* the capacity over the keys; 0: none */
    unsigned threads;                    /* 0: one */
} workload;

extern const workload workloads[];
extern const size_t workload_count;

static inline uint64_t capacity_of(const workload *load) {
    return load->keys * MAX(load->room, 1);
}

static inline uint64_t cap_of(const workload *load) {
    return (uint64_t)(load->cap_bits * (double)capacity_of(load) / 8);
}

typedef struct finding {
    char best[80];
    double chosen_ns, best_ns;
    double own_share;   /* of the best's time */
    const char *broken; /* the constraint that the choice breaks, or NULL */
    unsigned candidates;
} finding;

/* Measures the choice beside every candidate. Ends the program if it cannot. */
finding examine(const workload *load, const char *spec, double target);

#endif
