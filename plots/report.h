/* What is made of finished results, whatever their study: the report, the warnings and the headline. */
#pragma once

#include "plots/page.h"
#include "results/store.h"

/* A piece of a report. It has one of the first five members. */
typedef struct {
    const char *section;
    const char *paragraph;
    RtsSentences sentences;
    const RtsNamedTable *table; /* left out if it has no rows */
    gboolean (*add)(sqlite3 *database, RtsPage *page, GError **error);
    RtsDraw *draw;       /* beside `table`: shows it as a figure */
    const char *only_if; /* optional: a query for rts_results_have. That of a section holds for all of it */
} RtsReportPiece;

/* What a study shows. */
typedef struct {
    const RtsNamedTable *const *tables; /* ends with NULL */
    RtsSentences findings;              /* the first few open the report, and end a run */
    RtsSentences warnings;              /* optional: every run repeats them */
    const RtsReportPiece *pieces;       /* between the findings and how to reproduce the run */
    guint piece_count;
} RtsOutline;

extern const RtsOutline rts_selection_outline, rts_history_outline;

/* Repeats the study's warnings, and each failure with its message. Returns whether nothing failed. */
gboolean rts_results_warn(const RtsResults *results, const RtsOutline *outline);

/* Writes report.html, tables/ and figures/. */
gboolean rts_report_write(const RtsResults *results, const RtsOutline *outline, guint jobs, gboolean one_column,
                          GError **error);

/* Prints the first findings, and where the report is. */
gboolean rts_headline_print(const RtsResults *results, const RtsOutline *outline, GError **error);
