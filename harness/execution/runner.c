#include "harness/execution/policy/dispatch.h"

#include <sys/personality.h>
#include <sys/resource.h>

#include "core/error.h"
#include "core/text.h"
#include "harness/execution/processes/workdir.h"

enum { MOST_FILES = 1 << 14 };

static gboolean read_fastest_mode(RtsLaunchMode *mode, GError **error)
{
    const char *const names[] = {"fresh", "fork", "in-process", NULL}, *name = g_getenv(RTS_LAUNCH_VARIABLE);
    *mode = RTS_LAUNCH_IN_PROCESS;
    if (name == NULL || *name == '\0')
        return TRUE;
    for (*mode = RTS_LAUNCH_FRESH; names[*mode] != NULL; (*mode)++)
        if (g_str_equal(name, names[*mode]))
            return TRUE;
    g_autofree char *hint = rts_text_suggest(name, names);
    return rts_fail(error, RTS_ERROR_USAGE, RTS_LAUNCH_VARIABLE ": no launch mode '%s'%s", name, hint);
}

static void prepare_process(const RtsSubject *subject)
{
    /* A worker holds about thirty descriptors. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < MOST_FILES) {
        files.rlim_cur = MIN(files.rlim_max, MOST_FILES);
        setrlimit(RLIMIT_NOFILE, &files);
    }
    const int before = personality(ADDR_NO_RANDOMIZE);
    if (before >= 0)
        personality((unsigned)before);
    else
        rts_warn("%s: this system, perhaps a container, does not let addresses be fixed; "
                 "tests that depend on them will count as flaky",
                 subject->name);
}

RtsRunner *rts_runner_new(const RtsSubject *subject, const RtsPool *pool, const RtsBuild *base, RtsJobs jobs,
                          GError **error)
{
    g_autoptr(RtsRunner) runner = g_new0(RtsRunner, 1);
    const guint pool_size = pool->tests->len;
    *runner = (RtsRunner){.subject = subject, .pool = pool, .pool_size = pool_size};
    g_mutex_init(&runner->lock);
    if (!read_fastest_mode(&runner->fastest_mode, error) ||
        (runner->base = rts_test_bed_new(runner, base, pool, error)) == NULL ||
        (runner->scratch = rts_workdir_scratch_new(subject->inputs, jobs.count, error)) == NULL)
        return NULL;
    prepare_process(subject);
    runner->jobs = jobs;
    runner->workers = rts_workers_new(runner->base->own_invocations, runner->scratch, jobs);
    runner->baseline = (RtsBaseline){g_new0(double, pool_size),
                                     rts_test_set_new(pool_size),
                                     rts_test_set_new(pool_size),
                                     rts_test_set_new(pool_size),
                                     rts_test_set_new(pool_size),
                                     rts_test_set_new(pool_size),
                                     rts_touches_new()};
    runner->writers = rts_test_set_new(pool_size);
    runner->varying_output = rts_test_set_new(pool_size);
    runner->expected = g_new0(RtsOutcome, pool_size);
    runner->modes = g_new0(RtsLaunchMode, pool_size);
    runner->limits = g_new(RtsUsage, pool_size);
    runner->agreeing_runs = g_new0(guint, pool_size);
    runner->base_runs = g_new0(guint, pool_size);
    return g_steal_pointer(&runner);
}

void rts_runner_free(RtsRunner *runner)
{
    g_clear_pointer(&runner->workers, rts_workers_free);
    g_clear_pointer(&runner->scratch, rts_scratch_free);
    g_clear_pointer(&runner->base, rts_test_bed_free);
    g_free(runner->baseline.seconds);
    g_free(runner->baseline.flaky);
    g_free(runner->baseline.timed_out);
    g_free(runner->baseline.crashed);
    g_free(runner->baseline.failing);
    g_free(runner->baseline.unwatched);
    g_clear_pointer(&runner->baseline.touches, g_hash_table_unref);
    g_free(runner->writers);
    g_free(runner->varying_output);
    g_free(runner->expected);
    g_free(runner->modes);
    g_free(runner->limits);
    g_free(runner->agreeing_runs);
    g_free(runner->base_runs);
    g_mutex_clear(&runner->lock);
    g_free(runner);
}

RtsTestSet *rts_runner_flaky(RtsRunner *runner)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    return rts_test_set_copy(runner->baseline.flaky);
}

RtsRunnerCounts rts_runner_counts(RtsRunner *runner)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);
    return runner->counts;
}
