/* A loop whose turns run on several threads. */
#pragma once

#include <glib.h>

/* worker is below jobs, and no two turns run at once with the same one. */
typedef gboolean (*RtsTurn)(guint index, guint worker, gpointer data, GError **error);

/* Starts turns 0 to count - 1 in order. After a failure no more start; the error is that of the lowest index. */
gboolean rts_parallel_for(guint jobs, guint count, RtsTurn turn, gpointer data, GError **error);
