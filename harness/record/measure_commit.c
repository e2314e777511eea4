/*
 * A commit is built from its parent's build, and only its changed units are parsed. Every test runs on it, as the truth
 * that techniques are held against. Its profile is the parent's, carried over, but for the tests that may now do
 * something else: only those run with probes.
 */
#include "core/clock.h"
#include "core/error.h"
#include "harness/record/meter.h"
#include "harness/runners/listing.h"
#include "techniques/compare/carry.h"

/* After a pause the parent is built and probed again, or else the next commit would seem to cost all of that. */
static gboolean resume(RtsMeter *meter, const RtsRecord *parent, GError **error)
{
    if (meter->parsed != NULL)
        return TRUE;
    g_autoptr(RtsRecord) record = rts_record_new(parent->name, parent->pool_size);
    g_auto(RtsProbing) probing = {meter, record, .parts = parent->profile->parts};
    return rts_meter_build_base(meter, error) && rts_probing_prepare(&probing, error);
}

/* Makes the commit the meter's base, and returns its pool. */
static const RtsPool *advance(RtsMeter *meter, const RtsRecord *parent, const RtsVariant *variant, GError **error)
{
    meter->baseline = NULL;
    g_clear_pointer(&meter->runner, rts_runner_free);
    g_clear_pointer(&meter->listed, rts_pool_free);
    if (!rts_builder_advance(meter->builder, variant, error))
        return NULL;
    const RtsBuild *build = rts_builder_base(meter->builder);
    if (!rts_parsed_base_advance(meter->parsed, build, meter->jobs, error))
        return NULL;
    if (meter->subject->pool != NULL)
        return meter->subject->pool;
    meter->listed = rts_pool_list(meter->subject, build, parent->test_names, meter->jobs, error);
    if (meter->listed == NULL || meter->listed->tests->len > 0)
        return meter->listed;
    rts_fail(error, RTS_ERROR_BUILD, "%s finds no test", meter->listed->path);
    return NULL;
}

static RtsVersion *describe_commit(const RtsMeter *meter, const RtsRecord *parent, const RtsPool *pool,
                                   const char *name)
{
    RtsVersion *commit = rts_version_new(name);
    RtsRecord *own = commit->as_base = rts_record_new(parent->name, pool->tests->len);
    const RtsOrigin *origin = &parent->origin;
    own->origin = (RtsOrigin){g_strdup(origin->rtslab),
                              NULL,
                              g_strdup(origin->libclang),
                              g_strdup(origin->flags),
                              g_strdup(origin->machine),
                              g_strdup(origin->note),
                              0,
                              0};
    rts_record_name_tests(own, pool);
    const double start = rts_thread_seconds();
    rts_meter_describe_code(meter, parent->base, own);
    commit->program = own->base;
    commit->graph_seconds = own->profile_seconds + rts_thread_seconds() - start;
    own->profile_seconds = 0;
    rts_meter_describe_change(meter, parent, rts_builder_base(meter->builder), commit);
    if (meter->listed != NULL)
        rts_meter_describe_own_pool(meter, parent, pool, commit);
    return commit;
}

/* Runs every test. `successors` gets, for each test of the parent, the commit's test that ends as it did, or RTS_NONE.
 */
static gboolean judge_commit(RtsMeter *meter, const RtsRecord *parent, const RtsPool *pool, RtsVersion *commit,
                             guint *successors, GError **error)
{
    const guint count = pool->tests->len;
    g_autofree guint *counterparts = rts_version_counterparts(parent, commit);
    for (guint test = 0; test < count; test++)
        counterparts[test] = counterparts[test] < parent->pool_size ? counterparts[test] : RTS_NONE;
    g_autoptr(RtsTestSet) changed = rts_test_set_new(count);
    g_autoptr(GByteArray) symptoms = g_byte_array_new();
    meter->runner = rts_runner_new(meter->subject, pool, rts_builder_base(meter->builder), meter->jobs, error);
    if (meter->runner != NULL)
        meter->baseline =
            rts_runner_run_commit(meter->runner, parent->outcomes, counterparts, changed, symptoms, error);
    if (meter->baseline == NULL)
        return FALSE;
    g_autofree guint8 *by_parent = g_new0(guint8, parent->pool_size);
    commit->revealing = rts_test_set_new(parent->pool_size);
    memset(successors, 0xff, parent->pool_size * sizeof *successors);
    for (guint test = 0, rank = 0; test < count; test++) {
        if (rts_test_set_contains(changed, test)) {
            rts_test_set_add(commit->revealing, counterparts[test]);
            by_parent[counterparts[test]] = symptoms->data[rank++];
        } else if (counterparts[test] != RTS_NONE) {
            successors[counterparts[test]] = test;
        }
    }
    for (guint test = 0; test < parent->pool_size; test++)
        if (rts_test_set_contains(commit->revealing, test))
            g_byte_array_append(commit->symptoms, &by_parent[test], 1);
    return TRUE;
}

static gboolean profile_commit(RtsMeter *meter, const RtsRecord *parent, const guint *successors, RtsVersion *commit,
                               RtsDependencies *known, GError **error)
{
    RtsRecord *own = commit->as_base;
    g_autoptr(RtsTestSet) afresh = rts_test_set_new(own->pool_size);
    const double start = rts_thread_seconds();
    const RtsChange change = {parent->base, commit->program, parent->profile, parent->pool_size};
    rts_meter_describe_tests(meter, rts_profile_carry(&change, successors, afresh), own);
    own->profile_seconds += rts_thread_seconds() - start;
    g_auto(RtsProbing) probing = {meter, own, .parts = parent->profile->parts};
    if (rts_test_set_count(afresh) > 0 &&
        (!rts_probing_build(&probing, RTS_PROFILE_EDGES, &probing.with_edges, error) ||
         (probing.parts != RTS_PROFILE_EDGES &&
          !rts_probing_build(&probing, RTS_PROFILE_ALL, &probing.with_facts, error))))
        return FALSE;
    g_autoptr(RtsDependencies) dependencies = rts_dependencies_new();
    if (!rts_probing_trace(&probing, afresh, dependencies, error))
        return FALSE;
    commit->dependencies = rts_dependencies_save(dependencies, known);
    return TRUE;
}

RtsVersion *rts_measure_commit(RtsMeter *meter, const RtsRecord *parent, const RtsVariant *variant,
                               RtsDependencies *known, GError **error)
{
    const RtsPool *pool = resume(meter, parent, error) ? advance(meter, parent, variant, error) : NULL;
    if (pool == NULL)
        return NULL;
    g_autoptr(RtsVersion) commit = describe_commit(meter, parent, pool, variant->name);
    g_autofree guint *successors = g_new(guint, parent->pool_size);
    if (!judge_commit(meter, parent, pool, commit, successors, error) ||
        !profile_commit(meter, parent, successors, commit, known, error))
        return NULL;
    return g_steal_pointer(&commit);
}
