/* What the tests of the static variants share. */
#ifndef STATIC_CASES_H
#define STATIC_CASES_H

#include "filterlab.h"

/* The integers from `first` on. Free them with g_free. */
uint64_t *static_counters(uint64_t first, size_t count);

/* Builds a filter and asserts that it finds every key. */
fl_filter *static_build(fl_config config, const uint64_t *keys, size_t count);

uint64_t static_digest(const fl_filter *filter);

/* Asserts that absent keys are found as often as the filter's stats say, to five deviations. */
void static_assert_rate(const fl_filter *filter, size_t probes);

/* Asserts that every instruction set builds the same bytes, and answers alike by every call. */
void static_assert_alike_everywhere(const char *spec, size_t count);

#endif
