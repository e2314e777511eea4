/* Loops whose turns run on several threads. */
#pragma once

#include <glib.h>

typedef struct RtsCores RtsCores;

/* The calling thread counts as working on one of them. */
RtsCores *rts_cores_new(guint count);
void rts_cores_free(RtsCores *cores);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsCores, rts_cores_free)

/* How many threads may work at once. Loops that share cores keep to that number together, even nested ones. */
typedef struct {
    guint count;
    RtsCores *cores; /* or NULL */
} RtsJobs;

#define RTS_JOBS(count) ((RtsJobs){(count), NULL})

/* worker is below jobs.count, and no two turns run at once with the same one. */
typedef gboolean (*RtsTurn)(guint index, guint worker, gpointer data, GError **error);

/* Starts turns 0 to count - 1 in order. After a failure no more start; the error is that of the lowest index. */
gboolean rts_parallel_for(RtsJobs jobs, guint count, RtsTurn turn, gpointer data, GError **error);

/* A step's own loops take `jobs`, and so get the cores that no other step is using. */
typedef struct {
    void (*prepare)(guint index, RtsJobs jobs, gpointer data);                    /* for several items at once */
    gboolean (*finish)(guint index, RtsJobs jobs, gpointer data, GError **error); /* for one at a time, in order */
    guint most_items; /* that are started and not yet finished */
} RtsPipeline;

/* Takes items 0 to count - 1 through both steps. After a failure no step starts. */
gboolean rts_parallel_pipeline(guint jobs, guint count, const RtsPipeline *steps, gpointer data, GError **error);
