/*
 * A file of the finished build is known by its content, not by its name. If it is the output of a logged link, or a
 * copy of that, it is made of that link's units, and its outline is the rest of what the link was given. Every other
 * file is data, whose outline is all of it. So whatever we failed to understand errs on the safe side.
 */
#include "harness/build/inventory.h"

#include <sys/stat.h>

#include "core/files.h"
#include "harness/build/flags.h"
#include "harness/build/link.h"
#include "harness/build/work.h"

/* The programs with which a build system tries the compiler. They are taken as data, to keep them out of the counts. */
#define TRIALS "CMakeFiles/*|*/CMakeFiles/*|*meson-private/*"

typedef struct {
    RtsHash rest, outline; /* all of the outline but the names, and the whole */
    GPtrArray *names;      /* of the inputs, in order: a unit's name, or the hash of a foreign object */
} Layout;

/* A program or library. */
typedef struct {
    RtsBuiltFile *file;
    RtsElf *elf;
    GArray *symbols;
    GVariant *link; /* or NULL */
} Binary;

typedef struct {
    RtsBuildJob *job;
    const RtsInventory *base;
    RtsInventory *inventory;
    GArray *binaries;
    GHashTable *by_id, *by_name; /* the build's units */
} Stock;

static void layout_free(gpointer data)
{
    g_ptr_array_unref(((Layout *)data)->names);
    g_free(data);
}

static void binary_clear(gpointer data)
{
    Binary *binary = data;
    g_array_unref(binary->symbols);
    rts_elf_free(binary->elf);
}

void rts_inventory_free(RtsInventory *inventory)
{
    g_hash_table_unref(inventory->included);
    g_ptr_array_unref(inventory->compilers);
    g_array_unref(inventory->keys);
    g_hash_table_unref(inventory->texts);
    g_hash_table_unref(inventory->layouts);
    g_hash_table_unref(inventory->names);
    g_free(inventory);
}

static const char *text_field(GVariant *entry, gsize field)
{
    const char *text = NULL;
    g_variant_get_child(entry, field, "^&ay", &text);
    return text;
}

static RtsHash hash_field(GVariant *entry, gsize field)
{
    RtsHash hash = 0;
    g_variant_get_child(entry, field, "t", &hash);
    return hash;
}

static const RtsHash *ids_field(GVariant *entry, gsize field, gsize *count)
{
    g_autoptr(GVariant) ids = g_variant_get_child_value(entry, field);
    return g_variant_get_fixed_array(ids, count, sizeof(RtsHash));
}

/* From an identity, and from that with the output's path, to the link. */
static GHashTable *index_links(const GPtrArray *links)
{
    GHashTable *index = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < links->len; i++) {
        const RtsHash identity = hash_field(links->pdata[i], RTS_LINK_IDENTITY);
        const char *output = text_field(links->pdata[i], RTS_LINK_OUTPUT);
        g_hash_table_insert(index, RTS_HASH_KEY(identity), links->pdata[i]);
        g_hash_table_insert(index, RTS_HASH_KEY(rts_hash_text(identity, output)), links->pdata[i]);
    }
    return index;
}

/* The link beside a library that its soname names and that leads straight to it, or NULL. */
static char *find_soname_link(const RtsBuild *build, const char *path, const RtsElf *library)
{
    g_autoptr(GPtrArray) sonames = rts_elf_texts(library, DT_SONAME);
    if (sonames->len == 0 || strchr(sonames->pdata[0], '/') != NULL || rts_elf_is_program(library))
        return NULL;
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *link =
        g_strdup_printf("%.*s%s", (int)(strlen(path) - strlen(name)), path, (char *)sonames->pdata[0]);
    g_autofree char *whole = g_build_filename(build->folder, link, NULL), *target = g_file_read_link(whole, NULL);
    return g_strcmp0(target, name) == 0 ? g_steal_pointer(&link) : NULL;
}

static void list_by_soname(RtsBuild *build, RtsBuiltFile *file, const RtsElf *library)
{
    char *link = find_soname_link(build, file->path, library);
    if (link == NULL)
        return;
    RtsBuiltFile *name = g_new(RtsBuiltFile, 1);
    *name = (RtsBuiltFile){file->path, .outline = rts_hash_text(0, link)};
    g_ptr_array_add(build->files, name);
    file->path = g_strconcat(link, RTS_LOADED, NULL);
    g_hash_table_insert(build->sonames, g_strdup(name->path), g_strdup(link));
    g_hash_table_insert(build->sonames, g_strdup(link), link);
}

static void add_file(const Stock *stock, const RtsSurveyed *entry, GHashTable *links)
{
    RtsBuildJob *job = stock->job;
    RtsBuiltFile *file = g_new(RtsBuiltFile, 1);
    *file = (RtsBuiltFile){g_strdup(entry->path), entry->mode, .content = entry->content};
    g_ptr_array_add(job->build.files, file);
    g_autofree char *path = entry->is_elf ? g_build_filename(job->build.folder, entry->path, NULL) : NULL;
    g_autoptr(RtsElf) elf = path != NULL && !rts_matches_any(entry->path, TRIALS) ? rts_elf_open(path) : NULL;
    if (elf != NULL && elf->segments->len > 0) {
        const RtsHash identity = rts_link_identity(elf, job->work);
        Binary binary = {file, elf, rts_elf_symbols(elf),
                         g_hash_table_lookup(links, RTS_HASH_KEY(rts_hash_text(identity, entry->path)))};
        binary.link = binary.link != NULL ? binary.link : g_hash_table_lookup(links, RTS_HASH_KEY(identity));
        if (binary.link == NULL)
            file->outline = rts_hash_number(file->outline, rts_elf_hash_image(elf, job->work));
        else
            list_by_soname(&job->build, file, elf);
        g_array_append_val(stock->binaries, binary);
        elf = NULL;
    } else if (!S_ISDIR(entry->mode)) {
        file->outline = rts_hash_number(file->outline, file->content);
        file->content = 0;
    }
}

static GBytes *find_text(const Stock *stock, RtsHash id, gboolean *is_new, GError **error)
{
    GBytes *known = stock->base != NULL ? g_hash_table_lookup(stock->base->texts, RTS_HASH_KEY(id)) : NULL;
    *is_new = known == NULL;
    g_autofree char *name = rts_log_name(id, "i"), *path = rts_log_path(stock->job->work, name);
    return known != NULL ? g_bytes_ref(known) : rts_file_read(path, error);
}

/* A source that is compiled in two ways gives the units "a.c" and "a.c (2)". */
static gboolean add_unit(const Stock *stock, RtsHash id, GError **error)
{
    GVariant *entry = g_hash_table_lookup(stock->job->units, RTS_HASH_KEY(id));
    if (entry == NULL || g_hash_table_contains(stock->by_id, RTS_HASH_KEY(id)))
        return TRUE;
    gboolean is_new = FALSE;
    GBytes *text = find_text(stock, id, &is_new, error);
    if (text == NULL)
        return FALSE;
    RtsUnit *unit = g_new(RtsUnit, 1);
    g_autofree char *source = NULL, *compiler = NULL;
    g_auto(GStrv) included = NULL;
    RtsHash further = 0;
    double seconds = 0;
    g_variant_get(entry, RTS_UNIT_FORMAT, &source, &compiler, &unit->flags, &further, &unit->dialect, &unit->search,
                  &unit->code_flags, &unit->checks, &included, &seconds);
    unit->flags += further;
    unit->text = text;
    unit->name = g_strdup(source);
    for (guint count = 2; g_hash_table_contains(stock->by_name, unit->name); count++) {
        g_free(unit->name);
        unit->name = g_strdup_printf("%s (%u)", source, count);
    }
    g_ptr_array_add(stock->job->build.units, unit);
    g_hash_table_insert(stock->by_id, RTS_HASH_KEY(id), unit);
    g_hash_table_insert(stock->by_name, unit->name, RTS_HASH_KEY(id));
    stock->job->build.preprocess_seconds += is_new ? seconds : 0;

    RtsInventory *inventory = stock->inventory;
    g_hash_table_insert(inventory->texts, RTS_HASH_KEY(id), text);
    for (char **path = included; *path != NULL; path++)
        g_hash_table_add(inventory->included, g_strdup(*path));
    if (!g_ptr_array_find_with_equal_func(inventory->compilers, compiler, g_str_equal, NULL))
        g_ptr_array_add(inventory->compilers, g_steal_pointer(&compiler));
    return TRUE;
}

static RtsHash key_without_text(GVariant *unit)
{
    return rts_unit_key(text_field(unit, RTS_UNIT_SOURCE), NULL, hash_field(unit, RTS_UNIT_FLAGS));
}

/*
 * Sorts the units, and returns their numbers by id. A source that was compiled only once with its flags is known again
 * whatever its text has become, since a generated header may hold the date.
 */
static GHashTable *number_units(const Stock *stock)
{
    g_autoptr(GHashTable) once = g_hash_table_new(NULL, NULL), twice = g_hash_table_new(NULL, NULL);
    GHashTableIter each;
    gpointer entry = NULL;
    for (g_hash_table_iter_init(&each, stock->job->units); g_hash_table_iter_next(&each, NULL, &entry);)
        if (!g_hash_table_add(once, RTS_HASH_KEY(key_without_text(entry))))
            g_hash_table_add(twice, RTS_HASH_KEY(key_without_text(entry)));
    GPtrArray *units = stock->job->build.units;
    g_ptr_array_sort(units, rts_compare_names);
    GHashTable *numbers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < units->len; i++) {
        const RtsUnit *unit = units->pdata[i];
        gpointer id = g_hash_table_lookup(stock->by_name, unit->name);
        g_hash_table_insert(numbers, id, GUINT_TO_POINTER(i));
        entry = g_hash_table_lookup(stock->job->units, id);
        RtsHash key = key_without_text(entry);
        if (g_hash_table_contains(twice, RTS_HASH_KEY(key)))
            key = rts_unit_key(text_field(entry, RTS_UNIT_SOURCE), unit->text, hash_field(entry, RTS_UNIT_FLAGS));
        g_array_append_val(stock->inventory->keys, key);
    }
    return numbers;
}

/* From the hash of each name that a program or library exports to a hash of those that do. */
static GHashTable *find_exports(const GArray *binaries, gboolean *units_export)
{
    GHashTable *exports = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < binaries->len; i++) {
        const Binary *binary = &g_array_index(binaries, Binary, i);
        for (guint k = 0; k < binary->symbols->len; k++) {
            const RtsElfSymbol *symbol = RTS_ELF_SYMBOL(binary->symbols, k);
            if (!symbol->is_defined)
                continue;
            gpointer name = RTS_HASH_KEY(rts_hash_text(0, symbol->name));
            const RtsHash others = GPOINTER_TO_SIZE(g_hash_table_lookup(exports, name));
            g_hash_table_insert(exports, name, RTS_HASH_KEY(rts_hash_text(others, binary->file->path)));
            *units_export |= binary->link != NULL;
        }
    }
    return exports;
}

static char *name_input(const Stock *stock, RtsHash id)
{
    const RtsUnit *unit = g_hash_table_lookup(stock->by_id, RTS_HASH_KEY(id));
    GVariant *entry = g_hash_table_lookup(stock->job->units, RTS_HASH_KEY(id));
    if (entry == NULL)
        return g_strdup_printf("/%" G_GINT64_MODIFIER "x", id);
    const char *name = unit != NULL ? unit->name : text_field(entry, RTS_UNIT_SOURCE);
    g_hash_table_add(stock->inventory->names, g_strdup(name));
    return g_strdup(name);
}

/* Leaves out the units that are not among `kept`, if that is given. */
static RtsHash hash_layout(const Layout *layout, GHashTable *own, GHashTable *kept)
{
    RtsHash hash = layout->rest;
    for (guint i = 0; i < layout->names->len; i++) {
        const char *name = layout->names->pdata[i];
        if (kept == NULL || g_hash_table_contains(kept, name) || !g_hash_table_contains(own, name))
            hash = rts_hash_text(hash, name);
    }
    return hash;
}

/* Whether a symbol is found when the file is loaded depends on the others that export it. */
static void describe_linked(const Stock *stock, const Binary *binary, GHashTable *numbers, GHashTable *exports)
{
    RtsBuiltFile *file = binary->file;
    Layout *layout = g_new(Layout, 1);
    layout->names = g_ptr_array_new_with_free_func(g_free);
    gboolean is_ambiguous = FALSE;
    g_auto(GStrv) unresolved = NULL;
    g_variant_get(binary->link, RTS_LINK_FORMAT, NULL, NULL, &layout->rest, &file->foreign, &file->redirects,
                  &is_ambiguous, NULL, NULL, &unresolved);
    for (char **symbol = unresolved; *symbol != NULL; symbol++) {
        const RtsHash name = rts_hash_text(0, *symbol);
        layout->rest += rts_hash_number(name, GPOINTER_TO_SIZE(g_hash_table_lookup(exports, RTS_HASH_KEY(name))));
    }
    layout->rest = rts_hash_number(layout->rest, file->outline);
    gsize count = 0;
    const RtsHash *ids = ids_field(binary->link, RTS_LINK_LAYOUT, &count);
    for (gsize i = 0; i < count; i++)
        g_ptr_array_add(layout->names, name_input(stock, ids[i]));
    layout->outline = file->outline = hash_layout(layout, NULL, NULL);
    if (is_ambiguous)
        layout->rest = layout->outline;
    g_hash_table_insert(stock->inventory->layouts, file->path, layout);

    file->units = g_array_new(FALSE, FALSE, sizeof(guint));
    ids = ids_field(binary->link, RTS_LINK_UNITS, &count);
    gpointer number = NULL;
    for (gsize i = 0; i < count; i++)
        if (g_hash_table_lookup_extended(numbers, RTS_HASH_KEY(ids[i]), NULL, &number))
            g_array_append_vals(file->units, &(guint){GPOINTER_TO_UINT(number)}, 1);
}

/* A source that has come to the build or gone from it shows among the units, and need not show in an outline too. */
static void overlook_new_units(const Stock *stock, RtsBuiltFile *file)
{
    const RtsInventory *base = stock->base, *own = stock->inventory;
    const Layout *before = base != NULL ? g_hash_table_lookup(base->layouts, file->path) : NULL;
    Layout *after = g_hash_table_lookup(own->layouts, file->path);
    if (before != NULL && hash_layout(before, base->names, own->names) == hash_layout(after, own->names, base->names))
        after->outline = file->outline = before->outline;
}

static void describe_binaries(const Stock *stock, const RtsSurvey *built)
{
    g_autoptr(GHashTable) numbers = number_units(stock);
    gboolean units_export = FALSE;
    g_autoptr(GHashTable) exports = find_exports(stock->binaries, &units_export);
    g_autoptr(GStrvBuilder) programs = g_strv_builder_new();
    for (guint i = 0; i < stock->binaries->len; i++) {
        const Binary *binary = &g_array_index(stock->binaries, Binary, i);
        const char *path = binary->file->path;
        binary->file->foreign = units_export;
        if (binary->link != NULL)
            describe_linked(stock, binary, numbers, exports);
        if (rts_elf_is_program(binary->elf) && (rts_survey_find(built, path)->mode & S_IXUSR) &&
            (binary->link != NULL || rts_survey_find(stock->job->sources, path) == NULL))
            g_strv_builder_add(programs, path);
    }
    for (guint i = 0; i < stock->binaries->len; i++)
        if (g_array_index(stock->binaries, Binary, i).link != NULL)
            overlook_new_units(stock, g_array_index(stock->binaries, Binary, i).file);
    stock->job->build.programs = g_strv_builder_end(programs);
}

RtsInventory *rts_inventory_take(RtsBuildJob *job, const RtsInventory *base, GError **error)
{
    const RtsSurvey *built = job->built;
    g_autoptr(RtsInventory) inventory = g_new(RtsInventory, 1);
    *inventory = (RtsInventory){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                g_ptr_array_new_with_free_func(g_free),
                                g_array_new(FALSE, FALSE, sizeof(RtsHash)),
                                g_hash_table_new(NULL, NULL),
                                g_hash_table_new_full(g_str_hash, g_str_equal, NULL, layout_free),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autoptr(GArray) binaries = g_array_new(FALSE, FALSE, sizeof(Binary));
    g_array_set_clear_func(binaries, binary_clear);
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL), by_name = g_hash_table_new(g_str_hash, g_str_equal);
    const Stock stock = {job, base, inventory, binaries, by_id, by_name};
    g_autoptr(GHashTable) links = index_links(job->links);
    for (guint i = 0; i < built->entries->len; i++)
        add_file(&stock, built->entries->pdata[i], links);
    for (guint i = 0; i < binaries->len; i++) {
        GVariant *link = g_array_index(binaries, Binary, i).link;
        gsize count = 0;
        const RtsHash *ids = link != NULL ? ids_field(link, RTS_LINK_UNITS, &count) : NULL;
        for (gsize k = 0; k < count; k++)
            if (!add_unit(&stock, ids[k], error))
                return NULL;
    }
    describe_binaries(&stock, built);
    return g_steal_pointer(&inventory);
}
