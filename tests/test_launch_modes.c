/* The faster modes do what a fresh process does, and are left when they do not. */
#include "core/random.h"
#include "tests/support/rig.h"

#include <sys/personality.h>

#ifdef __x86_64__
#define NEEDS_SERVER()
#else
#define NEEDS_SERVER() skip()
#endif

enum { STATE_TESTS = 300, TRACE_SIZE = 64, TRACED_TESTS = 60 };

static const char library_script[] = "mkdir lib; cc $FLAGS -shared -fPIC \"$DATA/library.c\" -o lib/libanswer.so\n"
                                     "cc \"$DATA/library_user.c\" -Llib -lanswer -o program; cp program lib/helper";

/* A test keeps a faster mode only if it prints there what it prints in a fresh process, so the counts tell. */
static void no_state_passes_between_tests(void **mode)
{
    NEEDS_SERVER();
    if (personality(ADDR_NO_RANDOMIZE) < 0)
        skip(); /* the program prints addresses */

    g_autoptr(gsl_rng) random = rts_random_new(1, "state", NULL);
    g_autoptr(GString) pool = g_string_new(NULL);
    const char *const options[] = {"", "-a ", "-ab -b ", "-a -a -a -b -b "};
    for (guint i = 0; i < STATE_TESTS; i++)
        g_string_append_printf(pool, "%s%u,x%s\n", options[rts_random_below(random, 4)],
                               1 + 50 * rts_random_below(random, 1000) + rts_random_below(random, 49),
                               rts_random_below(random, 2) ? " < words" : "");
    g_string_append(pool, "50\n"); /* hands the kernel a bad pointer, which takes a process of its own */
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "state.c", .pool = pool->str, .mode = *mode});
    const RtsRunnerCounts before = rts_runner_counts(rig->runner);
    assert_reveals(rig, &rig->version, "");
    const RtsRunnerCounts after = rts_runner_counts(rig->runner);
    const guint in_process = g_str_equal(*mode, "fork") ? 0 : STATE_TESTS;
    assert_int_equal(after.in_process_runs - before.in_process_runs, in_process);
    assert_int_equal(after.forked_runs - before.forked_runs, STATE_TESTS + 1 - in_process);
    assert_in_range(after.fresh_runs - before.fresh_runs, 1, 20);
    assert_tests(rig->baseline->flaky, "");
}

/* Only a test that replaces or removes one of the program's own mappings needs a fresh process. */
static void forked_tests_leave_memory_as_it_was(void **script)
{
    NEEDS_SERVER();
    if (personality(ADDR_NO_RANDOMIZE) < 0)
        skip(); /* the program prints addresses */
    g_autofree char *pool = repeat_lines("thread\n0\nfork\n0\nload\n0\nexec\n0\ncover\n0\nunmap\n0\n", 2);
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.script = *script, .pool = pool});
    const RtsRunnerCounts before = rts_runner_counts(rig->runner);
    assert_reveals(rig, &rig->version, "");
    assert_in_range(rts_runner_counts(rig->runner).forked_runs - before.forked_runs, 20, 24);
    assert_tests(rig->baseline->flaky, "");
}

static char *leftovers_with(const char *more_path)
{
    g_autofree char *path = g_strdup(g_getenv("PATH")), *longer = g_strconcat(path, more_path, NULL);
    g_autoptr(RtsScratch) folder = scratch_new();
    g_autofree char *pool = g_strconcat(folder, "/found\n", NULL);
    g_setenv("PATH", longer, TRUE);
    rig_free(rig_new(&(RigPlan){.source = "leftovers.c", .pool = pool}));
    g_setenv("PATH", path, TRUE);
    return output_in(folder, RTS_WORDS("cat", "found"));
}

static void unwritten_stack_does_not_depend_on_path(G_GNUC_UNUSED void **state)
{
    if (personality(ADDR_NO_RANDOMIZE) < 0)
        skip();
    g_autofree char *usual = leftovers_with(""), *longer = leftovers_with(":/usr/bin");
    assert_string_not_equal(usual, "");
    assert_string_equal(usual, longer);
}

static void heap_of_earlier_tests_hides_no_crash(G_GNUC_UNUSED void **state)
{
    NEEDS_SERVER();
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "overrun.c", .pool = "0\n20000\n1\n60000\n"});
    assert_reveals(rig, &rig->version, "2 4");
    assert_int_equal(rts_runner_counts(rig->runner).slowed_versions, 0);
}

static void base_that_differs_gets_fresh_processes(G_GNUC_UNUSED void **state)
{
    NEEDS_SERVER();
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c", .pool = "spy spy\n0 0\n"});
    assert_reveals(rig, &rig->version, "");
    assert_tests(rig->baseline->flaky, "");
    assert_int_equal(rts_runner_counts(rig->runner).slowed_versions, 0);
}

static void version_that_differs_gets_a_slower_mode(G_GNUC_UNUSED void **state)
{
    NEEDS_SERVER();
    g_autofree char *pool = repeat_lines("0 spy\n1 spy\n", 3);
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c", .pool = pool});
    assert_reveals(rig, &rig->version, "2 4 6");
    assert_int_equal(rts_runner_counts(rig->runner).slowed_versions, 1);
}

static void any_kind_of_program_runs(void **script)
{
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.script = *script, .pool = "0 0\n0 1\n0 segv\n2 2\n"});
    assert_reveals(rig, &rig->version, "2 3");
    assert_tests(rig->baseline->flaky, "");
}

static void libraries_and_helpers_are_the_versions_own(G_GNUC_UNUSED void **state)
{
    g_autoptr(Rig) rig = rig_new(&(RigPlan){
        .script = library_script, .pool = "1\n2\ncd /; $(dirname $PROGRAM)/lib/helper 2\necho 1 | xargs $PROGRAM\n"});
    assert_reveals(rig, &rig->version, "2 3");
    assert_reveals(rig, &rig->base, "");
}

typedef struct {
    guint places[TRACED_TESTS];
    guint calls[TRACED_TESTS];
    gboolean faithful[TRACED_TESTS];
} Traces;

static void take_trace(guint test, guint8 *trace, gboolean faithful, gpointer data)
{
    Traces *traces = data;
    for (guint place = 0; place < 8; place++)
        traces->places[test] |= (guint)trace[place] << place;
    traces->calls[test]++;
    traces->faithful[test] = faithful;
    memset(trace, 0, TRACE_SIZE);
}

static void traces_hold_start_up_crashes_and_children(void **mode)
{
    NEEDS_SERVER();
    g_autofree char *pool = repeat_lines("1\n2\n3\n4\n$PROGRAM 1; $PROGRAM 6\n", TRACED_TESTS / 5);
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.script = library_script, .pool = pool, .mode = *mode});
    Traces traces = {0};
    const RtsRunnerCounts before = rts_runner_counts(rig->runner);
    g_autoptr(GError) error = NULL;
    rts_runner_trace(rig->runner, &rig->version, NULL, &(RtsTraceShape){.size = TRACE_SIZE, .head_size = TRACE_SIZE},
                     take_trace, &traces, &error);
    assert_no_error(error);
    assert_int_equal(rts_runner_counts(rig->runner).in_process_runs - before.in_process_runs,
                     g_str_equal(*mode, "in-process") ? 2 * TRACED_TESTS / 5 : 0);
    const guint expected[] = {0x03, 0x05, 0x09, 0x31, 0x43};
    for (guint test = 0; test < TRACED_TESTS; test++) {
        assert_int_equal(traces.calls[test], 1);
        assert_int_equal(traces.places[test], expected[test % 5]);
        assert_int_equal(traces.faithful[test], test % 5 != 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(no_state_passes_between_tests, "fork"),
        cmocka_unit_test_prestate(no_state_passes_between_tests, "in-process"),
        cmocka_unit_test_prestate(forked_tests_leave_memory_as_it_was, "cc -w -pthread \"$DATA/tamper.c\" -o program"),
        cmocka_unit_test_prestate(forked_tests_leave_memory_as_it_was,
                                  "cc -w -pthread -DPATCHES \"$DATA/tamper.c\" -o program"),
        cmocka_unit_test(unwritten_stack_does_not_depend_on_path),
        cmocka_unit_test(heap_of_earlier_tests_hides_no_crash),
        cmocka_unit_test(base_that_differs_gets_fresh_processes),
        cmocka_unit_test(version_that_differs_gets_a_slower_mode),
        cmocka_unit_test_prestate(any_kind_of_program_runs, "cc $FLAGS -static \"$DATA/endings.c\" -o program"),
        cmocka_unit_test_prestate(any_kind_of_program_runs, "cc $FLAGS -O2 -no-pie \"$DATA/endings.c\" -o program"),
        cmocka_unit_test_prestate(any_kind_of_program_runs,
                                  "cc $FLAGS \"$DATA/endings.c\" -o real\n"
                                  "printf '#!/bin/sh\\nexec \"${0%%/*}/real\" \"$@\"\\n' > program; chmod +x program"),
        cmocka_unit_test(libraries_and_helpers_are_the_versions_own),
        cmocka_unit_test_prestate(traces_hold_start_up_crashes_and_children, "fresh"),
        cmocka_unit_test_prestate(traces_hold_start_up_crashes_and_children, "fork"),
        cmocka_unit_test_prestate(traces_hold_start_up_crashes_and_children, "in-process"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
