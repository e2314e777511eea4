/* Objects, programs and shared libraries of this machine's kind. A damaged one yields less, and never a crash. */
#pragma once

#include <link.h>

#include "core/hash.h"

typedef struct {
    GBytes *bytes;
    ElfW(Ehdr) header;
    GArray *sections, *segments; /* ElfW(Shdr) and ElfW(Phdr) */
} RtsElf;

/* NULL for anything else. */
RtsElf *rts_elf_new(GBytes *bytes);
RtsElf *rts_elf_open(const char *path);
void rts_elf_free(RtsElf *elf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsElf, rts_elf_free)

gboolean rts_elf_is_program(const RtsElf *elf);

/* Empty if there is none. */
GBytes *rts_elf_section(const RtsElf *elf, const char *name);

/* The object with a further section that is not loaded, whose `size` bytes the caller appends; or NULL. */
GString *rts_elf_with_section(const RtsElf *elf, const char *name, gsize size);

typedef struct {
    const char *name;    /* within the file's bytes */
    gboolean is_defined; /* a program's copy of a library's variable is not */
    gboolean is_weak;    /* another definition may take its place */
} RtsElfSymbol;

/* The external symbols of an object, or those that the loader sees in a program or library. */
GArray *rts_elf_symbols(const RtsElf *elf);
#define RTS_ELF_SYMBOL(symbols, index) (&g_array_index((symbols), RtsElfSymbol, (index)))

/* The texts of the dynamic entries with this tag, such as DT_NEEDED. They lie within the file's bytes. */
GPtrArray *rts_elf_texts(const RtsElf *elf, gint64 tag);

/* These hashes do not depend on the work folder in which the file was made. */

/* Of all that is loaded into memory, which `strip` leaves alone. */
RtsHash rts_elf_hash_image(const RtsElf *elf, const char *work);

/* Of what the loader is asked to do: the libraries and where to seek them, its flags, and how many constructors run. */
RtsHash rts_elf_hash_loading(const RtsElf *elf, const char *work);
