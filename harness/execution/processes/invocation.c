#include "harness/execution/processes/invocation.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/error.h"
#include "core/files.h"
#include "core/tool.h"
#include "harness/execution/processes/workdir.h"
#include "harness/execution/trace.h"
#include "harness/runners/verdict.h"

#define PAD_NAME "RTSLAB_PAD"
#define PAD PAD_NAME "="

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

/* Returns the word's length. */
static gsize add_word(GString *words, const char *word, RtsInvocations *invocations)
{
    const gboolean names_build = strchr(word, *RTS_BUILD_FOLDER) != NULL;
    g_autofree char *whole = names_build ? rts_text_in_build(word, invocations->build->folder) : NULL;
    invocations->fits_any_build &= !names_build;
    word = names_build ? whole : word;
    g_string_append_len(words, word, (gssize)strlen(word) + 1);
    return strlen(word);
}

/* Of several settings of one variable, the last holds. Returns whether any is unset. */
static gboolean add_variables(RtsInvocation *invocation, RtsInvocations *invocations)
{
    gboolean unsets = FALSE;
    for (char **setting = invocation->test->environment; setting != NULL && *setting != NULL; setting++) {
        const gsize length = strcspn(*setting, "=");
        char **later = setting + 1;
        while (*later != NULL && (strncmp(*later, *setting, length) != 0 || strcspn(*later, "=") != length))
            later++;
        if (*later != NULL)
            continue;
        add_word(invocation->variables, *setting, invocations);
        invocation->variable_count++;
        unsets |= (*setting)[length] == '\0';
    }
    return unsets;
}

void rts_invocation_streams(const RtsInvocation *test, const RtsOracle *oracle, int streams[2])
{
    const gboolean has_verdict = oracle == NULL || oracle->verdict, reads_out = oracle != NULL && oracle->stdout_text;
    const RtsVerdictReads reads = has_verdict ? rts_verdict_reads(&test->test->rules) : RTS_READS_NOTHING;
    const gboolean reads_errors = has_verdict ? reads_out : oracle->stderr_text;
    streams[0] = reads_out || reads != RTS_READS_NOTHING ? RTS_FD_STDOUT : RTS_FD_NULL;
    streams[1] = reads == RTS_READS_BOTH ? RTS_FD_STDOUT : reads_errors ? RTS_FD_STDERR : RTS_FD_NULL;
}

static char *program_of(const RtsTest *test, const RtsInvocations *invocations)
{
    if (test->program != NULL)
        return g_strdup(test->program);
    return g_build_filename(test->directory != NULL ? RTS_BUILD_FOLDER : "../" RTS_WORKDIR_PROGRAM,
                            invocations->program, NULL);
}

/* FALSE if the test is too long. */
static gboolean describe(RtsInvocation *invocation, const RtsTest *test, RtsInvocations *invocations)
{
    const char *folder = invocations->build->folder;
    *invocation = (RtsInvocation){.test = test,
                                  .input = rts_text_in_build(test->input != NULL ? test->input : "/dev/null", folder),
                                  .directory = rts_text_in_build(test->directory, folder),
                                  .arguments = g_string_new(NULL),
                                  .variables = g_string_new(NULL),
                                  .argument_count = 1};
    invocations->fits_any_build &=
        test->directory == NULL && (test->input == NULL || g_str_equal(test->input, invocation->input));
    const gboolean needs_shell = test->command != NULL && !g_str_equal(test->command, "$PROGRAM");
    const char *const shell_words[] = {"-c", test->command, NULL};
    const char *const *arguments = needs_shell ? shell_words : (const char *const *)test->arguments;
    g_autofree char *program = needs_shell ? g_strdup("/bin/sh") : program_of(test, invocations);
    gsize longest = add_word(invocation->arguments, program, invocations);
    for (; arguments != NULL && *arguments != NULL; arguments++, invocation->argument_count++) {
        const gsize length = add_word(invocation->arguments, *arguments, invocations);
        longest = MAX(longest, length);
    }
    const gboolean unsets = add_variables(invocation, invocations);
    const gboolean is_builds = test->program != NULL ? g_str_has_prefix(program, RTS_BUILD_FOLDER) : !needs_shell;
    invocation->is_shell = g_str_has_suffix(program, "/sh") || g_str_has_suffix(program, "/bash");
    invocation->is_framed = is_builds && !unsets && (test->setups == NULL || test->setups->len == 0) &&
                            invocation->argument_count <= MOST_FRAMED_WORDS &&
                            invocation->arguments->len <= MOST_FRAMED_BYTES;
    invocation->surroundings = rts_hash_text(rts_verdict_reads(&test->rules), test->directory);
    invocation->server = rts_hash_bytes(rts_hash_text(invocation->surroundings, program), invocation->variables->str,
                                        invocation->variables->len);
    return longest <= MOST_WORD_BYTES &&
           invocation->argument_count + invocation->variable_count + FRAME_WORDS <= RTS_MOST_WORDS &&
           invocation->arguments->len + invocation->variables->len <= MOST_TEST_BYTES;
}

gboolean rts_invocation_write(const RtsInvocation *test, char *text, gsize room, RtsJob *job)
{
    const guint word_count = test->is_framed ? FRAME_WORDS : test->argument_count;
    const gsize size = test->is_framed ? FRAME_BYTES : test->arguments->len;
    if (size + test->variables->len > room)
        return FALSE;
    char *next = mempcpy(text, test->arguments->str, test->arguments->len), *last = text + size - 1;
    for (guint i = test->argument_count; i < word_count; i++)
        next = mempcpy(next, PAD, sizeof PAD);
    memset(next - 1, '.', (gsize)(last - (next - 1))); /* the last pad makes up the bytes */
    *last = '\0';
    memcpy(text + size, test->variables->str, test->variables->len);
    job->argument_count = test->argument_count;
    job->variable_count = test->variable_count;
    job->word_count = word_count + test->variable_count;
    job->word_bytes = (guint32)(size + test->variables->len);
    job->is_command = test->test->program != NULL;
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

static gboolean describe_all(RtsInvocations *invocations, const RtsPool *base_pool, GError **error)
{
    const RtsPool *pool = invocations->pool;
    for (guint i = 0; i < pool->tests->len; i++) {
        const RtsTest *test = pool->tests->pdata[i];
        if (!describe(&invocations->all[i], test, invocations))
            return rts_fail(error, RTS_ERROR_INPUT,
                            "%s:%u: the test is too long to start: at most %d words, of 128 KB each and 1 MB in all",
                            pool->path, test->line, RTS_MOST_WORDS - FRAME_WORDS);
    }
    g_autoptr(GHashTable) index = pool != base_pool ? rts_pool_index(pool) : NULL;
    for (guint i = 0; i < base_pool->tests->len; i++) {
        const RtsTest *test = base_pool->tests->pdata[i];
        const guint number = index != NULL ? GPOINTER_TO_UINT(g_hash_table_lookup(index, test->name)) : i + 1;
        invocations->tests[i] = number > 0 ? &invocations->all[number - 1] : NULL;
    }
    return TRUE;
}

RtsInvocations *rts_invocations_new(const RtsSubject *subject, const RtsPool *base_pool, const RtsPool *pool,
                                    const RtsBuild *build, GError **error)
{
    const char *program = build->program != NULL ? rts_path_within(build->program, build->folder) : NULL;
    RtsInvocations *invocations = g_new(RtsInvocations, 1);
    *invocations = (RtsInvocations){.subject = subject,
                                    .pool = pool,
                                    .build = build,
                                    .program = g_strdup(program != NULL ? program : ""),
                                    .libraries = g_ptr_array_new_with_free_func(g_free),
                                    .fits_any_build = TRUE,
                                    .all = g_new0(RtsInvocation, pool->tests->len),
                                    .tests = g_new(RtsInvocation *, base_pool->tests->len)};
    const gboolean has_runner = subject->runner != RTS_RUNNER_NONE;
    if (build->dependencies != NULL)
        rts_dependencies_add_variables(build->dependencies,
                                       has_runner ? RTS_WORDS("*") : RTS_WORDS("PATH", "LD_LIBRARY_PATH"));
    if (!(has_runner || find_libraries(invocations->libraries, build->folder, error)) ||
        !describe_all(invocations, base_pool, error))
        g_clear_pointer(&invocations, rts_invocations_free);
    return invocations;
}

void rts_invocations_free(RtsInvocations *invocations)
{
    for (guint i = 0; i < invocations->pool->tests->len && invocations->all[i].test != NULL; i++) {
        RtsInvocation *test = &invocations->all[i];
        g_free(test->input);
        g_free(test->directory);
        g_free(test->feed);
        g_string_free(test->arguments, TRUE);
        g_string_free(test->variables, TRUE);
    }
    g_free(invocations->all);
    g_free(invocations->tests);
    g_ptr_array_unref(invocations->libraries);
    g_free(invocations->program);
    g_free(invocations);
}

char *rts_invocation_directory(const RtsInvocation *test, const char *folder)
{
    return test->directory != NULL ? g_strdup(test->directory) : g_build_filename(folder, RTS_WORKDIR_INPUTS, NULL);
}

static RtsFeed *read_feed(const RtsInvocation *test, const char *folder)
{
    const char *input = test->input;
    const gboolean is_null = g_str_equal(input, "/dev/null");
    if (!is_null && !rts_is_among_inputs(input))
        return NULL;
    g_autofree char *directory = rts_invocation_directory(test, folder);
    g_autofree char *path = g_build_filename(directory, input, NULL);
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
    feed = read_feed(test, folder);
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

/* A runner would hand the user's variables on. Other tests get few, with fixed values. */
static GStrv first_variables(const RtsInvocations *invocations, const char *folder)
{
    if (invocations->subject->runner != RTS_RUNNER_NONE)
        return rts_passed_environment();
    g_autofree char *libraries = library_path(invocations, folder);
    const char *path = g_getenv("PATH");
    /* The loader leaves pointers to its own variable on the stack, so that must not move with the others. */
    GStrv environment = g_environ_setenv(NULL, "LD_LIBRARY_PATH", libraries, TRUE);
    environment = g_environ_setenv(environment, "LC_ALL", "C", TRUE);
    environment = g_environ_setenv(environment, "TZ", "UTC0", TRUE);
    return g_environ_setenv(environment, "PATH", path != NULL ? path : "/usr/bin:/bin", TRUE);
}

GStrv rts_invocations_environment(const RtsInvocations *invocations, const char *folder, const char *trace)
{
    g_autofree char *program = g_build_filename(folder, RTS_WORKDIR_PROGRAM, invocations->program, NULL);
    const char *const ours[][2] = {
        {"HOME", folder},
        {"TMPDIR", folder},
        {"PROGRAM", *invocations->program != '\0' ? program : NULL},
        {RTS_TRACE_VARIABLE, trace},
    };
    GStrv environment = first_variables(invocations, folder);
    for (gsize i = 0; i < G_N_ELEMENTS(ours); i++)
        if (ours[i][1] != NULL)
            environment = g_environ_setenv(environment, ours[i][0], ours[i][1], TRUE);
    gsize size = 0;
    for (char **variable = environment; *variable != NULL; variable++)
        size += strlen(*variable);
    g_autofree char *dots = g_strnfill(ENVIRONMENT_STEP - size % ENVIRONMENT_STEP, '.');
    return g_environ_setenv(environment, PAD_NAME, dots, TRUE);
}
