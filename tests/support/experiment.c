#include "tests/support/experiment.h"

static const char base[] = "#include <stdio.h>\n"
                           "#include <stdlib.h>\n"
                           "int main(int argc, char **argv)\n"
                           "{\n"
                           "    int n = atoi(argv[argc - 1]);\n"
                           "    if (n < 10)\n"
                           "        printf(\"%d\\n\", n * 2);\n"
                           "    else if (n < 30)\n"
                           "        printf(\"%d\\n\", n % 7);\n"
                           "    else\n"
                           "        printf(\"%d\\n\", n / 66);\n"
                           "    return 0;\n"
                           "}\n";

static const char two_faults[] = "Faults: v1, v2\n"
                                 "--- a/main.c\n"
                                 "+++ b/main.c\n"
                                 "@@ -6,5 +6,5 @@\n"
                                 "     if (n < 10)\n"
                                 "-        printf(\"%d\\n\", n * 2);\n"
                                 "+        printf(\"%d\\n\", n * n);\n"
                                 "     else if (n < 30)\n"
                                 "-        printf(\"%d\\n\", n % 7);\n"
                                 "+        printf(\"%d\\n\", n % 14);\n"
                                 "     else\n";

gboolean sample_reaches(guint version, guint n)
{
    const guint branch = n < 10 ? 1 : n < 30 ? 2 : 3;
    return version == branch || (version == 5 && branch < 3);
}

gboolean sample_reveals(guint version, guint n)
{
    return sample_reaches(version, n) && (n < 10 ? n * 2 != n * n : n < 30 ? n % 7 != n % 14 : n / 66 != n / 60);
}

void sample_write_version(const char *folder, const char *name, const char *version, const char *from, const char *to)
{
    g_autoptr(GString) text = g_string_new(base);
    assert_int_equal(g_string_replace(text, from, to, 1), 1);
    g_autofree char *path = g_build_filename(name, "versions", version, "main.c", NULL);
    write_file(folder, path, text->str);
}

void sample_write(const char *folder, const char *name)
{
    g_autofree char *subject = g_build_filename(folder, name, NULL);
    g_autoptr(GString) pool = g_string_new(NULL);
    for (guint n = 0; n < SAMPLE_POOL; n++)
        g_string_append_printf(pool, "%u\n", n);
    write_file(subject, "pool.txt", pool->str);
    write_file(subject, "src/main.c", base);
    sample_write_version(folder, name, "v1", "n * 2", "n * n");
    sample_write_version(folder, name, "v2", "n % 7", "n % 14");
    sample_write_version(folder, name, "v3", "n / 66", "n / 60");
    sample_write_version(folder, name, "v4", "return 0;", "return 0; /* done */");
    write_file(subject, "versions/v5.patch", two_faults);
}

void experiment_write(const char *folder, const char *keys)
{
    g_autofree char *text = g_strconcat("[x]\n", keys, "\n", NULL);
    write_file(folder, "experiments.conf", text);
}

sqlite3 *results_open(const char *folder, const char *results)
{
    g_autofree char *path = g_build_filename(folder, results, "results.db", NULL);
    sqlite3 *database = NULL;
    assert_int_equal(sqlite3_open_v2(path, &database, SQLITE_OPEN_READWRITE, NULL), SQLITE_OK);
    sqlite3_busy_timeout(database, 60000);
    return database;
}

static int add_row(void *text, int count, char **values, G_GNUC_UNUSED char **names)
{
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%c", values[i] != NULL ? values[i] : "", i + 1 < count ? '|' : '\n');
    return 0;
}

char *query(sqlite3 *database, const char *sql)
{
    GString *text = g_string_new(NULL);
    if (sqlite3_exec(database, sql, add_row, text, NULL) != SQLITE_OK)
        fail_msg("%s: %s", sql, sqlite3_errmsg(database));
    return g_strchomp(g_string_free(text, FALSE));
}

double query_number(sqlite3 *database, const char *sql)
{
    g_autofree char *text = query(database, sql);
    char *end = NULL;
    const double number = g_ascii_strtod(text, &end);
    if (end == text || *end != '\0')
        fail_msg("%s gives '%s', not one number", sql, text);
    return number;
}

void assert_same_results(const char *folder, const char *results, const char *other)
{
    static const char *const queries[] = {
        "SELECT * FROM subject",
        "SELECT * FROM version",
        "SELECT * FROM revealing",
        "SELECT subject, suite_kind, suite, size, hex(members) FROM suite ORDER BY 1, 2, 3",
        "SELECT * FROM trial ORDER BY 1, 2, 3, 4, 5",
        "SELECT count(*) FROM trial_block",
        "SELECT * FROM summary ORDER BY 1, 2, 3, 4",
        "SELECT subject, version, suite_kind, technique, faults_found FROM cell ORDER BY 1, 2, 3, 4",
        "SELECT * FROM break_even_detail",
        "SELECT subject, technique, suite_kind, measure, median, median_low, round(mean, 9), mean_low FROM estimate",
    };
    g_autoptr(sqlite3) one = results_open(folder, results), two = results_open(folder, other);
    for (guint i = 0; i < G_N_ELEMENTS(queries); i++) {
        g_autofree char *rows = query(one, queries[i]), *other_rows = query(two, queries[i]);
        if (!g_str_equal(rows, other_rows))
            fail_msg("%s and %s differ in: %s", results, other, queries[i]);
    }
}
