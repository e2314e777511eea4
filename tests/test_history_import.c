/* `history import`: folders of reports, and the store that grows night by night. */
#include "core/database.h"
#include "tests/support/histories.h"

#define PASS(name) "<testcase name='" name "'/>"
#define FAIL(name) "<testcase name='" name "'><failure/></testcase>"
#define SUITE(tests) "<testsuite>" tests "</testsuite>"

#define import(folder, ...) g_free(output_in(folder, RTS_WORDS("rtslab", "history", "import", __VA_ARGS__)))

static void change_database(const char *folder, const char *name, const char *sql)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(sqlite3) database = NULL;
    assert_int_equal(sqlite3_open(path, &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
}

static GBytes *bytes_of(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return rts_file_read(path, NULL);
}

static void a_folder_is_a_session_unless_it_holds_sessions(void **state)
{
    (void)state;
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "all/night-10/core/junit.xml", SUITE(FAIL("a")));
    write_file(folder, "all/night-10/ui/junit.XML", SUITE(PASS("b")));
    write_file(folder, "all/night-10/ui/pom.xml", "<project/>");
    write_file(folder, "all/night-10/notes.txt", "not ok");
    write_file(folder, "all/night-9/core/junit.xml", SUITE(PASS("a")));
    write_file(folder, "all/night-9/ui/junit.xml", SUITE(FAIL("b")));
    const char *const both = "test,night-9,night-10\na,P,F\nb,F,P\n";
    assert_history_prints(folder, "test,night-10\na,F\nb,P\n", "export", "all/night-10/");
    assert_history_prints(folder, both, "export", "all");
    assert_history_prints(folder, both, "export", "all/night-10", "all/night-9");
    assert_history_prints(folder, "test,night-9,night-10\na,P,F\n", "export", "all/night-10/core/junit.xml",
                          "all/night-9/core/junit.xml");
    assert_history_prints(folder, "test,x\na,F\nb,F\n", "export", "all", "--session", "x");
    assert_history_fails(folder, 1, "both hold a session 'night-9'", "export", "all", "all/night-9");

    write_file(folder, "matrix/py38.xml", SUITE(PASS("a")));
    write_file(folder, "matrix/py39.xml", SUITE(FAIL("a")));
    assert_history_fails(folder, 1, "could be several sessions or one", "export", "matrix");

    write_file(folder, "make/t/1.tap", "ok\n1..1\n");
    write_file(folder, "make/t/2.tap", "1..2\nnot ok\n");
    write_file(folder, "make/tests/x.test.trs", ":global-test-result: SKIP\n");
    g_autoptr(Ran) ran = run_in(folder, RTS_WORDS("rtslab", "history", "export", "make"));
    assert_string_equal(ran->out, "test,make\nt/1/1,P\nt/2/1,F\ntests/x.test,0\n");
    assert_string_equal(strchr(ran->err, '\n'), "\n");
    assert_contains(ran->err, "2.tap:2: this report ends before its plan does");
}

static void sessions_are_added_once_and_in_order(void **state)
{
    (void)state;
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "old.csv", "Name,Cycle,Verdict,Duration\na,1,0,0.1\na,3,1,0.2\nb,3,0,\n");
    write_file(folder, "r.xml", SUITE(PASS("a") FAIL("c")));
    import(folder, "h.db", "old.csv");
    assert_history_prints(
        folder,
        "Sessions: 1 added, 0 replaced, 0 there already.\nResults taken in: 1 passed, 1 failed, 0 skipped.\n"
        "h.db has 3 tests in 3 sessions.\n",
        "import", "h.db", "r.xml", "--session", "2");
    assert_history_prints(folder, "test,1,2,3\na,P,P,F\nb,X,X,P\nc,X,F,X\n", "export", "h.db");

    g_autoptr(GBytes) before = bytes_of(folder, "h.db");
    import(folder, "h.db", "old.csv");
    import(folder, "h.db", "r.xml", "--session", "2");
    write_file(folder, "new.csv", "Name,Cycle,Verdict\nd,0,0\nd,2,0\n");
    assert_history_fails(folder, 1, "already has a session '2', with other results", "import", "h.db", "new.csv");
    g_autoptr(GBytes) after = bytes_of(folder, "h.db");
    assert_true(g_bytes_equal(before, after));

    import(folder, "h.db", "new.csv", "--replace");
    assert_history_prints(folder, "test,0,1,2,3\na,X,P,0,F\nb,X,X,X,P\nd,P,0,P,X\n", "export", "h.db");
}

static void a_chosen_order_stays(void **state)
{
    (void)state;
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "r.xml", SUITE(PASS("a")));
    import(folder, "h.db", "r.xml", "--session", "7");
    import(folder, "h.db", "r.xml", "--session", "1", "--order", "given");
    import(folder, "h.db", "r.xml", "--session", "2");
    assert_history_prints(folder, "test,7,1,2\na,P,P,P\n", "export", "h.db");
}

static void a_matrix_may_grow(void **state)
{
    (void)state;
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "m.csv", "test,1,2,3\na,P,X,0\nb,F,N,X\n");
    import(folder, "h.db", "m.csv");
    const char *const grown = "test,1,2,3,4\na,P,X,0,F\nb,F,N,X,X\nc,X,X,X,P\n";
    write_file(folder, "m.csv", grown);
    import(folder, "h.db", "m.csv");
    assert_history_prints(folder, grown, "export", "h.db");
}

static void other_files_are_left_alone(void **state)
{
    (void)state;
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "m.csv", "a,P\n");
    assert_history_fails(folder, 1, "m.csv is no imported history", "import", "m.csv", "h.db");
    assert_history_fails(folder, 1, "nothing.csv", "import", "h.db", "nothing.csv");
    assert_history_fails(folder, 1, "m.csv exists", "generate", "m.csv");
    assert_null(bytes_of(folder, "h.db"));
    change_database(folder, "other.db", "CREATE TABLE mine(x)");
    assert_history_fails(folder, 1, "other.db: not an rtslab history", "import", "other.db", "m.csv");
}

static void a_damaged_or_later_store_is_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"PRAGMA user_version = 3", "has format 3"},
        {"UPDATE cell SET status = 'Q'", "damaged"},
        {"UPDATE cell SET duration = 1e300", "damaged"},
        {"DELETE FROM test", "damaged"},
        {"DROP TABLE cell", "h.db: no such table"},
        {"UPDATE session SET name = ''", "h.db: a session has no name"},
        {"DELETE FROM session", "holds no test result"},
        {NULL, "h.db: database disk image is malformed"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(RtsScratch) folder = scratch_new();
        write_file(folder, "m.csv", "a,P\n");
        import(folder, "h.db", "m.csv");
        if (cases[i][0] != NULL)
            change_database(folder, "h.db", cases[i][0]);
        else
            g_free(output_in(folder, RTS_WORDS("truncate", "--size=9000", "h.db")));
        assert_history_fails(folder, 1, cases[i][1], "analyse", "h.db");
    }
}

/* Never write this file anew: every later release must read it. */
static void format_1_still_opens(void **state)
{
    (void)state;
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsHistory) history =
        rts_history_read(RTS_WORDS("tests/data/history/format-1.db"), &(RtsReadOptions){0}, &error);
    assert_no_error(error);
    g_autofree char *text = history_text(history);
    assert_contains(text, "1 2 9 10 11|Circle.area XXXXP|Square.DISABLED_side XXXX0|Square.area XXXXF|");
    assert_contains(text, "|parse PF0PX|print FP0FX|");
    assert_near(rts_session_duration(rts_history_session(history, 4), 0), 1234.5, 0);
    assert_int_equal(rts_history_session(history, 4)->statuses[1], RTS_STATUS_SKIPPED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_is_a_session_unless_it_holds_sessions),
        cmocka_unit_test(sessions_are_added_once_and_in_order),
        cmocka_unit_test(a_chosen_order_stays),
        cmocka_unit_test(a_matrix_may_grow),
        cmocka_unit_test(other_files_are_left_alone),
        cmocka_unit_test(a_damaged_or_later_store_is_named),
        cmocka_unit_test(format_1_still_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
