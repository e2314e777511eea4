/* What the front end needs to know of C's types and constants. */
#pragma once

#include "core/hash.h"
#include "harness/frontend/parse.h"

/* Of the type's structure. A struct counts by its tag alone: its members come in through the names that mention it. */
RtsHash rts_type_hash(CXType type);

/* Of a struct's or union's size, alignment and offsets, which pragmas and flags can change. */
RtsHash rts_layout_hash(CXType type);

/* Of all that copying or initialising a struct or union, or an array of them, depends on. 0 for any other type. */
RtsHash rts_record_hash(CXType type);

/* The alignment of such a type, or 0. */
RtsHash rts_record_alignment(CXType type);

gboolean rts_type_is_array(CXType type);
gboolean rts_type_is_function(CXType type);
gboolean rts_type_is_pointer(CXType type);

/* Whether declaring something of this type computes an array's length. */
gboolean rts_type_has_variable_length(CXType type);

/* Whether each access counts by itself: volatile or atomic. */
gboolean rts_type_is_shared(CXType type);

typedef enum {
    RTS_NUMBER_NONE,
    RTS_NUMBER_SIGNED,
    RTS_NUMBER_UNSIGNED,
    RTS_NUMBER_REAL,
    RTS_NUMBER_ADDRESS
} RtsNumberKind;

/* RTS_NUMBER_NONE for all that is no scalar or wider than 64 bits. */
RtsNumberKind rts_number_kind(CXType type);

gboolean rts_conversion_keeps_value(CXType from, CXType to);

/* The value of an integer constant expression. */
gboolean rts_evaluate_integer(CXCursor expression, gint64 *value);

/* The value of an arithmetic constant expression, if a double holds it exactly. */
gboolean rts_evaluate_exactly(CXCursor expression, double *value);
