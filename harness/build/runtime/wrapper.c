/* Splits a compiler's call into one compilation for each source and a link. Any other call goes on unchanged. */
#include "harness/build/runtime/wrapper.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/files.h"
#include "core/tool.h"

enum { NOT_FOUND = 127, DEEPEST_RESPONSE_FILE = 20 };

int run_command(GStrvBuilder *command, char **complaints)
{
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL, NULL,
                      complaints, &status, &error)) {
        fprintf(stderr, "rtslab: %s\n", error->message);
        return NOT_FOUND;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

char *portable_path(const Call *call, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, call->directory);
    if (g_str_has_prefix(whole, call->root) && whole[strlen(call->root)] == '/')
        return g_strdup(whole + strlen(call->root) + 1);
    if (g_str_has_prefix(whole, call->work))
        return g_strconcat(RTS_WORK_MASK, whole + strlen(call->work), NULL);
    return g_steal_pointer(&whole);
}

/* The first program of that name in PATH that is not this one. */
static char *find_compiler(const char *name)
{
    g_autofree char *self = realpath("/proc/self/exe", NULL);
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") != NULL ? g_getenv("PATH") : "/usr/bin", ":", -1);
    for (guint i = 0; strchr(name, '/') == NULL && folders[i] != NULL; i++) {
        g_autofree char *path = g_build_filename(folders[i], name, NULL), *real = realpath(path, NULL);
        if (real != NULL && g_strcmp0(real, self) != 0 && access(real, X_OK) == 0)
            return g_steal_pointer(&path);
    }
    return g_strdup(strchr(name, '/') != NULL ? name : "/no/such/compiler");
}

static void add_expanded(GStrvBuilder *words, char *const *given, guint depth)
{
    for (; *given != NULL; given++) {
        g_autofree char *text = NULL;
        g_auto(GStrv) more = NULL;
        if (**given == '@' && depth < DEEPEST_RESPONSE_FILE && g_file_get_contents(*given + 1, &text, NULL, NULL) &&
            g_shell_parse_argv(g_strdelimit(text, "\r\n", ' '), NULL, &more, NULL))
            add_expanded(words, more, depth + 1);
        else
            g_strv_builder_add(words, *given);
    }
}

typedef enum { NO_SOURCE, C_SOURCE, FOREIGN_SOURCE, HEADER } SourceKind;

static SourceKind source_kind(const Call *call, const char *file, const char *language)
{
    const gboolean is_c_compiler = strstr(strrchr(call->compiler, '/'), "++") == NULL;
    if (!g_str_equal(language, "none")) {
        if (g_str_has_suffix(language, "-header"))
            return HEADER;
        return g_str_equal(language, "c") && !rts_matches_any(file, "-|/dev/*") ? C_SOURCE : FOREIGN_SOURCE;
    }
    if (g_str_has_suffix(file, ".c") && is_c_compiler)
        return C_SOURCE;
    if (rts_matches_any(file, "*.h|*.hh|*.hpp"))
        return HEADER;
    return rts_matches_any(file, "*.[cCsSimfF]|*.cc|*.cpp|*.cxx|*.c++|*.ii|*.sx|*.f90") ? FOREIGN_SOURCE : NO_SOURCE;
}

static gboolean is_observable(const Call *call)
{
    guint inputs = 0, sources = 0;
    const char *language = "none";
    for (guint i = 0; i < call->arguments->len; i++) {
        const RtsArgument *argument = &g_array_index(call->arguments, RtsArgument, i);
        if (argument->kind == RTS_ARGUMENT_LANGUAGE)
            language = rts_argument_operand(argument);
        const gboolean is_input = argument->kind == RTS_ARGUMENT_INPUT;
        const SourceKind kind = is_input ? source_kind(call, argument->word, language) : NO_SOURCE;
        if (argument->kind == RTS_ARGUMENT_NO_CODE || g_str_equal(argument->word, "-S") || kind == HEADER)
            return FALSE;
        inputs += is_input || rts_matches_any(argument->word, "-l*|-Wl,*.[oa]|-Wl,*.[oa],*");
        sources += kind != NO_SOURCE;
    }
    if (rts_arguments_find(call->arguments, "-c") == NULL)
        return inputs > 0;
    return sources == 1 || (sources > 1 && rts_arguments_find(call->arguments, "-o*") == NULL);
}

static char *default_object(const char *source)
{
    g_autofree char *name = g_path_get_basename(source);
    const char *dot = strrchr(name, '.');
    return g_strdup_printf("%.*s.o", (int)(dot != NULL ? (gsize)(dot - name) : strlen(name)), name);
}

static int compile_and_link(const Call *call)
{
    const RtsArgument *named = rts_arguments_find(call->arguments, "-o*");
    const char *output = named != NULL ? rts_argument_operand(named) : NULL, *language = "none";
    const gboolean links = rts_arguments_find(call->arguments, "-c") == NULL;
    g_autoptr(GPtrArray) objects = g_ptr_array_new_with_free_func(g_free);
    int status = 0;
    for (guint i = 0; status == 0 && i < call->arguments->len; i++) {
        RtsArgument *argument = &g_array_index(call->arguments, RtsArgument, i);
        if (argument->kind == RTS_ARGUMENT_LANGUAGE)
            language = rts_argument_operand(argument);
        const char *source = argument->word;
        const SourceKind kind = argument->kind == RTS_ARGUMENT_INPUT ? source_kind(call, source, language) : NO_SOURCE;
        if (kind == NO_SOURCE)
            continue;
        g_autofree char *own = default_object(source);
        const char *product = output != NULL ? output : own;
        char *object = links ? rts_log_path(call->work, (RtsHash)getpid() << 32 | i, "part.o") : g_strdup(product);
        g_ptr_array_add(objects, object);
        status = kind == C_SOURCE ? compile_c(call, source, object, product)
                                  : compile_foreign(call, source, language, object);
        argument->word = object;
    }
    return status == 0 && links ? link_objects(call, output != NULL ? output : "a.out") : status;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    g_autofree char *name = g_path_get_basename(argv[0]);
    const char *work = g_getenv(RTS_WORK_VARIABLE), *cflags = g_getenv(RTS_CFLAGS_VARIABLE);
    const gboolean in_build = work != NULL && cflags != NULL;
    g_autofree char *compiler =
        find_compiler(in_build && g_str_equal(name, "cc") ? g_getenv(RTS_COMPILER_VARIABLE) : name);
    g_auto(GStrv) added = g_strsplit(in_build ? cflags : "", "\n", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, compiler);
    add_expanded(builder, argv + 1, 0);
    add_expanded(builder, added, 0);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    if (in_build) {
        g_unsetenv(RTS_CFLAGS_VARIABLE); /* a compiler that is a script around gcc comes back here */
        g_autofree char *root = g_build_filename(work, "src", NULL), *directory = getcwd(NULL, 0);
        g_autoptr(GArray) arguments = rts_arguments_parse(words + 1);
        const Call call = {compiler,  work,     g_getenv(RTS_BASE_VARIABLE), g_getenv(RTS_RUNTIME_VARIABLE), root,
                           directory, arguments};
        if (is_observable(&call))
            return compile_and_link(&call);
    }
    execv(compiler, words);
    perror(name);
    return NOT_FOUND;
}
