/*
 * libclang's tree leaves out what it does not understand, so hashes are made from tokens, and the tree only says where
 * things start and end. A token's hash also holds what its spelling hides: the file of a __builtin_FILE, or a packing.
 */
#include "harness/frontend/tokens.h"

#include <stdlib.h>

#include "core/tool.h"
#include "harness/build/flags.h"
#include "harness/frontend/parsed_unit.h"

/* What the directives say about the lines from an offset on. */
typedef struct {
    guint offset;
    guint line;
    guint file;
    char *pragma;
} Directive;

static guint file_number(RtsTokens *tokens, GHashTable *numbers, const char *name, gboolean system)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
    if (number == 0) {
        const RtsSourceFile file = {g_strdup(name), system};
        number = g_array_append_val(tokens->files, file)->len;
        g_hash_table_insert(numbers, file.name, GUINT_TO_POINTER(number));
    }
    return number - 1;
}

static gboolean is_harmless(const char *pragma)
{
    static const char *const starts[] = {
        "GCC diagnostic", "clang diagnostic", "GCC warning", "GCC system_header", "GCC poison", "message", "once",
        "region",         "endregion",        "mark"};
    for (guint i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(pragma, starts[i]))
            return TRUE;
    return FALSE;
}

/* Reads `# 12 "file" 1 3` or `#pragma ...`. Returns whether libclang must see the line. */
static gboolean read_directive(RtsTokens *tokens, GHashTable *numbers, char *line, Directive *directive)
{
    char *words = g_strstrip(line + 1);
    if (g_str_has_prefix(words, "pragma")) {
        const char *pragma = g_strchug(words + strlen("pragma"));
        directive->pragma = is_harmless(pragma) ? NULL : g_strdup(pragma);
        tokens->misreads_constants |= g_str_has_prefix(pragma, "scalar_storage_order");
        return directive->pragma != NULL;
    }
    char *open = strchr(words, '"'), *close = strrchr(words, '"');
    if (g_ascii_isdigit(*words) && open != close) {
        *close = '\0';
        g_autofree char *name = g_strcompress(open + 1);
        directive->line = (guint)strtoul(words, NULL, 10);
        directive->file = file_number(tokens, numbers, name, g_str_has_prefix(close + 1, " 1 3"));
    }
    return FALSE;
}

/* Line markers fall in the middle of statements, so they are noted and then blanked. Returns one Directive a line. */
static GArray *take_directives(RtsTokens *tokens, const char *name, char *text, gsize size)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(Directive));
    Directive next = {.line = 1, .file = file_number(tokens, numbers, name, FALSE)};
    for (char *line = text, *end = text; end < text + size; line = end + 1) {
        end = memchr(line, '\n', (gsize)(text + size - line));
        end = end != NULL ? end : text + size;
        Directive current = next;
        next = (Directive){(guint)(end + 1 - text), current.line + 1, current.file, NULL};
        if (line < end && *line == '#') {
            g_autofree char *copy = g_strndup(line, (gsize)(end - line));
            if (!read_directive(tokens, numbers, copy, &next))
                memset(line, ' ', (gsize)(end - line));
            current.pragma = g_steal_pointer(&next.pragma);
        }
        g_array_append_val(lines, current);
    }
    return lines;
}

static RtsParse *parse_text(const char *text, gsize size, const char *standard, GStrv dialect, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, standard, "-undef", "-nostdinc", "-D__malloc__(...)=__malloc__", NULL);
    /* These types are built into gcc; for clang, glibc defines them. */
    if (memmem(text, size, "typedef float _Float32;", strlen("typedef float _Float32;")) == NULL)
        g_strv_builder_add_many(builder, "-D_Float32=float", "-D_Float64=double", "-D_Float32x=double",
                                "-D_Float64x=long double", "-D_Float128=long double", NULL);
    for (; dialect != NULL && *dialect != NULL; dialect++)
        if (!rts_matches_any(*dialect, "-std=*++*")) /* which gcc ignores for C */
            g_strv_builder_add(builder, *dialect);
    g_auto(GStrv) flags = g_strv_builder_end(builder);
    return rts_parse("/unit.c", text, size, (const char *const *)flags, error);
}

/* The length of what stands before the name of a function that is defined again, or 0. */
static guint again_length(const char *name, gsize length)
{
    const guint prefix = sizeof RTS_AGAIN + RTS_AGAIN_DIGITS;
    return length > prefix && memcmp(name, RTS_AGAIN, strlen(RTS_AGAIN)) == 0 ? prefix : 0;
}

static void add_token(RtsTokens *tokens, CXToken token, CXSourceRange extent, const Directive *line)
{
    const guint start = rts_location_offset(clang_getRangeStart(extent)), number = tokens->count++;
    const guint end = rts_location_offset(clang_getRangeEnd(extent));
    const guint offset = start + again_length(tokens->text + start, end - start), length = end - offset;
    const RtsHash word = rts_hash_bytes(0, tokens->text + offset, length);
    RtsToken *at = &tokens->at[number];
    *at = (RtsToken){word, word, offset, length, number, line->line, line->file, .role = RTS_TOKEN_PLAIN};
    if (clang_getTokenKind(token) == CXToken_Identifier &&
        !rts_token_is_one_of(tokens, number - 1, RTS_WORDS(".", "->")))
        at->role = RTS_TOKEN_NAME;
    if (rts_token_is(tokens, number, "__builtin_LINE"))
        at->hash = rts_hash_number(word, line->line);
    else if (rts_token_is(tokens, number, "__builtin_COLUMN"))
        at->hash = rts_hash_number(word, offset - line->offset);
    else if (rts_token_is_one_of(tokens, number, RTS_WORDS("__builtin_FILE", "__builtin_FILE_NAME")))
        at->hash = rts_hash_text(word, rts_token_file(tokens, number)->name);
    tokens->misreads_constants |=
        at->hash != word || rts_token_is_one_of(tokens, number,
                                                RTS_WORDS("scalar_storage_order", "__scalar_storage_order__",
                                                          "gcc_struct", "__gcc_struct__"));
}

static void lex(RtsTokens *tokens, gsize size, const GArray *lines)
{
    CXTranslationUnit unit = tokens->parse->unit;
    CXToken *lexed = NULL;
    guint count = 0;
    clang_tokenize(unit,
                   clang_getRange(clang_getLocationForOffset(unit, tokens->parse->file, 0),
                                  clang_getLocationForOffset(unit, tokens->parse->file, (guint)size)),
                   &lexed, &count);
    tokens->at = g_new0(RtsToken, count + 1);
    for (guint i = 0, number = 0; i < count; i++) {
        const CXSourceRange extent = clang_getTokenExtent(unit, lexed[i]);
        const guint offset = rts_location_offset(clang_getRangeStart(extent));
        while (number + 1 < lines->len && g_array_index(lines, Directive, number + 1).offset <= offset)
            number++;
        const Directive *line = &g_array_index(lines, Directive, number);
        if (line->pragma != NULL && offset == line->offset)
            g_array_append_val(tokens->pragmas, ((RtsPragma){tokens->count, line->pragma}));
        if (line->pragma == NULL && clang_getTokenKind(lexed[i]) != CXToken_Comment)
            add_token(tokens, lexed[i], extent, line);
    }
    tokens->at[tokens->count] = (RtsToken){.offset = (guint)size, .partner = tokens->count};
    clang_disposeTokens(unit, lexed, count);
}

static void pair_brackets(RtsTokens *tokens)
{
    g_autofree guint *open = g_new(guint, tokens->count);
    guint depth = 0;
    for (guint i = 0; i < tokens->count; i++) {
        if (rts_token_is_one_of(tokens, i, RTS_WORDS("(", "[", "{", "<%", "<:")))
            open[depth++] = i;
        else if (depth > 0 && rts_token_is_one_of(tokens, i, RTS_WORDS(")", "]", "}", "%>", ":>")))
            tokens->at[open[--depth]].partner = i;
    }
}

/* The token after the attributes, if any, that start at this one. */
static guint skip_attributes(const RtsTokens *tokens, guint token)
{
    for (;;) {
        if (rts_token_is_one_of(tokens, token, RTS_WORDS(RTS_ATTRIBUTE_WORDS)))
            token = MIN(tokens->at[token + 1].partner + 1, tokens->count);
        else if (rts_token_is(tokens, token, "[") && rts_token_is(tokens, token + 1, "["))
            token = tokens->at[token].partner + 1;
        else
            return token;
    }
}

/* Until a body's layout is known, which it never is within an expression, it depends on all packing before it. */
static void find_tags(RtsTokens *tokens)
{
    RtsHash packing = 0;
    for (guint i = 0, next_pragma = 0; i < tokens->count; i++) {
        if (!rts_token_is_one_of(tokens, i, RTS_WORDS("struct", "union", "enum")))
            continue;
        const guint name = skip_attributes(tokens, i + 1);
        const gboolean is_named = tokens->at[name].role == RTS_TOKEN_NAME;
        guint open = name + (guint)is_named;
        if (is_named)
            tokens->at[name].role = RTS_TOKEN_TAG;
        if (rts_token_is(tokens, i, "enum") && rts_token_is(tokens, open, ":")) /* C23 lets a type follow */
            while (open < tokens->count && !rts_token_is_one_of(tokens, open, RTS_WORDS("{", ";", ")", ",")))
                open = tokens->at[open].partner + 1;
        if (!rts_token_is(tokens, open, "{"))
            continue;
        for (; next_pragma < tokens->pragmas->len; next_pragma++) {
            const RtsPragma *pragma = &g_array_index(tokens->pragmas, RtsPragma, next_pragma);
            if (pragma->token > tokens->at[open].partner)
                break;
            if (g_str_has_prefix(pragma->text, "pack"))
                packing = rts_hash_text(rts_hash_number(packing, pragma->token > open ? pragma->token - open : 0),
                                        pragma->text);
        }
        tokens->at[open].hash += packing;
        tokens->at[open].unread = is_named || rts_token_is(tokens, i, "enum");
    }
}

/* The first token that starts at the location or after it. */
static guint token_from(const RtsTokens *tokens, CXSourceLocation location)
{
    const guint offset = rts_location_offset(location);
    guint low = 0, high = tokens->count;
    while (low < high) {
        const guint middle = (low + high) / 2;
        if (tokens->at[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void find_errors(RtsTokens *tokens)
{
    CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(tokens->parse->unit);
    for (guint i = 0; i < clang_getNumDiagnosticsInSet(diagnostics); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, i);
        CXFile file = NULL;
        clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &file, NULL, NULL, NULL);
        const guint token = token_from(tokens, clang_getDiagnosticLocation(diagnostic));
        if (file != NULL && clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            g_array_append_val(tokens->errors, token);
    }
}

RtsTokens *rts_tokens_read(const RtsUnit *unit, const char *standard, GError **error)
{
    g_autoptr(RtsTokens) tokens = g_new0(RtsTokens, 1);
    gsize size = 0;
    tokens->text = g_bytes_get_data(unit->text, &size);
    tokens->files = g_array_new(FALSE, FALSE, sizeof(RtsSourceFile));
    tokens->pragmas = g_array_new(FALSE, FALSE, sizeof(RtsPragma));
    tokens->layouts = g_hash_table_new(NULL, NULL);
    tokens->errors = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GString) blanked = g_string_new_len(tokens->text, (gssize)size);
    g_autoptr(GArray) lines = take_directives(tokens, unit->name, blanked->str, size);
    tokens->parse = parse_text(blanked->str, size, standard, unit->dialect, NULL);
    tokens->misreads_constants |= tokens->parse == NULL;
    if (tokens->parse == NULL) /* libclang may not know one of the flags */
        tokens->parse = parse_text(blanked->str, size, standard, NULL, error);
    for (char **flag = unit->code_flags; *flag != NULL; flag++)
        tokens->misreads_constants |= rts_matches_any(
            *flag, "-f*-charset=*|-[fm]*-bitfields|-m*align-double|-m*long-double*|"
                   "-m16|-mx32|-mabi=*|-fsingle-precision-constant|-fplan9-extensions|-target|--target=*");
    if (tokens->parse == NULL) {
        for (guint i = 0; i < lines->len; i++)
            g_free(g_array_index(lines, Directive, i).pragma);
        g_prefix_error(error, "%s: ", unit->name);
        return NULL;
    }
    lex(tokens, size, lines);
    pair_brackets(tokens);
    find_tags(tokens);
    find_errors(tokens);
    return g_steal_pointer(&tokens);
}

void rts_tokens_free(RtsTokens *tokens)
{
    for (guint i = 0; i < tokens->files->len; i++)
        g_free(g_array_index(tokens->files, RtsSourceFile, i).name);
    for (guint i = 0; i < tokens->pragmas->len; i++)
        g_free(g_array_index(tokens->pragmas, RtsPragma, i).text);
    g_clear_pointer(&tokens->parse, rts_parse_free);
    g_array_unref(tokens->files);
    g_array_unref(tokens->pragmas);
    g_array_unref(tokens->errors);
    g_hash_table_unref(tokens->layouts);
    g_free(tokens->at);
    g_free(tokens);
}

gboolean rts_token_is(const RtsTokens *tokens, guint token, const char *spelling)
{
    if (token >= tokens->count)
        return FALSE;
    const RtsToken *at = &tokens->at[token];
    const char *text = tokens->text + at->offset;
    return *text == *spelling && strncmp(spelling, text, at->length) == 0 && spelling[at->length] == '\0';
}

gboolean rts_token_is_one_of(const RtsTokens *tokens, guint token, const char *const *spellings)
{
    for (; *spellings != NULL; spellings++)
        if (rts_token_is(tokens, token, *spellings))
            return TRUE;
    return FALSE;
}

const RtsSourceFile *rts_token_file(const RtsTokens *tokens, guint token)
{
    return &g_array_index(tokens->files, RtsSourceFile, tokens->at[token].file);
}

char *rts_span_text(const RtsTokens *tokens, RtsSpan span)
{
    GString *text = g_string_new(NULL);
    for (guint i = span.first; i < span.end; i++)
        g_string_append_len(g_string_append(text, i > span.first ? " " : ""), tokens->text + tokens->at[i].offset,
                            tokens->at[i].length);
    return g_string_free(text, FALSE);
}

char *rts_token_text(const RtsTokens *tokens, guint token)
{
    return rts_span_text(tokens, (RtsSpan){token, token + 1});
}

RtsSpan rts_cursor_span(const RtsTokens *tokens, CXCursor cursor)
{
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    const guint first = token_from(tokens, clang_getRangeStart(extent));
    const guint end = token_from(tokens, clang_getRangeEnd(extent));
    return (RtsSpan){first, MAX(first, end)};
}

guint rts_cursor_token(const RtsTokens *tokens, CXCursor cursor)
{
    return token_from(tokens, clang_getCursorLocation(cursor));
}

guint rts_span_find(const RtsTokens *tokens, RtsSpan span, const char *spelling)
{
    for (guint i = span.first; i < span.end; i = tokens->at[i].partner + 1)
        if (rts_token_is(tokens, i, spelling))
            return i;
    return span.end;
}

gboolean rts_span_has(const RtsTokens *tokens, RtsSpan span, const char *const *spellings)
{
    for (guint i = span.first; i < span.end; i++)
        if (rts_token_is_one_of(tokens, i, spellings))
            return TRUE;
    return FALSE;
}

gboolean rts_span_has_error(const RtsTokens *tokens, RtsSpan span)
{
    for (guint i = 0; i < tokens->errors->len; i++)
        if (g_array_index(tokens->errors, guint, i) >= span.first && g_array_index(tokens->errors, guint, i) < span.end)
            return TRUE;
    return FALSE;
}

gboolean rts_span_hides_definition(const RtsTokens *tokens, RtsSpan span)
{
    for (guint i = span.first; i < span.end; i++)
        if (tokens->at[i].unread)
            return TRUE;
    return FALSE;
}

RtsHash rts_span_spelling(const RtsTokens *tokens, RtsSpan span, RtsHash hash)
{
    for (guint i = span.first; i < span.end; i++) {
        if (!rts_token_file(tokens, i)->system)
            hash = rts_hash_number(hash, tokens->at[i].word);
        if (rts_token_is(tokens, i, "__assert_fail"))
            i = tokens->at[i + 1].partner;
    }
    return hash;
}

gboolean rts_cursor_has_name(const RtsTokens *tokens, CXCursor cursor)
{
    const guint token = rts_cursor_token(tokens, cursor);
    g_autofree char *name = rts_string_take(clang_getCursorSpelling(cursor));
    /* gcc writes letters outside ASCII as escapes. */
    const gboolean is_escaped = memchr(tokens->text + tokens->at[token].offset, '\\', tokens->at[token].length) != NULL;
    return rts_token_is(tokens, token, name + again_length(name, strlen(name))) ||
           (is_escaped && !g_str_is_ascii(name));
}
