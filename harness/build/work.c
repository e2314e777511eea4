#include "harness/build/work.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/files.h"
#include "harness/build/flags.h"

/*
 * The mark is kept in the limit on file locks, which Linux ignores. Unlike the environment, a limit always passes to
 * children, and another process can read it in one call.
 */
#define MARK ((rlim_t)0x7274 << 32)

GPid rts_call_of(GPid process)
{
    struct rlimit limit;
    const gboolean is_marked = prlimit(process, RLIMIT_LOCKS, NULL, &limit) == 0 && limit.rlim_cur >> 32 == MARK >> 32;
    return is_marked ? (GPid)(limit.rlim_cur - MARK) : 0;
}

gboolean rts_call_mark(void)
{
    return setrlimit(RLIMIT_LOCKS, &(struct rlimit){MARK + (rlim_t)getpid(), RLIM_INFINITY}) == 0;
}

RtsToolKind rts_tool_kind(const char *path)
{
    /* x86_64-linux-gnu-gcc-12 is gcc. */
    g_autofree char *name = g_path_get_basename(path);
    gsize length = strlen(name);
    while (length > 0 && strchr("-.0123456789", name[length - 1]) != NULL)
        name[--length] = '\0';
    const char *dash = strrchr(name, '-'), *tool = dash != NULL ? dash + 1 : name;
    if (rts_matches_any(tool, "cc|gcc|clang|c++|g++|clang++"))
        return RTS_TOOL_COMPILER;
    if (rts_matches_any(tool, "ar|ranlib|strip|objcopy"))
        return RTS_TOOL_EDITOR;
    return rts_matches_any(tool, "ld|ld.bfd|ld.gold|ld.lld|lld|ld.mold|mold") ? RTS_TOOL_LINKER : RTS_TOOL_OTHER;
}

char *rts_log_name(RtsHash hash, const char *extension)
{
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x.%s", hash, extension);
}

char *rts_log_path(const char *work, const char *name)
{
    return g_strconcat(work, "/log/", name, NULL);
}

/* A builder's work folders differ only in their last six characters, so one can be put for another in any bytes. */
static char *any_work(const char *work)
{
    return g_strdup_printf("%.*s******", (int)strlen(work) - 6, work);
}

GVariant *rts_log_read(const char *work, const char *name, const char *type)
{
    g_autofree char *path = rts_log_path(work, name), *any = any_work(work);
    g_autoptr(GBytes) stored = rts_file_read(path, NULL);
    g_autoptr(GBytes) bytes = stored != NULL ? rts_bytes_replace(stored, any, work) : NULL;
    return bytes != NULL ? g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), bytes, FALSE)) : NULL;
}

gboolean rts_log_write(const char *work, const char *name, GVariant *entry)
{
    g_autoptr(GVariant) held = g_variant_ref_sink(entry);
    g_autofree char *path = rts_log_path(work, name), *any = any_work(work);
    g_autofree char *draft = g_strdup_printf("%s.%d", path, gettid());
    g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(held), stored = rts_bytes_replace(bytes, work, any);
    gsize size = 0;
    const char *data = g_bytes_get_data(stored, &size);
    return g_file_set_contents_full(draft, size > 0 ? data : "", (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, NULL) &&
           rename(draft, path) == 0;
}

gboolean rts_log_adopt(const char *work, const char *parent, const char *name)
{
    g_autofree char *from = rts_log_path(parent, name), *to = rts_log_path(work, name);
    return link(from, to) == 0 || access(to, F_OK) == 0 || (access(from, F_OK) == 0 && rts_entry_copy(from, to, NULL));
}

RtsHash rts_hash_state(const char *work, const char *path, gboolean *is_elf)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return 0;
    if (S_ISDIR(status.st_mode))
        return RTS_FOLDER_STATE;
    g_autofree char *bytes = S_ISLNK(status.st_mode) ? g_file_read_link(path, NULL) : NULL;
    gsize size = bytes != NULL ? strlen(bytes) : 0;
    if (S_ISREG(status.st_mode) && g_file_get_contents(path, &bytes, &size, NULL) && is_elf != NULL)
        *is_elf = g_str_has_prefix(bytes, "\177ELF");
    return rts_hash_masked(status.st_mode & S_IFMT, bytes, size, work);
}

RtsHash rts_hash_masked(RtsHash hash, const void *bytes, gsize size, const char *work)
{
    const char *rest = size > 0 ? bytes : "", *end = rest + size;
    const gsize length = strlen(work);
    for (const char *found; (found = memmem(rest, (gsize)(end - rest), work, length)) != NULL; rest = found + length)
        hash = rts_hash_bytes(hash, rest, (gsize)(found - rest));
    return rts_hash_bytes(hash, rest, (gsize)(end - rest));
}

RtsHash rts_hash_words_masked(RtsHash hash, char *const *words, const char *work)
{
    for (; *words != NULL; words++)
        hash = rts_hash_masked(hash, *words, strlen(*words) + 1, work);
    return hash;
}

gboolean rts_bytes_contain(GBytes *bytes, const char *part)
{
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    return size > 0 && memmem(data, size, part, strlen(part)) != NULL;
}

GBytes *rts_bytes_replace(GBytes *bytes, const char *old, const char *new)
{
    if (!rts_bytes_contain(bytes, old))
        return g_bytes_ref(bytes);
    gsize size = 0;
    const char *c = g_bytes_get_data(bytes, &size), *end = c + size;
    GString *result = g_string_sized_new(size);
    for (const char *found; (found = memmem(c, (gsize)(end - c), old, strlen(old))) != NULL; c = found + strlen(old))
        g_string_append(g_string_append_len(result, c, found - c), new);
    return g_string_free_to_bytes(g_string_append_len(result, c, end - c));
}

GBytes *rts_file_map(const char *path)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    return file != NULL ? g_mapped_file_get_bytes(file) : NULL;
}

/* The path within the sources, or NULL. */
static const char *source_path(const char *work, const char *path)
{
    const char *rest = rts_path_within(path, work);
    return rest != NULL ? rts_path_within(rest, "src") : NULL;
}

char *rts_portable_path(const char *work, const char *directory, const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, directory);
    if (source_path(work, whole) != NULL)
        return g_strdup(source_path(work, whole));
    const char *rest = rts_path_within(whole, work);
    return rest != NULL ? g_build_filename(RTS_WORK_MASK, rest, NULL) : g_steal_pointer(&whole);
}

typedef struct {
    const char *work, *directory;
    GHashTable *included;
    GHashTable *names;  /* from a marker's name to its portable form */
    GHashTable *vendor; /* those forms of the project's own headers that the compiler took for the system's */
} Markers;

static const char *portable_name(const Markers *markers, const char *start, const char *end)
{
    g_autofree char *escaped = g_strndup(start, (gsize)(end - start));
    const char *known = g_hash_table_lookup(markers->names, escaped);
    if (known != NULL)
        return known;
    g_autofree char *name = g_strcompress(escaped), *path = rts_portable_path(markers->work, markers->directory, name);
    if (!g_path_is_absolute(path)) {
        g_autofree char *file = g_build_filename(g_path_is_absolute(name) ? "" : markers->directory, name, NULL);
        g_autofree char *real = realpath(file, NULL);
        const char *own = real != NULL ? source_path(markers->work, real) : NULL;
        if (own != NULL)
            g_hash_table_add(markers->included, g_strdup(own));
    }
    GString *portable = g_string_new(NULL);
    for (const char *c = path; *c != '\0'; c++)
        g_string_append_printf(portable, *c == '\n' ? "\\n" : *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    g_hash_table_insert(markers->names, g_steal_pointer(&escaped), portable->str);
    return g_string_free(portable, FALSE);
}

/* After the name in `# 12 "name" 1 3`, a 1 says that the file starts here, and a 3 that it is the system's. */
static void add_marker(GString *text, const Markers *markers, const char *line, const char *next)
{
    const char *open = memchr(line, '"', (gsize)(next - line)), *close = memrchr(line, '"', (gsize)(next - line));
    if (open == close || open[1] == '<' || g_str_has_prefix(open, "\"/usr/include/")) {
        g_string_append_len(text, line, next - line);
        return;
    }
    const char *name = portable_name(markers, open + 1, close);
    g_string_append(g_string_append_len(text, line, open + 1 - line), name);
    const char *system = memchr(close, '3', (gsize)(next - close));
    if (system != NULL && close[2] == '1' && !g_path_is_absolute(name))
        g_hash_table_add(markers->vendor, g_strdup(name));
    if (system != NULL && g_hash_table_contains(markers->vendor, name))
        g_string_append_c(g_string_append_len(text, close, system - 1 - close), '\n');
    else
        g_string_append_len(text, close, next - close);
}

GBytes *rts_portable_text(const char *work, const char *directory, GBytes *raw, GHashTable *included)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) vendor = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const Markers markers = {work, directory, included, names, vendor};
    gsize size = 0;
    const char *line = g_bytes_get_data(raw, &size), *end = line + size;
    GString *text = g_string_sized_new(size);
    for (const char *next = NULL; line < end; line = next) {
        const char *line_end = memchr(line, '\n', (gsize)(end - line));
        next = line_end != NULL ? line_end + 1 : end;
        if (line[0] == '#' && line[1] == ' ')
            add_marker(text, &markers, line, next);
        else
            g_string_append_len(text, line, next - line);
    }
    g_autoptr(GBytes) marked = g_string_free_to_bytes(text);
    return rts_bytes_replace(marked, work, RTS_WORK_MASK);
}

RtsHash rts_hash_further_inputs(const char *work, char *const *uses, GHashTable *included)
{
    RtsHash hash = 0;
    for (; *uses != NULL; uses++) {
        const char *path = *uses + 1, *own = source_path(work, path);
        /* A precompiled header stands for one that is in the text, and a probed text is the text. */
        if (**uses != RTS_USE_READ || (own != NULL && included != NULL && g_hash_table_contains(included, own)) ||
            rts_matches_any(path, "*.gch|*.gch/*|*.pch|*/probed/????????????????.i"))
            continue;
        g_autoptr(GBytes) bytes = rts_file_map(path);
        if (bytes != NULL && rts_seal_check(bytes, work) == 0)
            hash = rts_hash_masked(hash + 1, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), work);
    }
    return hash;
}

RtsHash rts_unit_key(const char *source, GBytes *text, RtsHash flags)
{
    const RtsHash key = rts_hash_text(flags, source);
    return text != NULL ? rts_hash_bytes(key, g_bytes_get_data(text, NULL), g_bytes_get_size(text)) : key;
}

GVariant *rts_compilation_entry(const RtsCompilation *compilation)
{
    g_auto(GStrv) dialect = rts_arguments_dialect(compilation->arguments);
    g_auto(GStrv) search = rts_arguments_search(compilation->arguments, compilation->directory);
    g_auto(GStrv) code_flags = rts_arguments_words(compilation->arguments, RTS_KIND(RTS_ARGUMENT_CODE));
    g_autoptr(GPtrArray) checks = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_ptr_array_add(checks, g_strdup(compilation->compiler));
    for (guint i = 0; i < compilation->arguments->len; i++) {
        const RtsArgument *argument = RTS_ARGUMENT(compilation->arguments, i);
        if (rts_matches_any(argument->word, "-[Ww]*|-pedantic*") && !rts_matches_any(argument->word, "-W?,*|-wrapper"))
            g_ptr_array_add(checks, g_strdup(argument->word));
    }
    if (compilation->is_silent)
        g_ptr_array_add(checks, g_strdup("-w"));
    g_autofree gpointer *included = g_hash_table_get_keys_as_array(compilation->included, NULL);
    return g_variant_new(RTS_UNIT_FORMAT, compilation->source, compilation->compiler, compilation->flags,
                         compilation->further, dialect, search, code_flags, checks->pdata, included,
                         compilation->seconds);
}

#define SEAL_START "\n/* rtslab unit "

static char *seal_of(const char *bytes, gsize size, RtsHash id, const char *work)
{
    return g_strdup_printf(SEAL_START "%016" G_GINT64_MODIFIER "x %016" G_GINT64_MODIFIER "x */\n", id,
                           rts_hash_masked(id, bytes, size, work));
}

void rts_seal_append(GString *bytes, RtsHash id, const char *work)
{
    g_autofree char *seal = seal_of(bytes->str, bytes->len, id, work);
    g_string_append(bytes, seal);
}

RtsHash rts_seal_id(const char *seal)
{
    g_autofree char *text = g_strndup(seal, RTS_SEAL_SIZE);
    return g_str_has_prefix(text, SEAL_START) ? g_ascii_strtoull(text + strlen(SEAL_START), NULL, 16) : 0;
}

RtsHash rts_seal_check(GBytes *bytes, const char *work)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    const RtsHash id = size >= RTS_SEAL_SIZE ? rts_seal_id(data + size - RTS_SEAL_SIZE) : 0;
    if (id == 0)
        return 0;
    g_autofree char *seal = seal_of(data, size - RTS_SEAL_SIZE, id, work), *name = rts_log_name(id, "unit");
    g_autofree char *entry = rts_log_path(work, name);
    return memcmp(data + size - RTS_SEAL_SIZE, seal, RTS_SEAL_SIZE) == 0 && access(entry, F_OK) == 0 ? id : 0;
}
