/* Chains of commits and mined faults, on a small repository whose answers are known. */
#include "harness/record/chain.h"
#include "techniques/technique.h"
#include "tests/support/experiment.h"
#include "tests/support/selection.h"
#include "tests/support/subjects.h"

static const char history[] = "cd p; git init -q; save() { git add -A; git -c user.name=t -c user.email=t@example.org "
                              "commit -qm \"$1\"; git tag \"$1\"; }; save start\n"
                              "sed -i s/1/10/ lib.c; save a\n"
                              "echo text > README; save readme\n"
                              "sed -i '1i /* moved */' lib.c; printf 'c\\nb\\na\\n' > words; save new-test\n"
                              "sed -i s/3/+/ lib.c; save broken\n"
                              "sed -i s/+/30/ lib.c; save c\n"
                              "sed -i 's/return 2/return 1 + 1/' lib.c; save same-b\n"
                              "sed -i /a/d words; sed -i 's/1 + 1/1 + 2/' lib.c; save b\n";

static RtsScratch *repository_new(void)
{
    RtsScratch *folder = scratch_with(words_project);
    g_free(shell_in(folder, history));
    return folder;
}

static char *selected_names(const RtsRecord *record, const RtsVersion *commit)
{
    g_autoptr(RtsTestSet) selected = selection_of(record, commit, "safe");
    g_autoptr(RtsTestSet) own = rts_version_own_tests(record, commit, selected, NULL);
    GString *names = g_string_new(NULL);
    for (guint i = rts_test_set_next(own, 0); i < own->pool_size; i = rts_test_set_next(own, i + 1))
        g_string_append(names, commit->as_base->test_names->pdata[i]);
    return g_string_free(names, FALSE);
}

/* "REVEALING/SELECTED " for each commit: the first as numbers in the parent's pool, the second as names. */
static void assert_chain(const char *folder, const char *subject, guint first, const char *expected)
{
    g_autofree char *path = g_build_filename(folder, subject, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsChain) chain =
        rts_chain_open(path, first, &(RtsLoadOptions){.jobs = RTS_JOBS(2), .parts = RTS_PROFILE_ALL}, &error);
    assert_no_error(error);
    g_autoptr(GString) found = g_string_new(NULL);
    while (rts_chain_step(chain, &error) && rts_chain_commit(chain) != NULL) {
        const RtsVersion *commit = rts_chain_commit(chain);
        if (commit->failure != NULL) {
            g_string_append(found, "unbuilt ");
            continue;
        }
        g_autofree char *revealing = describe_tests(commit->revealing);
        g_autofree char *selected = selected_names(rts_chain_record(chain), commit);
        g_string_append_printf(found, "%s/%s ", revealing, selected);
        assert_null(check_inclusions(rts_chain_record(chain), commit));
    }
    assert_no_error(error);
    assert_string_equal(found->str, expected);
}

static void each_commit_is_set_against_its_parent(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = repository_new();
    g_free(shell_in(folder, "rtslab subject new p s --commits start..b --list-tests 'cat words'"));
    const char *all = "1/a / /c unbuilt 1/c /b 2/b ";
    assert_chain(folder, "s", 0, all);
    assert_chain(folder, "s", 4, "1/c /b 2/b ");
    g_free(shell_in(folder, "rtslab subject record s r"));
    assert_chain(folder, "r", 0, all);
    assert_chain(folder, "r", 4, "1/c /b 2/b ");
    assert_prints(folder, "rtslab select r $(git -C p rev-parse --short=10 c) -f names", "c\n");
    assert_prints(folder, "rtslab subject export r out; ls out | xargs; cut -d, -f2,3 out/7/verdicts.csv",
                  "1 2 3 5 6 7\ntest,outcome\n2,output\n");
    g_autofree char *checked = shell_in(folder, "rtslab subject check r");
    assert_contains(checked, "Commits that do not build: 1 ");
}

static void a_chain_starts_from_the_first_commit_that_builds(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = repository_new();
    g_free(shell_in(folder, "rtslab subject new p s --commits broken..b --list-tests 'cat words'\n"
                            "rtslab subject record s r"));
    assert_chain(folder, "s", 0, "unbuilt /b 2/b ");
    assert_chain(folder, "s", 1, "/b 2/b ");
    assert_chain(folder, "r", 0, "unbuilt /b 2/b ");
    g_free(shell_in(folder, "rtslab subject new p ends-broken --commits readme..broken --list-tests 'cat words'"));
    assert_chain(folder, "ends-broken", 0, "/c unbuilt ");
}

/* The build of the commit `c` kills the run, once. */
static void a_killed_chain_resumes(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = repository_new();
    g_autofree char *build =
        g_strdup_printf("grep -q 30 lib.c && mkdir %1$s/killed && kill -9 $(cat %1$s/pid); make", folder);
    g_autofree char *script = g_strdup_printf(
        "mkdir killed; rtslab subject new p s --commits start..b --list-tests 'cat words' --build '%s'; rmdir killed\n"
        "printf '[x]\\nsubjects = s\\ntechniques = safe\\n' > experiments.conf\n"
        "! sh -c 'echo $$ > pid; exec rtslab run'; test -d killed; rtslab run",
        build);
    g_free(shell_in(folder, script));
    g_autoptr(sqlite3) database = results_open(folder, "out/x");
    assert_query(database, "SELECT position, selected, revealing, missed FROM chain ORDER BY 1",
                 "1|1|1|0\n2|0|0|0\n3|1|0|0\n5|1|1|0\n6|1|0|0\n7|1|1|0");
}

static void commits_whose_undoing_a_test_reveals_are_mined(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = repository_new();
    g_free(shell_in(folder, "rtslab subject new p s --list-tests 'cat words'"));
    /* No test is left for a; c cannot be undone without breaking the build; broken and same-b were overwritten. */
    assert_prints(folder, "rtslab subject mine s --commits start..b | cut -f2-", "1\tb\n");
    assert_prints(folder, "rtslab subject mine s --commits start..b", "");
    assert_prints(folder, "echo a >> s/src/words; rtslab subject mine s --commits HEAD | cut -f2-", "1\ta\n");
    assert_prints(folder,
                  "a=$(git -C p rev-parse --short=10 a); rtslab subject export s out; grep -c \"^$a,revert,,,,$a$\""
                  " out/versions.csv; grep '^[-+] ' s/versions/$a.patch",
                  "1\n-    return 10;\n+    return 1;\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_commit_is_set_against_its_parent),
        cmocka_unit_test(a_chain_starts_from_the_first_commit_that_builds),
        cmocka_unit_test(a_killed_chain_resumes),
        cmocka_unit_test(commits_whose_undoing_a_test_reveals_are_mined),
    };
    return cmocka_run_group_tests_name("chain", tests, NULL, NULL);
}
