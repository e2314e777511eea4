#include "harness/build/elf.h"

#include "harness/build/work.h"

#define SECTION(elf, index) (&g_array_index((elf)->sections, ElfW(Shdr), (index)))
#define SEGMENT(elf, index) (&g_array_index((elf)->segments, ElfW(Phdr), (index)))

/* NULL unless the file has all these bytes. */
static const char *bytes_at(const RtsElf *elf, gsize offset, gsize size)
{
    return g_bytes_get_region(elf->bytes, 1, offset, size);
}

/* A copy, since a member of an archive is not aligned. */
static GArray *read_table(const RtsElf *elf, gsize offset, gsize size, guint entry_size)
{
    GArray *table = g_array_new(FALSE, FALSE, entry_size);
    const char *bytes = bytes_at(elf, offset, size);
    return g_array_append_vals(table, bytes, bytes != NULL ? (guint)(size / entry_size) : 0);
}

RtsElf *rts_elf_new(GBytes *bytes)
{
    ElfW(Ehdr) header;
    if (g_bytes_get_size(bytes) < sizeof header)
        return NULL;
    memcpy(&header, g_bytes_get_data(bytes, NULL), sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ehsize != sizeof header ||
        header.e_ident[EI_CLASS] != ELFCLASS64)
        return NULL;
    RtsElf *elf = g_new(RtsElf, 1);
    *elf = (RtsElf){.bytes = g_bytes_ref(bytes), .header = header};
    elf->sections = read_table(elf, header.e_shoff, header.e_shnum * sizeof(ElfW(Shdr)), sizeof(ElfW(Shdr)));
    elf->segments = read_table(elf, header.e_phoff, header.e_phnum * sizeof(ElfW(Phdr)), sizeof(ElfW(Phdr)));
    return elf;
}

RtsElf *rts_elf_open(const char *path)
{
    g_autoptr(GBytes) bytes = rts_file_map(path);
    return bytes != NULL ? rts_elf_new(bytes) : NULL;
}

void rts_elf_free(RtsElf *elf)
{
    g_bytes_unref(elf->bytes);
    g_array_unref(elf->sections);
    g_array_unref(elf->segments);
    g_free(elf);
}

static const char *text_at(const RtsElf *elf, guint section, gsize offset)
{
    const ElfW(Shdr) *table = section < elf->sections->len ? SECTION(elf, section) : NULL;
    const char *texts = table != NULL ? bytes_at(elf, table->sh_offset, table->sh_size) : NULL;
    return texts != NULL && offset < table->sh_size && texts[table->sh_size - 1] == '\0' ? texts + offset : "";
}

/* The entries of the first section of that type. *texts is set to the section with their names. */
static GArray *read_entries(const RtsElf *elf, guint type, guint entry_size, guint *texts)
{
    for (guint i = 0; i < elf->sections->len; i++) {
        *texts = SECTION(elf, i)->sh_link;
        if (SECTION(elf, i)->sh_type == type)
            return read_table(elf, SECTION(elf, i)->sh_offset, SECTION(elf, i)->sh_size, entry_size);
    }
    return read_table(elf, 0, 0, entry_size);
}

/* The dynamic entries with this tag. */
static GArray *read_dynamic(const RtsElf *elf, gint64 tag, guint *texts)
{
    GArray *entries = read_entries(elf, SHT_DYNAMIC, sizeof(ElfW(Dyn)), texts);
    for (guint i = entries->len; i-- > 0;)
        if (g_array_index(entries, ElfW(Dyn), i).d_tag != tag)
            g_array_remove_index(entries, i);
    return entries;
}

static guint64 dynamic_value(const RtsElf *elf, gint64 tag)
{
    g_autoptr(GArray) entries = read_dynamic(elf, tag, &(guint){0});
    return entries->len > 0 ? g_array_index(entries, ElfW(Dyn), 0).d_un.d_val : 0;
}

GPtrArray *rts_elf_texts(const RtsElf *elf, gint64 tag)
{
    guint section = 0;
    g_autoptr(GArray) entries = read_dynamic(elf, tag, &section);
    GPtrArray *texts = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++) {
        const char *text = text_at(elf, section, g_array_index(entries, ElfW(Dyn), i).d_un.d_val);
        g_ptr_array_add(texts, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(text)));
    }
    return texts;
}

gboolean rts_elf_is_program(const RtsElf *elf)
{
    return elf->header.e_type == ET_EXEC || (dynamic_value(elf, DT_FLAGS_1) & DF_1_PIE) != 0;
}

GBytes *rts_elf_section(const RtsElf *elf, const char *name)
{
    for (guint i = 0; i < elf->sections->len; i++) {
        const ElfW(Shdr) *section = SECTION(elf, i);
        if (g_str_equal(text_at(elf, elf->header.e_shstrndx, section->sh_name), name) &&
            bytes_at(elf, section->sh_offset, section->sh_size) != NULL)
            return g_bytes_new_from_bytes(elf->bytes, section->sh_offset, section->sh_size);
    }
    return g_bytes_new(NULL, 0);
}

/* The names of the sections and their table are written anew after the old bytes, so nothing else moves. */
GString *rts_elf_with_section(const RtsElf *elf, const char *name, gsize size)
{
    ElfW(Ehdr) header = elf->header;
    if (header.e_type != ET_REL || header.e_shnum + 1 >= SHN_LORESERVE || header.e_shstrndx >= elf->sections->len)
        return NULL;
    g_autoptr(GArray) sections = g_array_copy(elf->sections);
    ElfW(Shdr) *names = &g_array_index(sections, ElfW(Shdr), header.e_shstrndx);
    const char *old_names = bytes_at(elf, names->sh_offset, names->sh_size);
    if (old_names == NULL)
        return NULL;
    GString *object = g_string_new_len(g_bytes_get_data(elf->bytes, NULL), (gssize)g_bytes_get_size(elf->bytes));
    ElfW(Shdr) added = {.sh_name = (guint)names->sh_size, .sh_type = SHT_PROGBITS, .sh_size = size, .sh_addralign = 1};
    names->sh_offset = object->len;
    g_string_append(g_string_append_len(object, old_names, (gssize)names->sh_size), name);
    do
        g_string_append_c(object, '\0');
    while (object->len % sizeof(ElfW(Addr)) != 0);
    names->sh_size = object->len - names->sh_offset;
    header.e_shoff = object->len;
    added.sh_offset = header.e_shoff + ++header.e_shnum * sizeof added;
    g_array_append_val(sections, added);
    memcpy(object->str, &header, sizeof header);
    return g_string_append_len(object, sections->data, (gssize)(sections->len * sizeof added));
}

static void undefine_copies(const RtsElf *elf, GArray *symbols)
{
    const guint copy = elf->header.e_machine == EM_AARCH64 ? R_AARCH64_COPY : R_X86_64_COPY;
    g_autoptr(GArray) relocations = read_entries(elf, SHT_RELA, sizeof(ElfW(Rela)), &(guint){0});
    for (guint i = 0; i < relocations->len; i++) {
        const guint64 info = g_array_index(relocations, ElfW(Rela), i).r_info;
        if (ELF64_R_TYPE(info) == copy && ELF64_R_SYM(info) < symbols->len)
            g_array_index(symbols, ElfW(Sym), ELF64_R_SYM(info)).st_shndx = SHN_UNDEF;
    }
}

GArray *rts_elf_symbols(const RtsElf *elf)
{
    guint texts = 0;
    const guint type = elf->header.e_type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM;
    g_autoptr(GArray) entries = read_entries(elf, type, sizeof(ElfW(Sym)), &texts);
    if (rts_elf_is_program(elf))
        undefine_copies(elf, entries);
    GArray *symbols = g_array_sized_new(FALSE, FALSE, sizeof(RtsElfSymbol), entries->len);
    for (guint i = 0; i < entries->len; i++) {
        const ElfW(Sym) *entry = &g_array_index(entries, ElfW(Sym), i);
        const RtsElfSymbol symbol = {text_at(elf, texts, entry->st_name), entry->st_shndx != SHN_UNDEF,
                                     ELF64_ST_BIND(entry->st_info) != STB_GLOBAL || entry->st_shndx == SHN_COMMON};
        if (ELF64_ST_BIND(entry->st_info) != STB_LOCAL)
            g_array_append_val(symbols, symbol);
    }
    return symbols;
}

RtsHash rts_elf_hash_image(const RtsElf *elf, const char *work)
{
    g_autofree char *bytes = g_memdup2(g_bytes_get_data(elf->bytes, NULL), g_bytes_get_size(elf->bytes));
    ElfW(Ehdr) header = elf->header;
    header.e_shoff = header.e_shnum = header.e_shstrndx = header.e_shentsize = 0;
    memcpy(bytes, &header, sizeof header);
    for (guint i = 0; i < elf->segments->len; i++) { /* the notes hold the build id, a hash with the folder in it */
        const ElfW(Phdr) *segment = SEGMENT(elf, i);
        if (segment->p_type == PT_NOTE && bytes_at(elf, segment->p_offset, segment->p_filesz) != NULL)
            memset(bytes + segment->p_offset, 0, segment->p_filesz);
    }
    RtsHash hash = 0;
    for (guint i = 0; i < elf->segments->len; i++) {
        const ElfW(Phdr) *segment = SEGMENT(elf, i);
        if (segment->p_type == PT_LOAD && bytes_at(elf, segment->p_offset, segment->p_filesz) != NULL)
            hash = rts_hash_masked(hash, bytes + segment->p_offset, segment->p_filesz, work);
    }
    return hash;
}

RtsHash rts_elf_hash_loading(const RtsElf *elf, const char *work)
{
    RtsHash hash = rts_hash_number(dynamic_value(elf, DT_FLAGS), dynamic_value(elf, DT_FLAGS_1));
    const gint64 tags[] = {DT_NEEDED, DT_SONAME, DT_RPATH, DT_RUNPATH};
    for (guint i = 0; i < G_N_ELEMENTS(tags); i++) {
        g_autoptr(GPtrArray) texts = rts_elf_texts(elf, tags[i]);
        g_ptr_array_add(texts, NULL);
        hash = rts_hash_words_masked(rts_hash_number(hash, i), (char **)texts->pdata, work);
    }
    for (guint i = 0; i < elf->segments->len; i++)
        if (SEGMENT(elf, i)->p_type == PT_GNU_STACK)
            hash = rts_hash_number(hash, SEGMENT(elf, i)->p_flags);
    for (guint i = 0; i < elf->sections->len; i++)
        if (SECTION(elf, i)->sh_type == SHT_INIT_ARRAY || SECTION(elf, i)->sh_type == SHT_FINI_ARRAY)
            hash = rts_hash_number(hash, SECTION(elf, i)->sh_size);
    return hash;
}
