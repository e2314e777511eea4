/*
 * A build's work folder, and what rtslab and its compiler wrapper (runtime/) agree on.
 *
 *   src/              the version's sources, where the build runs
 *   bin/              the wrapper, under the compilers' names
 *   settings          an RTS_SETTINGS_TYPE
 *   runtime.o         in a rewritten build alone, what every link gets
 *   log/ID.unit, .i   a unit's RTS_UNIT_TYPE and its text
 *   log/ID.link       an RTS_LINK_TYPE
 *   log/KEY.object    an RTS_OBJECT_TYPE, which other builds take over from the base's log
 *   log/KEY.probed    in a rewritten build, the text to compile instead; KEY.used says that it was
 */
#pragma once

#include "core/hash.h"

/* The base's work folder, the subject's compiler, and its cflags. */
#define RTS_SETTINGS_TYPE "(ayayaay)"
#define RTS_SETTINGS_FORMAT "(^ay^ay^aay)"

/*
 * The source and the compiler; the hashes of the flags and of the files that compiling read beyond the text; the
 * dialect, search and code flags; the files that the text is made of; and the seconds that preprocessing took.
 */
#define RTS_UNIT_TYPE "(ayayttaayaayaayaayd)"
#define RTS_UNIT_FORMAT "(^ay^aytt^aay^aay^aay^aayd)"
enum { RTS_UNIT_SOURCE, RTS_UNIT_FLAGS = 2 };

/* A floating RTS_UNIT_TYPE, for a call with these arguments (RtsArgument) that was made in the directory. */
typedef struct {
    const char *source, *compiler, *directory;
    const GArray *arguments;
    RtsHash flags, further;
    GHashTable *included;
    double seconds;
} RtsCompilation;
GVariant *rts_compilation_entry(const RtsCompilation *compilation);

/* The compiler's output, and its warnings. */
#define RTS_OBJECT_TYPE "(ayay)"

/*
 * What some processes did to files is a list of words, each with one of these letters before an absolute path, in the
 * order of first use. A file is the build's own if it is in the work folder, or the build made it.
 */
typedef enum {
    RTS_USE_LOOK = 'l',
    RTS_USE_READ = 'r', /* not if they made the file themselves */
    RTS_USE_CREATE = 'c',
    RTS_USE_OUTSIDE = 'o', /* a file that is not the build's own was read */
} RtsUse;

/* Here the wrapper finds the uses of its commands since it last looked, as an "aay". */
#define RTS_USES_PATH "/rtslab-uses"

/* The wrapper marks itself and all that it starts with its process id. Returns 0 for a process without a mark. */
GPid rts_call_of(GPid process);
gboolean rts_call_mark(void);

typedef enum { RTS_TOOL_OTHER, RTS_TOOL_COMPILER, RTS_TOOL_LINKER } RtsToolKind;

/* By the file's own name, with no link left in the path. */
RtsToolKind rts_tool_kind(const char *path);

/* WORK/log/HASH.extension */
char *rts_log_path(const char *work, RtsHash hash, const char *extension);

/* NULL if the file is missing. */
GVariant *rts_log_read(const char *path, const char *type);

/* Readers see all of it or nothing. A floating entry is freed. */
gboolean rts_log_write(const char *path, GVariant *entry);

/* Stands for the work folder in texts and flags. */
#define RTS_WORK_MASK "/rtslab-work-folder"

/* Folds in the bytes, whichever work folder they were made in. */
RtsHash rts_hash_masked(RtsHash hash, const void *bytes, gsize size, const char *work);
RtsHash rts_hash_words_masked(RtsHash hash, char *const *words, const char *work);

GBytes *rts_bytes_replace(GBytes *bytes, const char *old, const char *new);
gboolean rts_bytes_contain(GBytes *bytes, const char *part);

/* NULL unless it is a regular file that can be read. */
GBytes *rts_file_map(const char *path);

/* A path as a process in `directory` named it: within the sources, or else whole, with the work folder masked. */
char *rts_portable_path(const char *work, const char *directory, const char *path);

/* RtsUnit's text, from the preprocessor's. The files among the sources that it is made of are added to the set. */
GBytes *rts_portable_text(const char *work, const char *directory, GBytes *raw, GHashTable *included);

/* Of the build's own files that a compilation read, but for those in the set, which may be NULL; 0 if there is none. */
RtsHash rts_hash_further_inputs(const char *work, char *const *uses, GHashTable *included);

/* Of the source with these flags and this text or, given NULL, any text. */
RtsHash rts_unit_key(const char *source, GBytes *text, RtsHash flags);

/*
 * The wrapper ends each object or assembly file that it makes of a unit with a seal: the unit's id, and a hash of all
 * that comes before. So the file is known under any name and in any archive, but not once a tool has edited it. In an
 * object the seal is a section that is not loaded, so each link's output lists the units that it holds.
 */
#define RTS_SEAL_SECTION ".rtslab"
#define RTS_SEAL_SIZE (sizeof "\n/* rtslab unit 0123456789abcdef 0123456789abcdef */\n" - 1)
void rts_seal_append(GString *bytes, RtsHash id, const char *work);

/* The id in the seal that starts here. */
RtsHash rts_seal_id(const char *seal);

/* The id of this build's unit, if the bytes end in an unbroken seal; else 0. */
RtsHash rts_seal_check(GBytes *bytes, const char *work);
