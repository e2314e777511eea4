/*
 * Any file counts as data, but for those that are there for the compiler, the build tools or people. Even one of those
 * counts if the program's text or a test names it.
 */
#include "harness/build/data.h"

#include <fnmatch.h>

#include "harness/build/build.h"

static gboolean is_no_data(const char *name)
{
    static const char *const patterns[] = {
        "*.[ch]",   "*.[oa]",  "*makefile*", "*.mk",     "cmakelists.txt", "*.cmake",  "configure*",   "*.am",
        "*.m4",     "readme*", "*.md",       "*.rst",    "licen[cs]e*",    "copying*", "authors*",     "changelog*",
        "changes*", "news*",   "todo*",      "install",  "thanks*",        "*.texi",   "*.[1-9]",      ".git*",
        ".clang-*", "*~",      "*.orig",     "*.sw[op]", ".editorconfig",  "notes*",   "contributing*"};
    for (guint i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (fnmatch(patterns[i], name, FNM_CASEFOLD) == 0)
            return TRUE;
    return FALSE;
}

static gboolean is_named(const char *name, const GPtrArray *units, const RtsPool *pool)
{
    for (guint i = 0; i < pool->tests->len; i++) {
        const RtsTest *test = pool->tests->pdata[i];
        if (test->command != NULL && strstr(test->command, name) != NULL)
            return TRUE;
    }
    for (guint i = 0; i < units->len; i++) {
        gsize size = 0;
        const char *text = g_bytes_get_data(((const RtsUnit *)units->pdata[i])->text, &size);
        if (memmem(text, size, name, strlen(name)) != NULL)
            return TRUE;
    }
    return FALSE;
}

RtsHash rts_data_hash(const RtsSources *files, const GPtrArray *units, GHashTable *included, const RtsPool *pool)
{
    RtsHash hash = 0;
    for (guint i = 0; i < files->paths->len; i++) {
        const char *path = files->paths->pdata[i];
        g_autofree char *name = g_path_get_basename(path);
        if (g_hash_table_contains(included, path) || (is_no_data(name) && !is_named(name, units, pool)))
            continue;
        hash = rts_hash_number(rts_hash_text(hash, path), GPOINTER_TO_SIZE(g_hash_table_lookup(files->contents, path)));
    }
    return hash;
}
