#include "harness/authoring/project.h"

#include <stdio.h>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "harness/authoring/build_systems.h"
#include "harness/runners/listing.h"
#include "harness/subject/git.h"
#include "harness/subject/variant.h"
#include "harness/subject/working_tree.h"

#define POOL_HELP                                                                        \
    "# One test a line: what follows the program's name, such as  -n 3 'a b' < in.txt\n" \
    "# The files that tests read go into inputs/. A test without arguments is the line $PROGRAM.\n"

typedef struct {
    const RtsProject *project;
    const char *folder;   /* that is to become the subject */
    const char *sources;  /* the base's */
    GString *notes;       /* for the user, on what was found and chosen */
    gboolean from_newest; /* a chain's newest commit stands in for the base */
} Import;

/* What one recipe gave. */
typedef struct {
    const RtsRecipe *recipe;
    char *program; /* or NULL */
    guint programs, tests, units;
    gboolean foreign; /* some program has code that is not our C */
} Attempt;

static gboolean stays_in_git(const RtsProject *project)
{
    return project->base != NULL || project->commits != NULL;
}

static gboolean write_settings(const Import *import, const RtsRecipe *recipe, const char *program, GError **error)
{
    const RtsProject *project = import->project;
    g_autofree char *source = g_canonicalize_filename(project->source, NULL);
    const char *const settings[][2] = {
        {"source", stays_in_git(project) ? source : NULL},
        {"repository", !stays_in_git(project) && rts_git_tracks(source) ? source : NULL},
        {"commits", project->commits},
        {"base", project->base},
        {"revisions", project->revisions},
        {"build", recipe->build},
        {"tests", recipe->runner != RTS_RUNNER_NONE ? rts_runner_names()[recipe->runner] : NULL},
        {"list-tests", project->list_tests},
        {"program", program},
        {"cflags", project->cflags},
    };
    g_autoptr(GString) text = g_string_new("[subject]\n");
    for (guint i = 0; i < G_N_ELEMENTS(settings); i++) {
        if (settings[i][1] != NULL && strpbrk(settings[i][1], "\r\n") != NULL)
            return rts_fail(error, RTS_ERROR_USAGE, "'%s' must be one line", settings[i][0]);
        if (settings[i][1] != NULL)
            g_string_append_printf(text, "%s = %s\n", settings[i][0], settings[i][1]);
    }
    return rts_file_put(import->folder, "subject.conf", text->str, error);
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

static gboolean write_pool(const Import *import, GError **error)
{
    const RtsProject *project = import->project;
    g_autofree char *inputs = g_build_filename(import->folder, "inputs", NULL);
    g_autofree char *pool = project->pool != NULL ? rts_text_read(project->pool, NULL, error)
                            : project->inputs != NULL
                                ? pool_of_inputs(inputs, project->each != NULL ? project->each : "< {}", error)
                                : g_strdup(POOL_HELP "$PROGRAM\n");
    return pool != NULL && rts_file_put(import->folder, "pool.txt", pool, error);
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

static char *choose_program(const RtsProject *project, char *const *programs)
{
    g_autofree char *source = g_canonicalize_filename(project->source, NULL), *name = g_path_get_basename(source);
    const char *best = programs[0];
    for (; *programs != NULL; programs++)
        if (unlikeliness(*programs, name) < unlikeliness(best, name))
            best = *programs;
    return g_strdup(best);
}

static gboolean is_listed(const Import *import, const RtsRecipe *recipe)
{
    return recipe->runner != RTS_RUNNER_NONE || import->project->list_tests != NULL;
}

static RtsSubject *open_with(const Import *import, const RtsRecipe *recipe, GError **error)
{
    const RtsProject *project = import->project;
    const gboolean lacks_program = recipe->build != NULL && project->program == NULL;
    g_autofree char *pool = g_build_filename(import->folder, "pool.txt", NULL);
    rts_tree_remove(pool);
    if (!write_settings(import, recipe, lacks_program ? "unknown" : project->program, error) ||
        (!is_listed(import, recipe) && !write_pool(import, error)))
        return NULL;
    RtsSubject *subject = rts_subject_open(import->folder, error);
    if (subject != NULL && lacks_program)
        *subject->program = '\0';
    if (subject != NULL && import->from_newest) {
        gpointer *newest = &subject->variants->pdata[subject->variants->len - 1], base = subject->base;
        subject->base = *newest;
        *newest = base;
    }
    if (subject != NULL) {
        g_free(subject->name);
        subject->name = g_strdup(project->source);
    }
    return subject;
}

/* Builds the base, and fills in what only a build shows. */
static gboolean try_recipe(const Import *import, Attempt *attempt, GError **error)
{
    g_autoptr(RtsSubject) subject = open_with(import, attempt->recipe, error);
    g_autoptr(RtsBuilder) builder =
        subject != NULL ? rts_builder_new(subject, RTS_JOBS(import->project->jobs), error) : NULL;
    if (builder == NULL)
        return FALSE;
    const RtsBuild *build = rts_builder_base(builder);
    g_autoptr(RtsPool) listed =
        subject->pool == NULL ? rts_pool_list(subject, build, NULL, RTS_JOBS(import->project->jobs), error) : NULL;
    if (subject->pool == NULL && listed == NULL)
        return FALSE;
    attempt->tests = (listed != NULL ? listed : subject->pool)->tests->len;
    attempt->units = build->units->len;
    for (guint i = 0; i < build->files->len; i++)
        attempt->foreign |= ((const RtsBuiltFile *)build->files->pdata[i])->foreign;
    attempt->programs = build->programs != NULL ? g_strv_length(build->programs) : 0;
    attempt->program = import->project->program != NULL || attempt->recipe->build == NULL
                           ? g_strdup(import->project->program)
                           : choose_program(import->project, build->programs);
    return TRUE;
}

static gboolean has_given_tests(const RtsProject *project)
{
    return project->pool != NULL || project->inputs != NULL || project->list_tests != NULL;
}

/* The first recipe with tests, or else the first that builds. If none does, the first one's error counts. */
static gboolean choose_recipe(const Import *import, const GArray *recipes, Attempt *chosen, GError **error)
{
    g_autoptr(GError) failure = NULL;
    for (guint i = 0; i < recipes->len; i++) {
        Attempt attempt = {.recipe = &g_array_index(recipes, RtsRecipe, i)};
        if ((chosen->recipe != NULL && attempt.recipe->runner == RTS_RUNNER_NONE) ||
            !try_recipe(import, &attempt, failure == NULL ? &failure : NULL))
            continue;
        const gboolean has_tests = attempt.recipe->runner != RTS_RUNNER_NONE && attempt.tests > 0;
        if (chosen->recipe != NULL && !has_tests) {
            g_free(attempt.program);
            continue;
        }
        g_free(chosen->program);
        *chosen = attempt;
        if (has_tests || has_given_tests(import->project))
            return TRUE;
    }
    if (chosen->recipe != NULL && failure != NULL)
        rts_warn("the tests may be in a build that failed: %s", failure->message);
    else if (chosen->recipe == NULL)
        g_propagate_error(error, g_steal_pointer(&failure));
    return chosen->recipe != NULL;
}

static void note_other_languages(const Import *import, const Attempt *attempt)
{
    g_autoptr(GPtrArray) paths = rts_tree_list(import->sources, NULL);
    guint count = 0;
    for (guint i = 0; paths != NULL && i < paths->len; i++)
        count += g_regex_match_simple("\\.(cc|cpp|cxx|c\\+\\+|C)$", paths->pdata[i], G_REGEX_RAW, 0) ? 1 : 0;
    if (count > 0 && attempt->foreign)
        g_string_append_printf(import->notes,
                               "%s C++, which rtslab does not analyse: a change to it selects every test that loads its"
                               " program.\n",
                               attempt->units == 0 ? "This project is in" : "Some of this project is in");
}

/* A program that the build happens to make is no test, so the pool is left empty unless the user named that program. */
static gboolean write_without_runner(const Import *import, Attempt *attempt, GError **error)
{
    const RtsProject *project = import->project;
    const RtsRecipe recipe = {attempt->recipe->build, RTS_RUNNER_NONE};
    if (recipe.build != NULL && attempt->program == NULL)
        return rts_fail(error, RTS_ERROR_BUILD, "'%s' makes no program and no tests; give a --build that does",
                        recipe.build);
    if (project->list_tests != NULL && attempt->tests == 0)
        return rts_fail(error, RTS_ERROR_INPUT, "'%s' prints no test", project->list_tests);
    if (project->program == NULL && attempt->programs > 1)
        g_string_append_printf(import->notes, "Of the build's %u programs, $PROGRAM is %s; --program names another.\n",
                               attempt->programs, attempt->program);
    if (!has_given_tests(project)) {
        attempt->tests = recipe.build == NULL || project->program != NULL ? 1 : 0;
        g_string_append(import->notes,
                        "No tests were found. Write them into pool.txt, or give --inputs DIR, --pool FILE,"
                        " --list-tests COMMAND, or a --build that turns them on.\n");
        if (!rts_file_put(import->folder, "pool.txt", attempt->tests > 0 ? POOL_HELP "$PROGRAM\n" : POOL_HELP, error))
            return FALSE;
    }
    return write_settings(import, &recipe, attempt->program, error);
}

static void note_result(const Import *import, const Attempt *attempt, gboolean has_runner, const char *destination)
{
    g_autofree char *word = rts_pool_quote(destination);
    g_string_append_printf(import->notes, "Made %s, with %u test%s from %s.\nIts build: %s\n", destination,
                           attempt->tests, attempt->tests == 1 ? "" : "s",
                           has_runner                            ? rts_runner_names()[attempt->recipe->runner]
                           : import->project->list_tests != NULL ? "list-tests"
                                                                 : "pool.txt",
                           attempt->recipe->build != NULL ? attempt->recipe->build : "every .c file, into one program");
    if (import->project->revisions != NULL)
        g_string_append(import->notes,
                        "Each revision is compared with the one base. To set each commit against its parent,"
                        " use --commits.\n");
    if (attempt->tests > 0)
        g_string_append_printf(
            import->notes, "Next: rtslab subject %s %s\n",
            import->project->revisions == NULL && import->project->commits == NULL ? "mutate" : "check", word);
}

static gboolean complete(const Import *import, const char *destination, GError **error)
{
    const RtsProject *project = import->project;
    g_autoptr(GArray) recipes = rts_recipes_find(import->sources, project->build, !has_given_tests(project));
    if (recipes->len == 0)
        g_array_append_val(recipes, (RtsRecipe){0});
    for (guint i = 0; has_given_tests(project) && i < recipes->len; i++)
        g_array_index(recipes, RtsRecipe, i).runner = RTS_RUNNER_NONE;
    Attempt attempt = {0};
    const gboolean chosen = choose_recipe(import, recipes, &attempt, error);
    G_GNUC_UNUSED g_autofree char *program = attempt.program;
    if (!chosen)
        return FALSE;
    const gboolean has_runner = attempt.recipe->runner != RTS_RUNNER_NONE && attempt.tests > 0;
    if (has_runner ? !write_settings(import, attempt.recipe, project->program, error)
                   : !write_without_runner(import, &attempt, error))
        return FALSE;
    note_other_languages(import, &attempt);
    note_result(import, &attempt, has_runner, destination);
    return TRUE;
}

/* With a revision as the base, the sources are needed only to find the build. */
static gboolean write_sources(const Import *import, const char *destination, GError **error)
{
    const RtsProject *project = import->project;
    if (!stays_in_git(project))
        return rts_working_tree_copy(project->source, destination, NULL, import->sources, error);
    g_autoptr(GPtrArray) commits = g_ptr_array_new_with_free_func((GDestroyNotify)rts_variant_free);
    RtsVariant *base = project->commits != NULL ? rts_chain_find(project->source, project->commits, commits, error)
                                                : rts_revision_find(project->source, project->base, error);
    const RtsVariant *built = base != NULL && import->from_newest ? commits->pdata[commits->len - 1] : base;
    const gboolean written =
        built != NULL && rts_git_write(project->source, built->origin.commit, import->sources, error);
    g_clear_pointer(&base, rts_variant_free);
    return written;
}

/* Today's way to build and test mostly suits older commits too, but theirs seldom suits today's. */
static gboolean complete_chain(Import import, const char *destination, GError **error)
{
    g_autoptr(GError) cause = NULL;
    import.from_newest = TRUE;
    if (write_sources(&import, destination, &cause) && complete(&import, destination, &cause))
        return TRUE;
    rts_tree_remove(import.sources);
    import.from_newest = FALSE;
    if (g_error_matches(cause, RTS_ERROR, RTS_ERROR_BUILD) && write_sources(&import, destination, NULL) &&
        complete(&import, destination, NULL))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}

gboolean rts_project_import(const RtsProject *project, const char *destination, GError **error)
{
    if (!g_file_test(project->source, G_FILE_TEST_IS_DIR))
        return rts_fail(error, RTS_ERROR_INPUT, "%s: no such folder", project->source);
    g_autoptr(RtsScratch) folder = rts_scratch_for(destination, error);
    g_autoptr(RtsScratch) aside = folder != NULL ? rts_scratch_new(error) : NULL;
    if (aside == NULL)
        return FALSE;
    g_autofree char *sources = g_build_filename(stays_in_git(project) ? aside : folder, "src", NULL);
    g_autofree char *versions = g_build_filename(folder, "versions", NULL);
    g_autofree char *inputs = g_build_filename(folder, "inputs", NULL);
    g_autoptr(GString) notes = g_string_new(NULL);
    const Import import = {project, folder, sources, notes, FALSE};
    const gboolean is_chain = project->commits != NULL;
    if ((!is_chain && !write_sources(&import, destination, error)) || !rts_folder_make(versions, error) ||
        (project->inputs != NULL && !rts_working_tree_copy(project->inputs, folder, NULL, inputs, error)) ||
        !(is_chain ? complete_chain(import, destination, error) : complete(&import, destination, error))) {
        rts_scratch_rename_in_error(folder, destination, error);
        return FALSE;
    }
    return rts_scratch_commit(folder, destination, error) && fputs(notes->str, stdout) >= 0;
}
