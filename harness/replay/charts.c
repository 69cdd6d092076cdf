/* A replay's figures against time, with a point for each interval. */
#include "harness/replay/parts.h"

#include <math.h>

typedef struct drawing {
    const replay *run;
    run_unit unit;
    GPtrArray *charts;
    chart *figure; /* being drawn */
} drawing;

static void start_chart(drawing *sheet, chart_spec spec) {
    spec.script = "timeline";
    spec.columns = "time value";
    sheet->figure = chart_new(&spec);
    chart_set_number(sheet->figure, "legend_lines", 1);
    const workload *work = sheet->run->work;
    chart_set_number(sheet->figure, "marker_step",
                     ceil((double)MIN(work->intervals, work->log->span) / 8));
}

static void add_point(const drawing *sheet, const char *panel, size_t series,
                      const replay_interval *part, double value) {
    if (!isnan(value)) {
        chart_point(sheet->figure, chart_panel(sheet->figure, panel), series,
                    (double[]){(double)part->end / sheet->unit.size, value});
    }
}

static short_text text_whole(double value) {
    return value == floor(value) ? text_count((uint64_t)value) : (short_text){""};
}

static void end_chart(const drawing *sheet, const char *title, axis_rule rule) {
    if (chart_is_empty(sheet->figure)) {
        chart_free(sheet->figure);
        return;
    }
    const axis_rule along = {.format = sheet->run->work->log->timed ? NULL : text_whole};
    chart_set_axis(sheet->figure, 'x', &(chart_axis){sheet->unit.plural, "time", along});
    chart_set_axis(sheet->figure, 'y', &(chart_axis){title, "value", rule});
    g_ptr_array_add(sheet->charts, sheet->figure);
}

/* Calls `draw` for each interval of each setup, with the setup's own series. */
typedef void point_maker(const drawing *sheet, size_t series, const replay_interval *part);

static void draw_setups(const drawing *sheet, point_maker *draw) {
    const replay *run = sheet->run;
    for (const replay_outcome *each = run->outcomes; each < run->outcomes + run->count; each++) {
        const size_t series =
            chart_series(sheet->figure, each->setup.name, chart_style_of(each->setup.filter));
        for (size_t i = 0; i < each->intervals->len; i++) {
            draw(sheet, series, interval_at(each, i));
        }
    }
}

static double for_log_scale(double value) {
    return value > 0 ? value : NAN;
}

static void draw_rates(const drawing *sheet, size_t series, const replay_interval *part) {
    add_point(sheet, "Measured in each interval, repeats included", series, part,
              for_log_scale(interval_fpr(part)));
    add_point(sheet, "Expected from the filter's contents", series, part,
              part->expected_fpr >= 1e-4 * sheet->run->work->common.fpr ? part->expected_fpr : NAN);
}

static void draw_fill(const drawing *sheet, size_t series, const replay_interval *part) {
    add_point(sheet, "", series, part, part->fill);
}

static void draw_memory(const drawing *sheet, size_t series, const replay_interval *part) {
    add_point(sheet, "", series, part, for_log_scale((double)part->bytes / 1024));
}

static void draw_latency(const drawing *sheet, size_t series, const replay_interval *part,
                         timed_call call) {
    static const char *const panels[] = {"Median", "99th percentile", "99.9th percentile"};
    for (size_t i = 0; i < G_N_ELEMENTS(panels); i++) {
        add_point(sheet, panels[i], series, part, for_log_scale(part->latency[call].ns[i]));
    }
}

static void draw_request_times(const drawing *sheet, size_t series, const replay_interval *part) {
    draw_latency(sheet, series, part, TIMED_REQUEST);
}

static void draw_insert_times(const drawing *sheet, size_t series, const replay_interval *part) {
    draw_latency(sheet, series, part, TIMED_INSERT);
}

static void add_latency_chart(drawing *sheet, const char *name, const char *title,
                              point_maker *draw) {
    const replay *run = sheet->run;
    double clock = 0;
    for (const replay_outcome *each = run->outcomes; each < run->outcomes + run->count; each++) {
        clock = fmax(clock, each->total.latency[TIMED_CLOCK].ns[P50]);
    }
    start_chart(sheet, (chart_spec){.name = name,
                                    .title = title,
                                    .note = "Each call is timed alone. The times include reading "
                                            "the clock, whose median is the dotted line."});
    draw_setups(sheet, draw);
    chart_set_number(sheet->figure, "mark", clock);
    chart_set_text(sheet->figure, "mark_name", "clock alone");
    end_chart(sheet, "time a call",
              (axis_rule){.log = true, .least_span = 4, .include = clock, .format = text_duration});
}

static void add_request_chart(drawing *sheet) {
    const replay *run = sheet->run;
    start_chart(sheet, (chart_spec){.name = "requests",
                                    .title = "Requests stopped, and requests reaching the backend",
                                    .note = "False positives are part of one of the other two."});
    const size_t reached = chart_series(sheet->figure, "reached the backend",
                                        (chart_style){0xE69F00, CHART_NO_MARKER, 1});
    const size_t stopped =
        chart_series(sheet->figure, "stopped", (chart_style){0x0072B2, CHART_NO_MARKER, 1});
    const size_t wrong =
        chart_series(sheet->figure, "false positives", (chart_style){0x882255, CHART_NO_MARKER, 2});
    for (const replay_outcome *each = run->outcomes; each < run->outcomes + run->count; each++) {
        for (size_t i = 0; each->total.counts[TALLY_REQUESTS] && i < each->intervals->len; i++) {
            const replay_interval *part = interval_at(each, i);
            const char *panel = each->setup.name;
            add_point(sheet, panel, reached, part, (double)reached_backend(part));
            add_point(sheet, panel, stopped, part, (double)part->counts[TALLY_STOPPED]);
            add_point(sheet, panel, wrong, part, (double)part->counts[TALLY_FALSE_POSITIVES]);
        }
    }
    end_chart(sheet, "requests in an interval", (axis_rule){.format = text_whole});
}

GPtrArray *replay_charts(const replay *run) {
    drawing sheet = {.run = run,
                     .unit = unit_of_run(run->work->log),
                     .charts = g_ptr_array_new_with_free_func((GDestroyNotify)chart_free)};
    const double target = run->work->common.fpr;
    start_chart(&sheet, (chart_spec){.name = "rate",
                                     .title = "False-positive rate",
                                     .note = "Intervals without a false positive are left out, as "
                                             "are rates expected to be far under the target."});
    draw_setups(&sheet, draw_rates);
    chart_set_number(sheet.figure, "mark", target);
    chart_set_text(sheet.figure, "mark_name", "target");
    end_chart(&sheet, "false-positive rate",
              (axis_rule){.log = true, .least_span = 4, .include = target, .format = text_target});

    add_request_chart(&sheet);

    start_chart(&sheet, (chart_spec){.name = "fill",
                                     .title = "Fill",
                                     .note = "A healthy Bloom filter is about half full, and a "
                                             "healthy cuckoo filter over 90%."});
    draw_setups(&sheet, draw_fill);
    end_chart(&sheet, "bits, counters or slots in use",
              (axis_rule){.include = 1, .format = text_target});

    start_chart(&sheet, (chart_spec){.name = "memory",
                                     .title = "Memory",
                                     .note = "The filter's tables at the end of each interval."});
    draw_setups(&sheet, draw_memory);
    end_chart(&sheet, "KiB", (axis_rule){.log = true, .least_span = 4});

    add_latency_chart(&sheet, "request-latency", "Latency of a request", draw_request_times);
    add_latency_chart(&sheet, "insert-latency", "Latency of an insert", draw_insert_times);
    return sheet.charts;
}
