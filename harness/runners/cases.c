/*
 * A case is its program's test with a few more variables, so whatever script or runner wraps the program still does.
 * GoogleTest has a filter of its own. For the others, and for all listing, runtime/filter.c is preloaded: a program
 * that would run its cases then writes their names to a file. Nothing is read from sources.
 */
#include "harness/runners/cases.h"

#include "core/embed.h"
#include "core/error.h"
#include "core/files.h"
#include "core/tool.h"
#include "harness/execution/runner.h"
#include "harness/runners/runtime/filter.h"
#include "techniques/findings.h"

RTS_EMBED(filter_library, RTS_BUILD "/harness/runners/runtime/filter.so");

typedef enum { NO_FRAMEWORK, GOOGLETEST, FILTERED } Framework;

typedef struct {
    char *name;
    char *program; /* within the build, or NULL */
    char *group;   /* Check's test case, if all of this name are in one; else NULL */
} Case;

/* A test that may have cases. */
typedef struct {
    guint test;
    Framework framework;
    GPtrArray *cases;  /* Case; none if it stays whole */
    GHashTable *named; /* the same by name */
    guint first_run;   /* among the trial runs */
} Program;

typedef struct {
    RtsPool *pool;
    const RtsSubject *subject;
    const RtsBuild *build;
    RtsJobs jobs;
    char *library;
    GPtrArray *programs;
} Splitter;

#define TEST(pool, index) ((RtsTest *)(pool)->tests->pdata[index])
#define CASE(program, index) ((const Case *)(program)->cases->pdata[index])

static void case_free(gpointer data)
{
    Case *one = data;
    g_free(one->name);
    g_free(one->program);
    g_free(one->group);
    g_free(one);
}

static void program_free(gpointer data)
{
    Program *program = data;
    g_hash_table_unref(program->named);
    g_ptr_array_unref(program->cases);
    g_free(program);
}

static void add_case(const Program *program, const char *name, const char *path, const char *group)
{
    Case *known = g_hash_table_lookup(program->named, name);
    if (known == NULL) {
        known = g_memdup2(&(Case){g_strdup(name), g_strdup(path), g_strdup(group)}, sizeof(Case));
        g_ptr_array_add(program->cases, known);
        g_hash_table_insert(program->named, known->name, known);
    } else if (g_strcmp0(known->group, group) != 0) {
        g_clear_pointer(&known->group, g_free);
    }
}

static Framework framework_of_file(const char *path)
{
    static const struct {
        const char *symbol;
        Framework framework;
    } signs[] = {{"_ZN7testing8UnitTest3RunEv", GOOGLETEST},
                 {"_cmocka_run_group_tests", FILTERED},
                 {"_tcase_add_test", FILTERED},
                 {"UnityConcludeTest", FILTERED}};
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    const gsize size = file != NULL ? g_mapped_file_get_length(file) : 0;
    for (guint i = 0; size > 0 && i < G_N_ELEMENTS(signs); i++)
        if (memmem(g_mapped_file_get_contents(file), size, signs[i].symbol, strlen(signs[i].symbol)) != NULL)
            return signs[i].framework;
    return NO_FRAMEWORK;
}

/* All that a test's command says. */
static char *words_of(const RtsSubject *subject, const RtsTest *test)
{
    g_autofree char *arguments = test->arguments != NULL ? g_strjoinv(" ", test->arguments) : g_strdup(test->command);
    g_autofree char *variables = test->environment != NULL ? g_strjoinv(" ", test->environment) : NULL;
    return g_strjoin(" ", test->program != NULL ? test->program : "", arguments,
                     test->program == NULL ? subject->program : "", variables, NULL);
}

/* A test is tried if its command names a program that has a framework in it. Libtool keeps that in another folder. */
static Framework framework_of_test(const Splitter *splitter, const RtsTest *test, GHashTable *files)
{
    g_autofree char *text = words_of(splitter->subject, test);
    if (g_regex_match_simple("gtest_filter|GTEST_FILTER|CK_RUN_|CMOCKA_(TEST|SKIP)_FILTER", text, G_REGEX_RAW, 0))
        return NO_FRAMEWORK; /* the project has split it */
    g_auto(GStrv) words = g_strsplit_set(text, " \t\n/'\";&|()<>=`", -1);
    for (char **word = words; *word != NULL; word++) {
        for (const GSList *item = g_hash_table_lookup(files, *word); item != NULL; item = item->next) {
            g_autofree char *path = g_build_filename(splitter->build->folder, item->data, NULL);
            const Framework framework = framework_of_file(path);
            if (framework != NO_FRAMEWORK)
                return framework;
        }
    }
    return NO_FRAMEWORK;
}

/* From the last part of a path to the paths of the build's programs and libraries that end so. */
static GHashTable *index_files(const RtsBuild *build)
{
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_slist_free);
    for (guint i = 0; i < build->files->len; i++) {
        const RtsBuiltFile *file = build->files->pdata[i];
        char *slash = strrchr(file->path, '/'), *name = slash != NULL ? slash + 1 : file->path;
        GSList *paths = g_hash_table_lookup(files, name);
        if (paths == NULL && (file->units != NULL || file->foreign))
            g_hash_table_insert(files, name, g_slist_append(NULL, file->path));
        else if (file->units != NULL || file->foreign)
            paths->next = g_slist_prepend(paths->next, file->path);
    }
    return files;
}

/* A rule about the whole output or an expected failure holds for no single case, and others need all of a setup. */
static RtsTestSet *find_divisible(const RtsPool *pool)
{
    RtsTestSet *divisible = rts_test_set_new(pool->tests->len);
    rts_test_set_fill(divisible);
    for (guint i = 0; i < pool->tests->len; i++) {
        const RtsTest *test = TEST(pool, i);
        if (test->rules.expects_failure || test->rules.pass_pattern != NULL)
            rts_test_set_remove(divisible, i);
        for (guint j = 0; test->setups != NULL && j < test->setups->len; j++)
            rts_test_set_remove(divisible, g_array_index(test->setups, RtsSetup, j).test);
    }
    return divisible;
}

static void find_programs(const Splitter *splitter, const GPtrArray *base_names)
{
    g_autoptr(GHashTable) files = index_files(splitter->build), in_base = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; base_names != NULL && i < base_names->len; i++)
        g_hash_table_add(in_base, base_names->pdata[i]);
    g_autoptr(RtsTestSet) divisible = find_divisible(splitter->pool);
    for (guint i = 0; i < splitter->pool->tests->len; i++) {
        const RtsTest *test = TEST(splitter->pool, i);
        if (!rts_test_set_contains(divisible, i) || g_hash_table_contains(in_base, test->name))
            continue;
        const Framework framework = framework_of_test(splitter, test, files);
        if (framework == NO_FRAMEWORK)
            continue;
        const Program program = {i, framework, g_ptr_array_new_with_free_func(case_free),
                                 g_hash_table_new(g_str_hash, g_str_equal), 0};
        g_ptr_array_add(splitter->programs, g_memdup2(&program, sizeof program));
    }
}

/* It lies in the cache, so that a case's environment is the same from call to call. */
static char *install_library(GError **error)
{
    const gsize size = (gsize)(filter_library_end - filter_library);
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "rtslab", NULL);
    g_autofree char *path =
        g_strdup_printf("%s/filter-%016" G_GINT64_MODIFIER "x.so", folder, rts_hash_bytes(0, filter_library, size));
    const gboolean is_there =
        g_file_test(path, G_FILE_TEST_EXISTS) ||
        (rts_folder_make(folder, error) && g_file_set_contents(path, filter_library, (gssize)size, error));
    return is_there ? g_steal_pointer(&path) : NULL;
}

/* A copy of the program's test that runs the cases which the mode and the text choose. */
static RtsTest *filtered(const Splitter *splitter, const Program *program, char mode, const char *text)
{
    RtsTest *test = rts_test_copy(TEST(splitter->pool, program->test));
    g_autoptr(GStrvBuilder) variables = g_strv_builder_new();
    const char *preloaded = "";
    for (char **variable = test->environment; variable != NULL && *variable != NULL; variable++) {
        g_strv_builder_add(variables, *variable);
        if (g_str_has_prefix(*variable, "LD_PRELOAD="))
            preloaded = strchr(*variable, '=') + 1;
    }
    if (program->framework == GOOGLETEST && mode != RTS_FILTER_LIST) {
        g_autofree char *filter = g_strconcat("GTEST_FILTER=", mode == RTS_FILTER_BUT ? "-" : "", text, NULL);
        g_strv_builder_add(variables, g_strdelimit(filter, "\n", ':'));
        test->case_variables = 1;
    } else {
        g_autofree char *preload =
            g_strconcat("LD_PRELOAD=", preloaded, *preloaded != '\0' ? ":" : "", splitter->library, NULL);
        g_autofree char *filter = g_strdup_printf(RTS_FILTER_VARIABLE "=%c%s", mode, text);
        g_strv_builder_add_many(variables, preload, filter, NULL);
        test->case_variables = 2;
    }
    g_strfreev(test->environment);
    test->environment = g_strv_builder_end(variables);
    return test;
}

/* Runs these tests, whose setups are the pool's, and frees them. Returns those that failed. */
static RtsTestSet *run(const Splitter *splitter, GPtrArray *tests, GError **error)
{
    g_autoptr(RtsPool) pool = rts_pool_new(splitter->pool->path);
    g_ptr_array_extend_and_steal(pool->tests, tests);
    g_autofree guint *copies = g_new0(guint, splitter->pool->tests->len); /* of setups, which come after the tests */
    for (guint i = 0; i < pool->tests->len; i++) {
        for (guint j = 0; TEST(pool, i)->setups != NULL && j < TEST(pool, i)->setups->len; j++) {
            guint *setup = &g_array_index(TEST(pool, i)->setups, RtsSetup, j).test;
            if (copies[*setup] == 0) {
                copies[*setup] = pool->tests->len;
                g_ptr_array_add(pool->tests, rts_test_copy(TEST(splitter->pool, *setup)));
            }
            *setup = copies[*setup];
        }
    }
    g_autoptr(RtsTestSet) failed = rts_test_set_new(pool->tests->len);
    const gboolean ran =
        pool->tests->len == 0 || rts_run_once(splitter->subject, pool, splitter->build, splitter->jobs, failed, error);
    return ran ? g_steal_pointer(&failed) : NULL;
}

/* GoogleTest lists "Suite." and under it "  Name", each perhaps with a comment. It lists disabled cases too. */
static void read_list(const Splitter *splitter, const Program *program, const char *file)
{
    g_autofree char *text = NULL, *path = NULL, *suite = NULL;
    g_auto(GStrv) lines = g_strsplit(g_file_get_contents(file, &text, NULL, NULL) ? text : "", "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, RTS_FILTER_MARK, 4);
        const gboolean is_indented = g_str_has_prefix(*line, "  ");
        char *word = g_strchomp(g_strchug(g_strdelimit(*line, "#", '\0')));
        if (g_strv_length(fields) == 4) {
            g_free(path);
            path = g_strdup(rts_path_within(fields[1], splitter->build->folder));
            if (*fields[2] != '\0' && program->framework == FILTERED)
                add_case(program, fields[2], path, *fields[3] != '\0' ? fields[3] : NULL);
        } else if (!is_indented) {
            g_free(suite);
            suite = g_str_has_suffix(word, ".") && strchr(word, ' ') == NULL ? g_strdup(word) : NULL;
        } else if (suite != NULL && program->framework == GOOGLETEST) {
            g_autofree char *name = g_strconcat(suite, word, NULL);
            if (!g_regex_match_simple("(^|[./])DISABLED_", name, G_REGEX_RAW, 0))
                add_case(program, name, path, NULL);
        }
    }
}

/* A version that cannot list its cases is taken to have the base's, which will then fail as they should. */
static void inherit_cases(const Splitter *splitter, const Program *program, const GPtrArray *base_names)
{
    g_autofree char *prefix = g_strconcat(TEST(splitter->pool, program->test)->name, "/", NULL);
    for (guint i = 0; i < base_names->len; i++)
        if (g_str_has_prefix(base_names->pdata[i], prefix))
            add_case(program, (const char *)base_names->pdata[i] + strlen(prefix), NULL, NULL);
}

static void keep_whole(const Program *program)
{
    g_hash_table_remove_all(program->named);
    g_ptr_array_set_size(program->cases, 0);
}

static gboolean list_cases(const Splitter *splitter, const GPtrArray *base_names, GError **error)
{
    g_autoptr(RtsScratch) folder = rts_scratch_new(error);
    if (folder == NULL)
        return FALSE;
    GPtrArray *tests = g_ptr_array_new();
    for (guint i = 0; i < splitter->programs->len; i++) {
        g_autofree char *file = g_strdup_printf("%s/%u", folder, i);
        RtsTest *test = filtered(splitter, splitter->programs->pdata[i], RTS_FILTER_LIST, file);
        test->rules.reads_tap = FALSE;
        g_ptr_array_add(tests, test);
    }
    g_autoptr(RtsTestSet) failed = run(splitter, tests, error);
    for (guint i = 0; failed != NULL && i < splitter->programs->len; i++) {
        const Program *program = splitter->programs->pdata[i];
        g_autofree char *file = g_strdup_printf("%s/%u", folder, i);
        if (!rts_test_set_contains(failed, i))
            read_list(splitter, program, file);
        if (program->cases->len == 0 && base_names != NULL)
            inherit_cases(splitter, program, base_names);
    }
    return failed != NULL;
}

/* All cases but those that failed alone, apart from the one that is `kept`. */
static RtsTest *all_but_failed(const Splitter *splitter, const Program *program, const RtsTestSet *failed, guint kept)
{
    g_autoptr(GString) names = g_string_new("\n");
    for (guint i = 0; i < program->cases->len; i++)
        if (i != kept && rts_test_set_contains(failed, program->first_run + i))
            g_string_append_printf(names, "%s\n", CASE(program, i)->name);
    return filtered(splitter, program, RTS_FILTER_BUT, names->str);
}

/* The cases that pass alone must pass together, and each of the others must make them fail. */
static gboolean keep_dependent_cases_together(const Splitter *splitter, GError **error)
{
    GPtrArray *tests = g_ptr_array_new();
    for (guint i = 0; i < splitter->programs->len; i++) {
        Program *program = splitter->programs->pdata[i];
        program->first_run = tests->len;
        for (guint j = 0; j < program->cases->len; j++)
            g_ptr_array_add(tests, filtered(splitter, program, RTS_FILTER_ONLY, CASE(program, j)->name));
    }
    g_autoptr(RtsTestSet) alone = run(splitter, tests, error);
    if (alone == NULL)
        return FALSE;
    tests = g_ptr_array_new();
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    for (guint i = 0; i < splitter->programs->len; i++) {
        Program *program = splitter->programs->pdata[i];
        for (guint j = 0; program->cases->len > 0 && j <= program->cases->len; j++) {
            if (j == program->cases->len || rts_test_set_contains(alone, program->first_run + j)) {
                g_ptr_array_add(tests, all_but_failed(splitter, program, alone, j));
                g_ptr_array_add(owners, program);
            }
        }
    }
    g_autoptr(RtsTestSet) together = run(splitter, tests, error);
    for (guint i = 0; together != NULL && i < owners->len; i++) {
        const Program *program = owners->pdata[i];
        const gboolean should_fail = i + 1 < owners->len && owners->pdata[i + 1] == program;
        if (program->cases->len > 0 && rts_test_set_contains(together, i) != should_fail) {
            rts_warn("%s: the cases of %s give other verdicts alone than together, so they stay one test",
                     splitter->subject->name, TEST(splitter->pool, program->test)->name);
            keep_whole(program);
        }
    }
    return together != NULL;
}

static RtsTest *test_of_case(const Splitter *splitter, const Program *program, const Case *one)
{
    RtsTest *test = filtered(splitter, program, RTS_FILTER_ONLY, one->name);
    g_autofree char *whole = test->name;
    test->name = g_strconcat(whole, "/", one->name, NULL);
    test->case_name = g_strdup(one->name);
    test->case_program = g_strdup(one->program);
    if (program->framework == GOOGLETEST)
        test->filter = g_strconcat("GTEST_FILTER=", one->name, NULL);
    else if (one->group != NULL)
        test->filter = g_strconcat("CK_RUN_CASE=", one->group, NULL);
    return test;
}

/* Cases stand where their program did, so setups and groups get new numbers. */
static void replace_tests(const Splitter *splitter)
{
    RtsPool *pool = splitter->pool;
    const guint count = pool->tests->len;
    g_autoptr(GHashTable) names = rts_pool_index(pool);
    g_autofree guint *firsts = g_new(guint, count + 1);
    GPtrArray *tests = g_ptr_array_new_with_free_func((GDestroyNotify)rts_test_free);
    for (guint i = 0, next = 0; i < count; i++) {
        const gboolean is_next =
            next < splitter->programs->len && ((const Program *)splitter->programs->pdata[next])->test == i;
        const Program *program = is_next ? splitter->programs->pdata[next++] : NULL;
        firsts[i] = tests->len;
        gboolean clashes = FALSE;
        for (guint j = 0; program != NULL && j < program->cases->len; j++) {
            RtsTest *test = test_of_case(splitter, program, CASE(program, j));
            clashes |= g_hash_table_contains(names, test->name);
            g_ptr_array_add(tests, test);
        }
        if (clashes)
            g_ptr_array_set_size(tests, (int)firsts[i]);
        if (tests->len == firsts[i])
            g_ptr_array_add(tests, rts_test_copy(TEST(pool, i)));
    }
    firsts[count] = tests->len;
    g_ptr_array_unref(pool->tests);
    pool->tests = tests;
    for (guint i = 0; i < tests->len; i++)
        for (guint j = 0; TEST(pool, i)->setups != NULL && j < TEST(pool, i)->setups->len; j++)
            g_array_index(TEST(pool, i)->setups, RtsSetup, j).test =
                firsts[g_array_index(TEST(pool, i)->setups, RtsSetup, j).test];
    for (guint i = 0; i < pool->groups->len; i++) {
        g_autoptr(RtsTestSet) old = pool->groups->pdata[i];
        pool->groups->pdata[i] = rts_test_set_new(tests->len);
        for (guint test = rts_test_set_next(old, 0); test < count; test = rts_test_set_next(old, test + 1))
            for (guint j = firsts[test]; j < firsts[test + 1]; j++)
                rts_test_set_add(pool->groups->pdata[i], j);
    }
}

gboolean rts_cases_split(RtsPool *pool, const RtsSubject *subject, const RtsBuild *build, const GPtrArray *base_names,
                         RtsJobs jobs, GError **error)
{
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func(program_free);
    Splitter splitter = {pool, subject, build, jobs, NULL, programs};
    if (subject->oracle.verdict)
        find_programs(&splitter, base_names);
    if (programs->len == 0)
        return TRUE;
    g_autofree char *library = splitter.library = install_library(error);
    if (library == NULL)
        return FALSE;
    if (strpbrk(library, " :") != NULL) {
        rts_warn("%s: programs are not split into cases, since LD_PRELOAD cannot name %s; set XDG_CACHE_HOME to a path "
                 "with no blank or colon",
                 subject->name, library);
        return TRUE;
    }
    if (!list_cases(&splitter, base_names, error) ||
        (base_names == NULL && !keep_dependent_cases_together(&splitter, error)))
        return FALSE;
    replace_tests(&splitter);
    return TRUE;
}

void rts_cases_add_touches(const RtsPool *pool, GHashTable *touches)
{
    for (guint i = 0; i < pool->tests->len; i++) {
        const RtsTest *test = TEST(pool, i);
        if (test->case_program == NULL)
            continue;
        g_autofree char *any = g_strconcat(test->case_program, "/", NULL),
                        *own = g_strconcat(any, test->case_name, NULL);
        rts_test_set_add(rts_touches_at(touches, any, pool->tests->len)->touched, i);
        rts_test_set_add(rts_touches_at(touches, own, pool->tests->len)->touched, i);
    }
}

void rts_cases_add_unfiltered(const RtsPool *pool, const RtsChange *change, RtsTestSet *tests)
{
    g_autoptr(GHashTable) listed = rts_touches_new();
    rts_cases_add_touches(pool, listed);
    g_autoptr(GPtrArray) changed = rts_changed_ambients(change, RTS_AMBIENT_CASE);
    for (guint i = 0; i < changed->len; i++) {
        const char *path = ((const RtsAmbient *)changed->pdata[i])->path;
        if (g_hash_table_contains(listed, path) || g_hash_table_contains(change->profile->touches, path))
            continue;
        for (const char *slash = strchr(path, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
            g_autofree char *program = g_strndup(path, (gsize)(slash + 1 - path));
            rts_profile_add_touching(change->profile, program, FALSE, tests);
        }
    }
}
