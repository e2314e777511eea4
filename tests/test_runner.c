/* Verdicts: what counts as a difference, and what never does. */
#include "core/error.h"
#include "core/random.h"
#include "tests/support/rig.h"

#include <unistd.h>

static void endings_are_distinct(void **mode)
{
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c",
                                            .pool = "0 0\n0 1\nsegv segv\nsegv fpe\nsegv 139\nsegv 11\n0 abort\n"
                                                    "abort abort\n0 flood\n0 deep\n0 group\n0 complain\n0 write\n"
                                                    "kill kill\nkill loop\n0 256\n",
                                            .mode = *mode});
    assert_tests(rig->baseline->crashed, "3 4 5 6 8 14 15");
    assert_tests(rig->baseline->flaky, "");
    assert_reveals(rig, &rig->version, "2 4 5 6 7 9 10 11 15");
    assert_reveals(rig, &rig->base, "");
}

static void hoarding_and_hanging_cost_one_test(G_GNUC_UNUSED void **state)
{
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c", .pool = "0 0\n0 hoard\n0 0\n0 hang\n0 0\n"});
    assert_reveals(rig, &rig->version, "2 4");
}

static void slow_version_is_not_revealed(G_GNUC_UNUSED void **state)
{
    g_autofree char *pool = repeat_lines("0 slow\n0 nap\n", 3);
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c", .pool = pool});
    assert_reveals(rig, &rig->version, "");
}

static void many_loops_all_reveal(G_GNUC_UNUSED void **state)
{
    g_autofree char *pool = repeat_lines("0 loop\n0 0\n", 50);
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c", .pool = pool});
    g_autoptr(RtsTestSet) revealing = rts_runner_judge(rig->runner, &rig->version, NULL, NULL);
    for (guint test = 0; test < revealing->pool_size; test++)
        assert_int_equal(rts_test_set_contains(revealing, test), test % 2 == 0);
}

static void slow_tests_among_many_loops_do_not_reveal(G_GNUC_UNUSED void **state)
{
    g_autofree char *loops = repeat_lines("0 loop\n", 40);
    g_autofree char *pool = g_strconcat("0 count\n0 slow\n0 nap\n0 hang\n0 count\n", loops, NULL);
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c", .pool = pool});
    g_autoptr(RtsTestSet) revealing = rts_runner_judge(rig->runner, &rig->version, NULL, NULL);
    for (guint test = 0; test < revealing->pool_size; test++)
        assert_int_equal(rts_test_set_contains(revealing, test), test == 3 || test >= 5);
    assert_in_range(rts_runner_counts(rig->runner).stopped_runs, 45, 60); /* most loops are spared the long limit */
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
    assert_null(rts_runner_judge(rig->runner, &rig->version, NULL, &error));
    assert_contains(error->message, "pool.txt:2: cannot run test 1: No such file");
    assert_reveals(rig, &rig->base, "");
    g_clear_error(&error);
    g_setenv(RTS_LAUNCH_VARIABLE, "frok", TRUE);
    assert_null(rts_runner_new(rig->subject, &rig->base, RTS_JOBS(1), &error));
    assert_contains(error->message, "did you mean 'fork'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(endings_are_distinct, "fresh"),
        cmocka_unit_test_prestate(endings_are_distinct, "fork"),
        cmocka_unit_test_prestate(endings_are_distinct, "in-process"),
        cmocka_unit_test(hoarding_and_hanging_cost_one_test),
        cmocka_unit_test(slow_version_is_not_revealed),
        cmocka_unit_test(many_loops_all_reveal),
        cmocka_unit_test(slow_tests_among_many_loops_do_not_reveal),
        cmocka_unit_test(base_may_time_out),
        cmocka_unit_test_prestate(each_test_of_a_batch_has_its_own_output, "fresh"),
        cmocka_unit_test_prestate(each_test_of_a_batch_has_its_own_output, "fork"),
        cmocka_unit_test(oracle_chooses_what_counts),
        cmocka_unit_test_prestate(flaky_tests_never_reveal, "fresh"),
        cmocka_unit_test_prestate(flaky_tests_never_reveal, "in-process"),
        cmocka_unit_test(what_differs_between_workers_never_reveals),
        cmocka_unit_test(surroundings_are_fixed),
        cmocka_unit_test(failure_to_start_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
