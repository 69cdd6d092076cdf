/* Charts by gnuplot: a script from plots/, some variables, and panels of series of numbers.
 *
 * A chart NAME leaves NAME.gp, NAME.dat, NAME.svg and NAME.png in its folder, where
 * `gnuplot NAME.gp` draws it again. NAME.gp is the variables, then plots/common.gp, which says
 * what a script can use, then the script. Text from users is only ever a quoted string there.
 */
#ifndef HARNESS_REPORT_CHART_H
#define HARNESS_REPORT_CHART_H

#include <glib.h>
#include <stdbool.h>

typedef struct chart chart;

typedef struct chart_spec {
    const char *name;    /* of its files: letters, digits and hyphens */
    const char *script;  /* "space" for plots/space.gp */
    const char *title;   /* any text */
    const char *note;    /* any text, under the title: what is drawn and what is left out */
    const char *columns; /* the names of the data's columns, between spaces */
} chart_spec;

chart *chart_new(const chart_spec *spec);
void chart_free(chart *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(chart, chart_free)

/* Variables for the script. A list becomes an array, with its length in NAME_count. */
void chart_set_number(chart *figure, const char *variable, double value);
void chart_set_text(chart *figure, const char *variable, const char *text);
void chart_add_number(chart *figure, const char *list, double value);
void chart_add_text(chart *figure, const char *list, const char *text);

/* How a series is drawn. */
typedef struct chart_style {
    unsigned colour; /* 0xRRGGBB */
    int marker;      /* gnuplot's point type */
    int dash;        /* gnuplot's dash type */
} chart_style;

/* The style of a filter, named as in a result's label. Its variant alone decides the colour. */
chart_style chart_style_of(const char *label);

/* Panels and series are numbered from 0 as they are added; adding a title or a label again gives
 * the same number. Every panel shares the one legend of series. A chart has at least one panel. */
size_t chart_panel(chart *figure, const char *title);
size_t chart_series(chart *figure, const char *label, chart_style style);

/* Adds a line of data, one value for each of the spec's columns. NaN is a missing value. */
void chart_point(chart *figure, size_t panel, size_t series, const double *values);

#define CHART_ERROR (chart_error_quark())
GQuark chart_error_quark(void);
enum { CHART_ERROR_NO_GNUPLOT, CHART_ERROR_FAILED };

/* Writes the charts to `folder`, which is created if need be, and draws them side by side. With
 * CHART_ERROR_NO_GNUPLOT, whose message says what to install, scripts and data are still there. */
bool chart_draw(chart *const *figures, size_t count, const char *folder, bool pdf, GError **error);

#endif
