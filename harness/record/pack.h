/* The parts of a record as bytes: little-endian GVariants, compressed with zstd. docs/records.md describes each type.
 */
#pragma once

#include "core/profile.h"

/* Each takes a floating variant or makes a full one. `like` is other bytes that these resemble, or NULL. */
GBytes *rts_compress(GVariant *value, GVariant *like, int level);
GVariant *rts_decompress(const void *bytes, gsize size, const char *type, GVariant *like);

#define RTS_GRAPH_TYPE "(aataataataat)"
#define RTS_PROGRAM_TYPE "(a(tttttuayay)a(utay))"
#define RTS_PROFILE_TYPE "(uayauauau)"
#define RTS_TOUCHES_TYPE "(ayua(uuay))"
#define RTS_TESTS_TYPE "(adaayayayata(uay))"
#define RTS_VERDICTS_TYPE "(ayaayayaay)"

GVariant *rts_graph_pack(const RtsGraph *graph);
GVariant *rts_program_pack(const RtsProgram *program);
GVariant *rts_profile_pack(const RtsProfile *profile);
GVariant *rts_touches_pack(const RtsProfile *profile);
GVariant *rts_tests_pack(const RtsRecord *record);
GVariant *rts_verdicts_pack(const RtsVersion *version);

/* Each returns NULL or FALSE for what is damaged, so that what it does give is safe to use. */
RtsGraph *rts_graph_unpack(GVariant *packed);
typedef RtsGraph *(*RtsGraphFinder)(RtsHash identity, gpointer data);
RtsProgram *rts_program_unpack(GVariant *packed, RtsGraphFinder find, gpointer data);
RtsProfile *rts_profile_unpack(GVariant *packed, const RtsProgram *base, guint pool_size);
gboolean rts_touches_unpack(GVariant *packed, RtsProfile *profile);
RtsRecord *rts_tests_unpack(GVariant *packed, const char *name, guint pool_size);
gboolean rts_verdicts_unpack(GVariant *packed, guint pool_size, RtsVersion *version);

/* Where a number of up to eight bytes lies in a row. A list of them ends with a size of 0. */
typedef struct {
    gsize offset, size;
} RtsField;
enum { RTS_MOST_FIELDS = 8 };

/* One of a graph's tables: an array of 64-bit numbers for each field. */
GVariant *rts_columns_pack(const void *rows, gsize count, gsize row_size, const RtsField *fields);

/* A version's own pool. How to rerun a test can hold its input, so archives leave that out. */
#define RTS_LISTING_TYPE "a(tayaay)"
GVariant *rts_listing_pack(const GArray *tests, gboolean with_reruns);
GArray *rts_listing_unpack(GVariant *packed);
