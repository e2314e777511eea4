#include "harness/execution/processes/workers.h"

struct RtsWorkers {
    RtsJobs jobs;
    GPtrArray *all;
    GMutex lock;
    GCond changed;
    GQueue idle;    /* the last used comes first */
    GQueue awaited; /* those that a thread has asked for by number, and no other may take */
};

RtsWorkers *rts_workers_new(const RtsInvocations *invocations, const char *scratch, RtsJobs jobs)
{
    RtsWorkers *workers = g_new(RtsWorkers, 1);
    *workers = (RtsWorkers){.jobs = jobs, .all = g_ptr_array_new()};
    g_mutex_init(&workers->lock);
    g_cond_init(&workers->changed);
    for (guint i = 0; i < jobs.count; i++) {
        g_ptr_array_add(workers->all, rts_worker_new(invocations, scratch, i));
        g_queue_push_tail(&workers->idle, workers->all->pdata[i]);
    }
    return workers;
}

static gboolean free_worker(guint index, G_GNUC_UNUSED guint thread, gpointer all, G_GNUC_UNUSED GError **error)
{
    rts_worker_free(((GPtrArray *)all)->pdata[index]);
    return TRUE;
}

void rts_workers_free(RtsWorkers *workers)
{
    rts_parallel_for(workers->jobs, workers->all->len, free_worker, workers->all, NULL);
    g_ptr_array_unref(workers->all);
    g_queue_clear(&workers->idle);
    g_cond_clear(&workers->changed);
    g_mutex_clear(&workers->lock);
    g_free(workers);
}

static RtsWorker *find_idle(RtsWorkers *workers, const RtsWorker *wanted)
{
    for (const GList *link = workers->idle.head; link != NULL; link = link->next)
        if (wanted != NULL ? link->data == wanted : g_queue_find(&workers->awaited, link->data) == NULL)
            return link->data;
    return NULL;
}

RtsWorker *rts_workers_take(RtsWorkers *workers, guint number)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&workers->lock);
    RtsWorker *wanted = number != RTS_ANY_WORKER ? workers->all->pdata[number] : NULL, *worker = NULL;
    g_queue_push_tail(&workers->awaited, wanted);
    while ((worker = find_idle(workers, wanted)) == NULL)
        g_cond_wait(&workers->changed, &workers->lock);
    g_queue_remove(&workers->awaited, wanted);
    g_queue_remove(&workers->idle, worker);
    return worker;
}

void rts_workers_give_back(RtsWorkers *workers, RtsWorker *worker)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&workers->lock);
    g_queue_push_head(&workers->idle, worker);
    g_cond_broadcast(&workers->changed);
}
