#include "harness/subject/subject.h"

#include <fnmatch.h>
#include <string.h>

#include "core/error.h"
#include "core/files.h"
#include "core/test_set.h"
#include "harness/subject/settings.h"
#include "harness/subject/variant.h"

void rts_subject_free(RtsSubject *subject)
{
    g_free(subject->name);
    g_free(subject->folder);
    g_free(subject->note);
    g_free(subject->inputs);
    g_strfreev(subject->oracle.files);
    g_clear_pointer(&subject->pool, rts_pool_free);
    g_ptr_array_unref(subject->variants);
    g_free(subject->source);
    g_free(subject->repository);
    g_clear_pointer(&subject->base, rts_variant_free);
    g_ptr_array_unref(subject->visitors);
    g_free(subject->build);
    g_free(subject->build_script);
    g_free(subject->list_tests);
    g_strfreev(subject->test_code);
    g_free(subject->program);
    g_free(subject->compiler);
    g_strfreev(subject->cflags);
    g_free(subject);
}

/* A test runs in a copy of inputs/, so nothing else of the subject is within its reach. */
static gboolean check_input(const RtsSubject *subject, const RtsTest *test, GError **error)
{
    g_autofree char *inputs = g_build_filename(subject->folder, "inputs", NULL);
    g_autofree char *folder = g_canonicalize_filename(inputs, NULL);
    g_autofree char *path = g_canonicalize_filename(test->input, folder);
    const gboolean reachable = g_path_is_absolute(test->input) ||
                               (g_str_has_prefix(path, folder) && strchr("/", path[strlen(folder)]) != NULL);
    return (reachable && g_file_test(path, G_FILE_TEST_EXISTS)) ||
           rts_fail(error, RTS_ERROR_INPUT, "%s:%u: no file '%s' in %s", subject->pool->path, test->line, test->input,
                    inputs);
}

static gboolean read_tests(RtsSubject *subject, GError **error)
{
    g_autofree char *inputs = g_build_filename(subject->folder, "inputs", NULL);
    g_autofree char *path = g_build_filename(subject->folder, "pool.txt", NULL);
    if (g_file_test(inputs, G_FILE_TEST_IS_DIR))
        subject->inputs = g_canonicalize_filename(inputs, NULL);
    if (subject->runner != RTS_RUNNER_NONE || subject->list_tests != NULL)
        return !g_file_test(path, G_FILE_TEST_EXISTS) ||
               rts_fail(error, RTS_ERROR_INPUT,
                        "%s would not be read, since subject.conf has '%s'; keep one of the two", path,
                        subject->list_tests != NULL ? "list-tests" : "tests");
    subject->pool = rts_pool_read(path, error);
    for (guint i = 0; subject->pool != NULL && i < subject->pool->tests->len; i++) {
        const RtsTest *test = subject->pool->tests->pdata[i];
        if (test->input != NULL && !check_input(subject, test, error))
            return FALSE;
    }
    return subject->pool != NULL;
}

static gboolean check_folder(const char *folder, const char *lack, GError **error)
{
    return g_file_test(folder, G_FILE_TEST_IS_DIR) || rts_fail(error, RTS_ERROR_INPUT, "%s: %s", folder, lack);
}

RtsSubject *rts_subject_open(const char *folder, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autoptr(RtsSubject) subject = g_new0(RtsSubject, 1);
    subject->name = g_path_get_basename(absolute);
    subject->folder = g_strdup(folder);
    subject->variants = g_ptr_array_new_with_free_func((GDestroyNotify)rts_variant_free);
    subject->visitors = g_ptr_array_new_with_free_func((GDestroyNotify)rts_variant_free);
    if (!check_folder(folder, "no such subject folder", error) || !rts_settings_read(subject, error) ||
        !check_folder(subject->source, "no such folder, which should hold the base's sources", error) ||
        !read_tests(subject, error) || !rts_variants_list(subject, error))
        return NULL;
    return g_steal_pointer(&subject);
}

gboolean rts_is_named_as_test_code(const char *path)
{
    static const char by_name[] =
        "(^|[/_.-])((unit|api|self)?tests?(uite|ing|es)?|gtest|googletest|unity|cmocka)([/_.-]|\\d)"
        "|(^|/)(check_[^/]*|t/.*|specs?/.*)$|(?-i:[a-z]Tests?\\.\\w+$)";
    return g_regex_match_simple(by_name, path, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

gboolean rts_subject_is_test_code(const RtsSubject *subject, const char *path)
{
    if (subject->test_code == NULL)
        return subject->pool == NULL && rts_is_named_as_test_code(path);
    char **pattern = subject->test_code;
    while (*pattern != NULL && fnmatch(*pattern, path, FNM_LEADING_DIR) != 0)
        pattern++;
    return *pattern != NULL;
}

static RtsHash hash_pool(RtsHash hash, const RtsPool *pool)
{
    for (guint i = 0; i < pool->tests->len; i++)
        hash = rts_hash_number(hash, rts_pool_test_hash(pool, i));
    for (guint i = 0; i < pool->groups->len; i++) {
        const RtsTestSet *group = pool->groups->pdata[i];
        hash = rts_hash_bytes(hash, group->words, rts_test_set_byte_count(group->pool_size));
    }
    return hash;
}

gboolean rts_subject_hash(const RtsSubject *subject, RtsHash *sources, RtsHash *tests, GError **error)
{
    if (!rts_variant_hash(subject, subject->base, sources, error))
        return FALSE;
    *sources = rts_hash_text(rts_hash_text(*sources, subject->build_script), subject->program);
    *sources = rts_hash_words(rts_hash_text(*sources, subject->compiler), subject->cflags);
    *sources = rts_hash_words(rts_hash_number(*sources, subject->test_code != NULL), subject->test_code);
    const RtsOracle *oracle = &subject->oracle;
    *tests = rts_hash_number(
        0, (guint)(oracle->stdout_text + 2 * oracle->stderr_text + 4 * oracle->status + 8 * oracle->verdict));
    const double limits[] = {subject->time_limit, subject->version_time_limit};
    *tests = rts_hash_bytes(*tests, limits, sizeof limits);
    *tests = rts_hash_words(*tests, oracle->files);
    *tests = subject->pool != NULL ? hash_pool(*tests, subject->pool)
                                   : rts_hash_text(rts_hash_number(*tests, subject->runner), subject->list_tests);
    return subject->inputs == NULL || rts_tree_hash(subject->inputs, tests, error);
}
