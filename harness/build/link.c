/*
 * Each file that the linker read is a sealed object of one of our units, a shared library, or else something that we
 * do not understand and so take by its bytes. A change to the units is left to the techniques. All else that can reach
 * a test without its entering changed code goes into one hash: flags, foreign bytes, and the loader's part.
 *
 * Which members of an archive were drawn in does not count by itself, as a program cannot tell, unless it exports them
 * or they compete for a name. Otherwise each new call into a static library would select all of a program's tests.
 */
#include "harness/build/link.h"

#include <ar.h>
#include <stdlib.h>

#include "harness/build/flags.h"
#include "harness/build/work.h"

/* The linker takes abbreviations of --wrap and --defsym. */
#define REDIRECTING "*-wra*|*-defsy*"

/* The objects and archives that come with the compiler, and name nothing of ours but `main`. */
#define C_LIBRARY                                                                                               \
    "*/gcc/*|*/clang/*|*crt?.o|*/lib[cm].a|*/libm-*|*/libmvec.a|*/libc_nonshared.a|*/libpthread.a|*/libdl.a|*/" \
    "librt.a|*/libutil.a"

typedef struct {
    const RtsLinkCall *call;
    RtsHash hash;
    gboolean foreign, redirects, is_ambiguous;
    GArray *layout;
    GHashTable *sealed;   /* the ids of the units among the inputs */
    GHashTable *defined;  /* the hashes of the names that objects define */
    GHashTable *nameless; /* the paths that do not count: of objects outside archives, and of libraries with a soname */
    GPtrArray *libraries; /* RtsElf */
} Inputs;

static gboolean starts_with(GBytes *bytes, const char *magic)
{
    const char *start = g_bytes_get_region(bytes, 1, 0, strlen(magic));
    return start != NULL && memcmp(start, magic, strlen(magic)) == 0;
}

static void add_object(Inputs *inputs, GBytes *object)
{
    RtsHash id = rts_seal_check(object, inputs->call->work);
    if (id != 0) {
        g_hash_table_add(inputs->sealed, RTS_HASH_KEY(id));
    } else {
        id = rts_hash_masked(0, g_bytes_get_data(object, NULL), g_bytes_get_size(object), inputs->call->work);
        inputs->foreign = TRUE;
    }
    g_array_append_val(inputs->layout, id);
    g_autoptr(RtsElf) elf = rts_elf_new(object);
    g_autoptr(GArray) symbols = elf != NULL ? rts_elf_symbols(elf) : NULL;
    for (guint i = 0; symbols != NULL && i < symbols->len; i++) {
        const RtsElfSymbol *symbol = RTS_ELF_SYMBOL(symbols, i);
        gpointer name = RTS_HASH_KEY(rts_hash_text(0, symbol->name));
        if (symbol->is_weak || (symbol->is_defined && !g_hash_table_add(inputs->defined, name)))
            inputs->is_ambiguous = TRUE;
    }
}

static void add_archive(Inputs *inputs, GBytes *archive)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(archive, &size);
    for (gsize offset = SARMAG; offset + sizeof(struct ar_hdr) <= size;) {
        const struct ar_hdr *header = (const struct ar_hdr *)(bytes + offset);
        offset += sizeof *header;
        g_autofree char *digits = g_strndup(header->ar_size, sizeof header->ar_size);
        const gsize length = MIN(strtoul(digits, NULL, 10), size - offset);
        g_autoptr(GBytes) member = g_bytes_new_from_bytes(archive, offset, length);
        if (header->ar_name[0] != '/' || g_ascii_isdigit(header->ar_name[1])) /* else an index, or the long names */
            add_object(inputs, member);
        offset += length + length % 2;
    }
}

/* A script or response file for the linker, in which `=` may give a symbol a value; or data, or bitcode. */
static void add_other(Inputs *inputs, GBytes *bytes)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree char *text = g_strndup(size > 0 ? data : "", size);
    inputs->hash = rts_hash_masked(inputs->hash, data, size, inputs->call->work);
    inputs->foreign |= strlen(text) < size;
    inputs->redirects |= rts_matches_any(text, REDIRECTING "|*=*");
}

static void add_own_file(Inputs *inputs, const char *path)
{
    g_autoptr(GBytes) bytes = rts_file_map(path);
    g_autoptr(RtsElf) elf = bytes != NULL ? rts_elf_new(bytes) : NULL;
    if (bytes == NULL || starts_with(bytes, "!<thin>\n")) /* the linker opens a thin archive's members as files */
        return;
    if (elf != NULL && elf->header.e_type == ET_DYN && !rts_elf_is_program(elf)) {
        g_autoptr(GPtrArray) sonames = rts_elf_texts(elf, DT_SONAME);
        if (sonames->len > 0)
            g_hash_table_add(inputs->nameless, g_strdup(path));
        g_ptr_array_add(inputs->libraries, g_steal_pointer(&elf));
    } else if (elf != NULL) {
        add_object(inputs, bytes);
        g_hash_table_add(inputs->nameless, g_strdup(path));
    } else if (starts_with(bytes, ARMAG)) {
        add_archive(inputs, bytes);
    } else {
        add_other(inputs, bytes);
    }
}

/* Its content is among the build's dependencies, so the name is enough. */
static void add_outside_file(Inputs *inputs, const char *path)
{
    if (rts_matches_any(path, "*.[ao]")) {
        inputs->hash = rts_hash_text(inputs->hash, path);
        inputs->foreign |= !rts_matches_any(path, C_LIBRARY);
        return;
    }
    RtsElf *library = strstr(path, ".so") != NULL ? rts_elf_open(path) : NULL;
    if (library != NULL)
        g_ptr_array_add(inputs->libraries, library);
}

static char *real_path(const RtsLinkCall *call, const char *word)
{
    g_autofree char *path = g_build_filename(g_path_is_absolute(word) ? "" : call->directory, word, NULL);
    return realpath(path, NULL);
}

static void add_words(Inputs *inputs)
{
    for (char *const *word = inputs->call->words; *word != NULL; word++) {
        g_autofree char *path = **word != '-' ? real_path(inputs->call, *word) : NULL;
        if (path == NULL || !g_hash_table_contains(inputs->nameless, path))
            inputs->hash = rts_hash_masked(inputs->hash, *word, strlen(*word) + 1, inputs->call->work);
        inputs->redirects |= **word == '-' && rts_matches_any(*word, REDIRECTING);
    }
}

static gboolean is_needed(const RtsElf *library, GPtrArray *needed)
{
    g_autoptr(GPtrArray) names = rts_elf_texts(library, DT_SONAME);
    return names->len == 0 || g_ptr_array_find_with_equal_func(needed, names->pdata[0], g_str_equal, NULL);
}

/*
 * Returns the output's undefined symbols that none of its libraries defines. A symbol that it defines and a library
 * also knows goes into the hash, since the library's own calls then reach it, as they do a new `malloc`.
 */
static GStrv resolve(Inputs *inputs, const RtsElf *output, const GArray *symbols)
{
    enum { MENTIONED = 1, DEFINED = 2 };
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < symbols->len; i++)
        g_hash_table_insert(numbers, RTS_HASH_KEY(rts_hash_text(0, RTS_ELF_SYMBOL(symbols, i)->name)),
                            GUINT_TO_POINTER(i + 1));
    g_autofree guint *found = g_new0(guint, symbols->len + 1);
    g_autoptr(GPtrArray) needed = rts_elf_texts(output, DT_NEEDED);
    for (guint i = 0; i < inputs->libraries->len; i++) {
        const RtsElf *library = inputs->libraries->pdata[i];
        g_autoptr(GArray) known = is_needed(library, needed) ? rts_elf_symbols(library) : NULL;
        for (guint k = 0; known != NULL && k < known->len; k++) {
            const RtsElfSymbol *symbol = RTS_ELF_SYMBOL(known, k);
            gpointer number = g_hash_table_lookup(numbers, RTS_HASH_KEY(rts_hash_text(0, symbol->name)));
            found[GPOINTER_TO_UINT(number)] |= symbol->is_defined ? DEFINED : MENTIONED;
        }
    }
    g_autoptr(GStrvBuilder) unresolved = g_strv_builder_new();
    for (guint i = 0; i < symbols->len; i++) {
        const RtsElfSymbol *symbol = RTS_ELF_SYMBOL(symbols, i);
        const guint in_libraries =
            found[GPOINTER_TO_UINT(g_hash_table_lookup(numbers, RTS_HASH_KEY(rts_hash_text(0, symbol->name))))];
        if (symbol->is_defined && in_libraries != 0)
            inputs->hash += rts_hash_text(0, symbol->name); /* in any order */
        else if (!symbol->is_defined && !(in_libraries & DEFINED))
            g_strv_builder_add(unresolved, symbol->name);
    }
    return g_strv_builder_end(unresolved);
}

static gboolean defines_any(const GArray *symbols)
{
    guint i = 0;
    while (i < symbols->len && !RTS_ELF_SYMBOL(symbols, i)->is_defined)
        i++;
    return i < symbols->len;
}

/* A seal in the output may also be left from an object that was edited or merged, and that is no unit. */
static GArray *linked_units(const Inputs *inputs, GBytes *seals)
{
    GArray *units = g_array_new(FALSE, FALSE, sizeof(RtsHash));
    for (gsize at = 0; at + RTS_SEAL_SIZE <= g_bytes_get_size(seals); at += RTS_SEAL_SIZE) {
        const RtsHash id = rts_seal_id((const char *)g_bytes_get_data(seals, NULL) + at);
        if (inputs->call->uses == NULL || g_hash_table_contains(inputs->sealed, RTS_HASH_KEY(id)))
            g_array_append_val(units, id);
    }
    return units;
}

static GVariant *hashes_entry(const GArray *hashes)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, hashes->data, hashes->len, sizeof(RtsHash));
}

GVariant *rts_link_examine(const RtsLinkCall *call)
{
    g_autofree char *path = real_path(call, call->output);
    g_autoptr(RtsElf) output = path != NULL ? rts_elf_open(path) : NULL;
    if (output == NULL || output->header.e_type == ET_REL)
        return NULL;
    g_autoptr(GArray) layout = g_array_new(FALSE, FALSE, sizeof(RtsHash));
    g_autoptr(GHashTable) sealed = g_hash_table_new(NULL, NULL), defined = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) nameless = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) libraries = g_ptr_array_new_with_free_func((GDestroyNotify)rts_elf_free);
    Inputs inputs = {call,     rts_elf_hash_loading(output, call->work), .layout = layout, sealed, defined, nameless,
                     libraries};
    for (char *const *use = call->uses; use != NULL && *use != NULL; use++) {
        if (**use == RTS_USE_READ && !g_str_equal(*use + 1, path))
            add_own_file(&inputs, *use + 1);
        else if (**use == RTS_USE_OUTSIDE)
            add_outside_file(&inputs, *use + 1);
    }
    add_words(&inputs);

    g_autoptr(GBytes) seals = rts_elf_section(output, RTS_SEAL_SECTION);
    if (g_bytes_get_size(seals) == 0 && g_hash_table_size(sealed) > 0) /* a script has discarded them */
        return NULL;
    g_autoptr(GArray) units = linked_units(&inputs, seals), symbols = rts_elf_symbols(output);
    if (call->units != NULL)
        g_array_append_vals(units, call->units->data, call->units->len);
    if (inputs.is_ambiguous || call->units != NULL || defines_any(symbols))
        g_array_append_vals(layout, units->data, units->len);
    g_auto(GStrv) unresolved = resolve(&inputs, output, symbols);
    g_autofree char *name = rts_portable_path(call->work, call->directory, path);
    return g_variant_new(RTS_LINK_FORMAT, name, rts_link_identity(output, call->work), inputs.hash, inputs.foreign,
                         inputs.redirects, inputs.is_ambiguous, hashes_entry(layout), hashes_entry(units), unresolved);
}

RtsHash rts_link_identity(const RtsElf *output, const char *work)
{
    g_autoptr(GBytes) seals = rts_elf_section(output, RTS_SEAL_SECTION);
    return rts_hash_bytes(rts_elf_hash_image(output, work), g_bytes_get_data(seals, NULL), g_bytes_get_size(seals));
}
