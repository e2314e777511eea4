#include "harness/execution/processes/invocation.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/error.h"
#include "core/files.h"
#include "harness/execution/processes/workdir.h"
#include "harness/execution/trace.h"

#define PAD "RTSLAB_PAD="

enum {
    MOST_FRAMED_WORDS = 32,
    MOST_FRAMED_BYTES = 2048,
    FRAME_WORDS = MOST_FRAMED_WORDS + 2, /* the first pad is empty, as in any other test */
    FRAME_BYTES = MOST_FRAMED_BYTES + FRAME_WORDS * sizeof PAD,
    MOST_WORD_BYTES = 128 * 1024 - 1, /* the kernel's */
    MOST_TEST_BYTES = 1 << 20,
    ENVIRONMENT_STEP = 2048,
    MOST_KEPT_INPUT = 4096,
};

static void add_word(RtsInvocation *invocation, const char *word)
{
    g_string_append_len(invocation->words, word, (gssize)strlen(word) + 1);
    invocation->argument_count++;
}

static gboolean describe(RtsInvocation *invocation, const RtsTest *test, const char *program)
{
    invocation->input = test->input != NULL ? test->input : "/dev/null";
    invocation->words = g_string_new(NULL);
    const gboolean needs_shell = test->command != NULL && !g_str_equal(test->command, "$PROGRAM");
    const char *const shell_words[] = {"-c", test->command, NULL};
    const char *const *arguments = needs_shell ? shell_words : (const char *const *)test->arguments;
    add_word(invocation, needs_shell ? "/bin/sh" : program);
    for (; arguments != NULL && *arguments != NULL; arguments++) {
        if (strlen(*arguments) > MOST_WORD_BYTES)
            return FALSE;
        add_word(invocation, *arguments);
    }
    invocation->is_framed =
        !needs_shell && invocation->argument_count <= MOST_FRAMED_WORDS && invocation->words->len <= MOST_FRAMED_BYTES;
    return invocation->argument_count <= RTS_MOST_WORDS && invocation->words->len <= MOST_TEST_BYTES;
}

gboolean rts_invocation_write(const RtsInvocation *test, char *text, gsize room, RtsJob *job)
{
    job->argument_count = test->argument_count;
    job->word_count = test->is_framed ? FRAME_WORDS : test->argument_count;
    job->word_bytes = test->is_framed ? FRAME_BYTES : (guint32)test->words->len;
    if (job->word_bytes > room)
        return FALSE;
    char *next = mempcpy(text, test->words->str, test->words->len), *last = text + job->word_bytes - 1;
    for (guint i = job->argument_count; i < job->word_count; i++)
        next = mempcpy(next, PAD, sizeof PAD);
    if (test->is_framed) /* the last pad makes up the bytes */
        memset(next - 1, '.', (gsize)(last - (next - 1)));
    *last = '\0';
    return TRUE;
}

static gboolean find_libraries(GPtrArray *folders, const char *build_folder, GError **error)
{
    g_autoptr(GPtrArray) paths = rts_tree_list(build_folder, error);
    for (guint i = 0; paths != NULL && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *folder = g_path_get_dirname(path);
        if ((g_str_has_suffix(path, ".so") || strstr(path, ".so.") != NULL) &&
            !g_ptr_array_find_with_equal_func(folders, folder, g_str_equal, NULL))
            g_ptr_array_add(folders, g_steal_pointer(&folder));
    }
    return paths != NULL;
}

static gboolean describe_all(RtsInvocations *invocations, GError **error)
{
    const RtsPool *pool = invocations->subject->pool;
    g_autofree char *program = g_build_filename("..", RTS_WORKDIR_PROGRAM, invocations->program, NULL);
    for (guint i = 0; i < pool->tests->len; i++) {
        const RtsTest *test = pool->tests->pdata[i];
        if (!describe(&invocations->tests[i], test, program))
            return rts_fail(error, RTS_ERROR_INPUT,
                            "%s:%u: the test is too long to start: at most %d words, of 128 KB each and 1 MB in all",
                            pool->path, test->line, RTS_MOST_WORDS);
    }
    return TRUE;
}

RtsInvocations *rts_invocations_new(const RtsSubject *subject, const RtsBuild *base, GError **error)
{
    g_assert(g_str_has_prefix(base->program, base->folder));
    RtsInvocations *invocations = g_new0(RtsInvocations, 1);
    invocations->subject = subject;
    invocations->base = base;
    if (base->dependencies != NULL)
        rts_dependencies_add_variables(base->dependencies, (const char *const[]){"PATH", "LD_LIBRARY_PATH", NULL});
    invocations->program = g_strdup(base->program + strlen(base->folder));
    invocations->libraries = g_ptr_array_new_with_free_func(g_free);
    invocations->tests = g_new0(RtsInvocation, subject->pool->tests->len);
    if (!find_libraries(invocations->libraries, base->folder, error) || !describe_all(invocations, error))
        g_clear_pointer(&invocations, rts_invocations_free);
    return invocations;
}

void rts_invocations_free(RtsInvocations *invocations)
{
    for (guint i = 0; i < invocations->subject->pool->tests->len; i++) {
        g_free(invocations->tests[i].feed);
        if (invocations->tests[i].words != NULL)
            g_string_free(invocations->tests[i].words, TRUE);
    }
    g_free(invocations->tests);
    g_ptr_array_unref(invocations->libraries);
    g_free(invocations->program);
    g_free(invocations);
}

static RtsFeed *read_feed(const char *input, const char *folder)
{
    const gboolean is_null = g_str_equal(input, "/dev/null");
    if (!is_null && !rts_is_among_inputs(input))
        return NULL;
    g_autofree char *path = g_build_filename(folder, RTS_WORKDIR_INPUTS, input, NULL);
    const int file = open(is_null ? input : path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    struct stat status;
    RtsFeed *feed = NULL;
    if (fstat(file, &status) == 0 && (is_null || S_ISREG(status.st_mode)) && status.st_size <= RTS_JOB_INPUT_BYTES) {
        feed = g_malloc(sizeof *feed + (gsize)status.st_size);
        feed->status = status;
        if (read(file, feed->bytes, (gsize)status.st_size) != status.st_size)
            g_clear_pointer(&feed, g_free);
    }
    close(file);
    return feed;
}

const RtsFeed *rts_invocation_feed(RtsInvocation *test, const char *folder, RtsFeed **loose)
{
    RtsFeed *feed = g_atomic_pointer_get(&test->feed);
    if (feed != NULL)
        return feed;
    feed = read_feed(test->input, folder);
    if (feed != NULL &&
        (feed->status.st_size > MOST_KEPT_INPUT || !g_atomic_pointer_compare_and_exchange(&test->feed, NULL, feed)))
        *loose = feed;
    return feed;
}

/* The build's own libraries come first, so that an installed copy never stands in for the version under test. */
static char *library_path(const RtsInvocations *invocations, const char *folder)
{
    GString *path = g_string_new(NULL);
    for (guint i = 0; i < invocations->libraries->len; i++)
        g_string_append_printf(path, "%s/" RTS_WORKDIR_PROGRAM "/%s:", folder,
                               (const char *)invocations->libraries->pdata[i]);
    const char *users = g_getenv("LD_LIBRARY_PATH");
    if (users != NULL && *users != '\0')
        g_string_append(path, users);
    else if (path->len > 0)
        g_string_truncate(path, path->len - 1);
    return g_string_free(path, FALSE);
}

GStrv rts_invocations_environment(const RtsInvocations *invocations, const char *folder, const char *trace)
{
    g_autofree char *program = g_build_filename(folder, RTS_WORKDIR_PROGRAM, invocations->program, NULL);
    g_autofree char *libraries = library_path(invocations, folder);
    const char *path = g_getenv("PATH");
    /* The loader leaves pointers to its own variable on the stack, so that must not move with the others. */
    const char *const variables[][2] = {
        {"LD_LIBRARY_PATH", libraries},
        {"LC_ALL", "C"},
        {"TZ", "UTC0"},
        {"PATH", path != NULL ? path : "/usr/bin:/bin"},
        {"HOME", folder},
        {"TMPDIR", folder},
        {"PROGRAM", program},
        {RTS_TRACE_VARIABLE, trace},
    };
    GStrv environment = g_new0(char *, G_N_ELEMENTS(variables) + 2);
    gsize size = 0, count = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(variables); i++) {
        if (variables[i][1] != NULL) {
            environment[count] = g_strconcat(variables[i][0], "=", variables[i][1], NULL);
            size += strlen(environment[count++]);
        }
    }
    g_autofree char *dots = g_strnfill(ENVIRONMENT_STEP - size % ENVIRONMENT_STEP, '.');
    environment[count] = g_strconcat(PAD, dots, NULL);
    return environment;
}
