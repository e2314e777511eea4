/*
 * The program that runs in place of every compiler and linker that a subject's own build starts. It splits a call into
 * one compilation for each source and a link, and logs each (see work.h).
 *
 * A C source is preprocessed for the log, and then compiled from the source itself, so that a configure test gets the
 * compiler's own warnings. What the base has compiled before is taken from its log.
 *
 * Whatever is not understood runs as it was given, and so does a call whose parts fail. So no valid build fails here,
 * and messages are the compiler's own. The output of such a call has no seal, and counts as data.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/files.h"
#include "core/tool.h"
#include "harness/build/flags.h"
#include "harness/build/link.h"
#include "harness/build/runtime/divert.h"
#include "harness/build/work.h"

enum { NOT_FOUND = 127, LONGEST_COMMAND = 100000 };

#define STANDARD_INPUT "-|/dev/stdin"
#define COMPILING (RTS_KIND(RTS_ARGUMENT_CODE) | RTS_KIND(RTS_ARGUMENT_HARMLESS))
#define PREPROCESSING (COMPILING | RTS_KIND(RTS_ARGUMENT_PREPROCESSOR))
#define LINKING (RTS_KIND(RTS_ARGUMENT_INPUT) | RTS_KIND(RTS_ARGUMENT_LINKER) | RTS_KIND(RTS_ARGUMENT_CODE))

typedef struct {
    char *work, *base;
    char *runtime;   /* in a rewritten build, or NULL */
    char *directory; /* where the call was made */
    char *tool;      /* the real compiler or linker */
    GStrv words;     /* as they were given, with the subject's cflags */
    GArray *arguments;
    const char *stage;    /* -c or -S */
    gboolean reads_input; /* a source is on standard input */
    gboolean is_silent;   /* warnings are off */
    gboolean is_final;    /* a part has failed that the call as given would not */
    int status;           /* of the last command */
    GString *messages;    /* of all commands */
    GStrv uses;           /* of the last command; NULL if the build is not watched */
} Call;

static GStrvBuilder *start_command(const Call *call, guint kinds)
{
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add(command, call->tool);
    rts_arguments_add(command, call->arguments, kinds);
    rts_words_add(command, RTS_WORDS(call->is_silent ? "-w" : NULL));
    return command;
}

static gboolean write_bytes(const char *path, GBytes *bytes)
{
    return rts_log_write(path, g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, TRUE));
}

/* What came in a response file may be too long for a command line. Returns the file that is used instead, or NULL. */
static char *shorten_command(const Call *call, GStrv argv)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **word = argv + 1; *word != NULL; word++) {
        for (const char *c = *word; *c != '\0'; c++)
            g_string_append_c(g_string_append(text, g_ascii_isalnum(*c) ? "" : "\\"), *c);
        g_string_append(text, "''\n");
    }
    g_autofree char *file = rts_log_path(call->work, (RtsHash)getpid(), "words");
    return text->len > LONGEST_COMMAND && rts_file_write(file, text->str, -1, NULL) ? g_strconcat("@", file, NULL)
                                                                                    : NULL;
}

static gboolean run(Call *call, GStrvBuilder *command)
{
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_autofree char *response = shorten_command(call, argv), *messages = NULL;
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (call->reads_input)
        lseek(STDIN_FILENO, 0, SEEK_SET);
    g_spawn_sync(NULL, response != NULL ? (char *[]){call->tool, response, NULL} : argv, NULL,
                 G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL, NULL, &messages, &status,
                 &error);
    g_string_append(call->messages, error != NULL ? error->message : messages);
    call->status = error != NULL ? NOT_FOUND : WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;

    g_autoptr(GVariant) uses = rts_log_read(RTS_USES_PATH, "aay");
    g_strfreev(call->uses);
    call->uses = uses != NULL ? g_variant_dup_bytestring_array(uses, NULL) : NULL;
    for (guint i = 0; response != NULL && call->uses != NULL && call->uses[i] != NULL; i++)
        if (g_str_equal(call->uses[i] + 1, response + 1))
            call->uses[i][0] = RTS_USE_LOOK;
    return call->status == 0;
}

/* One source of a call. */
typedef struct {
    const char *path, *language;
    const char *object;  /* where its code goes */
    const char *product; /* the call's own output, for which dependency files are named */
    /* Of a C source: */
    char *name;
    GBytes *text;
    GHashTable *included;
    RtsHash flags;
    double seconds;
} Source;

static void source_clear(Source *source)
{
    g_free(source->name);
    g_clear_pointer(&source->text, g_bytes_unref);
    g_clear_pointer(&source->included, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

static char *with_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    const gsize stem = dot != NULL && strchr(dot, '/') == NULL ? (gsize)(dot - path) : strlen(path);
    return g_strdup_printf("%.*s%s", (int)stem, path, extension);
}

/* The compiler would name the dependency file and its target after our output. */
static GStrvBuilder *start_reading(const Call *call, const Source *source)
{
    GStrvBuilder *command = start_command(call, PREPROCESSING | RTS_KIND(RTS_ARGUMENT_DEPENDENCIES));
    if (rts_arguments_find(call->arguments, "-MD|-MMD") == NULL)
        return command;
    g_autofree char *file = with_extension(source->product, ".d");
    if (rts_arguments_find(call->arguments, "-MF*") == NULL)
        rts_words_add(command, RTS_WORDS("-MF", file));
    if (rts_arguments_find(call->arguments, "-M[TQ]*") == NULL)
        rts_words_add(command, RTS_WORDS("-MQ", source->product));
    return command;
}

/* Without debugging information, an object is the same in every folder. */
static gboolean compile(Call *call, GStrvBuilder *command, const char *language, const char *file, const char *object)
{
    rts_words_add(command, RTS_WORDS("-g0", call->stage, "-x", language, file, "-o", object));
    return run(call, command);
}

/* What cannot be sealed, such as bitcode, stays as it is. */
static gboolean seal(const Call *call, const char *object, RtsHash id)
{
    g_autoptr(GBytes) bytes = rts_file_read(object, NULL);
    g_autoptr(RtsElf) elf = bytes != NULL ? rts_elf_new(bytes) : NULL;
    g_autoptr(GString) sealed = elf != NULL ? rts_elf_with_section(elf, RTS_SEAL_SECTION, RTS_SEAL_SIZE) : NULL;
    if (bytes != NULL && g_str_equal(call->stage, "-S") && rts_bytes_contain(bytes, ".note.GNU-stack"))
        sealed = g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    if (sealed == NULL)
        return TRUE;
    rts_seal_append(sealed, id, call->work);
    return rts_file_write(object, sealed->str, (gssize)sealed->len, NULL);
}

static RtsHash hash_further_inputs(const Call *call, GHashTable *included)
{
    return call->uses != NULL ? rts_hash_further_inputs(call->work, call->uses, included) : 0;
}

/* The assembly that a compilation with -S left is still its unit. */
static gboolean compile_foreign(Call *call, const Source *source)
{
    g_autoptr(GStrvBuilder) command = start_reading(call, source);
    if (!compile(call, command, source->language, source->path, source->object))
        return FALSE;
    g_autoptr(GBytes) assembly = g_str_has_suffix(source->path, ".s") ? rts_file_map(source->path) : NULL;
    const RtsHash id = assembly != NULL ? rts_seal_check(assembly, call->work) : 0;
    if (id == 0 || hash_further_inputs(call, NULL) != 0 || rts_arguments_find(call->arguments, "-Wa,*|-Xassembler"))
        return TRUE;
    return seal(call, source->object, id);
}

static gboolean preprocess(Call *call, Source *source)
{
    const double start = rts_process_seconds();
    g_autofree char *file = rts_log_path(call->work, (RtsHash)getpid(), "raw");
    g_autoptr(GStrvBuilder) command = start_reading(call, source);
    rts_words_add(command, RTS_WORDS(RTS_TIMELESS_FLAGS, "-g0", "-w", "-E", "-x", "c", source->path, "-o", file));
    const gsize said = call->messages->len;
    g_autoptr(GBytes) raw = run(call, command) ? rts_file_read(file, NULL) : NULL;
    g_string_truncate(call->messages, said);
    unlink(file);
    if (raw == NULL)
        return FALSE;
    source->name = rts_matches_any(source->path, STANDARD_INPUT)
                       ? g_strdup("<stdin>")
                       : rts_portable_path(call->work, call->directory, source->path);
    source->included = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    source->text = rts_portable_text(call->work, call->directory, raw, source->included);
    source->seconds = rts_process_seconds() - start;
    return TRUE;
}

/* Of the code flags, and of the compiler with the variables that choose its parts. */
static RtsHash hash_flags(const Call *call)
{
    g_autofree char *real = realpath(call->tool, NULL);
    char *compiler = real != NULL && rts_tool_kind(real) == RTS_TOOL_COMPILER ? real : call->tool;
    g_auto(GStrv) flags = rts_arguments_words(call->arguments, RTS_KIND(RTS_ARGUMENT_CODE));
    RtsHash hash = rts_hash_words_masked(0, (char *[]){compiler, NULL}, call->work);
    for (const char *const *name = RTS_WORDS("COMPILER_PATH", "GCC_EXEC_PREFIX", "CCC_OVERRIDE_OPTIONS"); *name; name++)
        hash = rts_hash_words_masked(hash, (char *[]){getenv(*name), NULL}, call->work);
    return rts_hash_words_masked(hash, flags, call->work);
}

/* NULL if the source is not one of the base's units, as in a configure test. */
static char *find_probed(const Call *call, const Source *source)
{
    const RtsHash keys[] = {rts_unit_key(source->name, source->text, source->flags),
                            rts_unit_key(source->name, NULL, source->flags)};
    for (guint i = 0; call->runtime != NULL && i < G_N_ELEMENTS(keys); i++) {
        g_autofree char *file = rts_log_path(call->work, keys[i], "probed");
        g_autofree char *used = rts_log_path(call->work, keys[i], "used");
        if (g_file_test(file, G_FILE_TEST_EXISTS) && g_file_set_contents_full(used, "", 0, 0, 0666, NULL))
            return g_steal_pointer(&file);
    }
    return NULL;
}

static gboolean log_unit(const Call *call, const Source *source, RtsHash id, RtsHash further)
{
    const RtsCompilation compilation = {source->name,  call->tool, call->directory,  call->arguments,
                                        source->flags, further,    source->included, source->seconds};
    g_autofree char *entry = rts_log_path(call->work, id, "unit"), *text = rts_log_path(call->work, id, "i");
    g_autofree char *base_text = rts_log_path(call->base, id, "i");
    return (access(base_text, F_OK) == 0 || write_bytes(text, source->text)) &&
           rts_log_write(entry, rts_compilation_entry(&compilation));
}

static gboolean take_from_base(Call *call, const char *kept, const char *object)
{
    g_autoptr(GVariant) entry = rts_log_read(kept, RTS_OBJECT_TYPE), code = NULL;
    if (entry == NULL)
        return FALSE;
    const char *messages = NULL;
    g_variant_get(entry, "(@ay^&ay)", &code, &messages);
    g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(code);
    g_autoptr(GBytes) moved = rts_bytes_replace(bytes, call->base, call->work); /* the paths are of one length */
    if (!rts_file_write(object, g_bytes_get_data(moved, NULL), (gssize)g_bytes_get_size(moved), NULL))
        return FALSE;
    g_string_append(call->messages, messages);
    return TRUE;
}

/* Not if the compiler left other files, as it does for -fstack-usage. */
static void keep_for_versions(const Call *call, const char *kept, const char *object, const char *messages)
{
    g_autofree char *real = realpath(object, NULL);
    for (char **use = call->uses; *use != NULL; use++)
        if (**use == RTS_USE_CREATE && g_strcmp0(*use + 1, real) != 0 && access(*use + 1, F_OK) == 0)
            return;
    g_autoptr(GBytes) bytes = rts_file_read(object, NULL);
    if (bytes != NULL)
        rts_log_write(kept, g_variant_new("(@ay^ay)", g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, TRUE),
                                          messages));
}

static gboolean compile_c(Call *call, Source *source)
{
    if (!preprocess(call, source))
        return FALSE;
    source->flags = hash_flags(call);
    g_autofree char *probed = find_probed(call, source);
    g_autoptr(GStrvBuilder) command = start_command(call, probed != NULL ? COMPILING : PREPROCESSING);
    if (probed != NULL) {
        g_strv_builder_add(command, "-w");
        call->is_final = !compile(call, command, "cpp-output", probed, source->object);
        return !call->is_final;
    }
    RtsHash id = rts_unit_key(source->name, source->text, source->flags);
    g_auto(GStrv) harmless = rts_arguments_words(call->arguments, RTS_KIND(RTS_ARGUMENT_HARMLESS));
    RtsHash key = rts_hash_masked(id + (call->is_silent ? 1 : 0), source->path, strlen(source->path), call->work);
    key = rts_hash_words_masked(rts_hash_text(key, call->stage), harmless, call->work);
    g_autofree char *kept = rts_log_path(call->base, key, "object");
    if (take_from_base(call, kept, source->object))
        return log_unit(call, source, id, 0);

    const gsize said = call->messages->len;
    rts_words_add(command, RTS_WORDS(RTS_TIMELESS_FLAGS));
    if (!compile(call, command, "c", source->path, source->object))
        return FALSE;
    const RtsHash further = hash_further_inputs(call, source->included);
    id += further;
    if (!log_unit(call, source, id, further) || !seal(call, source->object, id))
        return FALSE;
    if (further == 0 && call->uses != NULL && g_str_equal(call->work, call->base))
        keep_for_versions(call, kept, source->object, call->messages->str + said);
    return TRUE;
}

/* The output that the call names, or else `otherwise`. */
static const char *output_of(const Call *call, const char *otherwise)
{
    for (guint i = 0; i < call->arguments->len; i++)
        if (RTS_ARGUMENT(call->arguments, i)->kind == RTS_ARGUMENT_OUTPUT)
            otherwise = rts_argument_operand(RTS_ARGUMENT(call->arguments, i));
    return otherwise;
}

static void add_runtime(const Call *call, GStrvBuilder *command)
{
    if (rts_arguments_find(call->arguments, "-[cSri]|-Ur|-*relocatable|-Wl,-[ri]|-Wl,-[ri],*|-Wl,*,-[ri]") == NULL)
        rts_words_add(command, RTS_WORDS(call->runtime));
}

/* A link that is not logged makes data, which is safe. */
static gboolean link_with(Call *call, GStrvBuilder *command, char *const *words)
{
    add_runtime(call, command);
    if (!run(call, command))
        return FALSE;
    const RtsLinkCall link = {call->work, call->directory, output_of(call, "a.out"), words, call->uses, NULL};
    GVariant *entry = call->runtime == NULL ? rts_link_examine(&link) : NULL;
    if (entry != NULL) {
        const RtsHash id = rts_hash_masked(0, g_variant_get_data(entry), g_variant_get_size(entry), call->work);
        g_autofree char *path = rts_log_path(call->work, id, "link");
        rts_log_write(path, entry);
    }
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
    return access(path, F_OK) != 0 ? g_steal_pointer(&path)
                                   : rts_log_path(call->work, (RtsHash)getpid() << 32 | number, "o");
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
        g_autofree char *part = links ? name_part(call, output_of(call, "./a"), own, i) : NULL;
        const char *product = output_of(call, own);
        g_auto(Source) source = {argument->word, language, links ? part : product, .product = product};
        done = kind == C_SOURCE ? compile_c(call, &source) : compile_foreign(call, &source);
        if (links) {
            g_free(argument->word);
            g_ptr_array_add(parts, argument->word = g_steal_pointer(&part));
        }
    }
    if (done && links) {
        g_autoptr(GStrvBuilder) command = start_command(call, LINKING | COMPILING | RTS_KIND(RTS_ARGUMENT_OUTPUT));
        g_auto(GStrv) words = rts_arguments_words(arguments, LINKING);
        done = link_with(call, command, words);
    }
    for (guint i = 0; i < parts->len; i++)
        unlink(parts->pdata[i]);
    return done;
}

static GStrvBuilder *given_command(const Call *call)
{
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add(command, call->tool);
    rts_words_add(command, (const char *const *)call->words);
    return command;
}

static gboolean run_as_given(Call *call, GArray *arguments)
{
    call->arguments = arguments;
    g_string_truncate(call->messages, 0);
    g_autoptr(GStrvBuilder) command = given_command(call);
    if (call->runtime != NULL)
        rts_words_add(command, RTS_WORDS("-x", "none"));
    add_runtime(call, command);
    return run(call, command);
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
static void run_compiler(Call *call)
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

typedef enum { AS_GIVEN, PRECOMPILE, IN_PARTS } Treatment;

static Treatment treatment_of(const Call *call)
{
    guint inputs = 0, sources = 0;
    const char *language = "none", *output = output_of(call, NULL);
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

static int fail(const char *what)
{
    perror(what);
    return NOT_FOUND;
}

/* The process ends with this function, so nothing here is freed. */
int main(G_GNUC_UNUSED int argc, char **argv)
{
    char *work = g_path_get_dirname(g_path_get_dirname(realpath("/proc/self/exe", NULL)));
    Call call = {work, .runtime = g_build_filename(work, "runtime.o", NULL), .directory = getcwd(NULL, 0),
                 .messages = g_string_new(NULL)};
    const gboolean is_nested = rts_call_of(0) != 0, is_diverted = g_str_equal(argv[0], RTS_DIVERTED);
    if (!is_nested && !rts_call_mark())
        return fail("rtslab: cannot set the limit on file locks");
    GVariant *settings = rts_log_read(g_build_filename(work, "settings", NULL), RTS_SETTINGS_TYPE);
    if (settings == NULL)
        return fail(work);
    char *compiler = NULL, **cflags = NULL, *name = g_path_get_basename(argv[0]);
    g_variant_get(settings, RTS_SETTINGS_FORMAT, &call.base, &compiler, &cflags);
    if (access(call.runtime, F_OK) != 0)
        call.runtime = NULL;
    leave_path(work);
    argv += is_diverted;
    call.tool = is_diverted ? g_build_filename(g_path_is_absolute(argv[0]) ? "" : call.directory, argv[0], NULL)
                            : g_find_program_in_path(g_str_equal(name, "cc") && !is_nested ? compiler : name);
    char *real = call.tool != NULL ? realpath(call.tool, NULL) : NULL;
    if (real == NULL)
        return fail(name);
    const gboolean is_linker = rts_tool_kind(real) == RTS_TOOL_LINKER;

    GStrvBuilder *given = g_strv_builder_new();
    rts_words_add(given, (const char *const *)argv);
    rts_words_add(given, is_linker || is_nested ? RTS_WORDS(NULL) : (const char *const *)cflags);
    GStrv words = g_strv_builder_end(given);
    call.words = rts_words_expand(words + 1, call.directory);
    call.arguments = rts_arguments_parse(call.words);
    const Treatment treatment = is_nested ? AS_GIVEN : is_linker ? IN_PARTS : treatment_of(&call);
    if (treatment == AS_GIVEN) {
        words[0] = call.tool;
        execv(call.tool, words);
        return fail(name);
    }
    GStrvBuilder *command = given_command(&call);
    if (treatment == PRECOMPILE) { /* or the header would not suit our compilations */
        rts_words_add(command, RTS_WORDS(RTS_TIMELESS_FLAGS, "-g0"));
        run(&call, command);
    } else if (is_linker) {
        link_with(&call, command, call.words);
    } else {
        run_compiler(&call);
    }
    fputs(call.messages->str, stderr);
    return call.status;
}
