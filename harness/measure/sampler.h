/* The engine one sample at a time, for a caller that interleaves samples itself. */
#ifndef HARNESS_MEASURE_SAMPLER_H
#define HARNESS_MEASURE_SAMPLER_H

#include "harness/measure/measure.h"

/* One way of calling one filter. */
typedef struct sampler sampler;

/* NULL if the filter cannot be planned or lacks the call. The keys and the registry must outlive
 * it. Nothing is built until it is used. */
sampler *sampler_new(const measure_keys *keys, const char *spec, double fpr, result_op op,
                     result_call call, const measure_options *options);
void sampler_free(sampler *self);

/* One sample, in ns per key; NaN if the filter could not be built. */
double sampler_time(sampler *self);

/* Passes the set through the call once, inside the function below, and returns the number of keys;
 * 0 if the filter could not be built. Queries take as many absent keys again. */
size_t sampler_count(sampler *self);

/* The work whose instructions a profiler is to count. It is exported, so that its name outlasts
 * stripping. */
__attribute__((visibility("default"), noinline)) void filterlab_counted(sampler *self,
                                                                        const fl_batch *keys);

#endif
