/* An object's test plan as a pool. Test N of the plan is test N of the pool, whatever is wrong with it. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "harness/authoring/sir.h"
#include "harness/authoring/stimpl.h"
#include "harness/subject/pool.h"

#define INPUTS "../inputs/"

typedef struct {
    char *path;
    GStrv lines;
    guint first_line; /* its number in the file */
    char *inputs;
    GString *pool;
    GString *oracle;
} Plan;

static void plan_clear(Plan *plan)
{
    g_free(plan->path);
    g_strfreev(plan->lines);
    g_free(plan->inputs);
    g_string_free(plan->pool, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

/* The tests that a fault matrix lists after its lines "N listversions" and "N listtests". */
static GStrv read_matrix_tests(const char *path)
{
    g_auto(GStrv) lines = rts_text_read_lines(path, NULL);
    const guint length = lines != NULL ? g_strv_length(lines) : 0;
    const gulong count = length > 2 && strstr(lines[1], "listtests") != NULL ? strtoul(lines[1], NULL, 10) : 0;
    if (count == 0 || count >= length - 2 || !g_str_has_prefix(lines[count + 2], "unitest"))
        return NULL;
    if (g_regex_match_simple("^\\s*test\\s*(case)?\\s*[01]\\s*$", lines[2], G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return NULL; /* some matrices only number their tests */
    g_autoptr(GStrvBuilder) tests = g_strv_builder_new();
    for (gulong i = 0; i < count; i++)
        g_strv_builder_add(tests, lines[i + 2]);
    return g_strv_builder_end(tests);
}

/* Takes the file with the most tests among those that match. */
static void take_largest(Plan *plan, const char *folder, const char *pattern, gboolean is_matrix)
{
    g_autoptr(GPtrArray) names = rts_folder_list(folder, NULL);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        if (!g_pattern_match_simple(pattern, names->pdata[i]))
            continue;
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_auto(GStrv) lines = is_matrix ? read_matrix_tests(path) : rts_text_read_lines(path, NULL);
        if (lines != NULL && (plan->lines == NULL || g_strv_length(lines) > g_strv_length(plan->lines))) {
            g_free(plan->path);
            g_strfreev(plan->lines);
            plan->path = g_steal_pointer(&path);
            plan->lines = g_steal_pointer(&lines);
            plan->first_line = is_matrix ? 3 : 1;
        }
    }
}

static gboolean find_plan(const RtsImport *import, const char *release, Plan *plan, GError **error)
{
    if (import->plan != NULL) {
        plan->path = g_strdup(import->plan);
        plan->lines = rts_text_read_lines(plan->path, error);
        return plan->lines != NULL;
    }
    g_autofree char *plans = g_build_filename(import->object, "testplans.alt", release, NULL);
    g_autofree char *info = g_build_filename(import->object, "info", release, NULL);
    take_largest(plan, plans, "universe", FALSE);
    if (plan->lines == NULL)
        take_largest(plan, plans, "*universe", FALSE);
    if (plan->lines == NULL)
        take_largest(plan, info, "fault-matrix*", TRUE);
    if (plan->lines == NULL)
        rts_fail(error, RTS_ERROR_INPUT, "%s has no universe, and no fault matrix in %s lists tests; use --plan", plans,
                 info);
    return plan->lines != NULL;
}

/* SIR's scripts run beside inputs/, so a pattern such as ../inputs/a*.dat is the only kind that matches anything. */
static void expand_pattern(const Plan *plan, GString *line, const char *word)
{
    g_autofree char *unquoted = g_strconcat(" ", word, NULL);
    if (!g_str_has_prefix(word, INPUTS) || strpbrk(word, "*?") == NULL || strstr(line->str, unquoted) == NULL)
        return;
    g_autofree char *pattern = g_build_filename(plan->inputs, word + strlen(INPUTS), NULL);
    g_autoptr(GString) files = g_string_new(NULL);
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    for (gsize i = 0; i < found.gl_pathc; i++) {
        g_autofree char *file = g_build_filename(INPUTS, found.gl_pathv[i] + strlen(plan->inputs), NULL);
        g_autofree char *quoted = rts_pool_quote(file);
        g_string_append_printf(files, " %s", quoted);
    }
    globfree(&found);
    g_string_replace(line, unquoted, files->str, 0);
}

/* Adds the test as plain words if it can be, or else leaves it to the shell, as SIR does. */
static void add_arguments(const Plan *plan, const char *arguments, guint number)
{
    g_autoptr(GString) line = g_string_new(" ");
    g_string_append(line, arguments);
    g_autoptr(GError) cause = NULL;
    g_autoptr(RtsTest) test = rts_test_parse(line->str, &cause);
    if (test != NULL && test->input != NULL && !g_path_is_absolute(test->input)) {
        g_autofree char *input = g_build_filename(plan->inputs, test->input, NULL);
        if (!g_file_test(input, G_FILE_TEST_EXISTS))
            rts_fail(&cause, RTS_ERROR_INPUT, "no input file '%s'", test->input);
    }
    if (cause != NULL)
        rts_warn("%s:%u: left to the shell: %s", plan->path, number, cause->message);
    for (guint i = 0; test != NULL && test->arguments != NULL && test->arguments[i] != NULL; i++)
        expand_pattern(plan, line, test->arguments[i]);
    const char *words = g_strchug(line->str);
    g_string_append_printf(plan->pool, "%s%s\n", cause != NULL || strchr("#", *words) != NULL ? "$PROGRAM " : "",
                           words);
}

static void compare_file(const Plan *plan, const char *file)
{
    g_autofree char *item = g_strconcat(", file:", file, ",", NULL), *items = g_strconcat(plan->oracle->str, ",", NULL);
    if (strstr(items, item) == NULL)
        g_string_append_printf(plan->oracle, ", file:%s", file);
}

/* SIR compares whatever a test puts in ../outputs. Such files go to the working directory, under a few names. */
static void redirect_outputs(const Plan *plan, GString *arguments)
{
    const char *start = NULL;
    for (guint count = 1; (start = strstr(arguments->str, "../outputs/")) != NULL; count++) {
        g_autofree char *old = g_strndup(start, strcspn(start, " \t'\";")), *new = g_strdup_printf("output%u", count);
        g_string_replace(arguments, old, new, 0);
        compare_file(plan, new);
    }
}

static gboolean add_stimpl(const Plan *plan, const char *line, guint number, GError **error)
{
    g_autoptr(RtsStimpl) test = rts_stimpl_parse(line, error);
    if (test == NULL) {
        g_prefix_error(error, "%s:%u: ", plan->path, number);
        return FALSE;
    }
    for (guint i = 0; i < test->files->len; i++)
        compare_file(plan, test->files->pdata[i]);
    redirect_outputs(plan, test->arguments);
    if (test->comment != NULL)
        g_string_append_printf(plan->pool, "#name %s\n", test->comment);
    if (test->before->len == 0 && test->after->len == 0)
        add_arguments(plan, test->arguments->str, number);
    else
        g_string_append_printf(plan->pool, "%s$PROGRAM%s; status=$?; %sexit $status\n", test->before->str,
                               test->arguments->str, test->after->str);
    return TRUE;
}

static gboolean add_tests(const Plan *plan, GError **error)
{
    const gboolean is_stimpl = plan->lines[0] != NULL && rts_stimpl_recognise(plan->lines[0]);
    for (guint i = 0; plan->lines[i] != NULL; i++) {
        const char *line = plan->lines[i];
        if (!is_stimpl)
            add_arguments(plan, line, plan->first_line + i);
        else if (line[strspn(line, " \t")] != '\0' && !add_stimpl(plan, line, plan->first_line + i, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean copy_if_there(const char *object, const char *path, const char *to, GError **error)
{
    g_autofree char *from = g_build_filename(object, path, NULL);
    return !g_file_test(from, G_FILE_TEST_IS_DIR) || rts_tree_copy(from, to, error);
}

gboolean rts_sir_write_tests(const RtsImport *import, const char *release, const char *subject, GString *oracle,
                             GError **error)
{
    g_auto(Plan) plan = {.first_line = 1,
                         .inputs = g_build_filename(subject, "inputs", NULL),
                         .pool = g_string_new(NULL),
                         .oracle = oracle};
    g_autofree char *scripts = g_build_filename(plan.inputs, RTS_STIMPL_SCRIPTS, NULL);
    return find_plan(import, release, &plan, error) && copy_if_there(import->object, "inputs", plan.inputs, error) &&
           copy_if_there(import->object, "testplans.alt/" RTS_STIMPL_SCRIPTS, scripts, error) &&
           add_tests(&plan, error) && rts_file_put(subject, "pool.txt", plan.pool->str, error) &&
           rts_sir_write_suites(import, plan.lines, subject, error);
}
