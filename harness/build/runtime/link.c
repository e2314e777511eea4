/* A link is logged with the units in its output, and a hash of its flags and of the code that has no tag. */
#include <ar.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/files.h"
#include "core/tool.h"
#include "harness/build/runtime/wrapper.h"

typedef struct {
    const Call *call;
    RtsHash hash;
    gboolean foreign;
} Link;

static gboolean starts_with(GBytes *content, const char *magic)
{
    return g_bytes_get_size(content) >= strlen(magic) &&
           memcmp(g_bytes_get_data(content, NULL), magic, strlen(magic)) == 0;
}

static void examine_code(Link *link, GBytes *code)
{
    if (rts_bytes_contain(code, RTS_UNIT_TAG))
        return;
    link->hash = rts_hash_masked(link->hash, code, link->call->work);
    link->foreign = TRUE;
}

/* The members of a thin archive are files, which the archive's table of long names lists. */
static void examine_thin_members(Link *link, const char *archive, GBytes *table)
{
    g_autofree char *folder = g_path_get_dirname(archive);
    g_autofree char *text = g_strndup(g_bytes_get_data(table, NULL), g_bytes_get_size(table));
    g_auto(GStrv) names = g_strsplit(text != NULL ? text : "", "/\n", -1);
    for (guint i = 0; names[i] != NULL; i++) {
        g_autofree char *path = g_build_filename(g_path_is_absolute(names[i]) ? "" : folder, names[i], NULL);
        g_autoptr(GBytes) code = rts_file_read(path, NULL);
        if (code != NULL)
            examine_code(link, code);
    }
}

static void examine_archive(Link *link, const char *path, GBytes *archive)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(archive, &size);
    for (gsize offset = SARMAG; offset + sizeof(struct ar_hdr) <= size;) {
        const struct ar_hdr *header = (const struct ar_hdr *)(bytes + offset);
        offset += sizeof *header;
        const gsize length = MIN(strtoul(header->ar_size, NULL, 10), size - offset);
        g_autoptr(GBytes) member = g_bytes_new_from_bytes(archive, offset, length);
        if (starts_with(archive, "!<thin>") && g_str_has_prefix(header->ar_name, "//")) {
            examine_thin_members(link, path, member);
            return;
        }
        if (starts_with(member, ELFMAG))
            examine_code(link, member);
        offset += length + length % 2;
    }
}

/* Returns FALSE for what is known by its name: the system's files, shared libraries, and words that name no file. */
static gboolean examine_file(Link *link, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, link->call->directory);
    const gboolean is_system =
        rts_matches_any(whole, "/usr/*|/lib*|/dev/*") && !g_str_has_prefix(whole, link->call->work);
    g_autoptr(GBytes) content = is_system ? NULL : rts_file_read(whole, NULL);
    if (content == NULL)
        return FALSE;
    if (starts_with(content, ARMAG) || starts_with(content, "!<thin>"))
        examine_archive(link, whole, content);
    else if (starts_with(content, ELFMAG))
        examine_code(link, content);
    else
        link->hash = rts_hash_masked(link->hash, content, link->call->work); /* a script for the linker */
    return !rts_matches_any(whole, "*.so|*.so.*");
}

static void examine_library(Link *link, const char *name)
{
    const GArray *arguments = link->call->arguments;
    for (guint i = 0; i < arguments->len; i++) {
        const RtsArgument *argument = &g_array_index(arguments, RtsArgument, i);
        if (!g_str_has_prefix(argument->word, "-L"))
            continue;
        for (const char *const *suffix = RTS_WORDS(".so", ".a"); *suffix != NULL; suffix++) {
            const char *folder = rts_argument_operand(argument);
            g_autofree char *path = name[0] == ':' ? g_strconcat(folder, "/", name + 1, NULL)
                                                   : g_strconcat(folder, "/lib", name, *suffix, NULL);
            examine_file(link, path);
        }
    }
}

static void hash_word(Link *link, const char *word)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(word, strlen(word));
    link->hash = rts_hash_masked(link->hash, bytes, link->call->work);
}

static void examine_argument(Link *link, const RtsArgument *argument)
{
    if (argument->kind == RTS_ARGUMENT_INPUT && !examine_file(link, argument->word))
        hash_word(link, argument->word);
    if (argument->kind != RTS_ARGUMENT_LINKER && argument->kind != RTS_ARGUMENT_CODE)
        return;
    g_autofree char *both = g_strjoin(",", argument->word, argument->value, NULL);
    hash_word(link, both);
    if (g_str_has_prefix(both, "-l"))
        examine_library(link, rts_argument_operand(argument));
    g_auto(GStrv) parts = g_strsplit_set(both, ",=", -1);
    for (guint i = 1; parts[i] != NULL; i++) {
        const gboolean is_written = rts_matches_any(parts[i - 1], "*-Map|*-soname|-h|*-dependency-file");
        if (!is_written && rts_matches_any(both, "-Wl,*|-Xlinker,*|-T,*"))
            examine_file(link, parts[i]);
    }
}

static GVariant *find_units(const char *output)
{
    g_autoptr(GBytes) content = rts_file_read(output, NULL);
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(RtsHash));
    gsize size = 0;
    const char *c = content != NULL ? g_bytes_get_data(content, &size) : "", *end = c + size;
    while ((c = memmem(c, (gsize)(end - c), RTS_UNIT_TAG, strlen(RTS_UNIT_TAG))) != NULL) {
        c += strlen(RTS_UNIT_TAG);
        const RtsHash id = g_ascii_strtoull(c, NULL, 16);
        g_array_append_val(ids, id);
    }
    return g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, ids->data, ids->len, sizeof(RtsHash));
}

static gboolean log_link(const Call *call, const char *output)
{
    Link link = {.call = call};
    for (guint i = 0; i < call->arguments->len; i++)
        examine_argument(&link, &g_array_index(call->arguments, RtsArgument, i));
    g_autofree char *name = portable_path(call, output);
    g_autoptr(GVariant) entry =
        g_variant_ref_sink(g_variant_new(RTS_LINK_FORMAT, name, link.hash, link.foreign, find_units(output)));
    const RtsHash time = (RtsHash)g_get_monotonic_time() << 16 | ((RtsHash)getpid() & 0xffff);
    g_autofree char *file = rts_log_path(call->work, time, "link");
    return rts_file_write(file, g_variant_get_data(entry), (gssize)g_variant_get_size(entry), NULL);
}

int link_objects(const Call *call, const char *output)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add(command, call->compiler);
    rts_arguments_add(command, call->arguments,
                      COMPILING | RTS_KIND(RTS_ARGUMENT_INPUT) | RTS_KIND(RTS_ARGUMENT_LINKER));
    if (call->runtime != NULL && rts_arguments_find(call->arguments, "-r|-Wl,-r") == NULL)
        g_strv_builder_add(command, call->runtime);
    rts_words_add(command, RTS_WORDS("-o", output));
    const int status = run_command(command, NULL);
    if (status != 0 || call->runtime != NULL || log_link(call, output))
        return status;
    perror("rtslab: cannot write the build's log");
    return EXIT_FAILURE;
}
