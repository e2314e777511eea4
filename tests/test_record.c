/* Records and the cache: what is stored comes back the same, and what is cached is never stale. */
#include "core/database.h"
#include "harness/record/load.h"
#include "harness/record/pack.h"
#include "techniques/technique.h"
#include "tests/support/generator.h"
#include "tests/support/selection.h"

static void a_record_selects_as_its_sources_do(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    g_autofree char *live_path = g_build_filename(folder, "live", NULL),
                    *stored_path = g_build_filename(folder, "stored", NULL);
    generate_subject(live_path, 100, 12, 70);
    g_autoptr(RtsRecord) live = record_of(live_path);
    g_free(output_in(NULL, RTS_WORDS("rtslab", "subject", "record", live_path, stored_path)));
    rts_tree_remove(live_path);
    g_autoptr(RtsRecord) stored = record_of(stored_path);
    assert_string_equal(stored->name, "stored");
    assert_int_equal(stored->functions, live->functions);
    assert_int_equal(stored->lines, live->lines);
    assert_memory_equal(stored->test_seconds, live->test_seconds, 70 * sizeof(double));
    assert_int_equal(stored->versions->len, 12);
    for (guint i = 0; i < live->versions->len; i++) {
        const RtsVersion *before = live->versions->pdata[i], *after = stored->versions->pdata[i];
        assert_string_equal(after->name, before->name);
        assert_memory_equal(after->revealing->words, before->revealing->words, 2 * sizeof(guint64));
        for (const RtsTechnique *const *row = rts_techniques(); *row != NULL; row++) {
            const char *name = (*row)->takes_percentage ? "random50" : (*row)->name;
            g_autoptr(RtsTestSet) one = selection_of(live, before, name), other = selection_of(stored, after, name);
            assert_memory_equal(one->words, other->words, 2 * sizeof(guint64));
        }
    }
}

static void graphs_hold_no_names_or_strings(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsRecord) record = record_of("tests/cases/fine-conditions");
    for (guint i = 0; i < record->base->functions->len; i++) {
        g_autoptr(GVariant) packed = g_variant_ref_sink(rts_graph_pack(RTS_FUNCTION(record->base, i)->graph));
        for (const char *const *word = RTS_WORDS("middle", "calls", "puts", "argv"); *word != NULL; word++)
            assert_null(memmem(g_variant_get_data(packed), g_variant_get_size(packed), *word, strlen(*word)));
    }
}

static void assert_selects(const char *folder, const char *expected)
{
    g_autofree char *selected = output_in(NULL, RTS_WORDS("rtslab", "select", folder, "v1"));
    assert_string_equal(selected, expected);
}

#define PROGRAM(letter, text)                                                                       \
    "#include <stdio.h>\nint main(void)\n{\n    if (getchar() == " letter ")\n        puts(\"" text \
    "\");\n    return 0;\n}\n"

static void the_cache_follows_every_input(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "src/main.c", PROGRAM("LETTER", "old"));
    write_file(folder, "versions/v1/main.c", PROGRAM("LETTER", "new"));
    write_file(folder, "subject.conf", "[subject]\ncflags = -DLETTER=97\n");
    write_file(folder, "pool.txt", "< one\n< two\n");
    write_file(folder, "inputs/one", "a");
    write_file(folder, "inputs/two", "b");
    assert_selects(folder, "1\n");
    write_file(folder, "subject.conf", "[subject]\ncflags = -DLETTER=98\n");
    assert_selects(folder, "2\n");
    write_file(folder, "inputs/one", "b");
    assert_selects(folder, "1\n2\n");
    write_file(folder, "pool.txt", "x\n< one\n< two\n");
    assert_selects(folder, "2\n3\n");
    write_file(folder, "versions/v1/main.c", PROGRAM("LETTER", "old"));
    assert_selects(folder, "");
    write_file(folder, "src/main.c", PROGRAM("99", "old"));
    assert_selects(folder, "1\n2\n3\n");
}

static void nothing_is_measured_twice(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    generate_subject(folder, 101, 2, 10);
    g_autoptr(RtsRecord) first = record_of(folder);
    write_file(folder, "versions/v3/extra.c", "int extra;\n");
    write_file(folder, "pool.txt", "1 2 3 0\n");
    g_autoptr(RtsRecord) other_pool = record_of(folder);
    generate_subject(folder, 101, 2, 10);
    g_autoptr(RtsRecord) second = record_of(folder);
    assert_int_equal(second->versions->len, 3);
    assert_true(second->profile_seconds == first->profile_seconds);
    assert_true(version_named(second, "v2")->graph_seconds == version_named(first, "v2")->graph_seconds);
    assert_true(other_pool->profile_seconds != first->profile_seconds);
}

/* Each test logs its run, and prints a setting from outside the subject, which no key of the cache covers. */
static void a_new_version_reruns_only_what_it_must_of_the_base(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new(), outside = scratch_new();
    g_autofree char *pool = g_strdup_printf("cat %s/setting; echo a | $PROGRAM\n"
                                            "echo > %s/run-$$; cat %s/setting; echo b | $PROGRAM\n",
                                            outside, outside, outside);
    write_file(outside, "setting", "first");
    write_file(folder, "pool.txt", pool);
    write_file(folder, "src/main.c", PROGRAM("97", "old"));
    rts_record_free(record_of(folder));
    for (guint i = 0; i < 3; i++) {
        g_autofree char *name = g_strdup_printf("v%u", i), *path = g_strdup_printf("versions/%s/main.c", name);
        g_autofree char *source = g_strdup_printf(PROGRAM("97", "new %u"), i);
        write_file(folder, path, source);
        if (i == 1)
            write_file(outside, "setting", "second");
        g_free(output_in(outside, RTS_WORDS("sh", "-c", "rm run-*")));
        g_autoptr(RtsRecord) record = record_of(folder);
        assert_int_equal(version_named(record, name)->revealing->words[0], 1);
        assert_int_equal(rts_test_set_count(record->flaky), 0);
        g_autoptr(GPtrArray) files = rts_folder_list(outside, NULL);
        assert_int_equal(files->len == 2, i != 1); /* the setting and the version's one run, unless that changed */
    }
}

static void a_version_that_does_not_build_costs_only_itself(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "src/main.c", PROGRAM("-1", "old"));
    write_file(folder, "versions/v1/main.c", PROGRAM("undeclared", "new"));
    write_file(folder, "versions/v2/main.c", PROGRAM("-1", "new") "int added(void) { return 1; }\n");
    write_file(folder, "pool.txt", "x\n");
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);
    g_autoptr(RtsRecord) record =
        rts_record_load(folder, &(RtsLoadOptions){.jobs = RTS_JOBS(2), .failures = failures}, NULL);
    assert_int_equal(failures->len, 1);
    assert_contains(((GError *)failures->pdata[0])->message, "undeclared");
    assert_int_equal(record->versions->len, 1);
    assert_int_equal(rts_test_set_count(version_named(record, "v2")->revealing), 1);
    assert_int_equal(version_named(record, "v2")->functions_modified, 2);
}

#define FIXTURE "tests/data/record-format-1"

/* The fixture is a record of tests/cases/fine-stores, and must open in every later release. */
static void format_1_opens(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsRecord) record = record_of(FIXTURE);
    assert_int_equal(record->versions->len, 6);
    const RtsVersion *version = version_named(record, "element");
    static const char *const rows[][2] = {{"safe", "all"}, {"safe-fine", "2"}, {"dataflow", "2"}};
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(RtsTestSet) selected = selection_of(record, version, rows[i][0]);
        g_autofree char *tests = describe_tests(selected);
        assert_string_equal(tests, rows[i][1]);
    }
    g_autofree char *revealing = describe_tests(version->revealing);
    assert_string_equal(revealing, "2");
}

/* A chain of the repository in test_chain.c, which must open in every later release too. */
static void format_2_opens(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    assert_true(rts_tree_copy("tests/data/record-format-2", folder, NULL));
    assert_prints(folder,
                  "rtslab subject export . out; cd out; ls | xargs; cut -d, -f2 7/tests.csv | xargs;"
                  "tail -qn +2 [157]/verdicts.csv | cut -d, -f2,3 | xargs; grep -c '^p,' 1/touches.csv",
                  "1 2 3 5 6 7\nname c b a\n1,output 1,output 2,output\n2\n");
    assert_prints(folder, "rtslab select . $(tail -n 1 out/6/versions.csv | cut -d, -f1) -t safe-fine -f names", "b\n");
}

static void damage_gets_a_clear_message(G_GNUC_UNUSED void **state)
{
    static const char *const rows[][2] = {
        {"PRAGMA user_version = 3", "use a later rtslab"},
        {"PRAGMA application_id = 7", "not an rtslab record"},
        {"DELETE FROM base", "damaged"},
        {"DELETE FROM graph", "damaged"},
        {"UPDATE base SET pool_size = 9", "damaged"},
        {"UPDATE base SET profile = substr(profile, 1, length(profile) - 1)", "damaged"},
        {"UPDATE version SET verdicts = CAST(substr(verdicts, 1, 20) || x'ff' || substr(verdicts, 22) AS BLOB)",
         "damaged"},
        {"DROP TABLE version", "no such table"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(RtsScratch) folder = scratch_new();
        assert_true(rts_tree_copy(FIXTURE, folder, NULL));
        g_autofree char *path = g_build_filename(folder, "record.db", NULL);
        g_autoptr(sqlite3) database = NULL;
        sqlite3_open(path, &database);
        assert_true(rts_database_execute(database, rows[i][0], NULL));
        g_autoptr(Ran) ran = run_in(NULL, RTS_WORDS("rtslab", "select", folder, "element"));
        assert_int_equal(ran->status, 1);
        assert_contains(ran->err, "record.db");
        assert_contains(ran->err, rows[i][1]);
    }
}

static void select_explains_and_refuses(G_GNUC_UNUSED void **state)
{
    g_autoptr(Ran) explained =
        run_in(NULL, RTS_WORDS("rtslab", "select", "tests/cases/statements", "changed", "--explain", "-j1"));
    assert_string_equal(explained->out, "4\n");
    assert_contains(explained->err, "main.c:12: in main: ");
    g_autoptr(Ran) unbounded =
        run_in(NULL, RTS_WORDS("rtslab", "select", "tests/cases/before-and-after-main", "new", "--explain"));
    assert_contains(unbounded->err, "main.c:7: in idle: this function is new among those that run at start");
    g_autoptr(Ran) technique =
        run_in(NULL, RTS_WORDS("rtslab", "select", FIXTURE, "element", "--technique", "dataflaw"));
    assert_int_equal(technique->status, 2);
    assert_contains(technique->err, "did you mean 'dataflow'");
    g_autoptr(Ran) version = run_in(NULL, RTS_WORDS("rtslab", "select", FIXTURE, "elemnt"));
    assert_int_equal(version->status, 1);
    assert_contains(version->err, "did you mean 'element'");
    g_autoptr(Ran) usage = run_in(NULL, RTS_WORDS("rtslab", "select", FIXTURE));
    assert_int_equal(usage->status, 2);
}

/* The shipped records hold real faults, which no safe technique may miss. */
static void shipped_records_are_safe(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) names = rts_folder_list("subjects/graves", NULL);
    assert_non_null(names);
    guint versions = 0;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *folder = g_build_filename("subjects/graves", names->pdata[i], NULL);
        g_autoptr(RtsRecord) record = g_file_test(folder, G_FILE_TEST_IS_DIR) ? record_of(folder) : NULL;
        for (guint j = 0; record != NULL && j < record->versions->len; j++, versions++) {
            g_autofree char *fault = check_inclusions(record, record->versions->pdata[j]);
            assert_string_equal(fault != NULL ? fault : "", "");
        }
    }
    assert_int_equal(versions, 132 + 34);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_selects_as_its_sources_do),
        cmocka_unit_test(graphs_hold_no_names_or_strings),
        cmocka_unit_test(the_cache_follows_every_input),
        cmocka_unit_test(nothing_is_measured_twice),
        cmocka_unit_test(a_new_version_reruns_only_what_it_must_of_the_base),
        cmocka_unit_test(a_version_that_does_not_build_costs_only_itself),
        cmocka_unit_test(format_1_opens),
        cmocka_unit_test(format_2_opens),
        cmocka_unit_test(damage_gets_a_clear_message),
        cmocka_unit_test(select_explains_and_refuses),
        cmocka_unit_test(shipped_records_are_safe),
    };
    return cmocka_run_group_tests_name("record", tests, NULL, NULL);
}
