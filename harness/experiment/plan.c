#include "harness/experiment/plan.h"

#include <glob.h>
#include <string.h>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "suites/generator.h"

char *rts_shipped_folder(void)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = executable != NULL ? g_canonicalize_filename("../../share/rtslab", executable) : NULL;
    return folder != NULL && g_file_test(folder, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&folder) : NULL;
}

char *rts_given_suites_folder(const char *subject_folder, const char *kind)
{
    g_autofree char *folder = g_build_filename(subject_folder, "suites", kind, NULL);
    return g_file_test(folder, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&folder) : NULL;
}

static void add_once(GPtrArray *texts, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_ptr_array_add(texts, g_strdup(text));
}

static GStrv to_strv(GPtrArray **texts)
{
    g_ptr_array_add(*texts, NULL);
    return (GStrv)g_ptr_array_free(g_steal_pointer(texts), FALSE);
}

static void add_subfolders(GPtrArray *choices, const char *folder)
{
    g_autoptr(GPtrArray) names = rts_folder_list(folder, NULL);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            add_once(choices, names->pdata[i]);
    }
}

/* The folders that an item names as it stands, or else as a glob. */
static GPtrArray *match_folders(const char *item, const char *base)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *literal = g_canonicalize_filename(item, base);
    if (g_file_test(literal, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(folders, g_steal_pointer(&literal));
        return folders;
    }
    g_autoptr(GString) escaped = g_string_new(NULL);
    for (const char *c = base; *c != '\0'; c++)
        g_string_append_printf(escaped, "%s%c", strchr("*?[\\", *c) != NULL ? "\\" : "", *c);
    g_autofree char *pattern = g_canonicalize_filename(item, escaped->str);
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (gsize i = 0; i < found.gl_pathc; i++)
        if (g_file_test(found.gl_pathv[i], G_FILE_TEST_IS_DIR))
            g_ptr_array_add(folders, g_strdup(found.gl_pathv[i]));
    globfree(&found);
    g_ptr_array_sort(folders, rts_text_compare_names);
    return folders;
}

/* So that the manual's examples work outside a checkout. A user's own subjects/ is never mixed with the shipped one. */
static char *folder_of_item(const char *item, const char *base)
{
    g_autofree char *own = g_build_filename(base, "subjects", NULL);
    char *shipped =
        g_str_has_prefix(item, "subjects/") && !g_file_test(own, G_FILE_TEST_EXISTS) ? rts_shipped_folder() : NULL;
    return shipped != NULL ? shipped : g_strdup(base);
}

static gboolean refuse_subject(const char *item, const char *base, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(item, base);
    g_autofree char *parent = g_path_get_dirname(path), *name = g_path_get_basename(path);
    GPtrArray *siblings = g_ptr_array_new();
    add_subfolders(siblings, parent);
    g_auto(GStrv) choices = to_strv(&siblings);
    g_autofree char *hint = rts_text_suggest(name, (const char *const *)choices);
    return rts_fail(error, RTS_ERROR_INPUT, "no subject folder matches '%s' in %s%s", item, base, hint);
}

gboolean rts_plan_find_subjects(RtsPlan *plan, char *const *items, const char *base, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (char *const *item = items; *item != NULL; item++) {
        g_autofree char *folder = folder_of_item(*item, base);
        g_autoptr(GPtrArray) matches = match_folders(*item, folder);
        if (matches->len == 0)
            return refuse_subject(*item, folder, error);
        for (guint i = 0; i < matches->len; i++)
            add_once(folders, matches->pdata[i]);
    }
    for (guint i = 0, other = 0; i < folders->len; i++) {
        g_autofree char *name = g_filename_display_basename(folders->pdata[i]);
        if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, &other))
            return rts_fail(error, RTS_ERROR_INPUT, "two subjects are named '%s': %s and %s", name,
                            (char *)folders->pdata[other], (char *)folders->pdata[i]);
        g_ptr_array_add(names, g_steal_pointer(&name));
    }
    plan->folders = to_strv(&folders);
    plan->subjects = to_strv(&names);
    return *items != NULL || rts_fail(error, RTS_ERROR_INPUT, "the list is empty");
}

char *rts_plan_find_kind(const RtsPlan *plan, const char *word, GError **error)
{
    GPtrArray *known = g_ptr_array_new();
    for (const RtsSuiteGenerator *const *generator = rts_suite_generators; *generator != NULL; generator++)
        add_once(known, (*generator)->name);
    for (char **folder = plan->folders; folder != NULL && *folder != NULL; folder++) {
        g_autofree char *given = g_build_filename(*folder, "suites", NULL);
        add_subfolders(known, given);
    }
    g_auto(GStrv) kinds = to_strv(&known);
    if (g_strv_contains((const char *const *)kinds, word))
        return g_strdup(word);
    for (char **kind = kinds; *kind != NULL; kind++)
        if (g_ascii_strcasecmp(*kind, word) == 0)
            return g_strdup(*kind);
    g_autofree char *hint = rts_text_suggest(word, (const char *const *)kinds);
    rts_fail(error, RTS_ERROR_INPUT, "unknown suite kind '%s'%s", word, hint);
    return NULL;
}
