/* An object's suites, which are lists of the universe's lines, as lists of test numbers. */
#include <string.h>

#include "core/error.h"
#include "core/files.h"
#include "core/test_set.h"
#include "core/text.h"
#include "core/tool.h"
#include "harness/authoring/sir.h"

/* From a line, without blanks around it, to the tests that have it. */
static GHashTable *index_universe(char *const *universe)
{
    GHashTable *tests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (guint test = 0; universe[test] != NULL; test++) {
        g_autofree char *line = g_strstrip(g_strdup(universe[test]));
        if (!g_hash_table_contains(tests, line))
            g_hash_table_insert(tests, g_strdup(line), g_array_new(FALSE, FALSE, sizeof(guint)));
        g_array_append_vals(g_hash_table_lookup(tests, line), &test, 1);
    }
    return tests;
}

/* A line that a suite repeats stands for the next test with that line, so the suite keeps its size. */
static char *number_suite(const char *path, GHashTable *tests, guint pool_size, GError **error)
{
    g_auto(GStrv) lines = rts_text_read_lines(path, error);
    if (lines == NULL)
        return NULL;
    g_autoptr(RtsTestSet) suite = rts_test_set_new(pool_size);
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (guint i = 0; lines[i] != NULL; i++) {
        const GArray *same = g_hash_table_lookup(tests, g_strstrip(lines[i]));
        if (same == NULL && lines[i][0] != '\0') {
            rts_fail(error, RTS_ERROR_INPUT, "%s:%u: the universe has no test '%s'", path, i + 1, lines[i]);
            return NULL;
        }
        for (guint k = 0; same != NULL && k < same->len; k++) {
            const guint test = g_array_index(same, guint, k);
            if (!rts_test_set_contains(suite, test)) {
                rts_test_set_add(suite, test);
                g_string_append_printf(numbers, "%u\n", test + 1);
                break;
            }
        }
    }
    return g_string_free(g_steal_pointer(&numbers), FALSE);
}

static gboolean write_kind(const char *from, char *const *universe, const char *to, GError **error)
{
    g_autoptr(GHashTable) tests = index_universe(universe);
    g_autoptr(GPtrArray) paths = rts_tree_list(from, error);
    guint pool_size = 0;
    while (universe[pool_size] != NULL)
        pool_size++;
    for (guint i = 0; paths != NULL && i < paths->len; i++) {
        g_autofree char *path = g_build_filename(from, paths->pdata[i], NULL), *name = g_path_get_basename(path);
        if (!g_str_has_prefix(name, "suite") || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        g_autofree char *numbers = number_suite(path, tests, pool_size, error);
        if (numbers == NULL || !rts_file_put(to, name, numbers, error))
            return FALSE;
    }
    return paths != NULL;
}

static gboolean import_kind(const RtsImport *import, const char *kind, char *const *universe, const char *subject,
                            GError **error)
{
    g_autofree char *folder = g_strconcat(import->object, "/testplans.alt/testplans-", kind, NULL);
    g_autofree char *archive = g_strconcat(folder, ".tar.gz", NULL);
    g_autofree char *to = g_build_filename(subject, "suites", kind, NULL);
    if (g_file_test(folder, G_FILE_TEST_IS_DIR))
        return write_kind(folder, universe, to, error);
    if (!g_file_test(archive, G_FILE_TEST_EXISTS))
        return import->suites == NULL ||
               rts_fail(error, RTS_ERROR_INPUT, "there is neither %s nor %s", folder, archive);
    g_autoptr(RtsScratch) unpacked = rts_scratch_new(error);
    const RtsToolCall call = {.argv = RTS_WORDS("tar", "--force-local", "-xf", archive, "-C", unpacked)};
    return unpacked != NULL && rts_tool_run(&call, NULL, error) && write_kind(unpacked, universe, to, error);
}

gboolean rts_sir_write_suites(const RtsImport *import, char *const *universe, const char *subject, GError **error)
{
    const char *usual = import->plan == NULL ? "bigcov,bigrand" : "";
    g_auto(GStrv) kinds = g_strsplit(import->suites != NULL ? import->suites : usual, ",", -1);
    for (guint i = 0; kinds[i] != NULL; i++)
        if (!import_kind(import, g_strstrip(kinds[i]), universe, subject, error))
            return FALSE;
    return TRUE;
}
