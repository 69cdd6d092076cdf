/* Shorthands for tests of filters of integers. A `spec` may be a printf format. */
#ifndef TESTS_FILTER_CASES_H
#define TESTS_FILTER_CASES_H

#include <glib.h>

#include "filterlab.h"
#include "static_cases.h"

/* No test inserts a key from here on. */
#define CASE_ABSENT (UINT64_C(1) << 62)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(fl_filter, fl_destroy)

/* Each asserts that the request is accepted. */
fl_plan case_plan(uint64_t capacity, double fpr, const char *spec, ...) G_GNUC_PRINTF(3, 4);
fl_filter *case_filter(uint64_t capacity, double fpr, const char *spec, ...) G_GNUC_PRINTF(3, 4);

/* Inserts the integers from `first` on as one batch, and asserts that all are taken. */
void case_insert(fl_filter *filter, uint64_t first, size_t count);

/* How many of the keys, or of the integers from `first` on, a batch query finds. */
size_t case_hits_among(const fl_filter *filter, fl_batch keys);
size_t case_hits(const fl_filter *filter, uint64_t first, size_t count);

#endif
