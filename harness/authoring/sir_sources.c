/* An object's base and versions. A version is a folder of the files in which it differs from the base. */
#include <string.h>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "harness/authoring/seeds.h"
#include "harness/authoring/sir.h"
#include "harness/build/sources.h"

/* A program's text is a table from the name of each file to its content. */
static GHashTable *program_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* The C files at the top of the folder, but for .c files that its Makefile, if it has one, never names. */
static GHashTable *read_program(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) names = rts_folder_list(folder, error);
    if (names == NULL)
        return NULL;
    g_autofree char *makefile_path = g_build_filename(folder, "Makefile", NULL);
    g_autofree char *makefile = rts_text_read(makefile_path, NULL, NULL);
    g_autoptr(GHashTable) program = program_new();
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL), *stem = g_strndup(name, strlen(name) - 1);
        const gboolean is_stray = g_str_has_suffix(name, ".c") && makefile != NULL && strstr(makefile, stem) == NULL &&
                                  strstr(makefile, "*.c") == NULL;
        if (!rts_is_c_file(name) || is_stray)
            continue;
        char *text = rts_text_read(path, NULL, error);
        if (text == NULL)
            return NULL;
        g_hash_table_insert(program, g_strdup(name), text);
    }
    return g_steal_pointer(&program);
}

/* Writes the files that differ from `base`. One that only the base has is emptied. */
static gboolean write_program(GHashTable *program, GHashTable *base, const char *folder, GError **error)
{
    GHashTableIter each;
    gpointer name = NULL, text = NULL;
    if (!rts_folder_make(folder, error))
        return FALSE;
    for (g_hash_table_iter_init(&each, program); g_hash_table_iter_next(&each, &name, &text);)
        if (g_strcmp0(text, g_hash_table_lookup(base, name)) != 0 && !rts_file_put(folder, name, text, error))
            return FALSE;
    for (g_hash_table_iter_init(&each, base); g_hash_table_iter_next(&each, &name, NULL);)
        if (!g_hash_table_contains(program, name) && !rts_file_put(folder, name, "", error))
            return FALSE;
    return TRUE;
}

static GStrv list_folders(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) names = rts_folder_list(folder, error);
    if (names == NULL)
        return NULL;
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            g_strv_builder_add(folders, names->pdata[i]);
    }
    return g_strv_builder_end(folders);
}

static gboolean check_choice(const char *what, const char *name, char *const *all, GError **error)
{
    g_autofree char *hint = rts_text_suggest(name, (const char *const *)all);
    return g_strv_contains((const char *const *)all, name) ||
           rts_fail(error, RTS_ERROR_INPUT, "the object has no %s '%s'%s", what, name, hint);
}

static GStrv split_choices(const char *list, char *const *all, GError **error)
{
    g_auto(GStrv) names = g_strsplit(list != NULL ? list : "", ",", -1);
    for (guint i = 0; names[i] != NULL; i++)
        if (!check_choice("version", g_strstrip(names[i]), all, error))
            return NULL;
    return g_steal_pointer(&names);
}

typedef struct {
    char *folder;       /* of the full copies */
    GHashTable *seeded; /* or else the program with all of its faults */
    GStrv names;
} Versions;

static void versions_clear(Versions *versions)
{
    g_free(versions->folder);
    g_clear_pointer(&versions->seeded, g_hash_table_unref);
    g_strfreev(versions->names);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Versions, versions_clear)

/* The header keeps the chosen macro only where something other than #ifdef and #ifndef asks for it. */
static GHashTable *resolve_seeds(const Versions *versions, const char *chosen)
{
    GHashTable *program = program_new();
    GHashTableIter each;
    gpointer name = NULL, text = NULL;
    gboolean is_needed = FALSE;
    g_autofree char *use = g_strdup_printf("\\b%s\\b", chosen != NULL ? chosen : "");
    for (g_hash_table_iter_init(&each, versions->seeded); g_hash_table_iter_next(&each, &name, &text);) {
        if (g_str_equal(name, RTS_SEEDS_FILE))
            continue;
        char *resolved = rts_seeds_resolve(text, versions->names, chosen);
        is_needed = is_needed || (chosen != NULL && g_regex_match_simple(use, resolved, G_REGEX_RAW, 0));
        g_hash_table_insert(program, g_strdup(name), resolved);
    }
    g_hash_table_insert(program, g_strdup(RTS_SEEDS_FILE),
                        is_needed ? g_strdup_printf("#define %s 1\n", chosen) : g_strdup(""));
    return program;
}

static gboolean write_versions(const RtsImport *import, const Versions *versions, GHashTable *base, const char *subject,
                               GError **error)
{
    g_auto(GStrv) wanted = split_choices(import->versions, versions->names, error);
    g_auto(GStrv) unwanted = wanted != NULL ? split_choices(import->without, versions->names, error) : NULL;
    for (char **name = versions->names; unwanted != NULL && *name != NULL; name++) {
        if ((wanted[0] != NULL && !g_strv_contains((const char *const *)wanted, *name)) ||
            g_strv_contains((const char *const *)unwanted, *name))
            continue;
        g_autofree char *from = g_build_filename(versions->folder, *name, NULL);
        g_autofree char *to = g_build_filename(subject, "versions", *name, NULL);
        g_autoptr(GHashTable) program =
            versions->seeded != NULL ? resolve_seeds(versions, *name) : read_program(from, error);
        if (program == NULL || !write_program(program, base, to, error))
            return FALSE;
    }
    return unwanted != NULL;
}

static GHashTable *open_seeded(const RtsImport *import, Versions *versions, char **release, GError **error)
{
    g_autofree char *seeded = g_build_filename(import->object, "versions.alt", "versions.seeded", NULL);
    g_auto(GStrv) releases = list_folders(seeded, NULL);
    if (releases == NULL || releases[0] == NULL) {
        rts_fail(error, RTS_ERROR_INPUT,
                 "%s is not in SIR's layout: it has neither source.alt/source.orig nor versions.alt/versions.seeded",
                 import->object);
        return NULL;
    }
    *release = g_strdup(import->release != NULL ? import->release : releases[0]);
    versions->folder = g_build_filename(seeded, *release, NULL);
    if (!check_choice("release", *release, releases, error) ||
        (versions->seeded = read_program(versions->folder, error)) == NULL)
        return NULL;
    const char *header = g_hash_table_lookup(versions->seeded, RTS_SEEDS_FILE);
    if (header == NULL) {
        rts_fail(error, RTS_ERROR_INPUT, "%s has no " RTS_SEEDS_FILE, versions->folder);
        return NULL;
    }
    versions->names = rts_seeds_list(header);
    return resolve_seeds(versions, NULL);
}

gboolean rts_sir_write_sources(const RtsImport *import, const char *subject, char **release, GError **error)
{
    g_autofree char *original = g_build_filename(import->object, "source.alt", "source.orig", NULL);
    g_auto(Versions) versions = {NULL, NULL, NULL};
    g_autoptr(GHashTable) base = NULL, nothing = program_new();
    if (import->release == NULL && g_file_test(original, G_FILE_TEST_IS_DIR)) {
        versions.folder = g_build_filename(import->object, "versions.alt", "versions.orig", NULL);
        versions.names = list_folders(versions.folder, error);
        base = versions.names != NULL ? read_program(original, error) : NULL;
    } else {
        base = open_seeded(import, &versions, release, error);
    }
    g_autofree char *src = g_build_filename(subject, "src", NULL);
    return base != NULL && write_program(base, nothing, src, error) &&
           write_versions(import, &versions, base, subject, error);
}
