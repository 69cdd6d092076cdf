/* report.html: one page that needs no other file, and the charts that it shows. */
#include "harness/report/cases.h"
#include "harness/report/embedded.h"
#include "harness/report/report.h"
#include "harness/report/survey.h"

#include <glib/gstdio.h>
#include <inttypes.h>

static void append_tagged(GString *html, const char *opening, const char *text,
                          const char *closing) {
    g_string_append(html, opening);
    text_append_html(html, text);
    g_string_append(html, closing);
}

static void append_warning(GString *html, const char *text) {
    append_tagged(html, "<p class=\"warning\">", text, "</p>\n");
}

static void append_summary(GString *html, const survey *view) {
    size_t measured = 0;
    size_t lost = 0;
    size_t disagree = 0;
    for (size_t i = 0; i < view->row_count; i++) {
        const result_row *row = view->rows[i].row;
        if (!row->skipped) {
            measured++;
            lost += row->false_negatives > 0;
            disagree += row->model == MODEL_ABOVE || row->model == MODEL_BELOW;
        }
    }
    g_string_append_printf(html,
                           "<p>Rows measured: %zu. Skipped: %zu. With false negatives: %zu. "
                           "At odds with their model: %zu.</p>\n",
                           measured, view->row_count - measured, lost, disagree);
    if (lost > 0) {
        append_warning(html, "A filter answered \"absent\" for keys that it held. Those rows are "
                             "marked in the tables and take no part in any ranking.");
    }
    if (view->mixed_machines) {
        append_warning(html, REPORT_MIXED_MACHINES);
    }
    bool complete = true;
    for (size_t run = 0; run < view->record_count; run++) {
        complete &= view->records[run]->run.complete;
    }
    if (!complete) {
        append_warning(html, "Incomplete: a run stopped before it had measured every case.");
    }
}

/* As an image, a chart keeps its element IDs to itself and can run nothing. */
static void append_chart(GString *html, const chart *figure, const char *folder) {
    const chart_spec *spec = chart_get_spec(figure);
    g_autofree char *path = g_strconcat(folder, "/", spec->name, ".svg", NULL);
    g_autofree char *svg = NULL;
    size_t size = 0;
    if (g_file_get_contents(path, &svg, &size, NULL)) {
        g_autofree char *encoded = g_base64_encode((const guchar *)svg, size);
        g_autofree char *description = g_strconcat(spec->title, ". ", spec->note, NULL);
        g_string_append_printf(html, "<figure id=\"%s\">", spec->name);
        append_tagged(html, "<img alt=\"", description, "\" src=\"data:image/svg+xml;base64,");
        g_string_append_printf(html, "%s\"></figure>\n", encoded);
    }
}

static void append_table(GString *html, const table *grid) {
    g_string_append(html, "<div class=\"wide\">");
    table_append_html(grid, html);
    g_string_append(html, "</div>\n");
}

static void append_parameters(GString *html, const GPtrArray *rows) {
    g_autoptr(table) grid = table_new();
    static const char *const headings[] = {"filter", "parameters", "probes", "keys a batch",
                                           "key digest"};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++) {
        table_column(grid, NULL, headings[i], TABLE_LEFT);
    }
    for (size_t i = 0; i < rows->len; i++) {
        const result_row *row = rows->pdata[i];
        g_autofree char *label = result_label(row);
        table_row(grid);
        table_cell(grid, "%s%s", label, row->is_plugin ? " (plug-in)" : "");
        table_cell(grid, "%s", row->parameters ? row->parameters : "");
        table_cell(grid, "%s", row->probes ? text_count(row->probes).text : "");
        table_cell(grid, "%s", row->batch_size ? text_count(row->batch_size).text : "");
        table_cell(grid, "%s", row->key_digest ? row->key_digest : "");
    }
    g_string_append(html, "<details><summary>Parameters</summary>");
    append_table(html, grid);
    g_string_append(html, "</details>\n");
}

static void append_cases(GString *html, const results *record, const char *prefix) {
    g_autoptr(GPtrArray) cases = cases_of(record);
    for (size_t i = 0; i < cases->len; i++) {
        const GPtrArray *rows = cases->pdata[i];
        g_autofree char *title = case_title(rows->pdata[0]);
        g_autoptr(table) grid = case_table(rows, CASE_FULL);
        g_autoptr(GPtrArray) notes = case_notes(rows);
        g_string_append_printf(html, "<h3>%s", prefix);
        append_tagged(html, "", title, "</h3>\n");
        append_table(html, grid);
        for (size_t note = 0; note < notes->len; note++) {
            append_tagged(html, "<p class=\"note\">", notes->pdata[note], "</p>\n");
        }
        append_parameters(html, rows);
    }
}

static void add_fact(table *grid, const char *name, const char *value) {
    if (value) {
        table_row(grid);
        table_cell(grid, "%s", name);
        table_cell(grid, "%s", value);
    }
}

static void append_floors(GString *html, const results *record) {
    g_autoptr(table) grid = table_new();
    table_column(grid, NULL, "table size", TABLE_RIGHT);
    table_column(grid, NULL, "ns a random cache line", TABLE_RIGHT);
    for (size_t i = 0; i < record->floor_count; i++) {
        add_fact(grid, text_bytes(record->floors[i].bytes).text,
                 text_real(record->floors[i].median_ns).text);
    }
    g_string_append(html, "<p>The memory floor: prefetched reads, without hashing.</p>\n");
    append_table(html, grid);
}

static void append_machine(GString *html, const results *record, const char *prefix) {
    const result_run *run = &record->run;
    g_autofree char *seed = g_strdup_printf("%" PRIu64, run->seed);
    g_autoptr(table) grid = table_new();
    table_column(grid, NULL, "", TABLE_LEFT);
    table_column(grid, NULL, "", TABLE_LEFT);
    add_fact(grid, "Processor", run->cpu);
    add_fact(grid, "Cores", run->cores ? text_count(run->cores).text : NULL);
    add_fact(grid, "L1 data cache", run->l1_bytes ? text_bytes(run->l1_bytes).text : NULL);
    add_fact(grid, "L2 cache", run->l2_bytes ? text_bytes(run->l2_bytes).text : NULL);
    add_fact(grid, "L3 cache", run->l3_bytes ? text_bytes(run->l3_bytes).text : NULL);
    add_fact(grid, "Instruction set", run->isa);
    add_fact(grid, "System", run->os);
    add_fact(grid, "Pages", run->page_policy);
    add_fact(grid, "Compiler", run->compiler);
    add_fact(grid, "filterlab", run->version);
    add_fact(grid, "Commit", run->commit);
    add_fact(grid, "Date", run->date);
    add_fact(grid, "Seed", seed);
    add_fact(grid, "Complete", run->complete ? "yes" : "no");
    if (*prefix) {
        g_string_append_printf(html, "<h3>%smachine</h3>\n", prefix);
    }
    append_table(html, grid);
    if (record->floor_count > 0) {
        append_floors(html, record);
    }
}

static void append_each_run(GString *html, const survey *view,
                            void (*append)(GString *, const results *, const char *)) {
    for (size_t run = 0; run < view->record_count; run++) {
        g_autofree char *prefix = g_strdup_printf("Run %zu: ", run + 1);
        append(html, view->records[run], view->record_count > 1 ? prefix : "");
    }
}

static char *page_text(const survey *view, const GPtrArray *charts, const char *chart_folder,
                       const GError *trouble) {
    GString *html = g_string_new(NULL);
    g_string_printf(html,
                    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<title>filterlab report</title>\n<style>\n%s</style>\n</head>\n<body>\n"
                    "<h1>filterlab report</h1>\n<nav><a href=\"#charts\">Charts</a> "
                    "<a href=\"#tables\">Tables</a> <a href=\"#machine\">Machine</a> "
                    "<a href=\"#method\">Method</a></nav>\n",
                    embedded_text("harness/report/page.css"));
    append_summary(html, view);
    g_string_append(html, "<h2 id=\"charts\">Charts</h2>\n");
    if (trouble) {
        append_tagged(html, "<p class=\"warning\">Note: ", trouble->message, "</p>\n");
    }
    for (size_t i = 0; i < charts->len && !trouble; i++) {
        append_chart(html, charts->pdata[i], chart_folder);
    }
    g_string_append(html, charts->len == 0 ? "<p>No row can be charted.</p>\n" : "");
    g_string_append(html, "<h2 id=\"tables\">Tables</h2>\n<p>Bold is the best of its column. Hit, "
                          "miss and mixed are queries for present keys, absent keys and half of "
                          "each.</p>\n");
    append_each_run(html, view, append_cases);
    g_string_append(html, "<h2 id=\"machine\">Machine</h2>\n");
    append_each_run(html, view, append_machine);
    g_string_append_printf(html, "<h2 id=\"method\">Method</h2>\n%s</body>\n</html>\n",
                           embedded_text("harness/report/method.html"));
    return g_string_free(html, FALSE);
}

static GPtrArray *charts_of(const survey *view) {
    static chart *(*const makers[])(const survey *) = {
        pareto_chart, throughput_chart, scaling_chart,
        space_chart,  accuracy_chart,   accuracy_ratio_chart,
    };
    GPtrArray *charts = g_ptr_array_new_with_free_func((GDestroyNotify)chart_free);
    for (size_t i = 0; i < G_N_ELEMENTS(makers); i++) {
        g_autoptr(chart) figure = makers[i](view);
        if (!chart_is_empty(figure)) {
            g_ptr_array_add(charts, g_steal_pointer(&figure));
        }
    }
    return charts;
}

char *report_write(const results *const *records, size_t count, const report_options *options,
                   GError **error) {
    g_autofree char *path = g_build_filename(options->folder, "report.html", NULL);
    g_autofree char *chart_folder = g_build_filename(options->folder, "charts", NULL);
    /* First, so that an interruption leaves nothing of an earlier run beside the new results. */
    (void)g_unlink(path);
    chart_remove_all(chart_folder);

    g_autoptr(survey) view = survey_new(records, count);
    g_autoptr(GPtrArray) charts = charts_of(view);
    g_autoptr(GError) trouble = NULL;
    chart_draw((chart *const *)charts->pdata, charts->len, chart_folder, options->pdf, &trouble);
    g_autofree char *html = page_text(view, charts, chart_folder, trouble);
    if (!results_write_file(options->folder, "report.html", html, error)) {
        return NULL;
    }
    if (g_error_matches(trouble, CHART_ERROR, CHART_ERROR_NO_GNUPLOT)) {
        (void)fprintf(stderr, "filterlab: %s\n", trouble->message);
    } else if (trouble) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return NULL;
    }
    return g_steal_pointer(&path);
}
