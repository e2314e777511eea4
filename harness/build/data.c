/*
 * Any file counts as data, but for those that are there for the compiler, the build tools or people. Even one of those
 * counts if a string in the program or a test's command names it.
 */
#include "harness/build/data.h"

#include <fnmatch.h>

#include "core/files.h"
#include "harness/build/flags.h"
#include "harness/build/wrapper_log.h"

/* Patterns for "/path" and for names, in lower case. */
#define FOR_PEOPLE_PATHS "/doc/*|/docs/*|/man/*|/.git*|/.ci*|/debian/*"
#define FOR_PEOPLE                                                                                                     \
    "readme*|*.md|*.rst|*.texi|licen[cs]e*|copying*|copyright|authors*|changelog*|changes|changes.txt|news|news.txt|"  \
    "todo|todo.txt|notes|notes.txt|install|install.txt|thanks|contributing*|.git*|.clang-*|.editorconfig|.travis*|*~|" \
    "*.orig|*.rej|.*.sw[op]|.ds_store"
#define FOR_TOOLS                                                                                                     \
    "*.[chylo]|*.a|*makefile*|*.mk|cmakelists.txt|*.cmake|meson.build|configure|configure.ac|configure.in|*.am|*.m4|" \
    "*.[ch].in"
#define LEFT_BY_TOOLS_PATHS "*/cmakefiles/*|*/.deps/*|*/autom4te.cache/*"
#define LEFT_BY_TOOLS                                                                                                  \
    "*.[doa]|*.l[oa]|*.lai|*.gch|*.gcno|*.pc|config.log|config.status|config.cache|libtool|stamp-*|.dirstamp|*.ninja|" \
    ".ninja_*|cmakecache.txt|compile_commands.json|dartconfiguration.tcl"

typedef struct {
    const RtsSubject *subject;
    const RtsBuildJob *job;
    GString *strings; /* NULL until needed */
} Survey;

static void survey_clear(Survey *survey)
{
    if (survey->strings != NULL)
        g_string_free(survey->strings, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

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

static const GString *strings_of(Survey *survey)
{
    if (survey->strings != NULL)
        return survey->strings;
    survey->strings = g_string_new(" ");
    const GPtrArray *tests = survey->subject->pool != NULL ? survey->subject->pool->tests : &(GPtrArray){0},
                    *units = survey->job->build->units;
    for (guint i = 0; i < tests->len; i++)
        if (((const RtsTest *)tests->pdata[i])->command != NULL)
            g_string_append_printf(survey->strings, "%s\"", ((const RtsTest *)tests->pdata[i])->command);
    for (guint i = 0; i < units->len; i++)
        add_strings(survey->strings, ((const RtsUnit *)units->pdata[i])->text);
    return survey->strings;
}

/* Whether the word stands in a string or command, after one of the characters `before` and before one of `after`. */
static gboolean mentions(Survey *survey, const char *before, const char *word, const char *after)
{
    const GString *strings = strings_of(survey);
    const char *end = strings->str + strings->len;
    for (const char *c = strings->str + 1; (c = memmem(c, (gsize)(end - c), word, strlen(word))) != NULL; c++)
        if (strchr(before, c[-1]) != NULL && strchr(after, c[strlen(word)]) != NULL)
            return TRUE;
    return FALSE;
}

/* By its name; or by "%s.md", ".md" or "*.md", of which a name can be made; or, for a manual, by its folder. */
static gboolean is_named(Survey *survey, const char *rooted, gboolean is_in_manual)
{
    const char *name = strrchr(rooted, '/') + 1, *extension = strrchr(name, '.'), *ends = "\"'\\ ;|)&";
    g_autofree char *top = g_strndup(rooted + 1, strcspn(rooted + 1, "/"));
    g_autofree char *format = g_strconcat("%s", extension, NULL);
    return mentions(survey, "/\"", name, ends) || (is_in_manual && mentions(survey, "/\"", top, "/\"")) ||
           (extension != NULL && (mentions(survey, "\"*", extension, ends) || mentions(survey, "/\"", format, ends)));
}

static gboolean is_manual_page(const Survey *survey, const char *path)
{
    if (!rts_matches_any(path, "*.[1-9]"))
        return FALSE;
    g_autofree char *file = g_build_filename(survey->job->build->folder, path, NULL);
    g_autoptr(GBytes) content = rts_file_read(file, NULL);
    return content != NULL && (rts_bytes_contain(content, "\n.SH ") || rts_bytes_contain(content, "\n.Sh "));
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
    const gboolean is_in_manual = rts_matches_any(lower, FOR_PEOPLE_PATHS);
    const gboolean is_aside = is_in_manual || rts_matches_any(name, FOR_PEOPLE "|" FOR_TOOLS "|" LEFT_BY_TOOLS) ||
                              is_manual_page(survey, path);
    return !is_aside || is_named(survey, rooted, is_in_manual);
}

const char *rts_data_first_change(const RtsSubject *subject, const RtsBuildJob *job)
{
    g_auto(Survey) survey = {subject, job, NULL};
    for (guint i = 0; i < job->changes->len; i++)
        if (is_data(&survey, job->changes->pdata[i], FALSE))
            return job->changes->pdata[i];
    return NULL;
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
    g_auto(Survey) survey = {subject, job, NULL};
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

    return hash;
}
