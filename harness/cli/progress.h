/* Long runs: a progress line on a terminal, and Ctrl-C as a request to stop. */
#ifndef HARNESS_CLI_PROGRESS_H
#define HARNESS_CLI_PROGRESS_H

#include "harness/measure/measure.h"

/* A run is a row of steps, each with its share of the work, in any one unit. */
typedef struct progress {
    double work, work_before, step_work;
    char *step;
    gint64 started, drawn;
    bool on_terminal;
} progress;

/* Starts the clock and connects `options` to the line and to Ctrl-C, which from now on sets
 * *options->stop. A second Ctrl-C ends the process. */
void progress_start(progress *line, double work, measure_options *options);

void progress_step(progress *line, double work, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Erases the line. */
void progress_end(progress *line);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(progress, progress_end)

#endif
