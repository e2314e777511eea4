/*
 * One source is preprocessed for the log, and then compiled from the source itself, so that a configure test gets the
 * compiler's own warnings. What the base has compiled before is taken from its log.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/files.h"
#include "core/tool.h"
#include "harness/build/runtime/wrapper.h"

static GStrvBuilder *start_command(const Call *call, guint kinds)
{
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add(command, call->compiler);
    rts_arguments_add(command, call->arguments, kinds);
    return command;
}

static gboolean write_bytes(const char *path, GBytes *bytes)
{
    return g_file_set_contents_full(path, g_bytes_get_size(bytes) > 0 ? g_bytes_get_data(bytes, NULL) : "",
                                    (gssize)g_bytes_get_size(bytes), G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL);
}

static gboolean write_text(const char *path, const char *text)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    return write_bytes(path, bytes);
}

int compile_foreign(const Call *call, const char *source, const char *language, const char *object)
{
    g_autoptr(GStrvBuilder) command = start_command(call, PREPROCESSING | RTS_KIND(RTS_ARGUMENT_DEPENDENCIES));
    rts_words_add(command, RTS_WORDS(PLAIN_OBJECT_FLAGS, "-c", "-x", language, source, "-o", object));
    return run_command(command, NULL);
}

/* With -E the compiler would name the dependency file and its target after the text's file. */
static void add_dependency_names(const Call *call, GStrvBuilder *command, const char *product)
{
    if (rts_arguments_find(call->arguments, "-MD|-MMD") == NULL)
        return;
    const char *dot = strrchr(product, '.');
    const gsize stem = dot != NULL && strchr(dot, '/') == NULL ? (gsize)(dot - product) : strlen(product);
    g_autofree char *file = g_strdup_printf("%.*s.d", (int)stem, product);
    if (rts_arguments_find(call->arguments, "-MF*") == NULL)
        rts_words_add(command, RTS_WORDS("-MF", file));
    if (rts_arguments_find(call->arguments, "-M[TQ]*") == NULL)
        rts_words_add(command, RTS_WORDS("-MQ", product));
}

/* Line markers get paths within the sources, wherever the compiler ran. */
static GBytes *portable_text(const Call *call, GBytes *raw)
{
    gsize size = 0;
    const char *line = g_bytes_get_data(raw, &size), *end = line + size;
    GString *text = g_string_sized_new(size);
    for (const char *next = NULL; line < end; line = next) {
        const char *line_end = memchr(line, '\n', (gsize)(end - line));
        next = line_end != NULL ? line_end + 1 : end;
        const gboolean is_marker = line[0] == '#' && line[1] == ' ';
        const char *open = is_marker ? memchr(line, '"', (gsize)(next - line)) : NULL;
        const char *close = open != NULL ? memrchr(line, '"', (gsize)(next - line)) : NULL;
        if (open != close && open[1] != '<' && !g_str_has_prefix(open, "\"/usr/include/")) {
            g_autofree char *name = g_strndup(open + 1, (gsize)(close - open - 1)), *path = portable_path(call, name);
            g_string_append(g_string_append_len(text, line, open + 1 - line), path);
            line = close;
        }
        g_string_append_len(text, line, next - line);
    }
    g_autoptr(GBytes) marked = g_string_free_to_bytes(text);
    return rts_bytes_replace(marked, call->work, RTS_WORK_MASK);
}

static GBytes *preprocess(const Call *call, const char *source, const char *product)
{
    g_autofree char *file = rts_log_path(call->work, (RtsHash)getpid(), "raw"), *complaints = NULL;
    g_autoptr(GStrvBuilder) command = start_command(call, PREPROCESSING | RTS_KIND(RTS_ARGUMENT_DEPENDENCIES));
    add_dependency_names(call, command, product);
    rts_words_add(command, RTS_WORDS(RTS_TIMELESS_FLAGS, "-g0", "-w", "-E", "-x", "c", source, "-o", file));
    g_autoptr(GBytes) raw = run_command(command, &complaints) == 0 ? rts_file_read(file, NULL) : NULL;
    unlink(file);
    return raw != NULL ? portable_text(call, raw) : NULL;
}

static char *tag_of(RtsHash id)
{
    return g_strdup_printf("__asm__(\".pushsection .rtslab,\\\"\\\",%%progbits\\n\"\n"
                           "\".asciz \\\"" RTS_UNIT_TAG "%016" G_GINT64_MODIFIER "x\\\"\\n.popsection\");\n",
                           id);
}

/* Returns -1 if the source is not one of the base's units, as in a configure test. */
static int compile_probed(const Call *call, const char *name, GBytes *text, RtsHash flags, const char *object)
{
    const RtsHash keys[] = {rts_probed_key(name, text, flags), rts_probed_key(name, NULL, 0)};
    for (guint i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autofree char *file = rts_log_path(call->work, keys[i], "probed");
        if (!g_file_test(file, G_FILE_TEST_EXISTS))
            continue;
        g_autofree char *used = rts_log_path(call->work, keys[0], "used"),
                        *any = rts_log_path(call->work, keys[1], "used");
        g_autoptr(GStrvBuilder) command = start_command(call, COMPILING);
        rts_words_add(command, RTS_WORDS(PLAIN_OBJECT_FLAGS, "-w", "-c", "-x", "cpp-output", file, "-o", object));
        return write_text(used, "") && write_text(any, "") ? run_command(command, NULL) : EXIT_FAILURE;
    }
    return -1;
}

static gboolean log_unit(const Call *call, RtsHash id, const char *name, GBytes *text, RtsHash flags, double seconds)
{
    g_auto(GStrv) dialect = rts_arguments_dialect(call->arguments);
    g_auto(GStrv) search = rts_arguments_search(call->arguments, call->directory);
    g_auto(GStrv) code_flags = rts_arguments_code(call->arguments);
    g_autoptr(GVariant) unit =
        g_variant_ref_sink(g_variant_new(RTS_UNIT_FORMAT, name, flags, dialect, search, code_flags, seconds));
    g_autoptr(GBytes) stored = g_variant_get_data_as_bytes(unit);
    g_autofree char *unit_file = rts_log_path(call->work, id, "unit"), *text_file = rts_log_path(call->work, id, "i");
    g_autofree char *base_text = rts_log_path(call->base, id, "i");
    return write_bytes(unit_file, stored) &&
           (link(base_text, text_file) == 0 || g_file_test(text_file, G_FILE_TEST_EXISTS) ||
            write_bytes(text_file, text));
}

static RtsHash hash_arguments(const Call *call, RtsHash hash, guint kinds)
{
    g_autoptr(GStrvBuilder) command = start_command(call, kinds);
    g_auto(GStrv) words = g_strv_builder_end(command);
    char *joined = g_strjoinv("\n", words);
    g_autoptr(GBytes) bytes = g_bytes_new_take(joined, strlen(joined));
    return rts_hash_masked(hash, bytes, call->work);
}

static gboolean take_from_base(const Call *call, RtsHash key, const char *object)
{
    g_autofree char *kept = rts_log_path(call->base, key, "o"), *said = rts_log_path(call->base, key, "err");
    g_autofree char *complaints = NULL;
    g_autoptr(GBytes) code = rts_file_read(kept, NULL);
    if (code == NULL || !g_file_get_contents(said, &complaints, NULL, NULL) || !write_bytes(object, code))
        return FALSE;
    fputs(complaints, stderr);
    return TRUE;
}

static void keep_for_versions(const Call *call, RtsHash key, const char *object, const char *complaints)
{
    g_autofree char *kept = rts_log_path(call->base, key, "o"), *said = rts_log_path(call->base, key, "err");
    g_autoptr(GBytes) code = rts_file_read(object, NULL);
    if (code != NULL && write_text(said, complaints))
        write_bytes(kept, code);
}

static int compile_tagged(const Call *call, const char *source, GBytes *text, RtsHash id, const char *object)
{
    const RtsHash key = hash_arguments(call, id, COMPILING);
    const gboolean is_reusable = !rts_bytes_contain(text, RTS_WORK_MASK) && !rts_text_reads_files(text) &&
                                 !g_str_has_prefix(object, "/dev/") &&
                                 rts_arguments_find(call->arguments, "--coverage|-fprofile*|-ftest-coverage") == NULL;
    if (is_reusable && take_from_base(call, key, object))
        return 0;
    g_autofree char *tag = tag_of(id), *header = rts_log_path(call->work, id, "h"), *complaints = NULL;
    g_autoptr(GStrvBuilder) command = start_command(call, PREPROCESSING);
    rts_words_add(command, RTS_WORDS(RTS_TIMELESS_FLAGS, PLAIN_OBJECT_FLAGS, "-include", header, "-c", "-x", "c",
                                     source, "-o", object));
    const int status = write_text(header, tag) ? run_command(command, &complaints) : EXIT_FAILURE;
    fputs(complaints != NULL ? complaints : "", stderr);
    if (status == 0 && complaints != NULL && is_reusable && g_str_equal(call->work, call->base))
        keep_for_versions(call, key, object, complaints);
    return status;
}

int compile_c(const Call *call, const char *source, const char *object, const char *product)
{
    const double start = rts_process_seconds();
    g_autoptr(GBytes) text = preprocess(call, source, product);
    if (text == NULL)
        return compile_foreign(call, source, "c", object); /* for the compiler's own message */
    const double seconds = rts_process_seconds() - start;
    g_autofree char *name = portable_path(call, source), *compiler = g_path_get_basename(call->compiler);
    const RtsHash flags = rts_hash_text(rts_arguments_hash(call->arguments), compiler);
    const int probed = call->runtime != NULL ? compile_probed(call, name, text, flags, object) : -1;
    if (probed >= 0)
        return probed;
    const RtsHash id = rts_probed_key(name, text, flags);
    if (!log_unit(call, id, name, text, flags, seconds)) {
        perror("rtslab: cannot write the build's log");
        return EXIT_FAILURE;
    }
    return compile_tagged(call, source, text, id, object);
}
