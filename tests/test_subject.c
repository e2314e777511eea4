#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/test_set.h"
#include "harness/subject/patch.h"
#include "tests/support/subjects.h"

#define PRINTS(text) ("#include <stdio.h>\nint main(void) { return puts(\"" text "\") < 0; }\n")

static RtsScratch *small_subject(void)
{
    return scratch_with(RTS_WORDS("src/main.c", PRINTS("base"), "pool.txt", "a < in\n", "inputs/in", ""));
}

static void mistakes_are_named_with_file_and_line(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][3] = {
        {"subject.conf", "[subject]\n\ncflag = -g\n", "subject.conf:3: unknown key 'cflag'; did you mean 'cflags'?"},
        {"subject.conf", "[subject]\noracle = stdout, sterr\n",
         "subject.conf:2: the oracle cannot compare 'sterr'; did you mean 'stderr'?"},
        {"subject.conf", "[subject]\noracle = file:../x\n", "subject.conf:2: file: takes a path in"},
        {"subject.conf", "[subject]\noracle = file:x # why\n", "subject.conf:2: a comment needs a line"},
        {"subject.conf", "[subjects]\n", "subject.conf:1: [subjects]: this file has one section"},
        {"subject.conf", "[subject]\nbuild = make\n", "subject.conf:2: with 'build', 'program' must"},
        {"subject.conf", "[subject]\nprogram = ../x\n", "subject.conf:2: program takes a path within"},
        {"subject.conf", "[subject]\ncflags = -D'x\n", "subject.conf:2: cflags: "},
        {"subject.conf", "[subject]\ntime-limit = 2,5\n", "subject.conf:2: time-limit takes seconds"},
        {"subject.conf", "[subject]\nrevisions = a..b\n", "subject.conf:2: with 'revisions', 'base' must"},
        {"pool.txt", "a\n< gone\n", "pool.txt:2: no file 'gone' in"},
        {"pool.txt", "< ../src/main.c\n", "pool.txt:1: no file '../src/main.c' in"},
        {"versions/v1.c", "", "a version is a folder or a file named NAME.patch"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(RtsScratch) folder = small_subject();
        write_file(folder, cases[i][0], cases[i][1]);
        g_autoptr(GError) error = NULL;
        assert_null(rts_subject_open(folder, &error));
        assert_contains(error->message, cases[i][2]);
    }
}

static void settings_and_versions_are_read(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = small_subject();
    write_files(folder,
                RTS_WORDS("subject.conf", "[Subject]\r\nOracle = STDERR, file: Out.txt\r\ncflags = -DA='b c' -g\r\n",
                          "versions/v10.patch", "Faults: v2, v9\r\n", "versions/v2/x", "", "versions/v9.diff", "",
                          "versions/README", "", "pool.txt", "< ../inputs/in\n"));
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsSubject) subject = rts_subject_open(folder, &error);
    assert_no_error(error);
    assert_true(subject->oracle.stderr_text && !subject->oracle.stdout_text && !subject->oracle.status);
    assert_string_equal(subject->oracle.files[0], "Out.txt");
    assert_string_equal(subject->cflags[0], "-DA=b c");
    assert_int_equal(subject->variants->len, 3);
    const RtsVariant *last = subject->variants->pdata[2];
    assert_string_equal(last->name, "v10");
    assert_true(g_strv_equal((const char *const *)last->faults, RTS_WORDS("v2", "v9")));
    assert_null(rts_subject_find_variant(subject, "v100", &error));
    assert_contains(error->message, "did you mean 'v10'?");
}

static void hash_subject(const char *folder, RtsHash hashes[2])
{
    g_autoptr(RtsSubject) subject = rts_subject_open(folder, NULL);
    assert_true(rts_subject_hash(subject, &hashes[0], &hashes[1], NULL));
}

static void hashes_follow_content_and_not_place(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *file, *text;
        gboolean sources, tests;
    } cases[] = {
        {"src/main.c", PRINTS("new"), TRUE, FALSE},
        {"subject.conf", "[subject]\ncflags = -O1\n", TRUE, FALSE},
        {"subject.conf", "[subject]\noracle = stdout\n", FALSE, TRUE},
        {"inputs/in", "x", FALSE, TRUE},
        {"pool.txt", "b < in\n", FALSE, TRUE},
        {"pool.txt", "# the same\r\n'a'  <in\r\n", FALSE, FALSE},
        {"src/.git/HEAD", "", FALSE, FALSE},
    };
    g_autoptr(RtsScratch) original = small_subject();
    RtsHash before[2], after[2];
    hash_subject(original, before);
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(RtsScratch) folder = small_subject();
        write_file(folder, cases[i].file, cases[i].text);
        hash_subject(folder, after);
        assert_int_equal(before[0] != after[0], cases[i].sources);
        assert_int_equal(before[1] != after[1], cases[i].tests);
    }
}

static void given_suites_are_numbers_within_the_pool(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_with(
        RTS_WORDS("suites/a/s10", "5\n", "suites/a/s9", "# title\r\n1, 3\r\n\r\n4", "suites/b/s1", "1\n6\n"));
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) suites = rts_given_suites_read(folder, "a", 5, &error);
    assert_int_equal(((const RtsTestSet *)suites->pdata[0])->words[0], 1 + 4 + 8);
    assert_int_equal(((const RtsTestSet *)suites->pdata[1])->words[0], 16);
    assert_null(rts_given_suites_read(folder, "b", 5, &error));
    assert_contains(error->message, "s1:2: '6' is no test");
}

static void commit(const char *repository, const char *text, const char *tag)
{
    write_file(repository, "code/main.c", text);
    const char *script =
        "git init -q && git add -A && git -c user.name=t -c user.email=t@example.org commit -qm $0 && git tag $0";
    g_free(output_in(repository, RTS_WORDS("sh", "-c", script, tag)));
}

static void versions_come_from_git_and_from_a_working_tree(G_GNUC_UNUSED void **state)
{
    RtsScratch *folder =
        scratch_with(RTS_WORDS("repo/.gitignore", "*.log\n", "repo/.gitattributes", "* export-ignore\n", "subject.conf",
                               "[subject]\nsource = repo/code\nbase = one\nrevisions = one..three, two\n"));
    g_autofree char *repository = g_build_filename(folder, "repo", NULL),
                    *tree = g_build_filename(repository, "code", NULL);
    commit(repository, PRINTS("1"), "one");
    commit(repository, PRINTS("2"), "two");
    commit(repository, PRINTS("3"), "three");
    write_files(tree, RTS_WORDS("main.c", PRINTS("edited"), "run.log", "ignored"));
    g_free(output_in(tree, RTS_WORDS("cc", "main.c", "-o", "stale")));
    g_autofree char *status = output_in(tree, RTS_WORDS("git", "status", "--short"));

    g_auto(Built) built = built_in(folder);
    assert_build_prints(built.base, "1\n");
    assert_int_equal(built.subject->variants->len, 3);
    const char *const cases[][2] = {{"two", "2\n"}, {"HEAD", "3\n"}, {tree, "edited\n"}};
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(RtsBuild) build = build_version(&built, cases[i][0]);
        assert_build_prints(build, cases[i][1]);
        assert_differences(built.base, build, "main.c ");
    }
    g_autofree char *status_after = output_in(tree, RTS_WORDS("git", "status", "--short"));
    assert_string_equal(status, status_after);
}

static void a_revision_gets_the_attributes_of_the_folders_above(G_GNUC_UNUSED void **state)
{
    RtsScratch *folder = scratch_with(RTS_WORDS("repo/.gitattributes", "*.txt text eol=crlf\n", "repo/code/data.txt",
                                                "a\n", "subject.conf", "[subject]\nsource = repo/code\nbase = one\n"));
    g_autofree char *repository = g_build_filename(folder, "repo", NULL);
    commit(repository, PRINTS("1"), "one");
    g_auto(Built) built = built_in(folder);
    g_autofree char *data = read_file(built.base->folder, "data.txt");
    assert_string_equal(data, "a\r\n");
}

static void a_patch_is_applied_whole_or_refused(G_GNUC_UNUSED void **state)
{
#define HUNK "--- a/note\n+++ b/note\n@@ -1 +1 @@\n-old\n+new\n"
    static const char *const rows[][2] = {
        {HUNK "Binary files a/picture and b/picture differ\n", "v.patch:6: 'Binary files"},
        {"Only in b: extra.c\r\n" HUNK, "v.patch:1: 'Only in b: extra.c': the patch lacks this file"},
        {HUNK "+more\n", "v.patch:6: the hunk has more lines"},
        {HUNK "@@ 3,4 @@\n-a\n+b\n", "v.patch:6: '@@ 3,4 @@': a hunk starts like"},
        {HUNK "diff a/main.c b/main.c\n1c1\n< a\n---\n> b\n", "v.patch:7: '1c1': this is no unified diff"},
    };
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS("base/note", "old\n"));
    g_autofree char *base = g_build_filename(folder, "base", NULL), *patch = g_build_filename(folder, "v.patch", NULL),
                    *version = g_build_filename(folder, "version", NULL);
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
        write_file(folder, "v.patch", rows[i][0]);
        g_autoptr(GError) error = NULL;
        assert_false(rts_patch_apply(patch, base, version, &error));
        assert_contains(error->message, rows[i][1]);
    }
    const char *script =
        "cp -r base b && cd b && git init -q && git add . && echo new > note && printf 'a\\0b' > data &&"
        "git add -N data && git diff --binary > ../v.patch";
    g_free(output_in(folder, RTS_WORDS("sh", "-c", script)));
    assert_true(rts_patch_apply(patch, base, version, NULL));
    g_free(output_in(folder, RTS_WORDS("diff", "-r", "-x", ".git", "b", "version")));
}

static void only_our_abandoned_scratch_folders_are_removed(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) parent = scratch_with(RTS_WORDS("rtslab-mine/notes", "kept"));
    const pid_t child = fork();
    if (child == 0 && rts_scratch_in(parent, NULL) != NULL)
        raise(SIGKILL);
    assert_int_equal(waitpid(child, NULL, 0), child);
    g_autoptr(GPtrArray) left = rts_folder_list(parent, NULL);
    assert_int_equal(left->len, 2);

    g_autoptr(RtsScratch) first = rts_scratch_in(parent, NULL), second = rts_scratch_in(parent, NULL);
    g_autofree char *link = g_build_filename(first, "link", NULL),
                    *mine = g_build_filename(parent, "rtslab-mine", NULL);
    assert_int_equal(symlink(mine, link), 0);
    g_clear_pointer(&first, rts_scratch_free);
    g_clear_pointer(&second, rts_scratch_free);
    g_autoptr(GPtrArray) names = rts_tree_list(parent, NULL);
    assert_int_equal(names->len, 2);
    assert_string_equal(names->pdata[1], "rtslab-mine/notes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_are_named_with_file_and_line),
        cmocka_unit_test(settings_and_versions_are_read),
        cmocka_unit_test(hashes_follow_content_and_not_place),
        cmocka_unit_test(given_suites_are_numbers_within_the_pool),
        cmocka_unit_test(versions_come_from_git_and_from_a_working_tree),
        cmocka_unit_test(a_revision_gets_the_attributes_of_the_folders_above),
        cmocka_unit_test(a_patch_is_applied_whole_or_refused),
        cmocka_unit_test(only_our_abandoned_scratch_folders_are_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
