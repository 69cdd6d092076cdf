/* Shorthands for tests of filters that change, beside those of cases.h. */
#ifndef TESTS_DYNAMIC_CASES_H
#define TESTS_DYNAMIC_CASES_H

#include "cases.h"

/* Each asserts that every call succeeds. */
void case_repeat(fl_filter *filter, uint64_t key, size_t copies);
void case_remove(fl_filter *filter, uint64_t first, size_t count);
void case_unrepeat(fl_filter *filter, uint64_t key, size_t copies);
uint64_t case_count(const fl_filter *filter, uint64_t key);

/* Asserts that filters of `keys` keys, over `seeds` seeds, have the rate of their model to within
 * five deviations and the share `slack`. */
void case_assert_model(const char *spec, size_t keys, int seeds, size_t probes, double slack);

/* Asserts that the key estimate is unbiased, and errs between seeds by as much as it claims. */
void case_assert_estimate(const char *spec, uint64_t capacity, size_t keys);

#endif
