/* Made-up results for the tests of storing and reporting. */
#ifndef TESTS_RESULTS_SAMPLE_H
#define TESTS_RESULTS_SAMPLE_H

#include "harness/results/results.h"

/* A name that means something to a shell, gnuplot, XML, a spreadsheet and a terminal. */
#define AWKWARD_NAME "=a'\"`touch ran`$(touch ran)\n<script>_@b^2,&#x;]]>\033[2J中\xff%s\\"

/* A complete run without rows. */
results *sample_run(const char *cpu);

/* A row of 1M `orders` keys that meets its target of 1%. */
result_row sample_row(const char *filter, double bits_per_key);

/* Adds the row with batch inserts and queries that take `ns`. */
void sample_add(results *record, result_row row, double ns);

/* Fails the test if the file cannot be read. */
char *file_text(const char *path);

#endif
