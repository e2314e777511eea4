#include "harness/frontend/types.h"

#include <math.h>

static CXType canonical(CXType type)
{
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Enum)
        return clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    return type;
}

/* What a pointer, array, vector, atomic or function type is derived from; else an invalid type. */
static CXType inner_type(CXType type)
{
    if (type.kind == CXType_Pointer)
        return clang_getPointeeType(type);
    if (type.kind == CXType_Atomic)
        return clang_Type_getValueType(type);
    return rts_type_is_function(type) ? clang_getResultType(type) : clang_getElementType(type);
}

RtsHash rts_type_hash(CXType type)
{
    RtsHash hash = 0;
    for (; type.kind != CXType_Invalid; type = inner_type(type)) {
        hash = rts_hash_number(hash, clang_isVolatileQualifiedType(clang_getCanonicalType(type)));
        type = canonical(type);
        hash = rts_hash_number(rts_hash_number(hash, type.kind), (guint64)clang_getNumElements(type));
        if (type.kind == CXType_Record && !clang_Cursor_isAnonymous(clang_getTypeDeclaration(type))) {
            g_autofree char *tag = rts_string_take(clang_getCursorSpelling(clang_getTypeDeclaration(type)));
            hash = rts_hash_text(hash, tag);
        } else if (type.kind == CXType_FunctionProto) {
            hash = rts_hash_number(hash, clang_isFunctionTypeVariadic(type));
            for (int i = 0; i < clang_getNumArgTypes(type); i++)
                hash = rts_hash_number(hash, rts_type_hash(clang_getArgType(type, (guint)i)));
        }
    }
    return hash;
}

static enum CXVisitorResult add_offset(CXCursor field, CXClientData data)
{
    RtsHash *hash = data;
    *hash = rts_hash_number(*hash, (guint64)clang_Cursor_getOffsetOfField(field));
    return CXVisit_Continue;
}

RtsHash rts_layout_hash(CXType type)
{
    RtsHash hash = rts_hash_number((guint64)clang_Type_getSizeOf(type), (guint64)clang_Type_getAlignOf(type));
    clang_Type_visitFields(type, add_offset, &hash);
    return hash;
}

static CXType without_arrays(CXType type)
{
    for (type = clang_getCanonicalType(type); rts_type_is_array(type) || type.kind == CXType_Atomic;)
        type = clang_getCanonicalType(inner_type(type));
    return type;
}

static enum CXVisitorResult add_member(CXCursor field, CXClientData data)
{
    g_autofree char *name = rts_string_take(clang_getCursorSpelling(field));
    const CXType type = clang_getCursorType(field);
    const RtsHash parts[] = {*(RtsHash *)data, rts_type_hash(type), rts_record_hash(type),
                             (RtsHash)clang_getFieldDeclBitWidth(field)};
    *(RtsHash *)data = rts_hash_text(rts_hash_bytes(0, parts, sizeof parts), strchr(name, ' ') == NULL ? name : NULL);
    return CXVisit_Continue;
}

RtsHash rts_record_hash(CXType type)
{
    type = without_arrays(type);
    if (type.kind != CXType_Record)
        return 0;
    RtsHash hash = rts_layout_hash(type);
    clang_Type_visitFields(type, add_member, &hash);
    return hash;
}

RtsHash rts_record_alignment(CXType type)
{
    type = without_arrays(type);
    return type.kind == CXType_Record ? (RtsHash)clang_Type_getAlignOf(type) : 0;
}

gboolean rts_type_is_array(CXType type)
{
    const enum CXTypeKind kind = clang_getCanonicalType(type).kind;
    return kind == CXType_ConstantArray || kind == CXType_IncompleteArray || kind == CXType_VariableArray;
}

gboolean rts_type_is_function(CXType type)
{
    const enum CXTypeKind kind = clang_getCanonicalType(type).kind;
    return kind == CXType_FunctionProto || kind == CXType_FunctionNoProto;
}

gboolean rts_type_is_pointer(CXType type)
{
    return clang_getCanonicalType(type).kind == CXType_Pointer;
}

gboolean rts_type_has_variable_length(CXType type)
{
    for (type = canonical(type); type.kind != CXType_Invalid; type = canonical(inner_type(type)))
        if (type.kind == CXType_VariableArray)
            return TRUE;
    return FALSE;
}

gboolean rts_type_is_shared(CXType type)
{
    type = clang_getCanonicalType(type);
    return clang_isVolatileQualifiedType(type) || type.kind == CXType_Atomic;
}

RtsNumberKind rts_number_kind(CXType type)
{
    const enum CXTypeKind kind = canonical(type).kind;
    if (kind >= CXType_Bool && kind <= CXType_ULongLong)
        return RTS_NUMBER_UNSIGNED;
    if (kind >= CXType_Char_S && kind <= CXType_LongLong)
        return RTS_NUMBER_SIGNED;
    if (kind == CXType_Float || kind == CXType_Double)
        return RTS_NUMBER_REAL;
    const gboolean decays = rts_type_is_array(type) || rts_type_is_function(type);
    return kind == CXType_Pointer || decays ? RTS_NUMBER_ADDRESS : RTS_NUMBER_NONE;
}

gboolean rts_conversion_keeps_value(CXType from, CXType to)
{
    const RtsNumberKind source = rts_number_kind(from), target = rts_number_kind(to);
    if (canonical(from).kind == canonical(to).kind)
        return source != RTS_NUMBER_NONE || canonical(to).kind == CXType_Record;
    if (source == RTS_NUMBER_ADDRESS || target == RTS_NUMBER_ADDRESS)
        return source == target;
    if (source == RTS_NUMBER_NONE || target == RTS_NUMBER_NONE || canonical(to).kind == CXType_Bool)
        return FALSE;
    const long long room = clang_Type_getSizeOf(to) - clang_Type_getSizeOf(from);
    if (source == target)
        return room >= 0;
    return room > 0 && (target == RTS_NUMBER_REAL || (source == RTS_NUMBER_UNSIGNED && target == RTS_NUMBER_SIGNED));
}

gboolean rts_evaluate_integer(CXCursor expression, gint64 *value)
{
    CXEvalResult result = clang_Cursor_Evaluate(expression);
    if (result == NULL)
        return FALSE;
    const gboolean known = clang_EvalResult_getKind(result) == CXEval_Int;
    if (known)
        *value = clang_EvalResult_isUnsignedInt(result) ? (gint64)clang_EvalResult_getAsUnsigned(result)
                                                        : clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
    return known;
}

gboolean rts_evaluate_exactly(CXCursor expression, double *value)
{
    const double exact_limit = 0x1p53;
    const RtsNumberKind kind = rts_number_kind(clang_getCursorType(expression));
    gint64 integer = 0;
    if (kind == RTS_NUMBER_SIGNED || kind == RTS_NUMBER_UNSIGNED) {
        const gboolean known = rts_evaluate_integer(expression, &integer);
        *value = kind == RTS_NUMBER_SIGNED ? (double)integer : (double)(guint64)integer;
        return known && fabs(*value) < exact_limit;
    }
    CXEvalResult result = kind == RTS_NUMBER_REAL ? clang_Cursor_Evaluate(expression) : NULL;
    if (result == NULL)
        return FALSE;
    *value = clang_EvalResult_getKind(result) == CXEval_Float ? clang_EvalResult_getAsDouble(result) : NAN;
    clang_EvalResult_dispose(result);
    return fabs(*value) < exact_limit;
}
