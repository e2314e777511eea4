/*
 * An entity's hash covers as little as is safe, so that a change to its neighbours leaves it alone: a declarator and
 * the specifiers before it, an enum constant's value, a struct's body and layout. A declaration that only repeats a
 * type adds nothing.
 */
#include "harness/frontend/names.h"

#include "core/tool.h"
#include "harness/frontend/syntax.h"
#include "harness/frontend/types.h"

/* Marks the name that a cursor declares as no reference. Returns its token, or RTS_NONE if it has no name. */
static guint take_name(const RtsTokens *tokens, CXCursor cursor)
{
    const guint token = rts_cursor_token(tokens, cursor);
    if (!rts_cursor_has_name(tokens, cursor))
        return RTS_NONE;
    tokens->at[token].role = RTS_TOKEN_PLAIN;
    return token;
}

static void add_to_entity(RtsNames *names, guint entity, RtsHash hash)
{
    RTS_ENTITY(names->parsed, entity)->own += hash;
    rts_names_take_needs(names, entity);
}

/* Where libclang's values cannot be trusted, a constant also depends on its enum's tokens up to its own end. */
static void read_constant(RtsNames *names, CXCursor cursor)
{
    const RtsTokens *tokens = names->tokens;
    const guint name = take_name(tokens, cursor);
    if (name == RTS_NONE)
        return;
    RtsHash hash =
        rts_hash_number(rts_type_hash(clang_getCursorType(cursor)), (guint64)clang_getEnumConstantDeclValue(cursor));
    if (tokens->misreads_constants) {
        hash = rts_names_digest(names, hash, rts_cursor_span(tokens, cursor));
        if (!rts_token_is(tokens, name - 1, "{"))
            g_array_append_val(names->named, names->last_constant);
    }
    names->last_constant = rts_names_declare(names, name, FALSE, RTS_ENTITY_UNLINKED | RTS_ENTITY_EXACT);
    add_to_entity(names, names->last_constant, hash);
}

static void read_parts(RtsNames *names, CXCursor cursor);

static void read_tag(RtsNames *names, CXCursor cursor)
{
    const RtsTokens *tokens = names->tokens;
    RtsSpan span = rts_cursor_span(tokens, cursor);
    const guint open = rts_span_find(tokens, span, "{");
    RtsToken *close = &tokens->at[tokens->at[open].partner];
    /* libclang shows a definition again under each declarator that follows it. */
    if (open == span.end || close->hash != close->word)
        return;
    const guint name = take_name(tokens, cursor);
    const guint entity =
        name != RTS_NONE ? rts_names_declare(names, name, TRUE, RTS_ENTITY_UNLINKED | RTS_ENTITY_TYPE) : RTS_NONE;
    read_parts(names, cursor);
    const CXType type = clang_getCursorType(cursor);
    close->hash = cursor.kind == CXCursor_EnumDecl ? rts_type_hash(type) : rts_layout_hash(type);
    tokens->at[open].unread = FALSE;
    if (entity != RTS_NONE)
        RTS_ENTITY(names->parsed, entity)->type = rts_type_hash(type);
    if (!tokens->misreads_constants && !rts_span_has_error(tokens, span)) {
        tokens->at[open].hash = tokens->at[open].word;
        for (guint i = open + 1; cursor.kind == CXCursor_EnumDecl && i < tokens->at[open].partner; i++)
            tokens->at[i].role = RTS_TOKEN_IGNORED;
    }
    while (rts_token_is_one_of(tokens, span.end, RTS_WORDS(RTS_ATTRIBUTE_WORDS)))
        span.end = tokens->at[span.end + 1].partner + 1;
    if (entity != RTS_NONE)
        add_to_entity(names, entity, rts_names_digest(names, names->setting, span));
}

static gboolean is_tag(CXCursor cursor)
{
    return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl || cursor.kind == CXCursor_EnumDecl;
}

/* Reads the members, parameters, constants and nested tags within a declaration. */
static void read_parts(RtsNames *names, CXCursor cursor)
{
    g_autoptr(GArray) children = rts_cursor_children(cursor);
    for (guint i = 0; i < children->len; i++) {
        const CXCursor child = g_array_index(children, CXCursor, i);
        if (is_tag(child)) {
            read_tag(names, child);
        } else if (child.kind == CXCursor_EnumConstantDecl) {
            read_constant(names, child);
        } else if (child.kind == CXCursor_FieldDecl || child.kind == CXCursor_ParmDecl) {
            take_name(names->tokens, child);
            read_parts(names, child);
        }
    }
}

static guint storage_flags(const RtsNames *names, CXCursor cursor, gboolean initialised)
{
    const enum CX_StorageClass storage = clang_Cursor_getStorageClass(cursor);
    const guint linkage = storage == CX_SC_Static ? RTS_ENTITY_UNLINKED : 0;
    if (cursor.kind == CXCursor_TypedefDecl)
        return RTS_ENTITY_UNLINKED | RTS_ENTITY_TYPE;
    if (cursor.kind == CXCursor_FunctionDecl)
        return RTS_ENTITY_FUNCTION | linkage | (clang_isCursorDefinition(cursor) ? RTS_ENTITY_DEFINED : 0);
    if (storage == CX_SC_Extern)
        return initialised ? RTS_ENTITY_DEFINED : 0;
    const gboolean automatic = names->function != 0 && storage != CX_SC_Static;
    return RTS_ENTITY_DEFINED | linkage | (automatic ? RTS_ENTITY_UNLINKED | RTS_ENTITY_AUTOMATIC : 0);
}

static guint attribute_flags(const RtsTokens *tokens, RtsSpan span)
{
    guint flags = 0;
    for (guint i = span.first; i < span.end; i++) {
        if (rts_token_is_one_of(tokens, i, RTS_WORDS(RTS_ASSEMBLY_WORDS)))
            flags |= RTS_ENTITY_ESCAPES | RTS_ENTITY_RENAMED;
        const gboolean standard = rts_token_is(tokens, i, "[") && rts_token_is(tokens, i + 1, "[");
        if (tokens->at[i].role == RTS_TOKEN_IGNORED ||
            (!standard && !rts_token_is_one_of(tokens, i, RTS_WORDS(RTS_ATTRIBUTE_WORDS))))
            continue;
        const RtsSpan list = {i, tokens->at[i + 1].partner};
        flags |= RTS_ENTITY_ESCAPES;
        if (rts_span_has(tokens, list,
                         RTS_WORDS("constructor", "__constructor__", "destructor", "__destructor__", "section",
                                   "__section__", "ifunc", "__ifunc__")))
            flags |= RTS_ENTITY_STARTUP;
        if (rts_span_has(tokens, list, RTS_WORDS("pure", "__pure__", "const", "__const__")))
            flags |= RTS_ENTITY_PURE;
        if (rts_span_has(tokens, list, RTS_WORDS("cleanup", "__cleanup__")))
            flags |= RTS_ENTITY_CLEANUP;
        if (rts_span_has(tokens, list, RTS_WORDS("alias", "__alias__", "ifunc", "__ifunc__")))
            flags |= RTS_ENTITY_DEFINED | RTS_ENTITY_EFFECT;
    }
    return flags;
}

/* A parameter's name hides any other throughout the header, as in the list of an old-style definition. */
static void hide_parameters(const RtsTokens *tokens, CXCursor function, RtsSpan header)
{
    for (int parameter = 0; parameter < clang_Cursor_getNumArguments(function); parameter++) {
        const guint name = take_name(tokens, clang_Cursor_getArgument(function, (guint)parameter));
        for (guint i = header.first; name != RTS_NONE && i < name; i++)
            if (tokens->at[i].word == tokens->at[name].word &&
                rts_token_is_one_of(tokens, i - 1, RTS_WORDS("(", ",")) &&
                rts_token_is_one_of(tokens, i + 1, RTS_WORDS(")", ",")))
                tokens->at[i].role = RTS_TOKEN_PLAIN;
    }
}

static RtsDeclarator read_declarator(RtsNames *names, CXCursor cursor, guint name, RtsSpan specifiers, RtsSpan span)
{
    const RtsTokens *tokens = names->tokens;
    const guint equals = rts_span_find(tokens, span, "=");
    const RtsSpan head = {span.first, equals}, initialiser = {MIN(equals + 1, span.end), span.end};
    const guint attributes = attribute_flags(tokens, specifiers) | attribute_flags(tokens, head);
    guint flags = storage_flags(names, cursor, equals != span.end) | attributes;
    const gboolean exported = (flags & RTS_ENTITY_DEFINED) && !(flags & RTS_ENTITY_UNLINKED);
    const gboolean is_reserved =
        rts_token_is(tokens, name, "main") || strncmp(tokens->text + tokens->at[name].offset, "__", 2) == 0;
    if (rts_token_file(tokens, name)->system ||
        (exported && (is_reserved || rts_library_defines(tokens, name, cursor.kind == CXCursor_FunctionDecl))))
        flags |= RTS_ENTITY_SYSTEM;
    /* The specifiers cannot name what is being declared: `T T;` hides the type only from here on. */
    RtsHash hash = rts_names_digest(names, names->setting, specifiers);
    hash = rts_names_digest(names, hash, head);
    const guint entity = rts_names_declare(names, name, FALSE, flags);
    if (!(flags & RTS_ENTITY_AUTOMATIC))
        hash = rts_names_digest(names, hash, initialiser);
    if ((attributes != 0 && !(flags & RTS_ENTITY_FUNCTION)) || (equals != span.end && !(flags & RTS_ENTITY_AUTOMATIC)))
        RTS_ENTITY(names->parsed, entity)->flags |= RTS_ENTITY_EXACT;

    const gboolean says_more_than_type =
        cursor.kind == CXCursor_TypedefDecl || attributes != 0 ||
        (cursor.kind == CXCursor_VarDecl ? (flags & RTS_ENTITY_DEFINED) != 0
                                         : clang_Cursor_isFunctionInlined(cursor) && !(flags & RTS_ENTITY_UNLINKED));
    add_to_entity(names, entity, says_more_than_type ? hash : 0);
    const CXType type = clang_getCursorType(cursor);
    RTS_ENTITY(names->parsed, entity)->type =
        rts_type_hash(type) + (cursor.kind == CXCursor_VarDecl ? rts_record_alignment(type) : 0);
    if ((flags & RTS_ENTITY_DEFINED) && (names->function == 0 || (flags & RTS_ENTITY_STARTUP)))
        g_array_append_val(names->parsed->defined, entity);
    return (RtsDeclarator){name, entity, initialiser};
}

/* Where the specifiers end: before the first name, and before the stars and brackets that lead up to it. */
static guint end_of_specifiers(const RtsTokens *tokens, guint first, guint name)
{
    guint end = first;
    while (tokens->at[end].partner < name && !rts_token_is(tokens, end, "*"))
        end = tokens->at[end].partner + 1;
    return end;
}

GArray *rts_declaration_read(RtsNames *names, RtsSpan span, const CXCursor *cursors, guint count)
{
    const RtsTokens *tokens = names->tokens;
    GArray *declarators = g_array_new(FALSE, FALSE, sizeof(RtsDeclarator));
    RtsSpan specifiers = {span.first, span.first}, declarator = {0};
    for (const CXCursor *cursor = cursors; cursor < cursors + count; cursor++) {
        if (is_tag(*cursor))
            read_tag(names, *cursor);
        if (cursor->kind != CXCursor_VarDecl && cursor->kind != CXCursor_FunctionDecl &&
            cursor->kind != CXCursor_TypedefDecl)
            continue;
        const guint name = take_name(tokens, *cursor);
        if (name == RTS_NONE || name < span.first || name >= span.end) {
            if (name == RTS_NONE) /* what cannot be read must not go unnoticed */
                rts_names_add_unparsed(names, rts_names_digest(names, names->setting, span));
            continue;
        }
        read_parts(names, *cursor);
        if (declarators->len == 0) {
            specifiers.end = end_of_specifiers(tokens, span.first, name);
            declarator = (RtsSpan){specifiers.end, specifiers.end - 1};
        }
        while (declarator.end + 1 <= name) {
            declarator.first = declarator.end + 1;
            declarator.end = rts_span_find(tokens, (RtsSpan){declarator.first, span.end}, ",");
        }
        if (cursor->kind == CXCursor_FunctionDecl && clang_isCursorDefinition(*cursor)) {
            declarator.end = span.end;
            hide_parameters(tokens, *cursor, declarator);
        }
        const RtsDeclarator read = read_declarator(names, *cursor, name, specifiers, declarator);
        g_array_append_val(declarators, read);
        rts_cases_take_table(names, specifiers, &read);
    }
    return declarators;
}
