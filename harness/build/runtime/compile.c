/*
 * A C source is preprocessed for the log, and then compiled from the source itself, so that a configure test gets the
 * compiler's own warnings. What the parent build has compiled is taken from its log.
 */
#include <stdlib.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/files.h"
#include "core/tool.h"
#include "harness/build/link.h"
#include "harness/build/runtime/call.h"

static GVariant *bytes_entry(GBytes *bytes)
{
    return g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, TRUE);
}

void source_clear(Source *source)
{
    g_free(source->name);
    g_clear_pointer(&source->text, g_bytes_unref);
    g_clear_pointer(&source->included, g_hash_table_unref);
}

char *with_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    const gsize stem = dot != NULL && strchr(dot, '/') == NULL ? (gsize)(dot - path) : strlen(path);
    return g_strdup_printf("%.*s%s", (int)stem, path, extension);
}

/* The compiler would name the dependency file and its target after our output. */
static GStrvBuilder *start_reading(const Call *call, const Source *source)
{
    GStrvBuilder *command = call_start_command(call, PREPROCESSING | RTS_KIND(RTS_ARGUMENT_DEPENDENCIES));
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
    return call_run(call, command);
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
gboolean compile_foreign(Call *call, const Source *source)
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
    g_autofree char *file = call_temporary_path(call, 0, "raw");
    g_autoptr(GStrvBuilder) command = start_reading(call, source);
    rts_words_add(command, RTS_WORDS(RTS_TIMELESS_FLAGS, "-g0", "-w", "-E", "-x", "c", source->path, "-o", file));
    const gsize said = call->messages->len;
    g_autoptr(GBytes) raw = call_run(call, command) ? rts_file_read(file, NULL) : NULL;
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
        if (access(file, F_OK) == 0 && call_add_to_log(call, keys[i], "used", g_variant_new_boolean(TRUE)))
            return g_steal_pointer(&file);
    }
    return NULL;
}

static gboolean log_unit(const Call *call, const Source *source, RtsHash id, RtsHash further)
{
    const RtsCompilation compilation = {source->name, call->tool,       call->directory, call->arguments, source->flags,
                                        further,      source->included, source->seconds, call->is_silent};
    return (call_add_to_log(call, id, "i", NULL) || call_add_to_log(call, id, "i", bytes_entry(source->text))) &&
           call_add_to_log(call, id, "unit", rts_compilation_entry(&compilation));
}

static gboolean take_object(Call *call, RtsHash key, const char *object)
{
    g_autofree char *name = rts_log_name(key, "object");
    g_autoptr(GVariant) entry =
        call_add_to_log(call, key, "object", NULL) ? rts_log_read(call->work, name, RTS_OBJECT_TYPE) : NULL;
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
        call_add_to_log(call, key, "object", g_variant_new("(@ay^ay)", bytes_entry(bytes), messages));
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
    g_autoptr(GStrvBuilder) command = call_start_command(call, COMPILING);
    g_strv_builder_add(command, "-w");
    call->is_final = !compile(call, command, "cpp-output", probed, source->object);
    if (!call->is_final && hash_further_inputs(call, NULL) == 0)
        keep_object(call, key, source->object, "");
    return !call->is_final;
}

gboolean compile_c(Call *call, Source *source)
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
    g_autoptr(GStrvBuilder) command = call_start_command(call, PREPROCESSING);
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
