/* Verdicts: what counts as a difference, and what never does. */
#include "core/error.h"
#include "core/random.h"
#include "core/record.h"
#include "tests/support/rig.h"

#include <sys/prctl.h>
#include <unistd.h>

/* A letter for each revealing test: output, status, crash or time-out. */
static void assert_symptoms(const Rig *rig, const char *tests, const char *letters)
{
    g_autoptr(GByteArray) symptoms = g_byte_array_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsTestSet) revealing = rts_runner_judge(rig->runner, &rig->version, NULL, symptoms, &error);
    assert_no_error(error);
    assert_tests(revealing, tests);
    g_autofree char *found = g_malloc0(symptoms->len + 1);
    for (guint i = 0; i < symptoms->len; i++)
        found[i] = "?osct"[symptoms->data[i]];
    assert_string_equal(found, letters);
}

static void endings_are_distinct(void **mode)
{
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c",
                                            .pool = "0 0\n0 1\nsegv segv\nsegv fpe\nsegv 139\nsegv 11\n0 abort\n"
                                                    "abort abort\n0 flood\n0 deep\n0 group\n0 complain\n0 write\n"
                                                    "kill kill\nkill loop\n0 256\n0 print2\n3 3\n",
                                            .settings = "version-time-limit = 0.2\n",
                                            .mode = *mode});
    assert_tests(rig->baseline->crashed, "3 4 5 6 8 14 15");
    assert_tests(rig->baseline->flaky, "");
    assert_tests(rig->baseline->failing, "18");
    assert_symptoms(rig, "2 4 5 6 7 9 10 11 15 17", "scsscoocto");
    assert_reveals(rig, &rig->base, "");
}

static void hoarding_and_hanging_cost_one_test(G_GNUC_UNUSED void **state)
{
    g_autoptr(Rig) rig = rig_new(&(RigPlan){
        .source = "endings.c", .pool = "0 0\n0 hoard\n0 0\n0 hang\n0 0\n", .settings = "version-time-limit = 0.1\n"});
    assert_symptoms(rig, "2 4", "tt");
}

static void limit_is_the_subjects(G_GNUC_UNUSED void **state)
{
    const char *pool = "0 slow\n0 nap\n0 loop\n0 count\n0 0\n";
    g_autoptr(Rig) usual = rig_new(&(RigPlan){.source = "endings.c", .pool = pool});
    assert_reveals(usual, &usual->version, "3");
    g_autoptr(Rig) strict = rig_new(
        &(RigPlan){.source = "endings.c", .pool = "0 linger\n0 0\n", .settings = "version-time-limit = 0.05\n"});
    assert_reveals(strict, &strict->version, "1");
}

static void a_few_plain_runs_confirm_many_loops(G_GNUC_UNUSED void **state)
{
    g_autofree char *loops = repeat_lines("0 loop\n", 8), *shy = repeat_lines("0 shy\n", 8);
    RigPlan plan = {.source = "endings.c", .pool = loops, .settings = "version-time-limit = 0.05\n", .mode = "fresh"};
    g_autoptr(Rig) looping = rig_new(&plan);
    assert_reveals(looping, &looping->version, "1 2 3 4 5 6 7 8");
    assert_in_range(rts_runner_counts(looping->runner).stopped_runs, 8 + 5, 8 + 7);
    if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1)
        return; /* then it loops in any run */
    plan.pool = shy;
    g_autoptr(Rig) disturbed = rig_new(&plan);
    assert_reveals(disturbed, &disturbed->version, "");
}

/* With such a limit only a proof ends a loop; and one that is found in a test that ends would reveal the version. */
static void loops_end_on_proof_alone(G_GNUC_UNUSED void **state)
{
#ifndef __x86_64__
    skip();
#endif
    g_autofree char *loops = repeat_lines("spin\ninput < words\ncycle\n", 5);
    g_autofree char *pool = g_strconcat("variable\nheap\nmapping\nvector\nfile\nstream < zeros\n", loops, NULL);
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.script = "cc $FLAGS -O1 \"$DATA/loops.c\" -o program",
                                            .pool = pool,
                                            .settings = "version-time-limit = 3600\n",
                                            .prepare = "head -c 100000 /dev/zero > zeros"});
    alarm(600);
    assert_reveals(rig, &rig->version, "7 8 9 10 11 12 13 14 15 16 17 18 19 20 21");
    alarm(0);
    assert_int_equal(rts_runner_counts(rig->runner).forked_runs, 0);
}

static void crashes_are_seen_at_any_depth(G_GNUC_UNUSED void **state)
{
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c",
                                            .pool = "$PROGRAM segv; true\n$PROGRAM abort | cat\nsh -c '$PROGRAM 3; :'\n"
                                                    "yes | head -n 1; $PROGRAM 0\nchild\n$PROGRAM 2 && true\n"});
    assert_tests(rig->baseline->crashed, "1 2 5");
    assert_tests(rig->baseline->failing, "6");
    g_autoptr(GBytes) saved = rts_runner_save_base(rig->runner);
    g_autoptr(RtsRunner) later = rts_runner_new(rig->subject, rig->subject->pool, &rig->base, RTS_JOBS(1), NULL);
    const RtsBaseline *cached = rts_runner_recall_base(later, saved, rig->baseline->flaky);
    assert_tests(cached->crashed, "1 2 5");
    assert_tests(cached->failing, "6");
}

static void base_may_time_out(G_GNUC_UNUSED void **state)
{
    g_autoptr(Rig) rig = rig_new(&(RigPlan){
        .source = "endings.c", .pool = "loop loop\nloop 0\nhang hang\n0 0\n", .settings = "time-limit = 0.1\n"});
    assert_tests(rig->baseline->timed_out, "1 2 3");
    assert_reveals(rig, &rig->version, "2");
}

/* Outputs of all sizes follow one another in one pipe, with a slow test, a crash and a write among them. */
static void each_test_of_a_batch_has_its_own_output(void **mode)
{
    g_autoptr(gsl_rng) random = rts_random_new(1, "batch", NULL);
    g_autoptr(GString) pool = g_string_new(NULL), expected = g_string_new(NULL);
    const char *const others[] = {"slow", "segv", "write", "complain"};
    for (guint test = 1; test <= 300; test++) {
        const guint size = rts_random_below(random, 1U << rts_random_below(random, 20));
        const guint more = test % 30 != 0 && rts_random_below(random, 4) == 0;
        if (test % 30 == 0)
            g_string_append_printf(pool, "%s\n", others[test / 30 % G_N_ELEMENTS(others)]);
        else
            g_string_append_printf(pool, "print%u print%u\n", size + 2, size + 2 + more);
        if (more)
            g_string_append_printf(expected, expected->len > 0 ? " %u" : "%u", test);
    }
    g_autoptr(Rig) rig = rig_new(
        &(RigPlan){.source = "endings.c", .pool = pool->str, .settings = "oracle = stdout, stderr\n", .mode = *mode});
    assert_reveals(rig, &rig->version, expected->str);
    assert_tests(rig->baseline->flaky, "");
}

static void oracle_chooses_what_counts(G_GNUC_UNUSED void **state)
{
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c",
                                            .pool = "0 1\n0 complain\nwriteA writeB\nwriteA writeA\n0 write\n0 segv\n",
                                            .settings = "oracle = stderr, file:result\n"});
    assert_reveals(rig, &rig->version, "2 3 5");
}

static void flaky_tests_never_reveal(void **mode)
{
    g_autofree char *seldom = repeat_lines("seldom\n", 200);
    g_autofree char *pool = g_strconcat("steady\npid\ntime\ndevice\ncoin\nfault\n", seldom, NULL);
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "chance.c", .pool = pool, .mode = *mode});
    for (guint worker = 0; worker < 2; worker++)
        assert_reveals(rig, &rig->version, "6");
    g_autoptr(RtsTestSet) flaky = rts_runner_flaky(rig->runner);
    for (guint test = 0; test < 6; test++)
        if (test != 4) /* a coin that no version met with ill luck may pass for steady */
            assert_int_equal(rts_test_set_contains(flaky, test), test != 0 && test != 5);
}

static void what_differs_between_workers_never_reveals(G_GNUC_UNUSED void **state)
{
    g_autofree char *pool = repeat_lines("inode\necho $PROGRAM | cksum\n", 20);
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "chance.c", .pool = pool});
    for (guint i = 0; i < 3; i++)
        assert_reveals(rig, &rig->version, "");
}

static void surroundings_are_fixed(G_GNUC_UNUSED void **state)
{
    g_setenv("LC_ALL", "de_DE.UTF-8", TRUE);
    g_setenv("RTSLAB_STRAY", "1", TRUE);
    g_autofree char *pool =
        repeat_lines("echo $PROGRAM $0 $HOME; pwd; pwd -P; readlink -f $PROGRAM; env; ls /proc/self/fd; $PROGRAM 0\n"
                     "test \"$LC_ALL $TZ $RTSLAB_STRAY $(umask) ${PWD##*/}\" = 'C UTC0  0022 inputs' && $PROGRAM 0 1\n",
                     2);
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c", .pool = pool});
    assert_reveals(rig, &rig->version, "2 4");
    assert_reveals(rig, &rig->version, "2 4");
    assert_tests(rig->baseline->flaky, "");
}

static void failure_to_start_is_an_error(G_GNUC_UNUSED void **state)
{
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c", .pool = "# a comment\n0\n"});
    assert_int_equal(unlink(rig->version.program), 0);
    g_autoptr(GError) error = NULL;
    assert_null(rts_runner_judge(rig->runner, &rig->version, NULL, NULL, &error));
    assert_contains(error->message, "pool.txt:2: cannot run test 1: No such file");
    assert_int_equal(error->code, RTS_ERROR_BUILD);
    assert_reveals(rig, &rig->base, "");
    g_clear_error(&error);
    g_setenv(RTS_LAUNCH_VARIABLE, "frok", TRUE);
    assert_null(rts_runner_new(rig->subject, rig->subject->pool, &rig->base, RTS_JOBS(1), &error));
    assert_contains(error->message, "did you mean 'fork'");
}

static void failure_to_load_is_an_error(void **pool)
{
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.script = "cc $FLAGS -shared -fPIC \"$DATA/library.c\" -o libanswer.so\n"
                                                      "cc \"$DATA/library_user.c\" -L. -lanswer -o program",
                                            .pool = *pool});
    /* A program that has started, and then misses a function, has a fault like any other. */
    g_free(output_in(rig->version.folder,
                     RTS_WORDS("sh", "-c", "echo 'void mark(void) {}' | cc -shared -xc - -o libanswer.so")));
    assert_reveals(rig, &rig->version, "1");
    g_free(output_in(rig->version.folder, RTS_WORDS("rm", "libanswer.so")));
    g_autoptr(GError) error = NULL;
    assert_null(rts_runner_judge(rig->runner, &rig->version, NULL, NULL, &error));
    assert_int_equal(error->code, RTS_ERROR_BUILD);
    assert_contains(error->message, "the loader cannot start program: libanswer.so => not found");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(endings_are_distinct, "fresh"),
        cmocka_unit_test_prestate(endings_are_distinct, "fork"),
        cmocka_unit_test_prestate(endings_are_distinct, "in-process"),
        cmocka_unit_test(hoarding_and_hanging_cost_one_test),
        cmocka_unit_test(limit_is_the_subjects),
        cmocka_unit_test(a_few_plain_runs_confirm_many_loops),
        cmocka_unit_test(loops_end_on_proof_alone),
        cmocka_unit_test(crashes_are_seen_at_any_depth),
        cmocka_unit_test(base_may_time_out),
        cmocka_unit_test_prestate(each_test_of_a_batch_has_its_own_output, "fresh"),
        cmocka_unit_test_prestate(each_test_of_a_batch_has_its_own_output, "fork"),
        cmocka_unit_test(oracle_chooses_what_counts),
        cmocka_unit_test_prestate(flaky_tests_never_reveal, "fresh"),
        cmocka_unit_test_prestate(flaky_tests_never_reveal, "in-process"),
        cmocka_unit_test(what_differs_between_workers_never_reveals),
        cmocka_unit_test(surroundings_are_fixed),
        cmocka_unit_test(failure_to_start_is_an_error),
        cmocka_unit_test_prestate(failure_to_load_is_an_error, "1\n"),
        cmocka_unit_test_prestate(failure_to_load_is_an_error, "$PROGRAM 1 2> /dev/null | cat\n"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
