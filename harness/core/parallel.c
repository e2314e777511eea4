#include "harness/core/parallel.h"

#include <stdatomic.h>

/* Each holds its memory and its scratch folders until it is finished. */
enum { MOST_ITEMS_IN_PIPELINE = 8 };

struct RtsCores {
    GMutex lock;
    GCond changed;
    guint idle;
};

typedef struct {
    RtsTurn turn;
    gpointer data;
    guint count;
    RtsCores *cores;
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

/* Giving none back only has those who wait look again. */
static void give_back(RtsCores *cores, guint count)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cores->lock);
    cores->idle += count;
    g_cond_broadcast(&cores->changed);
}

/* False if the loop ends first. */
static gboolean await_core(Loop *loop)
{
    RtsCores *cores = loop->cores;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cores->lock);
    for (; !loop->failed && loop->next < loop->count; g_cond_wait(&cores->changed, &cores->lock)) {
        if (cores->idle > 0) {
            cores->idle--;
            return TRUE;
        }
    }
    return FALSE;
}

static gpointer take_turns_on_idle_core(gpointer data)
{
    Worker *worker = data;
    if (await_core(worker->loop)) {
        take_turns(worker);
        give_back(worker->loop->cores, 1);
    }
    return NULL;
}

gboolean rts_parallel_for(RtsJobs jobs, guint count, RtsTurn turn, gpointer data, GError **error)
{
    Loop loop = {.turn = turn, .data = data, .count = count, .cores = jobs.cores};
    const guint worker_count = MAX(MIN(jobs.count, count), 1);
    g_autofree Worker *workers = g_new0(Worker, worker_count);
    for (guint i = 0; i < worker_count; i++) {
        workers[i] = (Worker){.loop = &loop, .number = i};
        if (i > 0)
            workers[i].thread =
                g_thread_new("worker", jobs.cores != NULL ? take_turns_on_idle_core : take_turns, &workers[i]);
    }
    take_turns(&workers[0]);
    if (jobs.cores != NULL)
        give_back(jobs.cores, 0);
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

typedef struct {
    RtsCores cores; /* its lock is over the counts below too */
    guint jobs;
    const RtsSteps *steps;
    gpointer data;
    guint count, started, finished;
    gboolean *is_prepared;
    gboolean is_finishing, failed;
} Pipeline;

/* Takes the step that is due, if any, on an idle core. The lock is held before and after. */
static gboolean take_step(Pipeline *pipeline, GError **error)
{
    const RtsJobs jobs = {pipeline->jobs, &pipeline->cores};
    const gboolean finishes = !pipeline->is_finishing && pipeline->is_prepared[pipeline->finished];
    if (!finishes && pipeline->started == MIN(pipeline->count, pipeline->finished + MOST_ITEMS_IN_PIPELINE))
        return FALSE;
    const guint index = finishes ? pipeline->finished : pipeline->started++;
    pipeline->is_finishing |= finishes;
    pipeline->cores.idle--;
    g_mutex_unlock(&pipeline->cores.lock);
    gboolean failed = FALSE;
    if (finishes)
        failed = !pipeline->steps->finish(index, jobs, pipeline->data, error);
    else
        pipeline->steps->prepare(index, jobs, pipeline->data);
    g_mutex_lock(&pipeline->cores.lock);
    pipeline->is_prepared[index] = TRUE;
    pipeline->failed |= failed;
    if (finishes) {
        pipeline->finished++;
        pipeline->is_finishing = FALSE;
    }
    pipeline->cores.idle++;
    g_cond_broadcast(&pipeline->cores.changed);
    return TRUE;
}

static gboolean take_steps(G_GNUC_UNUSED guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    Pipeline *pipeline = data;
    RtsCores *cores = &pipeline->cores;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cores->lock);
    while (!pipeline->failed && pipeline->finished < pipeline->count)
        if (cores->idle == 0 || !take_step(pipeline, error))
            g_cond_wait(&cores->changed, &cores->lock);
    return !pipeline->failed;
}

gboolean rts_parallel_pipeline(guint jobs, guint count, const RtsSteps *steps, gpointer data, GError **error)
{
    g_autofree gboolean *is_prepared = g_new0(gboolean, count);
    Pipeline pipeline = {{.idle = jobs}, jobs, steps, data, count, .is_prepared = is_prepared};
    g_mutex_init(&pipeline.cores.lock);
    g_cond_init(&pipeline.cores.changed);
    const guint threads = MIN(jobs, MOST_ITEMS_IN_PIPELINE);
    const gboolean done = rts_parallel_for(RTS_JOBS(threads), threads, take_steps, &pipeline, error);
    g_cond_clear(&pipeline.cores.changed);
    g_mutex_clear(&pipeline.cores.lock);
    return done;
}
