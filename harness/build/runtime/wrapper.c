/*
 * The program that runs in place of every compiler and linker that a subject's own build starts. It splits a call into
 * one compilation for each source and a link, and logs each (see work.h).
 *
 * A C source is preprocessed for the log, and then compiled from the source itself, so that a configure test gets the
 * compiler's own warnings. What the parent build has compiled is taken from its log.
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
    char *work, *parent;
    char *directory; /* where the call was made */
    char *tool;      /* the real compiler or linker */
    GStrv words;     /* as they were given, with the subject's cflags */
    GArray *arguments;
    const char *stage;    /* -c or -S */
    gboolean reads_input; /* a source is on standard input */
    gboolean is_silent;   /* warnings are off */
    gboolean is_final;    /* a part has failed that the call as given would not */
    int status;           /* of the last command */
    GString *messages;    /* of all commands, on standard error */
    GString *printed;     /* and on standard output; NULL if that is passed on as it comes */
    GStrv uses;           /* of the last command; NULL if the build is not watched */
    /* For the step as a whole: */
    GHashTable *used;   /* from the path of each of the build's own files to its weightiest RtsUse */
    GHashTable *before; /* from those that an editor's arguments name to their states when it started */
    GStrvBuilder *logged;
    RtsHash said; /* what the step had in its log, if it is being repeated */
} Call;

static GStrvBuilder *start_command(const Call *call, guint kinds)
{
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add(command, call->tool);
    rts_arguments_add(command, call->arguments, kinds);
    rts_words_add(command, RTS_WORDS(call->is_silent ? "-w" : NULL));
    return command;
}

/* Returns the path of a file in the log that is this process's alone. */
static char *temporary_path(const Call *call, guint number, const char *extension)
{
    g_autofree char *name = rts_log_name((RtsHash)getpid() << 32 | number, extension);
    return rts_log_path(call->work, name);
}

/* Without an entry, the file is only taken over from the parent's log. */
static gboolean add_to_log(const Call *call, RtsHash hash, const char *extension, GVariant *entry)
{
    g_autofree char *name = rts_log_name(hash, extension);
    const gboolean added =
        entry != NULL ? rts_log_write(call->work, name, entry) : rts_log_adopt(call->work, call->parent, name);
    if (added)
        g_strv_builder_add(call->logged, name);
    return added;
}

static GVariant *bytes_entry(GBytes *bytes)
{
    return g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, TRUE);
}

/* Asks rtslab what we and our commands have done to files since we last asked. */
static void take_uses(Call *call)
{
    g_autoptr(GBytes) bytes = rts_file_read(RTS_USES_PATH, NULL);
    g_autoptr(GVariant) uses =
        bytes != NULL ? g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE("aay"), bytes, FALSE)) : NULL;
    g_strfreev(call->uses);
    call->uses = uses != NULL ? g_variant_dup_bytestring_array(uses, NULL) : NULL;
    for (char **use = call->uses; use != NULL && *use != NULL; use++) {
        const int known = GPOINTER_TO_INT(g_hash_table_lookup(call->used, *use + 1));
        if (**use != RTS_USE_OUTSIDE && (known == 0 || known == RTS_USE_LOOK || **use == RTS_USE_CREATE))
            g_hash_table_insert(call->used, g_strdup(*use + 1), GINT_TO_POINTER(**use));
    }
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
    g_autofree char *file = temporary_path(call, 0, "words");
    return text->len > LONGEST_COMMAND && rts_file_write(file, text->str, -1, NULL) ? g_strconcat("@", file, NULL)
                                                                                    : NULL;
}

static gboolean run(Call *call, GStrvBuilder *command)
{
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_autofree char *response = shorten_command(call, argv), *messages = NULL, *printed = NULL;
    g_autoptr(GError) error = NULL;
    int status = 0;
    take_uses(call);
    if (call->reads_input)
        lseek(STDIN_FILENO, 0, SEEK_SET);
    g_spawn_sync(NULL, response != NULL ? (char *[]){call->tool, response, NULL} : argv, NULL,
                 G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL,
                 call->printed != NULL ? &printed : NULL, &messages, &status, &error);
    g_string_append(call->messages, error != NULL ? error->message : messages);
    if (printed != NULL)
        g_string_append(call->printed, printed);
    call->status = error != NULL ? NOT_FOUND : WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;

    take_uses(call);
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
    g_autofree char *file = temporary_path(call, 0, "raw");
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
    for (guint i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autofree char *name = rts_log_name(keys[i], "i"), *file = g_build_filename(call->work, "probed", name, NULL);
        if (access(file, F_OK) == 0 && add_to_log(call, keys[i], "used", g_variant_new_boolean(TRUE)))
            return g_steal_pointer(&file);
    }
    return NULL;
}

static gboolean log_unit(const Call *call, const Source *source, RtsHash id, RtsHash further)
{
    const RtsCompilation compilation = {source->name, call->tool,       call->directory, call->arguments, source->flags,
                                        further,      source->included, source->seconds, call->is_silent};
    return (add_to_log(call, id, "i", NULL) || add_to_log(call, id, "i", bytes_entry(source->text))) &&
           add_to_log(call, id, "unit", rts_compilation_entry(&compilation));
}

static gboolean take_object(Call *call, RtsHash key, const char *object)
{
    g_autofree char *name = rts_log_name(key, "object");
    g_autoptr(GVariant) entry =
        add_to_log(call, key, "object", NULL) ? rts_log_read(call->work, name, RTS_OBJECT_TYPE) : NULL;
    if (entry == NULL)
        return FALSE;
    g_autoptr(GVariant) code = NULL;
    const char *messages = NULL;
    g_variant_get(entry, "(@ay^&ay)", &code, &messages);
    g_string_append(call->messages, messages);
    return rts_file_write(object, g_variant_get_data(code), (gssize)g_variant_get_size(code), NULL);
}

/* Not if the compiler left other files, as it does for -fstack-usage. */
static void keep_object(const Call *call, RtsHash key, const char *object, const char *messages)
{
    g_autofree char *real = realpath(object, NULL);
    for (char **use = call->uses; use != NULL && *use != NULL; use++)
        if (**use == RTS_USE_CREATE && g_strcmp0(*use + 1, real) != 0 && access(*use + 1, F_OK) == 0)
            return;
    g_autoptr(GBytes) bytes = call->uses != NULL ? rts_file_read(object, NULL) : NULL;
    if (bytes != NULL)
        add_to_log(call, key, "object", g_variant_new("(@ay^ay)", bytes_entry(bytes), messages));
}

/* Of all that decides what compiling gives, beside the text and the code flags that `hash` stands for. */
static RtsHash object_key(const Call *call, const Source *source, RtsHash hash)
{
    g_auto(GStrv) harmless = rts_arguments_words(call->arguments, RTS_KIND(RTS_ARGUMENT_HARMLESS));
    hash = rts_hash_masked(hash + (call->is_silent ? 1 : 0), source->path, strlen(source->path), call->work);
    return rts_hash_words_masked(rts_hash_text(hash, call->stage), harmless, call->work);
}

static gboolean compile_probed(Call *call, const Source *source, const char *probed)
{
    const RtsHash key = object_key(call, source, source->flags + rts_hash_state(call->work, probed, NULL));
    if (take_object(call, key, source->object))
        return TRUE;
    g_autoptr(GStrvBuilder) command = start_command(call, COMPILING);
    g_strv_builder_add(command, "-w");
    call->is_final = !compile(call, command, "cpp-output", probed, source->object);
    if (!call->is_final && hash_further_inputs(call, NULL) == 0)
        keep_object(call, key, source->object, "");
    return !call->is_final;
}

static gboolean compile_c(Call *call, Source *source)
{
    if (!preprocess(call, source))
        return FALSE;
    source->flags = hash_flags(call);
    g_autofree char *probed = find_probed(call, source);
    if (probed != NULL)
        return compile_probed(call, source, probed);
    const RtsHash id = rts_unit_key(source->name, source->text, source->flags), key = object_key(call, source, id);
    if (take_object(call, key, source->object))
        return log_unit(call, source, id, 0);
    const gsize said = call->messages->len;
    g_autoptr(GStrvBuilder) command = start_command(call, PREPROCESSING);
    rts_words_add(command, RTS_WORDS(RTS_TIMELESS_FLAGS));
    if (!compile(call, command, "c", source->path, source->object))
        return FALSE;
    const RtsHash further = hash_further_inputs(call, source->included);
    if (!log_unit(call, source, id + further, further) || !seal(call, source->object, id + further))
        return FALSE;
    if (further == 0)
        keep_object(call, key, source->object, call->messages->str + said);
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
        if (run(call, attempt))
            return TRUE;
    }
    return FALSE;
}

/* A link that is not logged makes data, which is safe. */
static gboolean link_with(Call *call, GStrvBuilder *command, char *const *words)
{
    g_autofree char *runtime = find_runtime(call);
    if (!run_link(call, command, runtime, FALSE))
        return FALSE;
    const RtsLinkCall link = {call->work, call->directory, output_of(call, "a.out"), words, call->uses, NULL};
    GVariant *entry = runtime == NULL ? rts_link_examine(&link) : NULL;
    if (entry != NULL)
        add_to_log(call, rts_hash_masked(0, g_variant_get_data(entry), g_variant_get_size(entry), call->work), "link",
                   entry);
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
    return access(path, F_OK) != 0 ? g_steal_pointer(&path) : temporary_path(call, number, "o");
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
        g_autoptr(GStrvBuilder) command =
            start_command(call, LINKING | RTS_KIND(RTS_ARGUMENT_HARMLESS) | RTS_KIND(RTS_ARGUMENT_OUTPUT));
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
    g_string_truncate(call->printed, 0);
    g_autoptr(GStrvBuilder) command = given_command(call);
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
    g_autoptr(GStrvBuilder) command = given_command(call);
    run(call, command);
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
    take_uses(call);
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
    take_uses(call); /* or our own reading would be left to count as the others' */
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
    GStrvBuilder *command = given_command(&call);
    if (treatment == PRECOMPILE) { /* or the header would not suit our compilations */
        rts_words_add(command, RTS_WORDS(RTS_TIMELESS_FLAGS, "-g0"));
        run(&call, command);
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
