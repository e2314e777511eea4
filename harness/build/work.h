/*
 * A build's work folder, and what rtslab and its compiler wrapper (runtime/) agree on.
 *
 *   src/              the version's sources, where the build runs
 *   bin/              the wrapper, under the compilers' names
 *   probed/           empty but in a rewritten build: KEY.i, to compile in place of a unit, and what every link gets
 *   log/settings      an RTS_SETTINGS_TYPE
 *   log/TIME.step     an RTS_STEP_TYPE, which names the other files of the log that belong to it
 *   log/ID.unit, .i   a unit's RTS_UNIT_TYPE and its text
 *   log/ID.link       an RTS_LINK_TYPE
 *   log/KEY.object    an RTS_OBJECT_TYPE, which a later build takes over from its parent's log
 *   log/KEY.used      says that probed/KEY.i was compiled
 */
#pragma once

#include "core/hash.h"

/* The parent's work folder, the subject's compiler, and its cflags. */
#define RTS_SETTINGS_TYPE "(ayayaay)"
#define RTS_SETTINGS_FORMAT "(^ay^ay^aay)"

/*
 * The source and the compiler; the hashes of the flags and of the files that compiling read beyond the text; the
 * dialect, search, code flags and checks; the files that the text is made of; and the seconds that preprocessing took.
 */
#define RTS_UNIT_TYPE "(ayayttaayaayaayaayaayd)"
#define RTS_UNIT_FORMAT "(^ay^aytt^aay^aay^aay^aay^aayd)"
enum { RTS_UNIT_SOURCE, RTS_UNIT_FLAGS = 2, RTS_UNIT_FURTHER };

/* A floating RTS_UNIT_TYPE, for a call with these arguments (RtsArgument) that was made in the directory. */
typedef struct {
    const char *source, *compiler, *directory;
    const GArray *arguments;
    RtsHash flags, further;
    GHashTable *included;
    double seconds;
    gboolean is_silent; /* -w was added to the arguments */
} RtsCompilation;
GVariant *rts_compilation_entry(const RtsCompilation *compilation);

#define RTS_RUNTIME_PATH "probed/runtime.o"

/*
 * One call of a compiler, a linker or a tool such as `ar`: whether it can be repeated by itself; its directory, words
 * and environment; the paths in the work folder that it read or sought, each with its rts_hash_state then; those that
 * it wrote, with their states after it; its files in the log; and a hash of what it printed, or 0 if
 * the build did not listen.
 */
#define RTS_STEP_TYPE "(bayaayaaya(ayt)a(ayt)aayt)"
#define RTS_STEP_FORMAT "(b^ay^aay^aay@a(ayt)@a(ayt)^aayt)"
enum {
    RTS_STEP_REPEATABLE,
    RTS_STEP_DIRECTORY,
    RTS_STEP_WORDS,
    RTS_STEP_INPUTS = 4,
    RTS_STEP_OUTPUTS,
    RTS_STEP_LOGGED
};

/* With this argument and the name of a step in its log, the wrapper repeats that step. */
#define RTS_REPEAT "--rtslab-repeat"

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

/* An editor makes or changes the files that its arguments name, as `ar` and `strip` do. */
typedef enum { RTS_TOOL_OTHER, RTS_TOOL_COMPILER, RTS_TOOL_LINKER, RTS_TOOL_EDITOR } RtsToolKind;

/* By the file's own name, with no link left in the path. */
RtsToolKind rts_tool_kind(const char *path);

/* HASH.extension */
char *rts_log_name(RtsHash hash, const char *extension);
char *rts_log_path(const char *work, const char *name);

/* NULL if it is missing. Where an entry names the work folder that it was written in, it now names this one. */
GVariant *rts_log_read(const char *work, const char *name, const char *type);

/* Readers see all of it or nothing. A floating entry is freed. */
gboolean rts_log_write(const char *work, const char *name, GVariant *entry);

/* Whether the log has that file, if need be by taking it over from the parent's. */
gboolean rts_log_adopt(const char *work, const char *parent, const char *name);

/* Of a file's bytes or a link's target, in whichever work folder; 0 if it is missing, and the same for all folders. */
RtsHash rts_hash_state(const char *work, const char *path, gboolean *is_elf);
enum { RTS_FOLDER_STATE = 1 };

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
