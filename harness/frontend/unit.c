/*
 * The unit's tokens are cut into declarations and function definitions, with none left over. A piece that libclang
 * rejects or does not show goes into the unit's `unparsed` entity, where any change selects every test
 * that runs a program with this unit.
 */
#include "harness/frontend/frontend.h"

#include "core/tool.h"
#include "harness/build/flags.h"
#include "harness/frontend/body.h"
#include "harness/frontend/names.h"
#include "harness/frontend/syntax.h"

typedef struct {
    RtsTokens *tokens;
    RtsNames *names;
    RtsEdits *edits;
    GArray *cursors; /* those at file scope, in the order of the text */
    guint next_cursor, next_pragma;
} Reader;

static int compare_offsets(gconstpointer a, gconstpointer b)
{
    const guint left = rts_location_offset(clang_getCursorLocation(*(const CXCursor *)a));
    const guint right = rts_location_offset(clang_getCursorLocation(*(const CXCursor *)b));
    return (left > right) - (left < right);
}

/* Packing shows in layouts. Pragmas about linking reach everything; others, whatever follows them. */
static void read_pragmas_up_to(Reader *reader, guint token)
{
    const GArray *pragmas = reader->tokens->pragmas;
    for (; reader->next_pragma < pragmas->len; reader->next_pragma++) {
        const RtsPragma *pragma = &g_array_index(pragmas, RtsPragma, reader->next_pragma);
        if (pragma->token > token)
            break;
        if (g_str_has_prefix(pragma->text, "weak") || g_str_has_prefix(pragma->text, "redefine_extname")) {
            rts_names_note_words(reader->names, pragma->text, strlen(pragma->text));
            rts_names_add_unparsed(reader->names, rts_hash_text(0, pragma->text));
        } else if (!g_str_has_prefix(pragma->text, "pack") && !rts_token_file(reader->tokens, pragma->token)->system) {
            reader->names->setting = rts_hash_text(reader->names->setting, pragma->text);
        }
    }
}

/* Pragmas on statements are part of their function alone. */
static void skip_statement_pragmas(Reader *reader, guint end)
{
    const RtsHash setting = reader->names->setting;
    const guint first = reader->next_pragma;
    read_pragmas_up_to(reader, end - 1);
    gboolean lasting = FALSE;
    for (guint i = first; i < reader->next_pragma; i++) {
        const char *text = g_array_index(reader->tokens->pragmas, RtsPragma, i).text;
        lasting |= !g_str_has_prefix(text, "omp") && !g_str_has_prefix(text, "GCC unroll") &&
                   !g_str_has_prefix(text, "GCC ivdep") && !g_str_has_prefix(text, "clang loop");
    }
    if (!lasting)
        reader->names->setting = setting;
}

static gboolean find_body(const RtsTokens *tokens, CXCursor cursor, RtsDefinition *definition)
{
    if (cursor.kind != CXCursor_FunctionDecl || !clang_isCursorDefinition(cursor))
        return FALSE;
    g_autoptr(GArray) children = rts_cursor_children(cursor);
    if (children->len == 0 || g_array_index(children, CXCursor, children->len - 1).kind != CXCursor_CompoundStmt)
        return FALSE;
    definition->cursor = cursor;
    definition->body = g_array_index(children, CXCursor, children->len - 1);
    definition->braces.first = rts_cursor_span(tokens, definition->body).first;
    definition->braces.end = tokens->at[definition->braces.first].partner + 1;
    definition->header.end = definition->braces.first;
    return definition->braces.end > definition->braces.first + 1;
}

/* A system header's inline function is no part of the subject: it is a declaration that its callers depend on. */
static void read_definition(Reader *reader, RtsDefinition *definition, const RtsDeclarator *declarator)
{
    RtsNames *names = reader->names;
    definition->name = declarator->name;
    definition->entity = declarator->entity;
    if (rts_token_file(reader->tokens, declarator->name)->system) {
        const RtsSpan whole = {definition->header.first, definition->braces.end};
        const RtsHash hash = rts_names_digest(names, names->setting, whole);
        RtsEntity *entity = RTS_ENTITY(names->parsed, declarator->entity);
        entity->own += hash;
        entity->flags |= RTS_ENTITY_EXACT;
        entity->flags |= entity->flags & RTS_ENTITY_PURE ? 0 : RTS_ENTITY_EFFECT;
        rts_names_take_needs(names, declarator->entity);
        /* `extern inline` defines no symbol. */
        if (clang_Cursor_isFunctionInlined(definition->cursor))
            entity->flags &= ~(guint)RTS_ENTITY_DEFINED;
    } else {
        rts_function_read(names, reader->edits, definition);
    }
}

/* Whether the cursors account for a piece: assembly and unexposed declarations do not. */
static gboolean is_understood(const RtsTokens *tokens, RtsSpan span, const CXCursor *cursors, guint count)
{
    gboolean understood =
        count > 0 || span.first == span.end ||
        rts_span_has(tokens, (RtsSpan){span.first, span.first + 2}, RTS_WORDS("struct", "union", "enum"));
    for (guint i = 0; i < count; i++)
        understood &= (cursors[i].kind != CXCursor_UnexposedDecl || span.first == span.end) &&
                      !clang_isInvalidDeclaration(cursors[i]);
    return understood && !rts_span_hides_definition(tokens, span) &&
           !rts_span_has_error(tokens, (RtsSpan){span.first, span.end + 1});
}

/* Returns the token after the piece that starts at `first`. */
static guint read_piece(Reader *reader, guint first)
{
    const RtsTokens *tokens = reader->tokens;
    const CXCursor *all = &g_array_index(reader->cursors, CXCursor, 0);
    while (reader->next_cursor < reader->cursors->len && rts_cursor_token(tokens, all[reader->next_cursor]) < first)
        reader->next_cursor++;
    const CXCursor *cursors = all + reader->next_cursor;
    RtsDefinition definition = {.header = {first, first}};
    gboolean defines = FALSE;
    guint count = 0, end = first;
    /* The search for `;` stops at each cursor, lest a file of functions alone be scanned once for each. */
    while (!defines) {
        const gboolean more = reader->next_cursor + count < reader->cursors->len;
        const guint name = more ? rts_cursor_token(tokens, cursors[count]) : tokens->count;
        while (end < name && !rts_token_is(tokens, end, ";"))
            end = tokens->at[end].partner + 1;
        if (!more || end < name)
            break;
        defines = find_body(tokens, cursors[count++], &definition);
    }
    const RtsSpan span = defines ? definition.header : (RtsSpan){first, MIN(end, tokens->count)};
    const guint next = defines ? definition.braces.end : span.end + 1;
    read_pragmas_up_to(reader, span.end);
    g_autoptr(GArray) declarators = rts_declaration_read(reader->names, span, cursors, count);
    const gboolean understood = is_understood(tokens, span, cursors, count) && (!defines || declarators->len > 0);
    if (!understood)
        rts_names_add_unparsed(reader->names, rts_names_digest(reader->names, reader->names->setting,
                                                               (RtsSpan){first, MIN(next, tokens->count)}));
    if (defines && declarators->len > 0)
        read_definition(reader, &definition, &g_array_index(declarators, RtsDeclarator, declarators->len - 1));
    skip_statement_pragmas(reader, next);
    return next;
}

/* Whether the subject's own text has one of the words. */
static gboolean uses(const RtsTokens *tokens, const char *const *words)
{
    for (guint i = 0; i < tokens->count; i++)
        if (!rts_token_file(tokens, i)->system && rts_token_is_one_of(tokens, i, words))
            return TRUE;
    return FALSE;
}

/* What is known to change no value of an expression, add no trap or effect to one, and lead no call elsewhere. */
#define ORDINARY_FLAGS                                                                                                 \
    "-O|-O[0-3gsz]|-std=*|-ansi|-pthread|-m64|-mtune=*|-masm=*|-mno-red-zone|-mno-omit-*|-f[pP][iI][cCeE]|-"           \
    "fvisibility=*|-flto*|-fwhole-program|"                                                                            \
    "-fwrapv|-f*strict-aliasing|-f*strict-overflow|-f*signed-char|-f*short-enums|-f*short-wchar|-f*common|-f*builtin*" \
    "|"                                                                                                                \
    "-f*omit-*frame-pointer|-f*stack-protector*|-f*stack-clash-protection|-fcf-protection*|-f*unwind-tables|"          \
    "-ffunction-sections|-fdata-sections|-f*inline*|-funroll-loops|-f*fat-lto-objects|-fstack-usage|-fno-[pP][iI]["    \
    "cCeE]|"                                                                                                           \
    "-fno-plt|-fno-lto|-fexceptions|-ffp-contract=off|-fno-semantic-interposition|-fno-delete-null-pointer-checks"
#define ORDINARY_PRAGMAS "pack*|GCC visibility *|GCC unroll *|GCC ivdep"
#define ORDINARY_ATTRIBUTES                                                                                           \
    "access|alias|aligned|alloc_align|alloc_size|always_inline|artificial|cleanup|cold|const|constructor|deprecated|" \
    "destructor|error|externally_visible|fallthrough|flatten|format|format_arg|gnu_inline|hot|leaf|malloc|may_alias|" \
    "maybe_unused|mode|no_*|noclone|nodiscard|noinline|noipa|nonnull|nonstring|noreturn|nothrow|packed|pure|returns_" \
    "nonnull|"                                                                                                        \
    "section|sentinel|unused|used|vector_size|visibility|warn_unused_result|warning|weak|gnu"

static gboolean has_ordinary_attributes(const RtsTokens *tokens, guint list)
{
    for (guint i = list + 1; i < tokens->at[list].partner; i = tokens->at[i].partner + 1) {
        g_autofree char *word = rts_token_text(tokens, i);
        const gboolean is_wrapped = g_str_has_prefix(word, "__") && strlen(word) > 4;
        if (is_wrapped)
            word[strlen(word) - 2] = '\0';
        if (!g_ascii_ispunct(word[is_wrapped ? 2 : 0]) &&
            !rts_matches_any(word + (is_wrapped ? 2 : 0), ORDINARY_ATTRIBUTES))
            return FALSE;
    }
    return TRUE;
}

/* Whether the brackets hold one attribute, which only makes the compiler warn or keep quiet. */
static gboolean only_warns(const RtsTokens *tokens, guint list)
{
    const guint name = list + 1, end = rts_token_is(tokens, name + 1, "(") ? tokens->at[name + 1].partner : name;
    return end + 1 == tokens->at[list].partner &&
           rts_token_is_one_of(tokens, name,
                               RTS_WORDS("unused", "__unused__", "maybe_unused", "deprecated", "__deprecated__",
                                         "nodiscard", "warn_unused_result", "__warn_unused_result__"));
}

/* Such attributes change no code, unless the unit asks for them. */
static void ignore_warning_attributes(const RtsTokens *tokens)
{
    if (rts_span_has(tokens, (RtsSpan){0, tokens->count}, RTS_WORDS("__builtin_has_attribute")))
        return;
    for (guint i = 0; i + 5 < tokens->count; i++) {
        const gboolean is_standard = rts_token_is(tokens, i, "[") && rts_token_is(tokens, i + 1, "[");
        if (!is_standard && !rts_token_is_one_of(tokens, i, RTS_WORDS(RTS_ATTRIBUTE_WORDS)))
            continue;
        const guint open = is_standard ? i : i + 1;
        for (guint k = i; only_warns(tokens, open + 1) && k <= tokens->at[open].partner; k++)
            tokens->at[k].role = RTS_TOKEN_IGNORED;
    }
}

static gboolean is_ordinary(const RtsUnit *unit, const RtsTokens *tokens)
{
    gboolean ordinary = !tokens->misreads_constants;
    for (char **flag = unit->code_flags; *flag != NULL; flag++)
        ordinary &= rts_matches_any(*flag, ORDINARY_FLAGS);
    for (guint i = 0; i < tokens->pragmas->len; i++) {
        const RtsPragma *pragma = &g_array_index(tokens->pragmas, RtsPragma, i);
        ordinary &= rts_token_file(tokens, pragma->token)->system || rts_matches_any(pragma->text, ORDINARY_PRAGMAS);
    }
    for (guint i = 0; ordinary && i + 2 < tokens->count; i++) {
        if (rts_token_file(tokens, i)->system)
            continue;
        if (rts_token_is_one_of(tokens, i, RTS_WORDS(RTS_ATTRIBUTE_WORDS)))
            ordinary = has_ordinary_attributes(tokens, i + 2);
        else if (rts_token_is(tokens, i, "[") && rts_token_is(tokens, i + 1, "["))
            ordinary = has_ordinary_attributes(tokens, i + 1);
    }
    return ordinary;
}

static gboolean sets_float_mode(const RtsUnit *unit, const RtsTokens *tokens)
{
    gboolean sets = uses(tokens, RTS_WORDS("feenableexcept", "fetestexcept", "fegetexceptflag", "fegetenv", "fesetenv",
                                           "fesetmode", "feholdexcept", "fesetround", "_mm_getcsr", "_mm_setcsr",
                                           "__builtin_ia32_ldmxcsr", "__builtin_ia32_stmxcsr"));
    for (char **flag = unit->code_flags; *flag != NULL; flag++)
        sets |= rts_matches_any(*flag, "-Ofast|-ffast-math|-funsafe-math-optimizations|-mdaz-ftz|-mpc*");
    return sets;
}

/* Newer compilers take C23 by default, where libclang takes C17. The unit's own -std comes later, and wins. */
static RtsTokens *read_tokens(const RtsUnit *unit, GError **error)
{
    g_autoptr(RtsTokens) tokens = rts_tokens_read(unit, "-std=gnu17", error);
    const gboolean may_be_newer =
        tokens != NULL && tokens->errors->len > 0 &&
        rts_span_has(tokens, (RtsSpan){0, tokens->count}, RTS_WORDS("bool", "true", "false", "nullptr", "constexpr"));
    g_autoptr(RtsTokens) newer = may_be_newer ? rts_tokens_read(unit, "-std=gnu2x", NULL) : NULL;
    return newer != NULL && newer->errors->len < tokens->errors->len ? g_steal_pointer(&newer)
                                                                     : g_steal_pointer(&tokens);
}

RtsParsedUnit *rts_unit_read(const RtsUnit *unit, RtsEdits *edits, GError **error)
{
    g_autoptr(RtsTokens) tokens = read_tokens(unit, error);
    if (tokens == NULL)
        return NULL;
    RtsParsedUnit *parsed = rts_parsed_unit_new(unit->name);
    g_autoptr(RtsNames) names = rts_names_new(tokens, parsed, unit->flags);
    rts_cases_drop_lines(names);
    ignore_warning_attributes(tokens);
    g_autoptr(GArray) cursors = rts_cursor_children(clang_getTranslationUnitCursor(tokens->parse->unit));
    g_array_sort(cursors, compare_offsets);
    Reader reader = {tokens, names, edits, cursors, 0, 0};
    for (guint token = 0; token < tokens->count;)
        token = read_piece(&reader, token);
    read_pragmas_up_to(&reader, tokens->count);
    parsed->tokens = rts_span_spelling(tokens, (RtsSpan){0, tokens->count}, unit->flags);
    parsed->looks_up_names = uses(tokens, RTS_WORDS("dlsym", "dlvsym", "dladdr", "g_module_symbol", "lt_dlsym"));
    parsed->ordinary = is_ordinary(unit, tokens);
    parsed->sets_float_mode = sets_float_mode(unit, tokens);
    return parsed;
}
