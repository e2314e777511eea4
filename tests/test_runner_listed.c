/* Tests that a runner lists run as it would run them, and are judged as it would judge them. */
#include "core/profile.h"
#include "core/record.h"
#include "tests/support/rig.h"

#define BUILD RTS_BUILD_FOLDER
#define VERDICT "oracle = verdict\nversion-time-limit = 0.2\n"

static RtsTest *add_test(RtsPool *pool, const char *program, const char *const *arguments)
{
    RtsTest *test = g_new(RtsTest, 1);
    *test = (RtsTest){.name = g_strdup_printf("t%u", pool->tests->len + 1),
                      .program = g_strdup(program),
                      .arguments = g_strdupv((char **)arguments),
                      .directory = g_strdup(BUILD),
                      .setups = g_array_new(FALSE, FALSE, sizeof(RtsSetup))};
    g_ptr_array_add(pool->tests, test);
    return test;
}

/* It ends in one way on the base, and in another on the version. */
static RtsTest *add_ending(RtsPool *pool, const char *base, const char *version)
{
    return add_test(pool, BUILD "/program", RTS_WORDS(base, version));
}

static RtsTest *add_script(RtsPool *pool, const char *script)
{
    return add_test(pool, "sh", RTS_WORDS("-ec", script));
}

static void replace(char **text, const char *other)
{
    g_free(*text);
    *text = g_strdup(other);
}

static void add_setup(RtsTest *test, guint number, gboolean required)
{
    g_array_append_val(test->setups, ((RtsSetup){number - 1, required}));
}

static void verdicts_follow_the_rules(void **mode)
{
    RtsPool *pool = rts_pool_new("listed");
    add_ending(pool, "0", "1");
    add_ending(pool, "0", "print9");
    add_ending(pool, "1", "0");
    add_ending(pool, "1", "0")->rules.expects_failure = TRUE;
    add_ending(pool, "0", "77")->rules.skip_status = 77;
    add_ending(pool, "77", "1")->rules.skip_status = 77;
    add_ending(pool, "complain", "0")->rules.pass_pattern = g_strdup("same\ncomplain");
    add_ending(pool, "0", "complain")->rules.fail_pattern = g_strdup("complain");
    add_ending(pool, "0", "print3000000")->rules.pass_pattern = g_strdup("same");
    add_ending(pool, "0", "loop");
    add_script(pool, "date +%N; ./program 0 segv");
    add_test(pool, BUILD "/missing", RTS_WORDS("0"))->rules.expects_failure = TRUE;
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c", .listed = pool, .settings = VERDICT, .mode = *mode});
    assert_tests(rig->baseline->failing, "3 12");
    assert_reveals(rig, &rig->version, "1 4 7 8 10 11");
    assert_tests(rig->baseline->flaky, "");
    assert_int_equal(rts_runner_counts(rig->runner).slowed_versions, 0);
}

static void the_runners_limit_is_the_limit(G_GNUC_UNUSED void **state)
{
    RtsPool *pool = rts_pool_new("listed");
    add_ending(pool, "0", "hang")->time_limit = 0.1;
    add_ending(pool, "hang", "0")->time_limit = 0.1;
    add_script(pool, "./program 0 1 || for i in 1 2; do ./program linger linger; done")->time_limit = 600;
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c", .listed = pool, .settings = "oracle = verdict\n"});
    assert_tests(rig->baseline->timed_out, "2");
    assert_reveals(rig, &rig->version, "1");
}

static void each_has_its_directory_and_variables(G_GNUC_UNUSED void **state)
{
    RtsPool *pool = rts_pool_new("listed");
    for (guint i = 0; i < 12; i++) {
        RtsTest *test = add_test(pool, i % 3 == 0 ? BUILD "/program" : BUILD "/sub/other", RTS_WORDS("show", "data"));
        replace(&test->directory, i % 2 == 0 ? BUILD "/sub" : BUILD);
        test->environment = g_strsplit(i < 6 ? "TZ=first TZ=" BUILD : i < 11 ? "TZ=second" : "TZ", " ", -1);
        test->rules.pass_pattern = g_strdup_printf("^%s %s\n$",
                                                   i < 6    ? "/.*"
                                                   : i < 11 ? "second"
                                                            : "unset",
                                                   i % 2 == 0 ? "below" : "top");
    }
    g_autoptr(Rig) rig = rig_new(&(RigPlan){
        .script = "mkdir sub; cc $FLAGS \"$DATA/files.c\" -o program; cp program sub/other; echo below > sub/data\n"
                  "case $FLAGS in *VERSION*) echo changed;; *) echo top;; esac > data",
        .listed = pool,
        .settings = VERDICT});
    assert_tests(rig->baseline->failing, "");
    assert_tests(rts_touches_at(rig->baseline->touches, "sub/data", 12)->read, "1 3 5 7 9 11");
    assert_tests(rts_touches_at(rig->baseline->touches, "program", 12)->touched, "1 4 7 10");
    assert_reveals(rig, &rig->version, "2 4 6 8 10 12");
#ifdef __x86_64__
    assert_in_range(rts_runner_counts(rig->runner).in_process_runs, 2 * 11, G_MAXUINT);
#endif
}

#define INTACT                                                              \
    "test \"$(cat sub/data; ls . sub; stat -c %a sub/data)\" = \"$(printf " \
    "'a\\n.:\\nprogram\\nsub\\n\\nsub:\\ndata\\n444')\""

static void no_test_sees_what_another_wrote(G_GNUC_UNUSED void **state)
{
    const char *const vandals[] = {"chmod u+w sub/data; echo b >> " BUILD "/sub/data",
                                   "mkdir -p new/er; touch new/er/file",
                                   "rm -rf sub; ln -s /tmp sub",
                                   "touch fleeting; sleep 0.02; rm fleeting",
                                   "rm -rf " BUILD,
                                   "./program 0 1 || touch only-in-version"};
    RtsPool *pool = rts_pool_new("listed");
    for (guint i = 0; i < G_N_ELEMENTS(vandals); i++) {
        add_script(pool, vandals[i]);
        add_script(pool, INTACT "; sleep 0.005; " INTACT);
    }
    g_autoptr(Rig) rig = rig_new(&(RigPlan){
        .script = "cc $FLAGS \"$DATA/endings.c\" -o program; mkdir sub; echo a > sub/data; chmod 444 sub/data",
        .listed = pool,
        .settings = VERDICT});
    assert_tests(rig->baseline->failing, "");
    assert_reveals(rig, &rig->version, "");
    assert_tests(rig->baseline->flaky, "");
    g_free(output_in(rig->version.folder, RTS_WORDS("sh", "-c", INTACT)));
}

static void setups_run_first_and_count_for_the_test(G_GNUC_UNUSED void **state)
{
    RtsPool *pool = rts_pool_new("listed");
    add_ending(pool, "writeA", "writeB");
    add_setup(add_script(pool, "grep -q A result"), 1, TRUE);
    add_script(pool, "test ! -e result");
    add_ending(pool, "0", "1");
    add_setup(add_script(pool, "true"), 4, TRUE);
    add_setup(add_script(pool, "true"), 4, FALSE);
    add_script(pool, "sleep 600 & echo $! > $TMPDIR/server");
    add_setup(add_script(pool, "kill $(cat $TMPDIR/server)"), 7, TRUE);
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c", .listed = pool, .settings = VERDICT});
    assert_tests(rig->baseline->failing, "");
    assert_tests(rts_touches_at(rig->baseline->touches, "program", 8)->touched, "1 2 4 5 6");
    assert_tests(rig->baseline->unwatched, "");
    assert_reveals(rig, &rig->version, "2 4 5");
}

static void a_version_has_its_own_pool(G_GNUC_UNUSED void **state)
{
    RtsPool *pool = rts_pool_new("listed");
    for (guint i = 0; i < 4; i++)
        add_ending(pool, "0", i < 2 ? "1" : "0");
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c", .listed = pool, .settings = VERDICT});
    g_autoptr(RtsPool) own = rts_pool_new("listed");
    replace(&add_script(own, "false")->name, "new");
    add_ending(own, "0", "0");
    replace(&add_ending(own, "0", "0")->name, "t4");
    RtsTest *changed = add_ending(own, "0", "0");
    replace(&changed->name, "t3");
    add_setup(changed, 1, TRUE);
    g_autoptr(RtsTestSet) revealing = rts_runner_judge(rig->runner, &rig->version, own, NULL, NULL);
    assert_tests(revealing, "3");
}

static void a_commit_is_set_against_its_parent(G_GNUC_UNUSED void **state)
{
    RtsPool *pool = rts_pool_new("listed");
    add_ending(pool, "0", "0");
    add_ending(pool, "0", "segv");
    add_ending(pool, "1", "0");
    add_ending(pool, "0", "complain");
    add_script(pool, "date +%N");
    add_script(pool, "./program 0 1 || date +%s");
    add_script(pool, "date +%N; ./program 0 1");
    add_ending(pool, "0", "1");
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c", .listed = pool, .settings = VERDICT});
    const guint parent_tests[] = {0, 1, 2, 3, 4, 5, 6, RTS_NONE}, same_tests[] = {0, 1, 2, 3, 4, 5, 6, 7};
    const char *const expected[] = {"", "2 3 4 7", ""};
    g_autoptr(GBytes) parent = NULL;
    g_autoptr(GByteArray) symptoms = g_byte_array_new();
    for (guint i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_autoptr(RtsRunner) runner =
            rts_runner_new(rig->subject, pool, i == 0 ? &rig->base : &rig->version, RTS_JOBS(2), NULL);
        g_autoptr(RtsTestSet) changed = rts_test_set_new(pool->tests->len);
        const RtsBaseline *baseline =
            rts_runner_run_commit(runner, parent, i == 1 ? parent_tests : same_tests, changed, symptoms, NULL);
        assert_tests(changed, expected[i]);
        assert_tests(baseline->failing, i == 0 ? "3" : "2 7 8");
        assert_tests(rts_touches_at(baseline->touches, "program", pool->tests->len)->touched, "1 2 3 4 6 7 8");
        assert_true(i < 2 || rts_runner_counts(runner).fresh_runs == pool->tests->len);
        g_bytes_unref(parent);
        parent = rts_runner_save_base(runner);
    }
    const guint8 kinds[] = {RTS_SYMPTOM_CRASH, RTS_SYMPTOM_STATUS, RTS_SYMPTOM_OUTPUT, RTS_SYMPTOM_STATUS};
    assert_int_equal(symptoms->len, sizeof kinds);
    assert_memory_equal(symptoms->data, kinds, sizeof kinds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(verdicts_follow_the_rules, "fresh"),
        cmocka_unit_test_prestate(verdicts_follow_the_rules, "fork"),
        cmocka_unit_test_prestate(verdicts_follow_the_rules, "in-process"),
        cmocka_unit_test(the_runners_limit_is_the_limit),
        cmocka_unit_test(each_has_its_directory_and_variables),
        cmocka_unit_test(no_test_sees_what_another_wrote),
        cmocka_unit_test(setups_run_first_and_count_for_the_test),
        cmocka_unit_test(a_version_has_its_own_pool),
        cmocka_unit_test(a_commit_is_set_against_its_parent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
