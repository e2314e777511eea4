/*
 * Any file counts as data, but for those that are there for the compiler, the build tools or people. Even one of those
 * counts if a string in the program or a test's command names it.
 */
#include "harness/build/data.h"

#include <fnmatch.h>

#include "harness/build/flags.h"
#include "harness/build/wrapper_log.h"
#include "harness/core/files.h"

/* Patterns for "/path" and for names, in lower case. */
#define FOR_PEOPLE_PATHS "/doc/*|/docs/*|/man/*|/.git*|/.ci*|/debian/*"
#define FOR_PEOPLE                                                                                                   \
    "readme*|*.md|*.rst|*.texi|*.info|*.[1-9]|licen[cs]e*|copying*|copyright|authors*|changelog*|changes|changes.*|" \
    "news|news.*|todo|todo.*|notes|notes.*|install|thanks|contributing*|.git*|.clang-*|.editorconfig|.travis*|*~|"   \
    "*.orig|*.rej|.*.sw[op]|.ds_store"
#define FOR_TOOLS "*.[chylo]|*.a|*makefile*|*.mk|cmakelists.txt|*.cmake|meson.build|configure*|*.am|*.m4|*.[ch].in"
#define LEFT_BY_TOOLS_PATHS "*/cmakefiles/*|*/.deps/*|*/autom4te.cache/*"
#define LEFT_BY_TOOLS                                                                                                  \
    "*.[doa]|*.l[oa]|*.lai|*.gch|*.gcno|*.pc|config.log|config.status|config.cache|libtool|stamp-*|.dirstamp|*.ninja|" \
    ".ninja_*|cmakecache.txt|compile_commands.json|dartconfiguration.tcl"

typedef struct {
    const RtsSubject *subject;
    const RtsBuildJob *job;
    GString *strings; /* NULL until needed */
} Survey;

static void add_strings(GString *strings, GBytes *text)
{
    gsize size = 0;
    const char *line = g_bytes_get_data(text, &size), *end = line + size;
    for (gsize length = 0; line < end; line += length + 1) {
        const char *line_end = memchr(line, '\n', (gsize)(end - line));
        length = (gsize)((line_end != NULL ? line_end : end) - line);
        const char *open = line[0] != '#' ? memchr(line, '"', length) : NULL;
        if (open != NULL)
            g_string_append_len(strings, open, (const char *)memrchr(line, '"', length) - open + 1);
    }
}

/* Whether the name stands as a word that ends a string or a path. */
static gboolean is_named(Survey *survey, const char *name)
{
    if (survey->strings == NULL) {
        survey->strings = g_string_new(" ");
        const GPtrArray *tests = survey->subject->pool->tests, *units = survey->job->build->units;
        for (guint i = 0; i < tests->len; i++)
            if (((const RtsTest *)tests->pdata[i])->command != NULL)
                g_string_append_printf(survey->strings, "%s\"", ((const RtsTest *)tests->pdata[i])->command);
        for (guint i = 0; i < units->len; i++)
            add_strings(survey->strings, ((const RtsUnit *)units->pdata[i])->text);
    }
    const char *text = survey->strings->str, *end = text + survey->strings->len;
    for (const char *c = text + 1; (c = memmem(c, (gsize)(end - c), name, strlen(name))) != NULL; c++)
        if (strchr("/\"", c[-1]) != NULL && strchr("\"'\\ ;|)&", c[strlen(name)]) != NULL)
            return TRUE;
    return FALSE;
}

static gboolean is_ignored(const RtsSubject *subject, const char *path)
{
    for (char **pattern = subject->ignored; *pattern != NULL; pattern++) {
        g_autofree char *bare = g_strndup(*pattern, strlen(*pattern) - (g_str_has_suffix(*pattern, "/") ? 1 : 0));
        if (fnmatch(bare, path, FNM_LEADING_DIR) == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_data(Survey *survey, const char *path, gboolean is_made)
{
    if (g_hash_table_contains(survey->job->included, path) || is_ignored(survey->subject, path))
        return FALSE;
    g_autofree char *rooted = g_strconcat("/", path, NULL), *lower = g_ascii_strdown(rooted, -1);
    const char *name = strrchr(lower, '/') + 1;
    if (rts_matches_any(lower, LEFT_BY_TOOLS_PATHS) || (is_made && rts_matches_any(name, LEFT_BY_TOOLS)))
        return FALSE;
    const gboolean is_library = strstr(name, ".so.") != NULL;
    const gboolean is_aside = !is_library && (rts_matches_any(name, FOR_PEOPLE "|" FOR_TOOLS "|" LEFT_BY_TOOLS) ||
                                              rts_matches_any(lower, FOR_PEOPLE_PATHS));
    return !is_aside || is_named(survey, strrchr(rooted, '/') + 1);
}

/* What a build command leaves may hold its folder's name. Programs and libraries are known by their units instead. */
static RtsHash hash_made(const RtsBuildJob *job, const char *path)
{
    g_autofree char *file = g_build_filename(job->build->folder, path, NULL), *link = g_file_read_link(file, NULL);
    g_autoptr(GBytes) content = link != NULL ? g_bytes_new(link, strlen(link)) : rts_file_read(file, NULL);
    if (content == NULL || rts_bytes_contain(content, RTS_UNIT_TAG) || rts_is_libtool_script(content))
        return 0;
    return rts_hash_masked(0, content, job->work);
}

RtsHash rts_data_hash(const RtsSubject *subject, const RtsBuildJob *job, const RtsSources *after)
{
    const RtsSources *files = after != NULL ? after : job->sources;
    Survey survey = {subject, job, NULL};
    RtsHash hash = 0;
    for (guint i = 0; i < files->paths->len; i++) {
        const char *path = files->paths->pdata[i];
        gconstpointer content = g_hash_table_lookup(files->contents, path);
        const gboolean is_made = content != g_hash_table_lookup(job->sources->contents, path);
        if (!is_data(&survey, path, is_made) || (after == NULL && g_str_equal(path, subject->program)))
            continue;
        const RtsHash file_hash = after != NULL ? hash_made(job, path) : GPOINTER_TO_SIZE(content);
        if (file_hash != 0)
            hash = rts_hash_number(rts_hash_text(hash, path), file_hash);
    }
    if (survey.strings != NULL)
        g_string_free(survey.strings, TRUE);
    return hash;
}
