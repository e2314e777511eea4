/*
 * What rtslab and its compiler wrapper (runtime/) agree on.
 *
 * The wrapper puts a tag with the unit's id into each object, in a section that is not loaded. Whatever a build then
 * does with its objects (archives, libtool, renaming), each link's output says which units it holds, and in what order.
 * A build's work folder has the sources in src/ and the wrapper's log in log/:
 *
 *   ID.i, ID.unit     a unit's text and its RTS_UNIT_TYPE
 *   KEY.o, KEY.err    a compilation's results, which other builds take over from the base's log
 *   TIME.link         an RTS_LINK_TYPE
 *   KEY.probed        in a rewritten build, the text to compile instead; KEY.used says that it was
 */
#pragma once

#include "core/hash.h"

#define RTS_WORK_VARIABLE "RTSLAB_CC_WORK"
#define RTS_BASE_VARIABLE "RTSLAB_CC_BASE" /* the base's work folder */
#define RTS_COMPILER_VARIABLE "RTSLAB_CC_COMPILER"
#define RTS_CFLAGS_VARIABLE "RTSLAB_CC_FLAGS"    /* separated by newlines */
#define RTS_RUNTIME_VARIABLE "RTSLAB_CC_RUNTIME" /* set in a rewritten build alone */

/* Followed by the id, in 16 hexadecimal digits. */
#define RTS_UNIT_TAG "rtslab unit 7f3a:"

/* Stands for the work folder in texts and flags. */
#define RTS_WORK_MASK "/rtslab-work-folder"

/* The source, the hash of its flags, its dialect, its search and code flags, and the seconds that preprocessing took.
 */
#define RTS_UNIT_TYPE "(aytaayaayaayd)"
#define RTS_UNIT_FORMAT "(^ayt^aay^aay^aayd)"

/* The output, a hash of the flags and of foreign code, whether there is such code, and the ids of the units. */
#define RTS_LINK_TYPE "(aytbat)"
#define RTS_LINK_FORMAT "(^aytb@at)"

/* WORK/log/HASH.extension */
char *rts_log_path(const char *work, RtsHash hash, const char *extension);

/* The key of a probed text, for the source with this text and these flags or, given NULL, with any. */
RtsHash rts_probed_key(const char *source, GBytes *text, RtsHash flags);

GBytes *rts_bytes_replace(GBytes *bytes, const char *old, const char *new);
gboolean rts_bytes_contain(GBytes *bytes, const char *part);

/* Folds in the bytes, whichever work folder they were made in. */
RtsHash rts_hash_masked(RtsHash hash, GBytes *bytes, const char *work);

/* Whether this is the script that libtool leaves in place of a program. */
gboolean rts_is_libtool_script(GBytes *content);
