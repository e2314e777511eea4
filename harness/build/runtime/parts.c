/*
 * Splits a call of a compiler into one compilation for each source, and a link.
 *
 * Whatever is not understood runs as it was given, and so does a call whose parts fail. So no valid build fails here,
 * and messages are the compiler's own. The output of such a call has no seal, and counts as data.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "core/files.h"
#include "core/tool.h"
#include "harness/build/link.h"
#include "harness/build/runtime/call.h"

/* The path of what a rewritten build adds to this link, or NULL. */
static char *find_runtime(const Call *call)
{
    if (rts_arguments_find(call->arguments, "-[ri]|-Ur|-*relocatable|-Wl,-[ri]|-Wl,-[ri],*|-Wl,*,-[ri]") != NULL)
        return NULL;
    g_autofree char *runtime = g_build_filename(call->work, RTS_RUNTIME_PATH, NULL);
    return access(runtime, F_OK) == 0 ? g_steal_pointer(&runtime) : NULL;
}

/* A link that cannot take the runtime, such as one without the C library, may well need none. */
static gboolean run_link(Call *call, GStrvBuilder *command, const char *runtime, gboolean names_language)
{
    g_auto(GStrv) words = g_strv_builder_end(command);
    for (guint with_runtime = runtime != NULL ? 2 : 1; with_runtime-- > 0;) {
        g_autoptr(GStrvBuilder) attempt = g_strv_builder_new();
        rts_words_add(attempt, (const char *const *)words);
        if (with_runtime)
            rts_words_add(attempt, names_language ? RTS_WORDS("-xnone", runtime) : RTS_WORDS(runtime));
        if (call_run(call, attempt))
            return TRUE;
    }
    return FALSE;
}

gboolean link_with(Call *call, GStrvBuilder *command, char *const *words)
{
    g_autofree char *runtime = find_runtime(call);
    if (!run_link(call, command, runtime, FALSE))
        return FALSE;
    const RtsLinkCall link = {call->work, call->directory, call_output(call, "a.out"), words, call->uses, NULL};
    GVariant *entry = runtime == NULL ? rts_link_examine(&link) : NULL;
    if (entry != NULL)
        call_add_to_log(call, rts_hash_masked(0, g_variant_get_data(entry), g_variant_get_size(entry), call->work),
                        "link", entry);
    return TRUE;
}

typedef enum { NO_SOURCE, C_SOURCE, FOREIGN_SOURCE, HEADER, STREAM } SourceKind;

/* Arguments are gone through in order, and *language follows -x. */
static SourceKind source_kind(const Call *call, const RtsArgument *argument, const char **language)
{
    if (argument->kind == RTS_ARGUMENT_LANGUAGE)
        *language = rts_argument_operand(argument);
    if (argument->kind != RTS_ARGUMENT_INPUT)
        return NO_SOURCE;
    const char *file = argument->word;
    if (rts_matches_any(file, "/dev/fd/*|/proc/*"))
        return STREAM;
    if (!g_str_equal(*language, "none"))
        return g_str_has_suffix(*language, "-header") ? HEADER
               : g_str_equal(*language, "c")          ? C_SOURCE
                                                      : FOREIGN_SOURCE;
    if (g_str_has_suffix(file, ".c") && strstr(strrchr(call->tool, '/'), "++") == NULL)
        return C_SOURCE;
    if (rts_matches_any(file, "*.[hH]|*.hh|*.hpp|*.hxx"))
        return HEADER;
    return rts_matches_any(file, "*.[cCsSimMfF]|*.cc|*.cp|*.cpp|*.CPP|*.cxx|*.c++|*.ii|*.sx|*.mm|*.[fF]90|*.ll|*.bc")
               ? FOREIGN_SOURCE
               : NO_SOURCE;
}

/* As gcc names it, since files such as those of --coverage are named after it. */
static char *name_part(const Call *call, const char *output, const char *own, guint number)
{
    g_autofree char *path = g_strconcat(output, "-", own, NULL);
    return access(path, F_OK) != 0 ? g_steal_pointer(&path) : call_temporary_path(call, number, "o");
}

static gboolean run_in_parts(Call *call)
{
    g_autoptr(GArray) arguments = call->arguments = rts_arguments_parse(call->words);
    const gboolean links = rts_arguments_find(arguments, "-[cS]") == NULL;
    call->stage = rts_arguments_find(arguments, "-S") != NULL ? "-S" : "-c";
    const char *language = "none";
    for (guint i = 0; !links && i < arguments->len; i++) { /* the value of an option that we do not know */
        RtsArgument *argument = RTS_ARGUMENT(arguments, i);
        if (source_kind(call, argument, &language) == NO_SOURCE && argument->kind == RTS_ARGUMENT_INPUT)
            argument->kind = RTS_ARGUMENT_CODE;
    }
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    gboolean done = TRUE;
    language = "none";
    for (guint i = 0; done && i < arguments->len; i++) {
        RtsArgument *argument = RTS_ARGUMENT(arguments, i);
        const SourceKind kind = source_kind(call, argument, &language);
        if (kind == NO_SOURCE)
            continue;
        g_autofree char *name = g_path_get_basename(argument->word);
        g_autofree char *own = with_extension(name, g_str_equal(call->stage, "-S") ? ".s" : ".o");
        g_autofree char *part = links ? name_part(call, call_output(call, "./a"), own, i) : NULL;
        const char *product = call_output(call, own);
        g_auto(Source) source = {argument->word, language, links ? part : product, .product = product};
        done = kind == C_SOURCE ? compile_c(call, &source) : compile_foreign(call, &source);
        if (links) {
            g_free(argument->word);
            g_ptr_array_add(parts, argument->word = g_steal_pointer(&part));
        }
    }
    if (done && links) {
        g_autoptr(GStrvBuilder) command =
            call_start_command(call, LINKING | RTS_KIND(RTS_ARGUMENT_HARMLESS) | RTS_KIND(RTS_ARGUMENT_OUTPUT));
        g_auto(GStrv) words = rts_arguments_words(arguments, LINKING);
        done = link_with(call, command, words);
    }
    for (guint i = 0; i < parts->len; i++)
        unlink(parts->pdata[i]);
    return done;
}

static gboolean run_as_given(Call *call, GArray *arguments)
{
    call->arguments = arguments;
    g_string_truncate(call->messages, 0);
    g_string_truncate(call->printed, 0);
    g_autoptr(GStrvBuilder) command = call_given_command(call);
    g_autofree char *runtime = rts_arguments_find(arguments, "-[cS]") == NULL ? find_runtime(call) : NULL;
    return run_link(call, command, runtime, TRUE);
}

/* Source text on standard input is read several times. */
static void keep_input(void)
{
    g_autoptr(GBytes) text = rts_file_read("/dev/stdin", NULL);
    const int file = text != NULL ? memfd_create("source", 0) : -1;
    if (file >= 0 && write(file, g_bytes_get_data(text, NULL), g_bytes_get_size(text)) >= 0)
        dup2(file, STDIN_FILENO);
}

/* Under -Werror a part can fail for a flag that is meant for another, so the parts get a second try. */
void run_compiler(Call *call)
{
    GArray *arguments = call->arguments;
    call->reads_input = rts_arguments_find(arguments, STANDARD_INPUT) != NULL;
    if (call->reads_input)
        keep_input();
    if (run_in_parts(call) || call->is_final || !run_as_given(call, arguments))
        return;
    g_autofree char *messages = g_strdup(call->messages->str);
    call->is_silent = TRUE;
    if (run_in_parts(call))
        g_string_assign(call->messages, messages);
    else if (!call->is_final)
        run_as_given(call, arguments);
}

Treatment treatment_of(const Call *call)
{
    guint inputs = 0, sources = 0;
    const char *language = "none", *output = call_output(call, NULL);
    Treatment treatment = IN_PARTS;
    for (guint i = 0; i < call->arguments->len; i++) {
        const RtsArgument *argument = RTS_ARGUMENT(call->arguments, i);
        const SourceKind kind = source_kind(call, argument, &language);
        if (argument->kind == RTS_ARGUMENT_NO_CODE || kind == STREAM)
            return AS_GIVEN;
        treatment = kind == HEADER ? PRECOMPILE : treatment;
        inputs += argument->kind == RTS_ARGUMENT_INPUT ||
                  rts_matches_any(argument->word, "-l*|-Wl,*.[oa]|-Wl,*.[oa],*|-Wl,*@*|-Xlinker");
        sources += kind != NO_SOURCE;
    }
    if (output != NULL && rts_matches_any(output, "-|/dev/null|/dev/std*|/dev/fd/*|/proc/*"))
        return AS_GIVEN;
    if (rts_arguments_find(call->arguments, "-[cS]") == NULL)
        return inputs > 0 ? treatment : AS_GIVEN;
    return sources == 1 || (sources > 1 && output == NULL) ? treatment : AS_GIVEN;
}
