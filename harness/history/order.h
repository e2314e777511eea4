/* What the names of sessions say about their order in time. */
#pragma once

#include "harness/history/history.h"

typedef enum {
    RTS_ORDER_NUMBERED, /* they differ only in their numbers, the first of which counts most: 12, night-3, 2024-05-01 */
    RTS_ORDER_UNTOLD,   /* nothing: commit hashes, words */
    RTS_ORDER_AMBIGUOUS, /* they hold an order that cannot be told: 01/02/2024, or 999 beside 1,000 */
} RtsOrder;

/* Of an array of RtsSession. Unless they are numbered, *odd is a name that shows why. */
RtsOrder rts_sessions_order(const GPtrArray *sessions, const char **odd);

/* For g_ptr_array_sort over numbered sessions. */
int rts_sessions_compare(gconstpointer a, gconstpointer b);
