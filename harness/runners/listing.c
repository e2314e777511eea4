#include "harness/runners/listing.h"

#include "core/error.h"
#include "core/text.h"
#include "harness/runners/cases.h"
#include "harness/runners/lister.h"

/* Without inputs/, the tests run at the top of the build, where the command has run. */
static gboolean list_by_command(const RtsLister *lister, GError **error)
{
    const char *folder = lister->build->folder;
    g_autofree char *path = g_build_filename(folder, RTS_LISTED_FILE, NULL), *text = rts_text_read(path, NULL, error);
    char *printed = text != NULL ? strchr(text, '\n') : NULL;
    if (printed == NULL || printed[strspn(printed, " \t\r\n")] == '\0')
        return text != NULL;
    *printed = '\0';
    g_autoptr(GString) output = g_string_new(printed + 1);
    g_string_replace(output, text, folder, 0); /* the build may be a copy of the one that listed */
    g_auto(GStrv) lines = g_regex_split_simple("\r?\n", output->str, G_REGEX_RAW, 0);
    g_autoptr(RtsPool) parsed = rts_pool_parse(lister->pool->path, lines, error);
    if (parsed == NULL)
        return FALSE;
    for (guint i = 0; i < parsed->tests->len; i++) {
        RtsTest *test = parsed->tests->pdata[i];
        test->name = test->name != NULL ? test->name : g_strstrip(g_strdup(lines[test->line - 1]));
        test->directory = lister->subject->inputs == NULL ? g_strdup(folder) : NULL;
    }
    g_ptr_array_extend_and_steal(lister->pool->tests, g_ptr_array_ref(parsed->tests));
    g_ptr_array_extend_and_steal(lister->pool->groups, g_ptr_array_ref(parsed->groups));
    return TRUE;
}

static void replace_in(char **text, const char *folder, const char *mark)
{
    if (*text == NULL || strstr(*text, folder) == NULL)
        return;
    GString *marked = g_string_new(*text);
    g_string_replace(marked, folder, mark, 0);
    g_free(*text);
    *text = g_string_free(marked, FALSE);
}

static void mark_folder(RtsTest *test, const char *folder)
{
    char **const texts[] = {&test->input, &test->command, &test->program, &test->directory};
    for (guint i = 0; i < G_N_ELEMENTS(texts); i++)
        replace_in(texts[i], folder, RTS_BUILD_FOLDER);
    const GStrv lists[] = {test->arguments, test->environment};
    for (guint i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char **word = lists[i]; word != NULL && *word != NULL; word++)
            replace_in(word, folder, RTS_BUILD_FOLDER);
    replace_in(&test->name, folder, ".");
}

/* Runners allow one name in several folders or suites. The second is "NAME #2". */
static void make_names_unique(const RtsPool *pool)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < pool->tests->len; i++) {
        RtsTest *test = pool->tests->pdata[i];
        test->runner_name = g_strdup(test->name);
        for (guint count = 0; (count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, test->name))) > 0;) {
            g_autofree char *taken = test->name;
            g_hash_table_insert(counts, g_strdup(taken), GUINT_TO_POINTER(count + 1));
            test->name = g_strdup_printf("%s #%u", taken, count + 1);
        }
        g_hash_table_insert(counts, g_strdup(test->name), GUINT_TO_POINTER(1));
    }
}

RtsPool *rts_pool_list(const RtsSubject *subject, const RtsBuild *build, const GPtrArray *base_names, RtsJobs jobs,
                       GError **error)
{
    static gboolean (*const listers[])(const RtsLister *, GError **) = {
        [RTS_RUNNER_NONE] = list_by_command,   [RTS_RUNNER_CTEST] = rts_list_ctest, [RTS_RUNNER_MESON] = rts_list_meson,
        [RTS_RUNNER_AUTOMAKE] = rts_list_held, [RTS_RUNNER_MAKE] = rts_list_held,
    };
    g_autoptr(RtsPool) pool =
        rts_pool_new(subject->runner != RTS_RUNNER_NONE ? rts_runner_names()[subject->runner] : "list-tests");
    pool->folder = g_strdup(".");
    g_autoptr(GError) cause = NULL;
    if (!listers[subject->runner](&(RtsLister){subject, build, pool}, &cause)) {
        rts_fail(error, RTS_ERROR_BUILD, "%s: the tests cannot be listed: %s", subject->name, cause->message);
        return NULL;
    }
    for (guint i = 0; i < pool->tests->len; i++)
        mark_folder(pool->tests->pdata[i], build->folder);
    make_names_unique(pool);
    return rts_cases_split(pool, subject, build, base_names, jobs, error) ? g_steal_pointer(&pool) : NULL;
}

/* The shell does not tell when a command fails early in a pipeline, but the command does. */
static void warn_of_listing_errors(const RtsSubject *subject, const RtsBuild *base)
{
    g_autofree char *path = g_build_filename(base->folder, RTS_LISTING_ERRORS_FILE, NULL);
    g_autofree char *said = rts_text_read(path, NULL, NULL);
    if (said != NULL && *g_strstrip(said) != '\0')
        rts_warn("%s: tests may be missing, since list-tests said: %.1000s", subject->name, said);
}

RtsPool *rts_pool_list_base(const RtsSubject *subject, const RtsBuild *base, const GPtrArray *base_names, RtsJobs jobs,
                            GError **error)
{
    g_autoptr(RtsPool) pool = rts_pool_list(subject, base, base_names, jobs, error);
    warn_of_listing_errors(subject, base);
    if (pool == NULL || pool->tests->len > 0)
        return g_steal_pointer(&pool);
    rts_fail(error, RTS_ERROR_INPUT, "%s: %s finds no test in the base's build; does 'build' turn the tests on?",
             subject->name, pool->path);
    return NULL;
}
