/* What the harnesses for the readers of histories share. tests/data/history has seeds. */
#pragma once

#include <stdint.h>

#include "harness/history/read/report.h"
#include "harness/history/read/sheet.h"
#include "harness/history/timeline.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A reader either succeeds or says why not, and what it read can be put to use. Frees the intake and the error. */
static inline int check_intake(RtsIntake *intake, gboolean read, GError *error)
{
    g_assert(read == (error == NULL));
    g_clear_error(&error);
    g_autoptr(RtsHistory) history = rts_intake_finish(intake);
    if (read && history->sessions->len > 0) {
        g_autoptr(RtsTimeline) timeline = rts_timeline_new(history, &RTS_DEFAULT_PREPARATION, NULL);
        g_assert(timeline == NULL || timeline->patched_fails <= timeline->fail_count);
    }
    return 0;
}

static inline RtsReport empty_report(void)
{
    return (RtsReport){.path = "in", .program = "in", .quiet = TRUE};
}

/* The same for a report, which it clears. */
static inline int check_report(RtsReport *report, gboolean read, GError *error)
{
    RtsIntake *intake = rts_intake_new();
    read = read && rts_report_note(report, intake, rts_intake_session(intake, "1", NULL), &error);
    rts_report_clear(report);
    return check_intake(intake, read, error);
}
