#include "harness/authoring/project.h"

#include <stdio.h>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "harness/subject/working_tree.h"

#define EMPTY_POOL                                                                       \
    "# One test a line: what follows the program's name, such as  -n 3 'a b' < in.txt\n" \
    "# The files that tests read go into inputs/. This test has no arguments:\n$PROGRAM\n"

/* The first of these files that a project has decides how it is built. */
static const struct {
    const char *file, *command;
} systems[] = {
    {"CMakeLists.txt", "cmake -S . -B _build && cmake --build _build"},
    {"configure", "./configure && make"},
    {"configure.ac", "autoreconf -i && ./configure && make"},
    {"GNUmakefile", "make"},
    {"Makefile", "make"},
    {"makefile", "make"},
};

static const char *find_build(const RtsProject *project)
{
    if (project->build != NULL)
        return *project->build != '\0' ? project->build : NULL;
    for (guint i = 0; i < G_N_ELEMENTS(systems); i++) {
        g_autofree char *path = g_build_filename(project->source, systems[i].file, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return systems[i].command;
    }
    return NULL;
}

static gboolean write_settings(const RtsProject *project, const char *program, const char *folder, GError **error)
{
    g_autofree char *source = project->base != NULL ? g_canonicalize_filename(project->source, NULL) : NULL;
    const char *const settings[][2] = {{"source", source},
                                       {"base", project->base},
                                       {"revisions", project->revisions},
                                       {"build", find_build(project)},
                                       {"program", program},
                                       {"cflags", project->cflags}};
    g_autoptr(GString) text = g_string_new("[subject]\n");
    for (guint i = 0; i < G_N_ELEMENTS(settings); i++) {
        if (settings[i][1] != NULL && strpbrk(settings[i][1], "\r\n") != NULL)
            return rts_fail(error, RTS_ERROR_USAGE, "'%s' must be one line", settings[i][0]);
        if (settings[i][1] != NULL)
            g_string_append_printf(text, "%s = %s\n", settings[i][0], settings[i][1]);
    }
    return rts_file_put(folder, "subject.conf", text->str, error);
}

static char *pool_of_inputs(const char *inputs, const char *each, GError **error)
{
    g_autoptr(GPtrArray) paths = rts_tree_list(inputs, error);
    if (paths == NULL)
        return NULL;
    GString *pool = g_string_new(NULL);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *file = g_build_filename(inputs, path, NULL);
        if (!g_file_test(file, G_FILE_TEST_IS_REGULAR) || path[0] == '.' || strstr(path, "/.") != NULL)
            continue;
        if (strpbrk(path, "\r\n") != NULL) {
            rts_warn("%s is left out, since its name has several lines", file);
            continue;
        }
        g_autofree char *operand = g_strconcat(path[0] == '-' ? "./" : "", path, NULL), *word = rts_pool_quote(operand);
        g_autoptr(GString) line = g_string_new(each);
        g_string_replace(line, "{}", word, 0);
        g_string_append_printf(pool, "#name %s\n%s\n", path, line->str);
    }
    return g_string_free(pool, FALSE);
}

static gboolean write_tests(const RtsProject *project, const char *folder, GError **error)
{
    g_autofree char *inputs = g_build_filename(folder, "inputs", NULL);
    if (project->inputs != NULL && !rts_working_tree_copy(project->inputs, folder, NULL, inputs, error))
        return FALSE;
    g_autofree char *pool = project->pool != NULL ? rts_text_read(project->pool, NULL, error)
                            : project->inputs != NULL
                                ? pool_of_inputs(inputs, project->each != NULL ? project->each : "< {}", error)
                                : g_strdup(EMPTY_POOL);
    return pool != NULL && rts_file_put(folder, "pool.txt", pool, error);
}

/* Low for a program that is named as the project is, and lies near its top. */
static guint unlikeliness(const char *program, const char *project)
{
    g_autofree char *name = g_path_get_basename(program);
    const gsize length = strlen(name);
    const gboolean is_namesake = g_ascii_strncasecmp(name, project, length) == 0 && !g_ascii_isalpha(project[length]);
    guint depth = 0;
    for (const char *c = program; *c != '\0'; c++)
        depth += *c == '/' && c[1] != '.';
    return depth + (is_namesake ? 0 : 100);
}

static const char *choose_program(const RtsProject *project, const RtsBuild *build, GError **error)
{
    g_autofree char *source = g_canonicalize_filename(project->source, NULL), *name = g_path_get_basename(source);
    const char *best = build->programs[0];
    for (char **program = build->programs; *program != NULL; program++)
        if (unlikeliness(*program, name) < unlikeliness(best, name))
            best = *program;
    if (best == NULL)
        rts_fail(error, RTS_ERROR_BUILD, "'%s' links no program; give a --build that makes one", find_build(project));
    else if (build->programs[1] != NULL)
        printf("Of the build's %u programs, $PROGRAM is %s; --program names another.\n", g_strv_length(build->programs),
               best);
    return best;
}

static gboolean take_ctest(const RtsBuild *build, const char *program, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = rts_tree_list(build->folder, error);
    for (guint i = 0; paths != NULL && i < paths->len; i++) {
        g_autofree char *name = g_path_get_basename(paths->pdata[i]), *parent = g_path_get_dirname(paths->pdata[i]);
        if (!g_str_equal(name, "CMakeCache.txt"))
            continue;
        g_autofree char *pool = rts_ctest_pool(build, parent, program, error);
        if (pool == NULL || *pool != '\0')
            return pool != NULL && rts_file_put(folder, "pool.txt", pool, error);
    }
    return paths != NULL;
}

/* Builds the base, and fills in what only a build shows. */
static gboolean complete(const RtsProject *project, const char *folder, GError **error)
{
    g_autoptr(RtsSubject) subject = rts_subject_open(folder, error);
    if (subject == NULL)
        return FALSE;
    g_free(subject->name);
    subject->name = g_strdup(project->source);
    const gboolean lacks_program = subject->build != NULL && project->program == NULL;
    if (lacks_program)
        *subject->program = '\0';
    g_autoptr(RtsBuilder) builder = rts_builder_new(subject, RTS_JOBS(project->jobs), error);
    if (builder == NULL || subject->build == NULL)
        return builder != NULL;
    const RtsBuild *build = rts_builder_base(builder);
    const char *program = lacks_program ? choose_program(project, build, error) : project->program;
    return program != NULL && write_settings(project, program, folder, error) &&
           (project->pool != NULL || project->inputs != NULL || take_ctest(build, program, folder, error));
}

static gboolean describe(const char *folder, GError **error)
{
    g_autoptr(RtsSubject) subject = rts_subject_open(folder, error);
    if (subject == NULL)
        return FALSE;
    g_autofree char *word = rts_pool_quote(folder);
    const guint tests = subject->pool->tests->len, versions = subject->variants->len;
    printf("Made %s, with %u test%s in pool.txt and %u version%s.\nIts build: %s\n", folder, tests,
           tests == 1 ? "" : "s", versions, versions == 1 ? "" : "s",
           subject->build != NULL ? subject->build : "every .c file, into one program");
    printf("Next: rtslab subject %s %s\n", versions == 0 ? "mutate" : "check", word);
    return TRUE;
}

gboolean rts_project_import(const RtsProject *project, const char *destination, GError **error)
{
    if (!g_file_test(project->source, G_FILE_TEST_IS_DIR))
        return rts_fail(error, RTS_ERROR_INPUT, "%s: no such folder", project->source);
    g_autoptr(RtsScratch) folder = rts_scratch_for(destination, error);
    if (folder == NULL)
        return FALSE;
    g_autofree char *src = g_build_filename(folder, "src", NULL),
                    *versions = g_build_filename(folder, "versions", NULL);
    const char *program = project->program == NULL && find_build(project) != NULL ? "unknown" : project->program;
    if ((project->base != NULL || rts_working_tree_copy(project->source, destination, NULL, src, error)) &&
        rts_folder_make(versions, error) && write_settings(project, program, folder, error) &&
        write_tests(project, folder, error) && complete(project, folder, error))
        return rts_scratch_commit(folder, destination, error) && describe(destination, error);
    rts_scratch_rename_in_error(folder, destination, error);
    return FALSE;
}
