/* Selection for the session after a history's last. The technique learns from the verdicts that the history has. */
#pragma once

#include "harness/history/settings.h"

typedef struct {
    GArray *tests; /* guint: the selected, best first */
    guint candidate_count;
    guint forgotten_count;   /* tests taken as removed because they have long been absent */
    guint oversized_count;   /* candidates that take longer than the whole budget */
    double cost, total_cost; /* the time expected of the selected and of all candidates; NaN if the history has none */
} RtsNextSession;

/* The candidates are the settings' reading.listed, if given, or else the tests that seem to exist still. */
gboolean rts_next_session_select(const RtsHistory *history, const RtsHistorySettings *settings, RtsNextSession *next,
                                 GError **error);
