#include "harness/build/links.h"

#include "core/error.h"
#include "core/files.h"
#include "harness/build/flags.h"
#include "harness/build/wrapper_log.h"

static void unit_free(gpointer data)
{
    RtsLoggedUnit *unit = data;
    g_free(unit->source);
    g_strfreev(unit->dialect);
    g_strfreev(unit->search);
    g_strfreev(unit->code_flags);
    g_free(unit);
}

static void link_free(RtsLoggedLink *link)
{
    g_free(link->output);
    g_ptr_array_unref(link->units);
    g_free(link);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsLoggedLink, link_free)

static GVariant *read_entry(const char *path, const char *type, GError **error)
{
    g_autoptr(GBytes) bytes = rts_file_read(path, error);
    return bytes != NULL ? g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), bytes, FALSE)) : NULL;
}

static gboolean add_unit(const RtsBuildJob *job, RtsLoggedLink *link, RtsHash id, GError **error)
{
    g_autofree char *path = rts_log_path(job->work, id, "unit");
    g_autoptr(GVariant) entry = read_entry(path, RTS_UNIT_TYPE, NULL);
    if (entry == NULL)
        return rts_fail(error, RTS_ERROR_BUILD, "%s holds an object from an earlier build; turn compiler caches off",
                        link->output);
    RtsLoggedUnit *unit = g_new0(RtsLoggedUnit, 1);
    unit->id = id;
    g_variant_get(entry, RTS_UNIT_FORMAT, &unit->source, &unit->flags, &unit->dialect, &unit->search, &unit->code_flags,
                  &unit->seconds);
    g_ptr_array_add(link->units, unit);
    return TRUE;
}

static RtsLoggedLink *read_link(const RtsBuildJob *job, const char *path, GError **error)
{
    g_autoptr(GVariant) entry = read_entry(path, RTS_LINK_TYPE, error), tags = NULL;
    if (entry == NULL)
        return NULL;
    g_autoptr(RtsLoggedLink) link = g_new0(RtsLoggedLink, 1);
    link->units = g_ptr_array_new_with_free_func(unit_free);
    g_variant_get(entry, RTS_LINK_FORMAT, &link->output, &link->hash, &link->foreign, &tags);
    gsize count = 0;
    const RtsHash *ids = g_variant_get_fixed_array(tags, &count, sizeof *ids);
    for (gsize i = 0; i < count; i++)
        if (!add_unit(job, link, ids[i], error))
            return NULL;
    return g_steal_pointer(&link);
}

/* A test of the compiler leaves neither a program nor its source. A product may have been moved since it was linked. */
static gboolean is_product(const RtsBuildJob *job, const RtsLoggedLink *link)
{
    if (rts_matches_any(link->output, "CMakeFiles/*|*/CMakeFiles/*|*meson-private/*|/dev/*|conftest*|*/conftest*"))
        return FALSE;
    g_autofree char *output = g_build_filename(job->build->folder, link->output, NULL);
    gboolean remains = g_file_test(output, G_FILE_TEST_EXISTS);
    for (guint i = 0; !remains && i < link->units->len; i++) {
        const RtsLoggedUnit *unit = link->units->pdata[i];
        g_autofree char *source = g_build_filename(job->build->folder, unit->source, NULL);
        remains = g_file_test(source, G_FILE_TEST_EXISTS);
    }
    return remains;
}

static int compare_links(gconstpointer a, gconstpointer b)
{
    return strcmp((*(const RtsLoggedLink *const *)a)->output, (*(const RtsLoggedLink *const *)b)->output);
}

/* Links to one output stay in the order of their times: each may have been moved away before the next. */
GPtrArray *rts_links_read(const RtsBuildJob *job, GError **error)
{
    g_autofree char *log = g_build_filename(job->work, "log", NULL);
    g_autoptr(GPtrArray) names = rts_folder_list(log, error);
    if (names == NULL)
        return NULL;
    g_ptr_array_sort(names, rts_compare_paths);
    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func((GDestroyNotify)link_free);
    for (guint i = 0; i < names->len; i++) {
        if (!g_str_has_suffix(names->pdata[i], ".link"))
            continue;
        g_autofree char *path = g_build_filename(log, names->pdata[i], NULL);
        g_autoptr(RtsLoggedLink) link = read_link(job, path, error);
        if (link == NULL)
            return NULL;
        if (is_product(job, link))
            g_ptr_array_add(links, g_steal_pointer(&link));
    }
    g_ptr_array_sort(links, compare_links);
    return g_steal_pointer(&links);
}
