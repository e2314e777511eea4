/* However results come about (changed, interrupted, shared out, raced for), they equal those of one fresh run. */
#include <signal.h>
#include <sys/wait.h>

#include "results/selection/trials.h"
#include "tests/support/experiment.h"

#define FEW "techniques = safe, minimization, random25\n"

static int write_samples(void **state)
{
    *state = scratch_new();
    sample_write(*state, "a");
    sample_write(*state, "b");
    return 0;
}

static int remove_samples(void **state)
{
    rts_scratch_free(*state);
    return 0;
}

static void remove_path(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    rts_tree_remove(path);
}

static void assert_as_fresh(const char *folder, const char *results)
{
    remove_path(folder, "fresh");
    rtslab_in(folder, "run", "--out", "fresh");
    assert_same_results(folder, results, "fresh/x");
}

/* Runs again, and checks the result and which cells were kept; a cell that is computed anew loses its mark. */
static void assert_update_keeps(const char *folder, const char *column, const char *kept)
{
    g_autoptr(sqlite3) database = results_open(folder, "out/x");
    assert_query(database, "UPDATE cell SET suite_seconds = 77", "");
    rtslab_in(folder, "run");
    g_autofree char *sql = g_strdup_printf(
        "SELECT group_concat(c, ' ') FROM (SELECT DISTINCT %s AS c FROM cell WHERE suite_seconds = 77 ORDER BY 1)",
        column);
    assert_query(database, sql, kept);
    assert_as_fresh(folder, "out/x");
}

static void changed_settings_compute_only_what_is_new(void **state)
{
    experiment_write(*state, "subjects = a\nsuites = 12\n" FEW);
    rtslab_in(*state, "run");
    experiment_write(*state, "subjects = b, a\nsuites = 12\ntechniques = file, minimization, safe");
    assert_update_keeps(*state, "subject || ':' || technique", "a:minimization a:safe");
    experiment_write(*state, "subjects = b\nsuites = 12\nsuite-kinds = random\n" FEW);
    assert_update_keeps(*state, "subject || ':' || suite_kind", "b:random");
    experiment_write(*state, "subjects = b\nsuites = 12\nseed = 2\n" FEW);
    assert_update_keeps(*state, "subject", "");
    experiment_write(*state, "subjects = b\nsuites = 7\nseed = 2\n" FEW);
    assert_update_keeps(*state, "subject", "");
}

static void changed_sources_leave_no_stale_row(void **state)
{
    experiment_write(*state, "subjects = a\nsuites = 12\n" FEW);
    rtslab_in(*state, "run");
    assert_update_keeps(*state, "version", "v1 v2 v3 v4 v5");
    sample_write_version(*state, "a", "v0", "n < 30", "n < 31");
    sample_write_version(*state, "a", "v1", "n * 2", "n * 2 + n / 9"); /* v5 is made of it */
    remove_path(*state, "a/versions/v3");
    assert_update_keeps(*state, "version", "v2 v4");
    write_file(*state, "a/pool.txt", "3\n20\n50\n30\n");
    assert_update_keeps(*state, "version", "");
}

static void what_does_not_build_is_named_and_the_rest_is_kept(void **state)
{
    experiment_write(*state, "subjects = a, b\nsuites = 12\n" FEW);
    sample_write_version(*state, "a", "v3", "n / 66", "no_such_name");
    write_file(*state, "b/src/main.c", "int main(void) { return nor_this; }");
    for (guint attempt = 0; attempt < 2; attempt++) {
        g_autoptr(Ran) ran = run_in(*state, RTS_WORDS("rtslab", "run"));
        assert_int_equal(ran->status, 1);
        assert_true(g_regex_match_simple("a v3 is left out.*no_such_name.*b is left out.*nor_this", ran->err,
                                         G_REGEX_DOTALL, 0));
        assert_contains(ran->out, "incomplete");
    }
    g_autofree char *page = read_file(*state, "out/x/report.html");
    assert_contains(page, "They leave out what failed: a v3, b.");
    sample_write(*state, "a");
    sample_write(*state, "b");
    assert_update_keeps(*state, "subject || version", "av1 av2 av4 av5");
}

static void every_run_names_the_tests_that_do_not_pass_on_the_base(void **state)
{
    experiment_write(*state, "subjects = a\nsuites = 3\ntechniques = safe");
    write_file(*state, "a/pool.txt", "1\n$PROGRAM 1; cat /proc/sys/kernel/random/uuid\n$PROGRAM 2; exit 3\n");
    for (guint attempt = 0; attempt < 2; attempt++) {
        assert_refused(*state, 0, "a: tests that are flaky: 2;", "run");
        assert_refused(*state, 0, "a: tests that fail on the base: 3;", "run");
    }
}

static void results_last_only_while_the_files_outside_are_unchanged(void **state)
{
    g_autofree char *conf = g_strdup_printf("[subject]\ncflags = -I%s/outside\n", (char *)*state);
    write_file(*state, "a/subject.conf", conf);
    write_file(*state, "outside/divisor.h", "60\n");
    sample_write_version(*state, "a", "v3", "n / 66", "n /\n#include <divisor.h>\n");
    experiment_write(*state, "subjects = a\nsuites = 12\n" FEW);
    rtslab_in(*state, "run");
    assert_update_keeps(*state, "version", "v1 v2 v3 v4 v5");
    write_file(*state, "outside/divisor.h", "65\n");
    assert_update_keeps(*state, "version", "v1 v2 v4 v5");
    g_autoptr(sqlite3) database = results_open(*state, "out/x");
    assert_query(database, "SELECT test FROM revealing WHERE version = 'v3'", "66");
    write_file(*state, "outside/stdlib.h", "#define atoi(text) 5\n");
    assert_update_keeps(*state, "version", "");
    assert_query(database, "SELECT count(*) FROM revealing WHERE version = 'v1'", "70");
}

static void too_large_a_pool_is_refused_before_it_is_built(void **state)
{
    g_autoptr(GString) pool = g_string_new(NULL);
    for (guint i = 0; i <= RTS_MOST_POOL_TESTS; i++)
        g_string_append(pool, "1\n");
    write_file(*state, "a/pool.txt", pool->str);
    write_file(*state, "a/src/main.c", "this would not build");
    experiment_write(*state, "subjects = a");
    assert_refused(*state, 1, "at most", "run");
}

static GPid start_run(const char *folder, char *jobs)
{
    g_autofree char *program = g_canonicalize_filename(RTS_BUILD "/rtslab", NULL);
    GPid run = 0;
    assert_true(g_spawn_async(folder, (char *[]){program, "run", "--jobs", jobs, NULL}, NULL,
                              G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                              NULL, &run, NULL));
    return run;
}

/* b's build tells when the run has come that far, and then waits. With one job, a is stored by then. */
static void a_killed_run_is_unfinished_and_resumes(void **state)
{
    g_autofree char *reached = g_build_filename(*state, "reached", NULL);
    g_autofree char *conf = g_strdup_printf(
        "[subject]\nprogram = p\nbuild = test -e '%1$s' || { touch '%1$s'; sleep 2; exit 1; }; $CC -o p main.c\n",
        reached);
    write_file(*state, "b/subject.conf", conf);
    experiment_write(*state, "subjects = a\nsuites = 12\n" FEW);
    rtslab_in(*state, "run");
    experiment_write(*state, "subjects = a, b\nsuites = 13\n" FEW);
    const GPid run = start_run(*state, "1");
    while (!g_file_test(reached, G_FILE_TEST_EXISTS) && waitpid(run, NULL, WNOHANG) == 0)
        g_usleep(1000);
    kill(run, SIGKILL);
    waitpid(run, NULL, 0);

    g_autofree char *report = g_build_filename(*state, "out/x/report.html", NULL);
    assert_false(g_file_test(report, G_FILE_TEST_EXISTS));
    assert_refused(*state, 1, "unfinished", "report", "out/x");
    assert_refused(*state, 1, "unfinished", "table", "out/x", "1");
    assert_update_keeps(*state, "subject", "a");
}

static void a_run_that_cannot_write_fails_and_resumes(void **state)
{
    experiment_write(*state, "subjects = a, b\nsuites = 3000\n" FEW);
    rtslab_in(*state, "run", "--out", "fresh");
    g_autofree char *program = g_canonicalize_filename(RTS_BUILD "/rtslab", NULL);
    g_autoptr(Ran) ran =
        run_in(*state, RTS_WORDS("sh", "-c", "trap '' XFSZ; ulimit -f 2600; exec \"$0\" run", program));
    assert_contains(ran->err, "results.db");
    assert_int_equal(ran->status, 1);
    assert_refused(*state, 1, "unfinished", "report", "out/x");
    rtslab_in(*state, "run");
    assert_same_results(*state, "out/x", "fresh/x");
}

static void two_runs_on_one_folder_both_succeed(void **state)
{
    experiment_write(*state, "subjects = a, b\nsuites = 300\n" FEW);
    const GPid other = start_run(*state, "2");
    rtslab_in(*state, "run");
    int status = -1;
    waitpid(other, &status, 0);
    assert_int_equal(status, 0);
    assert_as_fresh(*state, "out/x");
}

static void shards_merge_into_the_whole(void **state)
{
    experiment_write(*state, "subjects = a, b\nsuites = 12\n" FEW);
    rtslab_in(*state, "run", "--shard", "1/3", "--out", "s1");
    rtslab_in(*state, "run", "--shard", "2/3", "--out", "s2");
    rtslab_in(*state, "run", "--shard", "3/3", "--out", "s3");
    g_autoptr(sqlite3) second = results_open(*state, "s2/x");
    assert_query(second, "SELECT subject, version FROM version", "a|v4\na|v5\nb|v1");
    assert_refused(*state, 1, "is only shard 2/3", "report", "s2/x");
    assert_refused(*state, 1, "holds shard 2/3", "run", "--shard", "1/3", "--out", "s2");
    assert_refused(*state, 1, "shard 2/3 is missing", "merge", "out/x", "s1/x", "s3/x");
    assert_refused(*state, 1, "both shard 1/3", "merge", "out/x", "s1/x", "s2/x", "s3/x", "s1/x");
    assert_refused(*state, 2, "is a shard", "merge", "s1/x", "s1/x", "s2/x", "s3/x");
    for (guint attempt = 0; attempt < 2; attempt++)
        rtslab_in(*state, "merge", "out/x", "s3/x", "s1/x", "s2/x");
    assert_update_keeps(*state, "subject", "a b");
    rtslab_in(*state, "merge", "merged", "s3/x", "s1/x", "s2/x");
    assert_same_results(*state, "merged", "fresh/x");

    sample_write_version(*state, "b", "v3", "n / 66", "n / 65");
    rtslab_in(*state, "run", "--shard", "3/3", "--out", "s3");
    assert_refused(*state, 1, "s3/x does not match s1/x", "merge", "out/x", "s1/x", "s2/x", "s3/x");
    rtslab_in(*state, "run", "--shard", "11/20", "--out", "empty");
    assert_refused(*state, 1, "is shard 11/20, but s1/x is one of 3", "merge", "out/x", "s1/x", "empty/x");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, write_samples, remove_samples)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(changed_settings_compute_only_what_is_new),
        TEST(changed_sources_leave_no_stale_row),
        TEST(what_does_not_build_is_named_and_the_rest_is_kept),
        TEST(every_run_names_the_tests_that_do_not_pass_on_the_base),
        TEST(results_last_only_while_the_files_outside_are_unchanged),
        TEST(too_large_a_pool_is_refused_before_it_is_built),
        TEST(a_killed_run_is_unfinished_and_resumes),
        TEST(a_run_that_cannot_write_fails_and_resumes),
        TEST(two_runs_on_one_folder_both_succeed),
        TEST(shards_merge_into_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
