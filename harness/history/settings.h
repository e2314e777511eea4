/* How a history is read, prepared and replayed. */
#pragma once

#include "harness/history/read/sheet.h"
#include "harness/history/replay.h"

typedef struct {
    GStrv sources; /* NULL for the synthetic history */
    RtsReadOptions reading;
    RtsPreparation preparation;
    RtsHistoryTechnique technique; /* where just one selects */
    GStrv techniques;              /* to compare: NULL for all, and empty for none */
    GStrv scenarios;
    RtsSessionBudget budget; /* a scenario sets its own amount */
    gboolean forwarding;
    guint64 seed;
    guint seed_count;
    guint window;
} RtsHistorySettings;
