/*
 * Parentheses and conversions that keep the value leave no trace, so that `c` is one term wherever it is compared.
 * An expression with no condition in it is a single term, known only by its hash.
 */
#include "harness/frontend/body.h"

#include "core/bucket.h"
#include "harness/frontend/types.h"

#define BEFORE(span, ...) rts_edits_before(body->edits, RTS_PROFILE_VALUES, body->tokens, span, __VA_ARGS__)
#define AFTER(span, ...) rts_edits_after(body->edits, RTS_PROFILE_VALUES, body->tokens, span, __VA_ARGS__)

static guint open_term(const RtsBody *body, RtsTermKind kind, guint traits)
{
    const guint flags =
        (traits & RTS_SYNTAX_EFFECT ? RTS_TERM_EFFECT : 0) | (traits & RTS_SYNTAX_TRAP ? RTS_TERM_TRAP : 0);
    const RtsTerm term = {.operation = kind, .size = 1, .kind = (guint8)kind, .flags = (guint8)flags};
    return g_array_append_val(body->graph->terms, term)->len - 1;
}

static guint close_term(const RtsBody *body, guint term)
{
    RTS_TERM(body->graph, term)->size = body->graph->terms->len - term;
    return term;
}

/* safe-fine takes it that a step with no effect was finished. One that may trap or hang is counted in and out. */
static guint watch_ending(const RtsBody *body, guint term, const RtsSyntax *expression)
{
    const guint mark = rts_edits_mark(body->edits);
    if ((expression->traits & RTS_SYNTAX_TRAP) && (expression->traits & RTS_SYNTAX_VARIES)) {
        BEFORE(expression->span, "({ char __rts_u __attribute__((cleanup(__rts_end))) = __rts_begin(); (");
        AFTER(expression->span, "); })");
    }
    rts_edits_guard(body->edits, mark, body->parsed->term_count + term);
    return term;
}

static void add_tokens(const RtsBody *body, guint term, RtsSpan span, CXType type)
{
    RtsHash *operation = &RTS_TERM(body->graph, term)->operation;
    *operation = rts_hash_number(rts_names_digest(body->names, *operation, span), rts_type_hash(type));
    rts_names_take_mentions(body->names, body->draft, RTS_MENTION_TERM, term);
}

/* Returns the entity's symbol if it is automatic, else 0. */
static RtsHash add_privacy(const RtsBody *body, guint term, guint entity)
{
    const RtsMention mention = {RTS_MENTION_PRIVATE, term, entity};
    g_array_append_val(body->draft->mentions, mention);
    return RTS_ENTITY(body->parsed, entity)->flags & RTS_ENTITY_AUTOMATIC ? RTS_ENTITY(body->parsed, entity)->symbol
                                                                          : 0;
}

static guint add_variable(const RtsBody *body, guint entity, guint traits)
{
    const guint term = open_term(body, RTS_TERM_OTHER, traits);
    const RtsMention mention = {RTS_MENTION_TERM, term, entity};
    g_array_append_val(body->draft->mentions, mention);
    RTS_TERM(body->graph, term)->variable = add_privacy(body, term, entity);
    return term;
}

static guint add_constant(const RtsBody *body, double value)
{
    const guint term = open_term(body, RTS_TERM_CONSTANT, 0);
    RTS_TERM(body->graph, term)->constant = value;
    RTS_TERM(body->graph, term)->operation = rts_hash_number(RTS_TERM_CONSTANT, (RtsDoubleBits){.value = value}.bits);
    return term;
}

static const RtsSyntax *core_of(const RtsSyntax *syntax)
{
    while (syntax->kind == CXCursor_ParenExpr ||
           (syntax->kind == RTS_SYNTAX_CONVERSION &&
            rts_conversion_keeps_value(rts_syntax_type(syntax->children), rts_syntax_type(syntax))))
        syntax = syntax->children;
    return syntax;
}

static gboolean is_constant(const RtsSyntax *syntax, double *value)
{
    if (syntax->traits & (RTS_SYNTAX_VARIES | RTS_SYNTAX_EFFECT))
        return FALSE;
    if (!rts_type_is_pointer(rts_syntax_type(syntax)))
        return rts_evaluate_exactly(syntax->cursor, value);
    syntax = rts_syntax_bare(syntax);
    return is_constant(syntax->kind == CXCursor_CStyleCastExpr ? syntax->children : syntax, value) && *value == 0;
}

static guint relations_of(const RtsSyntax *syntax)
{
    static const guint relations[] = {
        [CXBinaryOperator_LT] = RTS_LESS,
        [CXBinaryOperator_GT] = RTS_GREATER,
        [CXBinaryOperator_LE] = RTS_LESS | RTS_EQUAL,
        [CXBinaryOperator_GE] = RTS_GREATER | RTS_EQUAL,
        [CXBinaryOperator_EQ] = RTS_EQUAL,
        [CXBinaryOperator_NE] = RTS_LESS | RTS_GREATER | RTS_UNORDERED,
    };
    const gboolean compares = syntax->kind == CXCursor_BinaryOperator && syntax->operation <= CXBinaryOperator_NE &&
                              rts_number_kind(rts_syntax_type(syntax)) == RTS_NUMBER_SIGNED; /* vectors give vectors */
    return compares ? relations[syntax->operation] : 0;
}

static RtsTermKind kind_of(const RtsSyntax *core)
{
    if (!(core->traits & RTS_SYNTAX_VARIES))
        return RTS_TERM_OTHER;
    if (rts_syntax_is_binary(core, CXBinaryOperator_LAnd))
        return RTS_TERM_AND;
    if (rts_syntax_is_binary(core, CXBinaryOperator_LOr))
        return RTS_TERM_OR;
    if (rts_syntax_is_unary(core, CXUnaryOperator_LNot))
        return RTS_TERM_NOT;
    if (core->kind == CXCursor_ConditionalOperator)
        return RTS_TERM_CHOICE;
    return relations_of(core) != 0 ? RTS_TERM_COMPARE : RTS_TERM_OTHER;
}

/* The operation is made of the tokens between the children, and of the types that the children are converted to. */
static guint add_operation(const RtsBody *body, const RtsSyntax *core, RtsTermKind kind, gboolean with_children)
{
    const guint term = open_term(body, kind, core->traits);
    guint done = core->span.first;
    for (guint i = 0; with_children && i < core->count; i++) {
        const RtsSyntax *child = &core->children[i];
        if (child->span.first < done || child->span.end > core->span.end)
            continue;
        add_tokens(body, term, (RtsSpan){done, child->span.first}, rts_syntax_type(child));
        rts_terms_of_value(body, child);
        done = child->span.end;
    }
    add_tokens(body, term, (RtsSpan){done, core->span.end}, rts_syntax_type(core));
    return close_term(body, term);
}

typedef struct {
    const char *type; /* holds an operand */
    const char *hook;
    const char *via; /* a cast on the way to the type, or "" */
} Probe;

/* Both operands have this type, or both are addresses. */
static Probe probe_for(CXType type)
{
    const gboolean wide = clang_Type_getSizeOf(type) > 4;
    switch (rts_number_kind(type)) {
    case RTS_NUMBER_SIGNED:
        return (Probe){wide ? "long long" : "int", "signed", ""};
    case RTS_NUMBER_UNSIGNED:
        return (Probe){wide                              ? "unsigned long long"
                       : clang_Type_getSizeOf(type) == 4 ? "unsigned"
                                                         : "int",
                       "unsigned", ""};
    case RTS_NUMBER_REAL:
        return (Probe){wide ? "double" : "float", "real", ""};
    case RTS_NUMBER_ADDRESS:
        return (Probe){"unsigned long", "unsigned", "(const volatile void *)"};
    default:
        return (Probe){NULL, NULL, ""};
    }
}

static guint open_comparison(const RtsBody *body, guint relations, guint traits, CXType type)
{
    const guint index = open_term(body, RTS_TERM_COMPARE, traits);
    RtsTerm *term = RTS_TERM(body->graph, index);
    term->relations = (guint16)relations;
    term->operation = rts_hash_number(RTS_TERM_COMPARE, relations);
    term->flags |= probe_for(type).type != NULL ? RTS_TERM_VALUED : 0;
    return index;
}

/* Returns the side's bit if the operand's values are to be profiled. Addresses differ from build to build. */
static guint profile_operand(const RtsBody *body, guint operand, RtsSide side, CXType type)
{
    RtsTerm *term = RTS_TERM(body->graph, operand);
    if (term->kind == RTS_TERM_CONSTANT || rts_number_kind(type) == RTS_NUMBER_NONE ||
        rts_number_kind(type) == RTS_NUMBER_ADDRESS)
        return 0;
    term->flags |= RTS_TERM_VALUED;
    return side;
}

static guint add_operand(const RtsBody *body, const RtsSyntax *operand, RtsSide side)
{
    double value = 0;
    const guint term = is_constant(operand, &value) ? add_constant(body, value) : rts_terms_of_value(body, operand);
    return profile_operand(body, term, side, rts_syntax_type(operand));
}

static guint add_comparison(const RtsBody *body, const RtsSyntax *core)
{
    const RtsSyntax *left = &core->children[0], *right = &core->children[1];
    const CXType type = rts_syntax_type(left);
    const guint term = open_comparison(body, relations_of(core), core->traits, type);
    guint sides = add_operand(body, left, RTS_SIDE_LEFT);
    sides |= add_operand(body, right, RTS_SIDE_RIGHT);
    const Probe probe = probe_for(type);
    if (probe.type != NULL) {
        const RtsToken *sign = &body->tokens->at[left->span.end];
        g_autofree char *middle = g_strdup_printf("), __rts_r = (%s)%s(", probe.type, probe.via);
        BEFORE(core->span, "({ %s __rts_l = (%s)%s(", probe.type, probe.type, probe.via);
        rts_edits_replace(body->edits, RTS_PROFILE_VALUES, body->tokens, left->span.end, middle);
        AFTER(core->span, "); __rts_%s(__rts_t+%u, %u, __rts_l, __rts_r); __rts_l %.*s __rts_r; })", probe.hook,
              body->parsed->term_count + term, sides, (int)sign->length, body->tokens->text + sign->offset);
    }
    return watch_ending(body, close_term(body, term), core);
}

guint rts_terms_of_selector(const RtsBody *body, const RtsSyntax *expression)
{
    const CXType type = rts_syntax_type(expression);
    const guint term = open_comparison(body, RTS_LESS | RTS_GREATER | RTS_UNORDERED, expression->traits, type);
    const guint sides = add_operand(body, expression, RTS_SIDE_LEFT);
    add_constant(body, 0);
    const Probe probe = probe_for(type);
    if (!(expression->traits & RTS_SYNTAX_VARIES)) { /* the compiler must still see that it is constant */
        RTS_TERM(body->graph, term)->flags &= (guint8)~RTS_TERM_VALUED;
    } else if (probe.type != NULL) {
        BEFORE(expression->span, "({ %s __rts_l = (%s)%s(", probe.type, probe.type, probe.via);
        AFTER(expression->span, "); __rts_%s(__rts_t+%u, %u, __rts_l, 0); __rts_l; })", probe.hook,
              body->parsed->term_count + term, sides);
    }
    return watch_ending(body, close_term(body, term), expression);
}

guint rts_terms_of_condition(const RtsBody *body, const RtsSyntax *expression)
{
    double value = 0;
    if (is_constant(expression, &value))
        return add_constant(body, value);
    const RtsTermKind kind = kind_of(core_of(expression));
    return kind == RTS_TERM_OTHER || kind == RTS_TERM_CHOICE ? rts_terms_of_selector(body, expression)
                                                             : rts_terms_of_value(body, expression);
}

guint rts_terms_of_value(const RtsBody *body, const RtsSyntax *expression)
{
    const RtsSyntax *core = core_of(expression);
    const RtsTermKind kind = kind_of(core);
    if (core->kind == CXCursor_DeclRefExpr && rts_syntax_variable(core) != NULL)
        return add_variable(body, rts_names_find(body->names, core->span.first), core->traits);
    if (kind == RTS_TERM_COMPARE)
        return add_comparison(body, core);
    if (kind == RTS_TERM_OTHER)
        return add_operation(body, core, kind,
                             (core->traits & RTS_SYNTAX_CONDITION) && (core->traits & RTS_SYNTAX_VARIES) &&
                                 core->kind != CXCursor_StmtExpr);
    const guint term = open_term(body, kind, core->traits);
    for (guint i = 0; i < core->count; i++) {
        if (kind == RTS_TERM_CHOICE && i > 0)
            rts_terms_of_value(body, &core->children[i]);
        else
            rts_terms_of_condition(body, &core->children[i]);
    }
    return close_term(body, term);
}

guint rts_terms_of_statement(const RtsBody *body, const RtsSyntax *expression)
{
    const RtsSyntax *core = core_of(expression);
    const RtsSyntax *variable = rts_syntax_is_store(core) ? rts_syntax_variable(core->children) : NULL;
    if (variable == NULL)
        return watch_ending(body, rts_terms_of_value(body, expression), expression);
    const guint term = add_operation(body, core, RTS_TERM_STORE, TRUE);
    add_privacy(body, term, rts_names_find(body->names, variable->span.first));
    if (!rts_syntax_is_binary(core, CXBinaryOperator_DivAssign) &&
        !rts_syntax_is_binary(core, CXBinaryOperator_RemAssign))
        RTS_TERM(body->graph, term)->flags &= (guint8)~RTS_TERM_TRAP; /* a store's own flag leaves out its children */
    return watch_ending(body, term, expression);
}

guint rts_terms_of_initialiser(const RtsBody *body, const RtsDeclarator *declarator, const RtsSyntax *initialiser)
{
    const guint term = open_term(body, RTS_TERM_STORE, RTS_SYNTAX_EFFECT);
    add_privacy(body, term, declarator->entity);
    add_variable(body, declarator->entity, 0);
    const guint value = rts_terms_of_value(body, initialiser);
    if (!rts_token_is(body->tokens, initialiser->span.first, "{"))
        watch_ending(body, term, initialiser);
    else if (initialiser->traits & RTS_SYNTAX_TRAP) /* no probe fits around braces */
        RTS_TERM(body->graph, value)->flags |= RTS_TERM_EFFECT;
    return close_term(body, term);
}

guint rts_terms_of_parameters(const RtsBody *body, CXCursor function, RtsSpan braces, const GArray *parameters)
{
    const guint all = open_term(body, RTS_TERM_OTHER, 0);
    g_autoptr(GString) hooks = g_string_new(NULL);
    for (guint i = 0; i < parameters->len && (int)parameters->len == clang_Cursor_getNumArguments(function); i++) {
        const CXType type = clang_getCursorType(clang_Cursor_getArgument(function, i));
        const guint name = g_array_index(parameters, guint, i);
        const Probe probe = probe_for(type);
        if (probe.type == NULL || rts_type_is_shared(type))
            continue;
        const guint term = open_comparison(body, RTS_LESS | RTS_GREATER | RTS_UNORDERED, 0, type);
        const guint variable = add_variable(body, rts_names_find(body->names, name), 0);
        const guint sides = profile_operand(body, variable, RTS_SIDE_LEFT, type);
        add_constant(body, 0);
        close_term(body, term);
        g_string_append_printf(hooks, "__rts_%s(__rts_t+%u, %u, (%s)%.*s, 0); ", probe.hook,
                               body->parsed->term_count + term, sides, probe.type, (int)body->tokens->at[name].length,
                               body->tokens->text + body->tokens->at[name].offset);
    }
    BEFORE(braces, "{ %s", hooks->str);
    AFTER(braces, "}");
    return close_term(body, all);
}
