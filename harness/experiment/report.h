/* What is made of finished results, whatever their study. */
#pragma once

#include "harness/experiment/study.h"

/* The setting `shard` of results that are not split. */
#define RTS_WHOLE "1/1"

/* Opens finished results that are no mere shard. See rts_results_open_finished. */
RtsResults *rts_results_open_whole(const char *folder, gboolean exclusive, const RtsStudy **study, GError **error);

/* Repeats the study's warnings, and each failure with its message. Returns whether nothing failed. */
gboolean rts_results_warn(const RtsResults *results, const RtsStudy *study);

/* Writes report.html, tables/ and figures/. */
gboolean rts_report_write(const RtsResults *results, const RtsStudy *study, guint jobs, GError **error);

/* Prints the first findings, and where the report is. */
gboolean rts_headline_print(const RtsResults *results, const RtsStudy *study, GError **error);
