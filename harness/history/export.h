/* The four data models of Augustsson (2012), section IV.A, each as a matrix with a row for a test. */
#pragma once

#include <stdio.h>

#include "harness/history/settings.h"

typedef enum {
    RTS_MODEL_RAW,        /* as read: P, F, N, 0, X */
    RTS_MODEL_STATUS,     /* filtered and patched; with a technique, what it saw, so 0 where it did not select */
    RTS_MODEL_SELECTION,  /* S, U, X */
    RTS_MODEL_EVALUATION, /* P, F, X, with the fails that were forwarded */
} RtsDataModel;

/* Writes CSV. The last two models need a technique; it may otherwise be NULL. */
gboolean rts_model_write(const RtsHistory *history, RtsDataModel model, const RtsHistorySettings *settings,
                         const RtsHistoryTechnique *technique, FILE *out, GError **error);
