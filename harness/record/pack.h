/* Graphs, programs and profiles as bytes: little-endian GVariants, compressed with zstd. docs/records.md has the types.
 */
#pragma once

#include "core/profile.h"

/* Each takes a floating variant or makes a full one. `like` is other bytes that these resemble, or NULL. */
GBytes *rts_compress(GVariant *value, GVariant *like, int level);
GVariant *rts_decompress(const void *bytes, gsize size, const char *type, GVariant *like);

#define RTS_GRAPH_TYPE "(ayayayay)"
#define RTS_PROGRAM_TYPE "(a(tttttuayay)a(utay))"
#define RTS_PROFILE_TYPE "(uayauauau)"

GVariant *rts_graph_pack(const RtsGraph *graph);
GVariant *rts_program_pack(const RtsProgram *program);
GVariant *rts_profile_pack(const RtsProfile *profile);

/* Each returns NULL for what is damaged, so that what it does return is safe to use. */
RtsGraph *rts_graph_unpack(GVariant *packed);
typedef RtsGraph *(*RtsGraphFinder)(RtsHash identity, gpointer data);
RtsProgram *rts_program_unpack(GVariant *packed, RtsGraphFinder find, gpointer data);
RtsProfile *rts_profile_unpack(GVariant *packed, const RtsProgram *base, guint pool_size);
