/* The interval of a measured rate. The explorer compiles it too, so it uses only libc. */
#ifndef HARNESS_MEASURE_ESTIMATE_H
#define HARNESS_MEASURE_ESTIMATE_H

#include <stdint.h>

/* An estimate and its 95% interval. */
typedef struct estimate {
    double value, low, high;
} estimate;

/* The share `hits / trials`, with Wilson's interval. */
estimate estimate_rate(uint64_t hits, uint64_t trials);

#endif
