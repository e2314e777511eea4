/* The program that runs in place of every compiler and linker that a subject's own build starts, and logs the step. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/files.h"
#include "core/tool.h"
#include "harness/build/runtime/call.h"
#include "harness/build/runtime/divert.h"

/* What we start must not find us again, as ccache would when it seeks the real compiler. */
static void leave_path(const char *work)
{
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") != NULL ? g_getenv("PATH") : "/usr/bin:/bin", ":", -1);
    g_autoptr(GStrvBuilder) others = g_strv_builder_new();
    g_autofree char *own = g_build_filename(work, "bin", NULL);
    for (char **folder = folders; *folder != NULL; folder++)
        if (!g_str_equal(*folder, own))
            g_strv_builder_add(others, *folder);
    g_auto(GStrv) kept = g_strv_builder_end(others);
    g_autofree char *path = g_strjoinv(":", kept);
    g_setenv("PATH", path, TRUE);
}

static void run_editor(Call *call)
{
    for (char **word = call->words; *word != NULL; word++) {
        char *path = realpath(*word, NULL);
        if (path != NULL)
            g_hash_table_insert(call->before, path, RTS_HASH_KEY(rts_hash_state(call->work, path, NULL)));
        if (path != NULL && strstr(strrchr(call->tool, '/'), "ranlib") != NULL) /* which may find nothing to do */
            g_hash_table_insert(call->used, path, GINT_TO_POINTER(RTS_USE_CREATE));
    }
    call->reads_input = rts_arguments_find(call->arguments, "-M") != NULL;
    g_autoptr(GStrvBuilder) command = call_given_command(call);
    call_run(call, command);
}

/* Whether the stream goes elsewhere than to rtslab, such as into a pipe or a file. */
static gboolean is_listened_to(const char *stream)
{
    g_autofree char *file = g_file_read_link(stream, NULL);
    return file != NULL && !rts_matches_any(file, "/memfd:rtslab*|/dev/null");
}

/* A step can be repeated if it takes only files of the work folder, and gives only such files and the same messages. */
static gboolean log_step(Call *call, const char *name, char **words)
{
    call_take_uses(call);
    const gboolean is_heard = call->said != 0 || is_listened_to("/proc/self/fd/1") || is_listened_to("/proc/self/fd/2");
    const RtsHash said = rts_hash_words_masked(
        1, (char *[]){call->messages->str, call->printed != NULL ? call->printed->str : NULL, NULL}, call->work);
    gboolean is_repeatable = call->status == 0 && !call->reads_input && (call->said == 0 || call->said == said);
    GVariantBuilder *inputs = g_variant_builder_new(G_VARIANT_TYPE("a(ayt)")),
                    *outputs = g_variant_builder_new(G_VARIANT_TYPE("a(ayt)"));
    guint output_count = 0;
    GHashTableIter each;
    gpointer path = NULL, use = NULL, before = NULL;
    for (g_hash_table_iter_init(&each, call->used); g_hash_table_iter_next(&each, &path, &use);) {
        const char *own = rts_path_within(path, call->work);
        if (own != NULL && !rts_matches_any(own, "src/*|probed/*"))
            continue;
        const RtsHash state = rts_hash_state(call->work, path, NULL);
        const gboolean was_there = g_hash_table_lookup_extended(call->before, path, NULL, &before);
        const gboolean is_written =
            GPOINTER_TO_INT(use) == RTS_USE_CREATE || (was_there && before != RTS_HASH_KEY(state));
        if (own == NULL) {
            is_repeatable = is_repeatable && is_written && state == 0;
            continue;
        }
        if (state == 0 && g_str_equal(own, RTS_RUNTIME_PATH)) /* only links that get probed objects need it */
            continue;
        if (was_there || !is_written)
            g_variant_builder_add(inputs, "(^ayt)", own, was_there ? GPOINTER_TO_SIZE(before) : state);
        if (is_written && (was_there || state != 0)) {
            g_variant_builder_add(outputs, "(^ayt)", own, state);
            output_count++;
        }
    }
    call_take_uses(call); /* or our own reading would be left to count as the others' */
    return rts_log_write(call->work, name,
                         g_variant_new(RTS_STEP_FORMAT, is_repeatable && output_count > 0, call->directory, words,
                                       environ, g_variant_builder_end(inputs), g_variant_builder_end(outputs),
                                       g_strv_builder_end(call->logged), is_heard ? said : 0));
}

/* The words of the call as the build made it: the real tool, its arguments, and the subject's cflags. */
static GStrv find_words(Call *call, char **argv, gboolean is_nested)
{
    GVariant *settings = rts_log_read(call->work, "settings", RTS_SETTINGS_TYPE);
    if (settings == NULL)
        return NULL;
    char *compiler = NULL, **cflags = NULL, **words = NULL, *name = g_path_get_basename(argv[0]);
    g_variant_get(settings, RTS_SETTINGS_FORMAT, &call->parent, &compiler, &cflags);
    if (g_strcmp0(argv[1], RTS_REPEAT) == 0) {
        GVariant *step = rts_log_read(call->work, argv[2], RTS_STEP_TYPE);
        if (step != NULL)
            g_variant_get(step, RTS_STEP_FORMAT, NULL, &call->directory, &words, &environ, NULL, NULL, NULL,
                          &call->said);
        return step != NULL && chdir(call->directory) == 0 ? words : NULL;
    }
    leave_path(call->work);
    const gboolean is_diverted = g_str_equal(name, RTS_DIVERTED);
    argv += is_diverted;
    char *tool = is_diverted ? g_build_filename(g_path_is_absolute(argv[0]) ? "" : call->directory, argv[0], NULL)
                             : g_find_program_in_path(g_str_equal(name, "cc") && !is_nested ? compiler : name);
    char *real = tool != NULL ? realpath(tool, NULL) : NULL;
    if (real == NULL)
        return NULL;
    GStrvBuilder *given = g_strv_builder_new();
    g_strv_builder_add(given, tool);
    rts_words_add(given, (const char *const *)argv + 1);
    if (!is_nested && rts_tool_kind(real) <= RTS_TOOL_COMPILER)
        rts_words_add(given, (const char *const *)cflags);
    return g_strv_builder_end(given);
}

static int fail(const char *what)
{
    perror(what);
    return NOT_FOUND;
}

/* The process ends with this function, so it and those that only it calls free nothing. */
int main(G_GNUC_UNUSED int argc, char **argv)
{
    const gboolean is_nested = rts_call_of(0) != 0;
    if (!is_nested && !rts_call_mark())
        return fail("rtslab: cannot set the limit on file locks");
    Call call = {.work = g_path_get_dirname(g_path_get_dirname(g_file_read_link("/proc/self/exe", NULL))),
                 .directory = getcwd(NULL, 0),
                 .messages = g_string_new(NULL),
                 .used = g_hash_table_new(g_str_hash, g_str_equal),
                 .before = g_hash_table_new(g_str_hash, g_str_equal),
                 .logged = g_strv_builder_new()};
    GStrv words = find_words(&call, argv, is_nested);
    char *real = words != NULL ? realpath(words[0], NULL) : NULL;
    if (real == NULL)
        return fail(argv[0]);
    call.tool = words[0];
    call.words = rts_words_expand(words + 1, call.directory);
    call.arguments = rts_arguments_parse(call.words);
    const RtsToolKind kind = rts_tool_kind(real);
    const Treatment treatment = is_nested ? AS_GIVEN : kind > RTS_TOOL_COMPILER ? IN_PARTS : treatment_of(&call);
    if (treatment == AS_GIVEN) {
        execv(call.tool, words);
        return fail(call.tool);
    }
    call.printed = kind != RTS_TOOL_EDITOR ? g_string_new(NULL) : NULL; /* `ar p` prints any bytes */
    GStrvBuilder *command = call_given_command(&call);
    if (treatment == PRECOMPILE) { /* or the header would not suit our compilations */
        rts_words_add(command, RTS_WORDS(RTS_TIMELESS_FLAGS, "-g0"));
        call_run(&call, command);
    } else if (kind == RTS_TOOL_LINKER) {
        link_with(&call, command, call.words);
    } else if (kind == RTS_TOOL_EDITOR) {
        run_editor(&call);
    } else {
        run_compiler(&call);
    }
    fputs(call.printed != NULL ? call.printed->str : "", stdout);
    fputs(call.messages->str, stderr);
    /* Steps are named by when they ended, so each comes after those whose outputs it read. */
    const char *name = g_strcmp0(argv[1], RTS_REPEAT) == 0
                           ? argv[2]
                           : g_strdup_printf("%016" G_GINT64_MODIFIER "x-%d.step", g_get_monotonic_time(), getpid());
    return log_step(&call, name, words) ? call.status : fail("rtslab: cannot write the build's log");
}
