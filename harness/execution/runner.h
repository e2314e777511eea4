/* Running a subject's pool. How a test is launched is hidden here; a fresh process defines the truth. */
#pragma once

#include "core/profile.h"
#include "harness/build/build.h"
#include "harness/execution/trace.h"

typedef struct RtsRunner RtsRunner;

/* What the pool did on the base. */
typedef struct {
    double *seconds;       /* of each test in a fresh process */
    RtsTestSet *flaky;     /* tests whose outcome is not the same every time; judging a version may find more */
    RtsTestSet *timed_out; /* tests that ran into the time limit */
    RtsTestSet *crashed;   /* tests that met any limit, or in which a signal ended a process of the build's code */
    RtsTestSet *failing;   /* tests that exited with a status other than 0, or whose verdict is a failure */
    RtsTestSet *unwatched; /* tests that may have touched any file */
    GHashTable *touches;   /* the files of the build that the others touched; see rts_touches_new */
} RtsBaseline;

/*
 * The subject, the base, its pool and any cores must outlive the runner. Nothing runs yet. What tests use outside the
 * subject is added to the dependencies of the build that they ran on.
 */
RtsRunner *rts_runner_new(const RtsSubject *subject, const RtsPool *pool, const RtsBuild *base, RtsJobs jobs,
                          GError **error);
void rts_runner_free(RtsRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsRunner, rts_runner_free)

/* Runs every test on the base. Call it once, before judging. The runner owns the result. */
const RtsBaseline *rts_runner_run_base(RtsRunner *runner, GError **error);

/* What running the base found, for a later runner of the same subject. Call it before judging. */
GBytes *rts_runner_save_base(const RtsRunner *runner);

/*
 * In place of running the base, while its dependencies hold; `flaky` adds tests that were found to vary since. The
 * result has no touches. NULL if the bytes are damaged.
 */
const RtsBaseline *rts_runner_recall_base(RtsRunner *runner, GBytes *saved, const RtsTestSet *flaky);

/*
 * In place of running the base, where that is a commit of a chain. `parent` is what the runner of the commit before has
 * saved, or NULL, and parent_tests[t] is the number there of test t, or RTS_NONE. A test that ends as on the parent
 * runs once. `changed` gets those whose outcome is not the parent's, or whose output has changed though it never
 * varies, and `symptoms` an RtsSymptom for each. Afterwards the runner can trace and save, but not judge.
 */
const RtsBaseline *rts_runner_run_commit(RtsRunner *runner, GBytes *parent, const guint *parent_tests,
                                         RtsTestSet *changed, GByteArray *symptoms, GError **error);

/*
 * Runs every test on the version and returns those that reveal it. `symptoms`, if given, gets an RtsSymptom for each.
 * With a pool of the version's own, each test of the base runs as the test of its name there, if there is one.
 * Threads that share the cores may judge at once. A version that cannot be started is an RTS_ERROR_BUILD.
 */
RtsTestSet *rts_runner_judge(RtsRunner *runner, const RtsBuild *version, const RtsPool *own_pool, GByteArray *symptoms,
                             GError **error);

/*
 * Takes the trace that one test left, with all that its processes wrote from their very start, and must leave its head
 * and items zero. `faithful` tells whether the probed run ended as the base's did, which is FALSE too if a limit cut it
 * short, or if one of its processes may not have found the trace. Workers call it at the same time.
 */
typedef void (*RtsTraceReader)(guint test, guint8 *trace, gboolean faithful, gpointer data);

/* Runs the tests, or with NULL all, on a probed build, after the base, with time and memory to spare. See trace.h. */
gboolean rts_runner_trace(RtsRunner *runner, const RtsBuild *probed, const RtsTestSet *tests,
                          const RtsTraceShape *shape, RtsTraceReader reader, gpointer data, GError **error);

/* The tests that can reveal a version: those that are not flaky and, if verdicts are compared, pass on the base. */
RtsTestSet *rts_runner_able_tests(RtsRunner *runner);

/* Of those, the ones that differ on the version in one plain run each, in a fresh process. */
RtsTestSet *rts_runner_compare(RtsRunner *runner, const RtsBuild *version, GError **error);

/* One row of a kill matrix. */
typedef struct {
    guint32 mutant;          /* its number in the schemata */
    const RtsTestSet *tests; /* to run */
    guint alarm;             /* a byte of the trace: the run came to the mutant's place, and found no mutant there */
    RtsTestSet *revealing;   /* gets those that do, */
    GByteArray *symptoms;    /* and this their RtsSymptom */
    gboolean is_doubtful;    /* the alarm was set, a process did not learn of the mutant, or a test ended in two ways */
} RtsMatrixRow;

/* Fills the rows on a build with schemata. `budgets` has the steps and the depth for each test. */
gboolean rts_runner_judge_mutants(RtsRunner *runner, const RtsBuild *schemata, const RtsTraceShape *shape,
                                  const RtsControl *budgets, RtsMatrixRow *rows, guint count, GError **error);

/* Runs each test of the pool once, in a fresh process, and adds to `failed` those that fail by their rules. */
gboolean rts_run_once(const RtsSubject *subject, const RtsPool *pool, const RtsBuild *build, RtsJobs jobs,
                      RtsTestSet *failed, GError **error);

/* How the work was done so far. */
typedef struct {
    guint64 fresh_runs, forked_runs, in_process_runs;
    guint64 stopped_runs;   /* those that ran into a limit, or were proved to loop */
    guint slowed_versions;  /* judged again in a slower mode, because fresh processes disagreed with a sample */
    double tracing_seconds; /* of processor time, ours and that of the probed programs */
} RtsRunnerCounts;

RtsRunnerCounts rts_runner_counts(RtsRunner *runner);

/* The fastest launch mode that runners may take: fresh, fork or in-process, which is the default. */
#define RTS_LAUNCH_VARIABLE "RTSLAB_LAUNCH"

/* A copy of baseline->flaky, for use while other threads judge. The caller frees it. */
RtsTestSet *rts_runner_flaky(RtsRunner *runner);
