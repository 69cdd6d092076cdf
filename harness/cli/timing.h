/* The options that say what is timed and how often, which `bench` and `versus` share. */
#ifndef HARNESS_CLI_TIMING_H
#define HARNESS_CLI_TIMING_H

#include "harness/measure/measure.h"

/* --ops, --calls, --batch and --samples as typed. NULL leaves an option as it is. */
typedef struct timing_texts {
    const char *ops, *calls, *batch, *samples;
} timing_texts;

bool timing_read(timing_texts typed, measure_options *options, GError **error);

#endif
