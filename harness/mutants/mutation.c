#include "harness/mutants/mutation.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "core/error.h"
#include "core/files.h"
#include "core/parallel.h"
#include "core/tool.h"
#include "harness/build/flags.h"
#include "harness/frontend/parse.h"
#include "harness/mutants/operators.h"

typedef struct {
    const RtsSubject *subject;
    const RtsBuilder *builder;
    char *const *files;
    GPtrArray **found; /* for each unit */
} Finder;

typedef struct {
    const Finder *finder;
    const RtsParse *parse;
    GPtrArray *mutations;
} UnitSearch;

static void mutation_free(gpointer data)
{
    RtsMutation *mutation = data;
    g_free(mutation->file);
    g_free(mutation->function);
    g_free(mutation->text);
    g_free(mutation->description);
    g_free(mutation);
}

/* The file's path within the sources, if it is a wanted one that was there before the build. */
static char *own_path(const Finder *finder, CXFile file)
{
    const char *folder = rts_builder_base(finder->builder)->folder;
    g_autofree char *name = rts_string_take(clang_File_tryGetRealPathName(file));
    g_autofree char *real = name != NULL ? realpath(name, NULL) : NULL;
    if (real == NULL || !g_str_has_prefix(real, folder) || real[strlen(folder)] != '/')
        return NULL;
    const char *path = real + strlen(folder) + 1;
    g_autofree char *original = g_build_filename(rts_builder_sources(finder->builder), path, NULL);
    gboolean is_wanted = finder->files == NULL && !rts_subject_is_test_code(finder->subject, path);
    for (char *const *pattern = finder->files; !is_wanted && pattern != NULL && *pattern != NULL; pattern++)
        is_wanted = fnmatch(*pattern, path, FNM_LEADING_DIR) == 0;
    return is_wanted && g_file_test(original, G_FILE_TEST_IS_REGULAR) ? g_strdup(path) : NULL;
}

static enum CXChildVisitResult search_function(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    const UnitSearch *unit = data;
    if (clang_getCursorKind(cursor) != CXCursor_FunctionDecl || !clang_isCursorDefinition(cursor))
        return CXChildVisit_Continue;
    RtsMutationSearch search = {.mutations = unit->mutations};
    guint line = 0, presumed_line = 0;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &search.file, &line, NULL, NULL);
    clang_getPresumedLocation(clang_getCursorLocation(cursor), NULL, &presumed_line, NULL);
    g_autofree char *path = own_path(unit->finder, search.file);
    g_autofree char *function = rts_string_take(clang_getCursorSpelling(cursor));
    if (path != NULL && line == presumed_line) { /* #line marks what yacc and lex wrote */
        search.text = clang_getFileContents(unit->parse->unit, search.file, &search.size);
        search.path = path;
        search.function = function;
        rts_operators_apply(&search, cursor);
    }
    return CXChildVisit_Continue;
}

static gboolean search_unit(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Finder *finder = data;
    const RtsBuild *base = rts_builder_base(finder->builder);
    const RtsUnit *unit = base->units->pdata[index];
    g_autofree char *path = g_build_filename(base->folder, unit->name, NULL);
    g_autoptr(GBytes) source = rts_file_read(path, NULL);
    if (source == NULL) /* it was generated and is gone, or is a second unit of one source */
        return TRUE;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    rts_words_add(words, (const char *const *)unit->dialect);
    rts_words_add(words, (const char *const *)unit->search);
    g_auto(GStrv) flags = g_strv_builder_end(words);
    g_autoptr(RtsParse) parse =
        rts_parse(path, g_bytes_get_data(source, NULL), g_bytes_get_size(source), (const char *const *)flags, error);
    if (parse == NULL)
        return FALSE;
    UnitSearch search = {finder, parse, finder->found[index]};
    clang_visitChildren(clang_getTranslationUnitCursor(parse->unit), search_function, &search);
    return TRUE;
}

int rts_mutations_compare(gconstpointer first, gconstpointer second)
{
    const RtsMutation *a = *(const RtsMutation *const *)first, *b = *(const RtsMutation *const *)second;
    const int files = strcmp(a->file, b->file);
    if (files != 0 || (a->start == b->start && a->end == b->end))
        return files != 0 ? files : strcmp(a->text, b->text);
    return (a->start != b->start ? a->start < b->start : a->end < b->end) ? -1 : 1;
}

GPtrArray *rts_mutations_find(const RtsSubject *subject, const RtsBuilder *builder, char *const *files, guint jobs,
                              GError **error)
{
    const guint count = rts_builder_base(builder)->units->len;
    g_autofree GPtrArray **found = g_new(GPtrArray *, count);
    for (guint i = 0; i < count; i++)
        found[i] = g_ptr_array_new();
    Finder finder = {subject, builder, files, found};
    const gboolean searched = rts_parallel_for(RTS_JOBS(jobs), count, search_unit, &finder, error);
    g_autoptr(GPtrArray) all = g_ptr_array_new(), distinct = g_ptr_array_new_with_free_func(mutation_free);
    for (guint i = 0; i < count; i++)
        g_ptr_array_extend_and_steal(all, found[i]);
    g_ptr_array_sort(all, rts_mutations_compare);
    for (guint i = 0; i < all->len; i++) { /* a header's functions are found with each unit */
        if (i > 0 && rts_mutations_compare(&all->pdata[i], &distinct->pdata[distinct->len - 1]) == 0)
            mutation_free(all->pdata[i]);
        else
            g_ptr_array_add(distinct, all->pdata[i]);
    }
    return searched ? g_steal_pointer(&distinct) : NULL;
}
