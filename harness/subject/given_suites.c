/* Suites that come with a subject: a file of test numbers each. */
#include <string.h>

#include "core/error.h"
#include "core/files.h"
#include "core/test_set.h"
#include "core/text.h"
#include "harness/subject/subject.h"

#define SEPARATORS " \t,;"

static gboolean add_numbers(RtsTestSet *suite, const char *c, GError **error)
{
    while (c += strspn(c, SEPARATORS), *c != '\0' && *c != '#') {
        const gsize length = strcspn(c, SEPARATORS "#");
        const guint64 number = strspn(c, "0123456789") == length ? g_ascii_strtoull(c, NULL, 10) : 0;
        if (number < 1 || number > suite->pool_size)
            return rts_fail(error, RTS_ERROR_INPUT, "'%.*s' is no test; the pool's are numbered 1 to %u", (int)length,
                            c, suite->pool_size);
        rts_test_set_add(suite, (guint)number - 1);
        c += length;
    }
    return TRUE;
}

static gboolean read_suite(const char *path, RtsTestSet *suite, GError **error)
{
    g_auto(GStrv) lines = rts_text_read_lines(path, error);
    if (lines == NULL)
        return FALSE;
    for (guint i = 0; lines[i] != NULL; i++) {
        if (!add_numbers(suite, lines[i], error)) {
            g_prefix_error(error, "%s:%u: ", path, i + 1);
            return FALSE;
        }
    }
    return rts_test_set_count(suite) > 0 || rts_fail(error, RTS_ERROR_INPUT, "%s: this suite has no test", path);
}

GPtrArray *rts_given_suites_read(const char *folder, const char *kind, guint pool_size, GError **error)
{
    g_autofree char *kind_folder = g_build_filename(folder, "suites", kind, NULL);
    g_autoptr(GPtrArray) names = rts_folder_list(kind_folder, error);
    if (names == NULL)
        return NULL;
    g_autoptr(GPtrArray) suites = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (name[0] == '.' || g_str_has_suffix(name, "~"))
            continue;
        g_autofree char *path = g_build_filename(kind_folder, name, NULL);
        g_ptr_array_add(suites, rts_test_set_new(pool_size));
        if (!read_suite(path, suites->pdata[suites->len - 1], error))
            return NULL;
    }
    if (suites->len == 0) {
        rts_fail(error, RTS_ERROR_INPUT, "%s: holds no suite", kind_folder);
        return NULL;
    }
    return g_steal_pointer(&suites);
}
