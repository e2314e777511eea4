#include "core/parallel.h"

#include <stdatomic.h>

struct RtsCores {
    GMutex lock;
    GCond changed;
    guint idle;
};

RtsCores *rts_cores_new(guint count)
{
    RtsCores *cores = g_new(RtsCores, 1);
    g_mutex_init(&cores->lock);
    g_cond_init(&cores->changed);
    cores->idle = count - 1;
    return cores;
}

void rts_cores_free(RtsCores *cores)
{
    g_cond_clear(&cores->changed);
    g_mutex_clear(&cores->lock);
    g_free(cores);
}

typedef struct Worker Worker;

typedef struct {
    RtsTurn turn;
    gpointer data;
    guint count;
    RtsCores *cores;
    Worker *workers;
    guint worker_count;
    guint busy_count; /* under the cores' lock */
    atomic_uint next;
    atomic_bool failed;
} Loop;

struct Worker {
    Loop *loop;
    GThread *thread;
    guint index;
    GError *error;
};

/* False if the loop ends first. */
static gboolean await_core(Loop *loop)
{
    RtsCores *cores = loop->cores;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cores->lock);
    for (; !loop->failed && loop->next < loop->count; g_cond_wait(&cores->changed, &cores->lock)) {
        if (cores->idle > 0) {
            cores->idle--;
            loop->busy_count++;
            return TRUE;
        }
    }
    return FALSE;
}

/* The last to leave a loop keeps its core for the caller. */
static void leave_core(Loop *loop)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&loop->cores->lock);
    loop->cores->idle += --loop->busy_count > 0;
    g_cond_broadcast(&loop->cores->changed);
}

/* Each worker that has a core starts the next, so that at most one of a loop's waits. */
static gpointer take_turns(gpointer data)
{
    Worker *worker = data;
    Loop *loop = worker->loop;
    const guint number = (guint)(worker - loop->workers);
    if (number > 0 && !await_core(loop))
        return NULL;
    if (number + 1 < loop->worker_count) {
        worker[1].loop = loop;
        worker[1].thread = g_thread_new("worker", take_turns, &worker[1]);
    }
    while (!loop->failed && (worker->index = loop->next++) < loop->count)
        if (!loop->turn(worker->index, number, loop->data, &worker->error))
            loop->failed = TRUE;
    leave_core(loop);
    return NULL;
}

gboolean rts_parallel_for(RtsJobs jobs, guint count, RtsTurn turn, gpointer data, GError **error)
{
    const guint worker_count = MAX(MIN(jobs.count, count), 1);
    g_autofree Worker *workers = g_new0(Worker, worker_count);
    g_autoptr(RtsCores) own = jobs.cores == NULL ? rts_cores_new(worker_count) : NULL;
    Loop loop = {turn, data, count, own != NULL ? own : jobs.cores, workers, worker_count, .busy_count = 1};
    workers->loop = &loop;
    take_turns(workers);
    Worker *first = workers;
    for (Worker *worker = workers + 1; worker < workers + worker_count && worker->thread != NULL; worker++) {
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
    RtsCores *cores; /* their lock is over the counts below too */
    guint jobs;
    const RtsPipeline *steps;
    gpointer data;
    guint count, started, finished;
    gboolean *is_prepared;
    gboolean is_finishing, failed;
} Pipeline;

/* Takes the step that is due, if any, on an idle core. The lock is held before and after. */
static gboolean take_step(Pipeline *pipeline, GError **error)
{
    const RtsJobs jobs = {pipeline->jobs, pipeline->cores};
    const gboolean finishes = !pipeline->is_finishing && pipeline->is_prepared[pipeline->finished];
    if (!finishes && pipeline->started == MIN(pipeline->count, pipeline->finished + pipeline->steps->most_items))
        return FALSE;
    const guint index = finishes ? pipeline->finished : pipeline->started++;
    pipeline->is_finishing |= finishes;
    pipeline->cores->idle--;
    g_mutex_unlock(&pipeline->cores->lock);
    gboolean failed = FALSE;
    if (finishes)
        failed = !pipeline->steps->finish(index, jobs, pipeline->data, error);
    else
        pipeline->steps->prepare(index, jobs, pipeline->data);
    g_mutex_lock(&pipeline->cores->lock);
    pipeline->is_prepared[index] = TRUE;
    pipeline->failed |= failed;
    if (finishes) {
        pipeline->finished++;
        pipeline->is_finishing = FALSE;
    }
    pipeline->cores->idle++;
    g_cond_broadcast(&pipeline->cores->changed);
    return TRUE;
}

static gboolean take_steps(G_GNUC_UNUSED guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    Pipeline *pipeline = data;
    RtsCores *cores = pipeline->cores;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cores->lock);
    while (!pipeline->failed && pipeline->finished < pipeline->count)
        if (cores->idle == 0 || !take_step(pipeline, error))
            g_cond_wait(&cores->changed, &cores->lock);
    return !pipeline->failed;
}

gboolean rts_parallel_pipeline(guint jobs, guint count, const RtsPipeline *steps, gpointer data, GError **error)
{
    g_autofree gboolean *is_prepared = g_new0(gboolean, count);
    g_autoptr(RtsCores) cores = rts_cores_new(jobs);
    cores->idle = jobs; /* the caller too takes one only for a step */
    Pipeline pipeline = {cores, jobs, steps, data, count, .is_prepared = is_prepared};
    const guint threads = MIN(jobs, steps->most_items);
    return rts_parallel_for(RTS_JOBS(threads), threads, take_steps, &pipeline, error);
}
