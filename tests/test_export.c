/* The export against a worked example, against the techniques, and through the manual's own scripts. */

#include "tests/support/subjects.h"

#define PROGRAM(statement)              \
    "#include <stdio.h>\n"              \
    "int main(int argc, char **argv)\n" \
    "{\n"                               \
    "    if (argc > 1)\n"               \
    "        " statement ";\n"          \
    "    return 0;\n"                   \
    "}\n"

static RtsScratch *export_example(void)
{
    RtsScratch *folder = scratch_with(
        RTS_WORDS("s/src/main.c", PROGRAM("puts(\"a\")"), "s/pool.txt",
                  "#name plain, \"x\"\n$PROGRAM\n#name =1+1\none\none two\n", "s/subject.conf",
                  "[subject]\nversion-time-limit = 0.2\n", "s/versions/1e3/main.c", PROGRAM("puts(\"b\")"),
                  "s/versions/NA/main.c", PROGRAM("puts(\"a\"), argc = 0"), "s/versions/crash/main.c",
                  PROGRAM("puts(\"a\"), fflush(0), *argv[argc] = 0"), "s/versions/loop/main.c", PROGRAM("for (;;)"),
                  "s/versions/status.patch",
                  "Seeded at main.c:6, in main\nOperator: constant\n--- a/main.c\n+++ b/main.c\n@@ -5,3 +5,3 @@\n"
                  "         puts(\"a\");\n-    return 0;\n+    return argc == 1;\n }\n"));
    g_free(output_in(folder, RTS_WORDS("rtslab", "subject", "export", "s", "out")));
    return folder;
}

/* The rows of a query over the files, which SQLite's own shell reads. */
static char *query(const char *folder, const char *sql)
{
    const char *script = "for file in *.csv; do echo \".import --csv $file ${file%.csv}\"; done > ../script;"
                         "echo \"$0;\" >> ../script; sqlite3 -bail < ../script";
    g_autofree char *out = g_build_filename(folder, "out", NULL);
    return output_in(out, RTS_WORDS("sh", "-c", script, sql));
}

static void a_worked_example_comes_out_right(G_GNUC_UNUSED void **state)
{
    static const char *const rows[][2] = {
        {"SELECT test, name, seconds + 0 > 0 FROM tests", "1|plain, \"x\"|1\n2|'=1+1|1\n3||1\n"},
        {"SELECT file, function, from_line, line, kind, group_concat(test, '') FROM edges JOIN coverage USING (edge)"
         " WHERE from_line + 0 < 6 GROUP BY edge ORDER BY from_line, line, count(*)",
         "main.c|main|2|4|entry|123\nmain.c|main|4|5|true|23\nmain.c|main|4|6|false|1\nmain.c|main|5|6|next|23\n"
         "main.c|main|5|6|next|123\n"},
        {"SELECT version, origin, operator, file, line FROM versions WHERE version IN ('NA', 'status')",
         "NA|patch|||\nstatus|mutant|constant|main.c|6\n"},
        {"SELECT version, group_concat(line, '') FROM changes JOIN edges USING (edge) GROUP BY 1",
         "1e3|5\nNA|5\ncrash|5\nloop|5\nstatus|6\n"},
        {"SELECT version, outcome, group_concat(test, '') FROM verdicts GROUP BY 1, 2",
         "1e3|output|23\ncrash|crash|23\nloop|timeout|23\nstatus|status|1\n"},
        {"SELECT DISTINCT file FROM touches WHERE file IN ('a.out', 'main.c')", "a.out\n"},
        {"SELECT * FROM other_changes", ""},
    };
    g_autoptr(RtsScratch) folder = export_example();
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *found = query(folder, rows[i][0]);
        assert_string_equal(found, rows[i][1]);
    }
}

static void the_selection_that_the_manual_describes_is_safe(G_GNUC_UNUSED void **state)
{
    for (const char *const *subject = RTS_WORDS("subjects/graves/tcas", "tests/cases/data-files",
                                                "tests/cases/before-and-after-main", "tests/cases/switch");
         *subject != NULL; subject++) {
        g_autoptr(RtsScratch) folder = scratch_new();
        g_autofree char *out = g_build_filename(folder, "out", NULL);
        g_free(output_in(NULL, RTS_WORDS("rtslab", "subject", "export", *subject, out)));
        g_autofree char *found =
            query(folder, "SELECT count(*) > 0 FROM verdicts; SELECT version, test FROM verdicts EXCEPT SELECT * FROM"
                          " other_changes EXCEPT SELECT version, test FROM changes JOIN coverage USING (edge)");
        assert_string_equal(found, "1\n");
    }
}

static void run_snippet(const char *language, const char *const *probe, const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);
    g_autoptr(Ran) probed = path != NULL ? run_in(NULL, probe) : NULL;
    if (probed == NULL || probed->status != 0) {
        g_clear_pointer(&path, g_free);
        g_clear_pointer(&probed, ran_free);
        skip();
    }
    g_autoptr(RtsScratch) folder = export_example();
    g_autofree char *page = read_file("docs", "export.md"), *snippet = code_blocks(page, language);
    g_autofree char *out = g_build_filename(folder, "out", NULL);
    write_file(folder, "snippet", snippet);
    g_autofree char *printed = output_in(out, RTS_WORDS(program, "../snippet"));
    assert_string_equal(printed, "3 6 14 3 5 7\n");
}

static void the_manual_gets_the_matrices_in_pandas(G_GNUC_UNUSED void **state)
{
    run_snippet("python", RTS_WORDS("/usr/bin/python3", "-c", "import pandas"), "/usr/bin/python3");
}

static void the_manual_gets_the_matrices_in_r(G_GNUC_UNUSED void **state)
{
    run_snippet("r", RTS_WORDS("Rscript", "--version"), "Rscript");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worked_example_comes_out_right),
        cmocka_unit_test(the_selection_that_the_manual_describes_is_safe),
        cmocka_unit_test(the_manual_gets_the_matrices_in_pandas),
        cmocka_unit_test(the_manual_gets_the_matrices_in_r),
    };
    return cmocka_run_group_tests_name("export", tests, NULL, NULL);
}
