/*
 * A case of a unit-test program runs by itself (harness/runners/cases.c), and only its verdict counts. So two things
 * that every case runs through cannot matter to it: how the other cases are registered, and the line numbers that the
 * framework is given for its messages. Both are taken out of the nodes' hashes here. They become ambients instead: a
 * registration reaches its own case, and all of them and the line numbers reach the tests that run the whole program.
 *
 * A row of registering statements, or the call that takes a table, stays in the graph as one node. Its identity is
 * part of each registration, so a case that moves to another point of the program counts as changed.
 */
#include "core/tool.h"
#include "harness/build/flags.h"
#include "harness/frontend/names.h"

static gboolean is_string(const RtsTokens *tokens, guint token)
{
    return tokens->text[tokens->at[token].offset] == '"';
}

static gboolean is_number(const RtsTokens *tokens, guint token)
{
    return g_ascii_isdigit(tokens->text[tokens->at[token].offset]);
}

/* An argument or parameter of the name that parentheses follow; empty if it has fewer. */
static RtsSpan argument_of(const RtsTokens *tokens, guint name, guint index)
{
    const guint close = tokens->at[name + 1].partner;
    RtsSpan argument = {name + 1, name + 1};
    for (guint i = 0; i <= index; i++) {
        argument.first = MIN(argument.end + 1, close);
        argument.end = rts_span_find(tokens, (RtsSpan){argument.first, close}, ",");
    }
    return argument;
}

/* A runner that Unity generates has a function of its own to run a case. */
static gboolean declares_unity_runner(const RtsTokens *tokens, guint name)
{
    return rts_token_is(tokens, name, "run_test") && rts_token_is(tokens, name + 2, "UnityTestFunction");
}

/* If the name starts a framework's declaration of a function that takes a line: that parameter, from 1. Else 0. */
static guint find_line_parameter(const RtsTokens *tokens, guint name)
{
    guint found = 0;
    RtsSpan parameter;
    for (guint i = 0; i < 10 && (parameter = argument_of(tokens, name, i), parameter.first < parameter.end); i++)
        if (parameter.end > parameter.first + 1 &&
            rts_token_is_one_of(tokens, parameter.end - 1, RTS_WORDS("line", "lineNumber", "FuncLineNum", "line_num")))
            found = i + 1;
    if (found == 0 || declares_unity_runner(tokens, name))
        return found;
    g_autofree char *header = g_path_get_basename(rts_token_file(tokens, name)->name);
    g_autofree char *function = rts_token_text(tokens, name), *both = g_strconcat(header, " ", function, NULL);
    return rts_matches_any(
               both, "cmocka.h *|unity*.h Unity*|check.h _mark_point|check.h _ck_assert_failed|check.h tcase_fn_start")
               ? found
               : 0;
}

static void drop_line(RtsNames *names, guint token)
{
    RtsToken *at = &names->tokens->at[token];
    names->parsed->whole_run = rts_hash_number(names->parsed->whole_run, at->word);
    at->hash = at->word = 0;
    if (is_string(names->tokens, token - 2) && g_strstr_len(names->tokens->text + at[-2].offset, at[-2].length,
                                                            rts_token_file(names->tokens, token)->name) != NULL)
        drop_line(names, token - 2); /* __FILE__ */
}

/* The argument must be one number, in any parentheses and casts. */
static void drop_line_argument(RtsNames *names, RtsSpan argument)
{
    const RtsTokens *tokens = names->tokens;
    guint last = argument.end - 1;
    while (last > argument.first && rts_token_is(tokens, last, ")"))
        last--;
    if (argument.first < argument.end && is_number(tokens, last) &&
        (last == argument.first || rts_token_is_one_of(tokens, last - 1, RTS_WORDS("(", ")"))))
        drop_line(names, last);
}

void rts_cases_drop_lines(RtsNames *names)
{
    const RtsTokens *tokens = names->tokens;
    g_autoptr(GHashTable) parameters = g_hash_table_new(NULL, NULL); /* from a function's word */
    for (guint i = 0; i + 3 < tokens->count; i++) {
        if (rts_token_is(tokens, i, "TTest") && rts_token_is(tokens, i + 2, "=") && /* Check's START_TEST */
            is_number(tokens, tokens->at[i + 3].partner - 1))
            drop_line(names, tokens->at[i + 3].partner - 1);
        if (tokens->at[i].role != RTS_TOKEN_NAME || !rts_token_is(tokens, i + 1, "("))
            continue;
        const gpointer word = RTS_HASH_KEY(tokens->at[i].word);
        gpointer parameter = NULL;
        names->has_unity_runner |= declares_unity_runner(tokens, i);
        if (!g_hash_table_lookup_extended(parameters, word, NULL, &parameter))
            g_hash_table_insert(parameters, word, GUINT_TO_POINTER(find_line_parameter(tokens, i)));
        else if (parameter != NULL)
            drop_line_argument(names, argument_of(tokens, i, GPOINTER_TO_UINT(parameter) - 1));
    }
}

/* The text of the span's first string, if it is a plain one. */
static char *name_in(const RtsTokens *tokens, RtsSpan span)
{
    guint token = span.first;
    while (token < span.end && !is_string(tokens, token))
        token++;
    const RtsToken *at = &tokens->at[token];
    if (token == span.end || is_string(tokens, token + 1) ||
        memchr(tokens->text + at->offset, '\\', at->length) != NULL)
        return NULL;
    return g_strndup(tokens->text + at->offset + 1, at->length - 2);
}

/* Whether the span only names things: it calls nothing, changes nothing and follows no pointer. */
static gboolean is_plain(const RtsTokens *tokens, RtsSpan span)
{
    for (guint i = span.first; i < span.end; i++) {
        const gboolean is_word =
            !g_ascii_ispunct(tokens->text[tokens->at[i].offset]) || tokens->at[i].role == RTS_TOKEN_NAME;
        const gboolean ends_cast = rts_token_is(tokens, i, "*") && rts_token_is(tokens, i + 1, ")");
        const gboolean calls = rts_token_is(tokens, i, "(") && i > span.first &&
                               (tokens->at[i - 1].role == RTS_TOKEN_NAME || rts_token_is(tokens, i - 1, ")"));
        if (calls || !(is_word || ends_cast || is_string(tokens, i) ||
                       rts_token_is_one_of(tokens, i, RTS_WORDS("(", ")", ",", "&"))))
            return FALSE;
    }
    return TRUE;
}

/* Takes the name. */
static void add_registration(RtsNames *names, char *name, RtsHash point, RtsSpan span)
{
    const RtsHash hash = rts_names_digest(names, rts_span_spelling(names->tokens, span, point), span);
    const guint entity = rts_unit_add_entity(names->parsed, hash, RTS_ENTITY_UNLINKED);
    rts_names_take_needs(names, entity);
    g_array_append_val(names->parsed->registrations, ((RtsRegistration){name, entity}));
}

/* The case that a call registers, or NULL. Check's START_TEST(x) defines x, and an x_ttest that holds the name. */
static char *case_of_call(RtsNames *names, guint callee)
{
    const RtsTokens *tokens = names->tokens;
    if (rts_token_is(tokens, callee, "UnityDefaultTestRun") ||
        (names->has_unity_runner && rts_token_is(tokens, callee, "run_test")))
        return name_in(tokens, argument_of(tokens, callee, 1));
    if (!rts_token_is(tokens, callee, "_tcase_add_test"))
        return NULL;
    const RtsSpan argument = argument_of(tokens, callee, 1);
    g_autofree char *name = rts_token_text(tokens, (argument.first + argument.end) / 2),
                    *holder = g_strconcat(name, "_ttest", NULL);
    return g_hash_table_lookup(names->visible, RTS_HASH_KEY(rts_hash_bytes(0, holder, strlen(holder)))) != NULL
               ? g_steal_pointer(&name)
               : NULL;
}

gboolean rts_cases_take_statement(RtsNames *names, RtsSpan span)
{
    RtsToken *at = names->tokens->at;
    const RtsSpan arguments = {span.first + 2, span.end - 1};
    if (span.end < span.first + 4 || at[span.first + 1].partner != arguments.end)
        return FALSE;
    g_autofree char *name = case_of_call(names, span.first);
    if (name == NULL || !is_plain(names->tokens, arguments))
        return FALSE;
    const gboolean continues_row = span.first == names->row_end;
    names->rows += (guint)!continues_row;
    /* After `if (c)` or a label, the next statement is reached in other ways too. */
    names->row_end = rts_token_is_one_of(names->tokens, span.first - 1, RTS_WORDS(";", "{", "}")) ? span.end + 1 : 0;
    at[span.first + 1].hash = rts_hash_number(names->function_name, names->rows);
    add_registration(names, g_steal_pointer(&name), 0, span);
    for (guint i = arguments.first; i < arguments.end; i++)
        at[i].role = RTS_TOKEN_IGNORED;
    return continues_row;
}

/* Whether the span is made as `sizeof(table) / sizeof((table)[0])` is. */
static gboolean counts_table(const RtsTokens *tokens, RtsSpan span, guint name)
{
    for (guint i = span.first; i < span.end; i++)
        if (tokens->at[i].word != tokens->at[name].word &&
            !rts_token_is_one_of(tokens, i, RTS_WORDS("sizeof", "(", ")", "/", "[", "0", "]", "*")))
            return FALSE;
    return TRUE;
}

/* The one call of cmocka that uses the table, if nothing else in its scope does; else 0. */
static guint find_only_call(const RtsTokens *tokens, const RtsDeclarator *table)
{
    guint call = 0;
    for (guint i = table->initialiser.end, depth = 0; i < tokens->count; i++) {
        depth += (guint)rts_token_is(tokens, i, "{");
        if (rts_token_is(tokens, i, "}") && depth-- == 0)
            break;
        if (call == 0 && rts_token_is(tokens, i, "_cmocka_run_group_tests")) {
            const RtsSpan argument = argument_of(tokens, i, 1);
            if (argument.end == argument.first + 1 && tokens->at[argument.first].word == tokens->at[table->name].word &&
                counts_table(tokens, argument_of(tokens, i, 2), table->name)) {
                call = i;
                i = argument_of(tokens, i, 2).end; /* the count names the table too */
            }
        } else if (tokens->at[i].word == tokens->at[table->name].word && tokens->at[i].role == RTS_TOKEN_NAME) {
            return 0;
        }
    }
    return call;
}

/* Whether an entry has a name, and is the same wherever in the function its table is declared. */
static gboolean is_constant_entry(RtsNames *names, RtsSpan entry)
{
    const RtsTokens *tokens = names->tokens;
    g_autofree char *name = is_string(tokens, entry.first + 1) ? name_in(tokens, entry) : NULL;
    if (name == NULL || !rts_token_is(tokens, entry.first, "{") ||
        !is_plain(tokens, (RtsSpan){entry.first + 1, entry.end - 1}))
        return FALSE;
    for (guint i = entry.first; i < entry.end; i++) {
        if (tokens->at[i].role != RTS_TOKEN_NAME || rts_token_is(tokens, i - 1, "&"))
            continue;
        const guint entity = rts_names_find(names, i);
        if (!(RTS_ENTITY(names->parsed, entity)->flags & RTS_ENTITY_FUNCTION))
            return FALSE;
    }
    return TRUE;
}

static RtsSpan entry_at(const RtsTokens *tokens, guint first)
{
    return (RtsSpan){first, tokens->at[first].partner + 1};
}

void rts_cases_take_table(RtsNames *names, RtsSpan specifiers, const RtsDeclarator *table)
{
    const RtsTokens *tokens = names->tokens;
    const RtsSpan entries = {table->initialiser.first + 1, table->initialiser.end - 1};
    if (!(RTS_ENTITY(names->parsed, table->entity)->flags & RTS_ENTITY_UNLINKED) ||
        !rts_token_is(tokens, table->initialiser.first, "{") ||
        !rts_span_has(tokens, specifiers, RTS_WORDS("CMUnitTest")))
        return;
    const guint call = find_only_call(tokens, table);
    for (guint i = entries.first; i < entries.end; i = entry_at(tokens, i).end + 1)
        if (call == 0 || !is_constant_entry(names, entry_at(tokens, i)))
            return;
    if (call == 0)
        return;
    const RtsHash point = rts_hash_number(RTS_ENTITY(names->parsed, table->entity)->name + names->function_name,
                                          names->function != 0 ? names->rows++ : 0);
    for (guint i = entries.first; i < entries.end; i = entry_at(tokens, i).end + 1)
        add_registration(names, name_in(tokens, entry_at(tokens, i)), point, entry_at(tokens, i));
    tokens->at[table->name].recurs = FALSE;
    const RtsSpan uses = {argument_of(tokens, call, 1).first, argument_of(tokens, call, 2).end};
    tokens->at[call + 1].hash = rts_span_spelling(tokens, uses, point);
    for (guint i = uses.first; i < uses.end; i++)
        tokens->at[i].role = RTS_TOKEN_IGNORED;
}
