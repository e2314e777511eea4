/*
 * A file is a checksum and then the unit's structures as they lie in memory. That will do, since it is read only by the
 * rtslab that wrote it: the folder goes when the measuring code changes. One function describes both directions.
 */
#include "harness/record/parse_cache.h"

#include <unistd.h>

#include "core/clock.h"
#include "core/files.h"
#include "harness/frontend/frontend.h"

typedef struct {
    GString *written; /* or else: */
    const char *unread;
} Transfer;

static void transfer(Transfer *way, void *bytes, gsize size)
{
    if (way->written != NULL) {
        g_string_append_len(way->written, bytes, (gssize)size);
    } else if (size > 0) {
        memcpy(bytes, way->unread, size);
        way->unread += size;
    }
}

#define TRANSFER(way, field) transfer((way), &(field), sizeof(field))

static void transfer_text(Transfer *way, char **text)
{
    if (way->written == NULL) {
        g_free(*text);
        *text = g_strdup(way->unread);
    }
    transfer(way, *text, strlen(*text) + 1);
}

static void transfer_array(Transfer *way, GArray *array)
{
    guint length = array->len;
    TRANSFER(way, length);
    if (way->written == NULL)
        g_array_set_size(array, length);
    transfer(way, array->data, (gsize)length * g_array_get_element_size(array));
}

static void transfer_draft(Transfer *way, RtsDraft *draft)
{
    RtsDraft numbers = *draft;
    TRANSFER(way, numbers);
    numbers.name = draft->name, numbers.file = draft->file;
    numbers.graph = draft->graph, numbers.mentions = draft->mentions;
    if (way->written == NULL)
        *draft = numbers;
    transfer_text(way, &draft->name);
    transfer_text(way, &draft->file);
    TRANSFER(way, draft->graph->identity);
    GArray *const arrays[] = {draft->mentions, draft->graph->nodes, draft->graph->edges, draft->graph->accesses,
                              draft->graph->terms};
    for (guint i = 0; i < G_N_ELEMENTS(arrays); i++)
        transfer_array(way, arrays[i]);
}

static void transfer_unit(Transfer *way, RtsParsedUnit *unit)
{
    RtsParsedUnit numbers = *unit;
    TRANSFER(way, numbers);
    numbers.name = unit->name, numbers.entities = unit->entities, numbers.items = unit->items;
    numbers.defined = unit->defined, numbers.registrations = unit->registrations, numbers.drafts = unit->drafts;
    if (way->written == NULL)
        *unit = numbers;
    GArray *const arrays[] = {unit->entities, unit->items, unit->defined, unit->registrations};
    for (guint i = 0; i < G_N_ELEMENTS(arrays); i++)
        transfer_array(way, arrays[i]);
    for (guint i = 0; i < unit->registrations->len; i++) {
        char **name = &g_array_index(unit->registrations, RtsRegistration, i).name;
        if (way->written == NULL)
            *name = NULL;
        transfer_text(way, name);
    }
    guint count = unit->drafts->len;
    TRANSFER(way, count);
    for (guint i = 0; i < count; i++) {
        if (way->written == NULL)
            g_ptr_array_add(unit->drafts, rts_draft_new("", "", 0, 0));
        transfer_draft(way, unit->drafts->pdata[i]);
    }
}

static RtsParsedUnit *load(const char *path, const char *name)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    RtsHash checksum = 0;
    if (!g_file_get_contents(path, &bytes, &size, NULL) || size < sizeof checksum)
        return NULL;
    Transfer reading = {NULL, bytes};
    TRANSFER(&reading, checksum);
    if (checksum != rts_hash_bytes(0, reading.unread, size - sizeof checksum))
        return NULL;
    RtsParsedUnit *unit = rts_parsed_unit_new(name);
    transfer_unit(&reading, unit);
    return unit;
}

static void save(const char *path, RtsParsedUnit *unit)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    transfer_unit(&(Transfer){bytes, ""}, unit);
    const RtsHash checksum = rts_hash_bytes(0, bytes->str, bytes->len);
    g_string_prepend_len(bytes, (const char *)&checksum, sizeof checksum);
    rts_file_write(path, bytes->str, (gssize)bytes->len, NULL);
}

typedef struct {
    RtsParsedUnit *own; /* NULL if it is the base's */
    char *file;         /* its name in the folder */
    double seconds;
} Found;

typedef struct {
    const RtsParseCache *cache;
    const RtsBuild *build;
    const RtsParsedUnit **units;
    Found *found;
} Search;

static gboolean find_unit(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Search *search = data;
    const RtsParseCache *cache = search->cache;
    const RtsUnit *unit = search->build->units->pdata[index];
    Found *found = &search->found[index];
    const double start = rts_thread_seconds();
    if (cache->folder != NULL) {
        const RtsHash key = rts_hash_bytes(rts_hash_text(unit->flags, unit->name), g_bytes_get_data(unit->text, NULL),
                                           g_bytes_get_size(unit->text));
        found->file = g_strdup_printf("%016" G_GINT64_MODIFIER "x", key);
    }
    g_autofree char *path = found->file != NULL ? g_build_filename(cache->folder, found->file, NULL) : NULL;
    RtsParsedUnit *parsed = cache->parsed != NULL ? rts_parsed_base_find(cache->parsed, unit) : NULL;
    if (parsed == NULL && path != NULL)
        parsed = found->own = load(path, unit->name);
    const gboolean is_saved = found->own != NULL;
    if (parsed == NULL)
        parsed = found->own = rts_unit_read(unit, NULL, error);
    if (parsed != NULL && path != NULL && !is_saved)
        save(path, parsed);
    search->units[index] = parsed;
    found->seconds = rts_thread_seconds() - start;
    return parsed != NULL;
}

static void remove_others(const char *folder, GHashTable *files)
{
    g_autoptr(GPtrArray) names = rts_folder_list(folder, NULL);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (!g_hash_table_contains(files, names->pdata[i]))
            unlink(path);
    }
}

RtsProgram *rts_parse_version(const RtsParseCache *cache, const RtsBuild *build, const RtsProgram *base,
                              double *seconds, GError **error)
{
    const guint count = build->units->len;
    g_autofree const RtsParsedUnit **units = g_new0(const RtsParsedUnit *, count);
    g_autofree Found *found = g_new0(Found, count);
    const gboolean is_whole =
        (cache->folder == NULL || rts_folder_make(cache->folder, error)) &&
        rts_parallel_for(cache->jobs, count, find_unit, &(Search){cache, build, units, found}, error);
    const double start = rts_thread_seconds();
    RtsProgram *program = is_whole ? rts_link(build, units, base) : NULL;
    *seconds += rts_thread_seconds() - start;
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        g_clear_pointer(&found[i].own, rts_parsed_unit_free);
        if (found[i].file != NULL)
            g_hash_table_add(files, found[i].file);
        *seconds += found[i].seconds;
    }
    if (is_whole && cache->folder != NULL)
        remove_others(cache->folder, files);
    return program;
}
