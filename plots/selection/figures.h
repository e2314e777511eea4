/* The figures of a selection experiment. Each keeps its data as a table, and is drawn from that. */
#pragma once

#include "plots/panels.h"
#include "results/selection/tables.h"

#define RTS_SIZE_LABEL "Selected tests (% of the suite)"
#define RTS_EFFECTIVENESS_LABEL "Fault detection effectiveness (%)"

/* Each takes the table of the same name in results/selection/tables.h. */
RtsDraw rts_revealing_figure, rts_sizes_figure, rts_effectiveness_figure, rts_other_sizes_figure,
    rts_other_effectiveness_figure, rts_scatter_figure, rts_tradeoff_figure, rts_wins_figure, rts_commit_shares_figure,
    rts_commit_times_figure, rts_order_curves_figure;

/* What they share. */

/* The distinct texts of a column, as they first appear. The table owns them, and equal texts have equal addresses. */
GPtrArray *rts_data_distinct(const RtsTable *data, guint column);

/* Whether the row's first cells are these texts of rts_data_distinct. */
gboolean rts_data_matches(const RtsTable *data, guint row, const char *const *texts, guint text_count);

/* The numbers (double) of a column in the rows that match, sorted. */
GArray *rts_data_values(const RtsTable *data, const char *const *texts, guint text_count, guint column);
double rts_data_quantile(const GArray *sorted, double share);

/* The width of the widest of the texts, in characters. */
glong rts_data_longest(const GPtrArray *texts);

/* The suite kinds' looks, which differ in shape or fill as well as in colour. */
const char *rts_kind_colour(guint kind);
char *rts_kind_point(guint kind, double size);
/* "coverage suites, n = 164", for a kind as rts_data_distinct gives it. The caller frees it. */
char *rts_kind_title(const RtsTable *data, const char *kind, guint kind_column, guint versions_column);
void rts_kind_legend_add(const RtsPanels *panels, RtsFigure *figure, const GPtrArray *kinds);
