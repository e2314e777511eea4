#include "harness/core/parallel.h"

#include <stdatomic.h>

typedef struct {
    RtsTurn turn;
    gpointer data;
    guint count;
    atomic_uint next;
    atomic_bool failed;
} Loop;

typedef struct {
    Loop *loop;
    guint number;
    GThread *thread;
    guint index;
    GError *error;
} Worker;

static gpointer take_turns(gpointer data)
{
    Worker *worker = data;
    Loop *loop = worker->loop;
    while (!loop->failed && (worker->index = loop->next++) < loop->count)
        if (!loop->turn(worker->index, worker->number, loop->data, &worker->error))
            loop->failed = TRUE;
    return NULL;
}

gboolean rts_parallel_for(guint jobs, guint count, RtsTurn turn, gpointer data, GError **error)
{
    Loop loop = {.turn = turn, .data = data, .count = count};
    const guint worker_count = MAX(MIN(jobs, count), 1);
    g_autofree Worker *workers = g_new0(Worker, worker_count);
    for (guint i = 0; i < worker_count; i++) {
        workers[i] = (Worker){.loop = &loop, .number = i};
        if (i > 0)
            workers[i].thread = g_thread_new("worker", take_turns, &workers[i]);
    }
    take_turns(&workers[0]);
    Worker *first = &workers[0];
    for (Worker *worker = workers + 1; worker < workers + worker_count; worker++) {
        g_thread_join(worker->thread);
        if (worker->error != NULL && (first->error == NULL || worker->index < first->index)) {
            g_clear_error(&first->error);
            first = worker;
        } else {
            g_clear_error(&worker->error);
        }
    }
    if (first->error != NULL)
        g_propagate_error(error, first->error);
    return !loop.failed;
}
