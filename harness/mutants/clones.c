#include "harness/mutants/clones.h"

#include "harness/build/flags.h"
#include "harness/execution/trace.h"
#include "harness/mutants/reach.h"

#define CONTROL "0x60000000"
_Static_assert(RTS_TRACE_ADDRESS == 0x60000000 && offsetof(RtsControl, spent) == 4 &&
                   offsetof(RtsControl, has_begun) == 5 && offsetof(RtsControl, steps) == 8 &&
                   offsetof(RtsControl, depth) == 16 && RTS_BUDGET_STEPS == 1 && RTS_BUDGET_DEPTH == 2,
               "as the assembly has them");

/* It takes no register and no room on the stack. When the steps run out it exits, and leaves one for other processes.
 */
#define STEP                                                                                                    \
    "__extension__({__asm__ __volatile__(\"decq " CONTROL "+8;jnz 1f;movb $1," CONTROL "+4;incq " CONTROL "+8;" \
    "movl $231,%%eax;movl $124,%%edi;syscall;1:\":::\"cc\");})"

/* Into r10. On the stack of a thread, or with addresses that are not fixed, it comes out far beyond the 8 MB. */
#define FIND_DEPTH "movabsq $0x7ffffffff000,%r10;subq %rsp,%r10;"
#define NOTE_DEPTH FIND_DEPTH "cmpq $0x800000,%r10;jae 3f;cmpq " CONTROL "+16,%r10;jbe 3f;movq %r10," CONTROL "+16;3:"
#define CHECK_DEPTH                                                                          \
    FIND_DEPTH "cmpq $0x800000,%r10;jae 3f;cmpq " CONTROL "+16,%r10;jbe 3f;movb $2," CONTROL \
               "+4;movl $231,%eax;movl $124,%edi;syscall;3:"
#define MARK "((volatile char *)" CONTROL ")"

typedef struct {
    GString *out;
    const RtsUnit *unit;
    const RtsLexemes *text;
    gboolean is_check, is_clang;
    const char **steps; /* what goes before each lexeme, or NULL */
} Writer;

static void find_steps(const Writer *writer)
{
    const RtsLexemes *text = writer->text;
    for (guint i = 0; i + 2 < text->count; i++) {
        if (rts_lexeme_is(text, i, "while")) {
            writer->steps[i + 2] = STEP ",";
        } else if (rts_lexeme_is(text, i, "goto") && !rts_lexeme_is(text, i + 1, "( volatile __volatile__")) {
            writer->steps[i] = "if(" STEP ",0){}else ";
        } else if (rts_lexeme_is(text, i, "for") &&
                   text->at[i].stretch == text->at[MAX(i, 1) - 1].stretch) { /* OpenMP */
            guint first = i + 2;
            while (first < text->at[i + 1].partner && !rts_lexeme_is(text, first, ";"))
                first = text->at[first].partner + 1;
            writer->steps[first + 1] = rts_lexeme_is(text, first + 1, ";") ? STEP ",1" : STEP ",";
        }
    }
}

static void write_lexeme(const Writer *writer, guint index)
{
    g_string_append_len(writer->out, writer->text->text + writer->text->at[index].offset,
                        writer->text->at[index].length);
}

/* With what stands between them, and before the first. */
static void write_as_it_is(const Writer *writer, guint first, guint end, gboolean with_lexemes)
{
    const RtsLexeme *at = writer->text->at;
    for (guint i = first; i < end; i++) {
        const guint gap = i > 0 ? at[i - 1].offset + at[i - 1].length : 0;
        g_string_append_len(writer->out, writer->text->text + gap, at[i].offset - gap);
        if (with_lexemes && writer->steps[i] != NULL)
            g_string_append(writer->out, writer->steps[i]);
        if (with_lexemes)
            write_lexeme(writer, i);
    }
}

/* Outside brackets. */
static gboolean is_declared(const RtsCopy *copy, const char *words)
{
    for (guint i = copy->header; i < copy->name; i = copy->text->at[i].partner + 1)
        if (rts_lexeme_is(copy->text, i, words))
            return TRUE;
    return FALSE;
}

#define INLINE "inline __inline __inline__"

gboolean rts_copy_can_be_cloned(const RtsCopy *copy)
{
    for (guint i = copy->header; i < copy->open; i++)
        if (rts_lexeme_is(copy->text, i,
                          "constructor __constructor__ destructor __destructor__ naked __naked__ "
                          "target_clones __target_clones__ symver __symver__ section __section__ ["))
            if (i < copy->name || !rts_lexeme_is(copy->text, i, "["))
                return FALSE;
    return is_declared(copy, "static") || !is_declared(copy, INLINE);
}

static void write_header(const Writer *writer, const RtsCopy *copy, char kind, guint number)
{
    if (writer->is_check)
        g_string_append_printf(writer->out, "\n# 1 \"rts-%c%u\"", kind, number);
    g_string_append(writer->out, "\n__attribute__((__used__)) static ");
    for (guint i = copy->header; i < copy->open; i++) {
        if (i == copy->name)
            g_string_append_printf(writer->out, "__rts_%c%u_%u", kind, number, copy->name);
        else if (i > copy->name || !rts_lexeme_is(writer->text, i, "static extern " INLINE))
            write_lexeme(writer, i);
        g_string_append_c(writer->out, ' ');
    }
}

/* Since C99, main returns 0 at its end. */
static gboolean returns_zero(const Writer *writer, const RtsCopy *copy)
{
    gboolean is_old = FALSE;
    for (char **flag = writer->unit->code_flags; *flag != NULL; flag++)
        if (rts_matches_any(*flag, "-std=*|-ansi"))
            is_old = rts_matches_any(*flag, "-ansi|-std=*89|-std=*90|-std=iso9899:199[04]*");
    return rts_lexeme_is(writer->text, copy->name, "main") && !is_declared(copy, "void") && !is_old;
}

/* Text for the clone that marks, by the lexeme of the body that it goes before or in place of. */
typedef struct {
    char *gate, *before, *instead;
} Marking;

static void write_clone(const Writer *writer, const RtsCopy *copy, const RtsSplice *splice, const Marking *markings)
{
    const RtsLexemes *text = writer->text;
    GString *out = writer->out;
    const guint close = text->at[copy->open].partner;
    for (guint i = copy->open; i < close; i++) {
        const Marking *marking = markings != NULL ? &markings[i - copy->open] : &(Marking){0};
        const gboolean is_gone = i >= splice->first && i < splice->end && !splice->keeps;
        const char *const before[] = {i == splice->end ? splice->after : NULL, marking->gate,
                                      !is_gone || i == splice->first ? writer->steps[i] : NULL, marking->before};
        for (guint j = 0; j < G_N_ELEMENTS(before); j++)
            g_string_append(out, before[j] != NULL ? before[j] : "");
        if (i == splice->first)
            g_string_append_len(out, splice->before, (gssize)splice->before_length);
        if (is_gone || marking->instead != NULL)
            g_string_append(out, is_gone ? "" : marking->instead);
        else if (rts_lexeme_is(text, i, "__func__ __FUNCTION__ __PRETTY_FUNCTION__"))
            g_string_append_printf(out, "\"%.*s\"", (int)text->at[copy->name].length,
                                   text->text + text->at[copy->name].offset);
        else
            write_lexeme(writer, i);
        g_string_append_c(out, text->at[i + 1].line != text->at[i].line ? '\n' : ' ');
    }
    g_string_append(out, returns_zero(writer, copy) ? "return 0;}" : "}");
}

#define COMPARISONS "< <= > >= == !="

/* A bit for each of less, equal, greater and unordered under which the sign holds. */
static guint truths_of(const char *sign)
{
    if (*sign == '!')
        return 1 | 4 | 8;
    return (*sign == '<' ? 1U : *sign == '>' ? 4U : 0U) | (sign[1] == '=' ? 2U : 0U);
}

guint rts_copy_infecting(const RtsCopy *copy, const RtsMutation *mutation)
{
    if (mutation->comparison.end == 0 || mutation->gate.kind == RTS_GATE_ENTRY)
        return 0;
    const RtsLexemes *text = copy->text;
    const guint first = rts_copy_place(copy, mutation->comparison.start),
                end = rts_copy_place(copy, mutation->comparison.end);
    const guint sign = rts_copy_place(copy, mutation->start);
    /* A macro, or the other sign, might group the operands otherwise. */
    if (first == RTS_NONE || end == RTS_NONE || rts_lexeme_is(text, first - 1, COMPARISONS) ||
        rts_lexeme_is(text, end, COMPARISONS))
        return 0;
    guint i = first;
    for (; i < end; i = text->at[i].partner + 1)
        if (i != sign &&
            rts_lexeme_is(text, i,
                          COMPARISONS
                          " & ^ | && || ? : , ; = += -= *= /= %= &= |= ^= <<= >>= ) ] { } return if while do else"))
            return 0;
    return i == end ? truths_of(text->text + text->at[sign].offset) ^ truths_of(mutation->text) : 0;
}

static void set_text(char **place, char *text)
{
    g_free(*place);
    *place = text;
}

static void add_markings(Marking *markings, const RtsCopy *copy, const RtsMutant *mutant)
{
    const RtsMutation *mutation = mutant->mutation;
    const guint gate = mutation->gate.kind == RTS_GATE_ENTRY ? copy->open : rts_copy_place(copy, mutation->gate.offset);
    if (mutation->gate.kind == RTS_GATE_ENTRY)
        set_text(&markings[gate - copy->open].instead, g_strdup_printf("{" MARK "[%u]=1;", mutant->gate_mark));
    else if (mutation->gate.kind == RTS_GATE_IN_BLOCK)
        set_text(&markings[gate - copy->open].gate, g_strdup_printf(MARK "[%u]=1;", mutant->gate_mark));
    else
        set_text(&markings[gate - copy->open].gate, g_strdup_printf("if(" MARK "[%u]=1,0){}else ", mutant->gate_mark));
    if (mutant->infecting == 0)
        return;
    const guint n = mutant->comparison_mark, sign = rts_copy_place(copy, mutation->start);
    g_autofree char *a = g_strdup_printf("__rts_a%u", n), *b = g_strdup_printf("__rts_b%u", n);
    set_text(&markings[rts_copy_place(copy, mutation->comparison.start) - copy->open].before,
             g_strdup_printf("__extension__({__auto_type %s=+(", a));
    set_text(&markings[sign - copy->open].instead, g_strdup_printf(");__auto_type %s=+(", b));
    set_text(&markings[rts_copy_place(copy, mutation->comparison.end) - copy->open].gate,
             g_strdup_printf(");" MARK "[%u+(%s<%s?0:%s==%s?1:%s>%s?2:3)]=1;%s%.*s%s;})", n, a, b, a, b, a, b, a,
                             (int)copy->text->at[sign].length, copy->text->text + copy->text->at[sign].offset, b));
}

static void write_marking_clone(const Writer *writer, const RtsSchema *schema)
{
    const RtsCopy *copy = schema->copy;
    const guint count = writer->text->at[copy->open].partner - copy->open + 1;
    g_autofree Marking *markings = g_new0(Marking, count);
    for (guint i = 0; i < schema->count; i++)
        if (rts_copy_holds(copy, schema->mutants[i]->mutation))
            add_markings(markings, copy, schema->mutants[i]);
    write_header(writer, copy, 'p', schema->mutants[0]->number);
    write_clone(writer, copy, &(RtsSplice){0}, markings);
    for (guint i = 0; i < count; i++) {
        g_free(markings[i].gate);
        g_free(markings[i].before);
        g_free(markings[i].instead);
    }
}

static gboolean has_plain_clone(const RtsSchema *schema)
{
    return schema->profile == NULL || rts_copy_may_be_entered(schema->copy, schema->profile);
}

gboolean rts_schema_clones(const RtsSchema *schema, guint index)
{
    const RtsMutant *mutant = schema->mutants[index];
    if (schema->is_for_check)
        return rts_copies_first_holder(mutant->copies, mutant->mutation) == schema->copy;
    return rts_copy_holds(schema->copy, mutant->mutation) &&
           (schema->profile == NULL || rts_gate_may_be_reached(schema->copy, mutant->mutation, schema->profile));
}

static void write_jumps(const Writer *writer, const RtsSchema *schema)
{
    const guint first = schema->mutants[0]->number, id = schema->copy->name;
    g_string_append_printf(writer->out,
                           "__asm__(\"movl " CONTROL ",%%r11d;subl $%u,%%r11d;cmpl $%u,%%r11d;jb 1f;"
                           "cmpl $0," CONTROL ";jne __rts_%c%u_%u;%sjmp __rts_p%u_%u;"
                           "1:movb $1," CONTROL "+5;%s"
                           "leaq 2f(%%rip),%%r10;leaq (%%r10,%%r11,8),%%r10;jmp *%%r10;.balign 8;2:",
                           first, schema->count, has_plain_clone(schema) ? 'o' : 'p', first, id, NOTE_DEPTH, first, id,
                           CHECK_DEPTH);
    for (guint i = 0; i < schema->count; i++) {
        const gboolean is_plain =
            has_plain_clone(schema) && !rts_copy_holds(schema->copy, schema->mutants[i]->mutation);
        if (rts_schema_clones(schema, i))
            g_string_append_printf(writer->out, "jmp __rts_m%u_%u;.balign 8;", first + i, id);
        else
            g_string_append_printf(writer->out, "jmp __rts_%c%u_%u;.balign 8;", is_plain ? 'o' : 'p', first, id);
    }
    g_string_append(writer->out, "\");");
}

#define NAKED "\n__attribute__((__naked__,__used__,__no_instrument_function__,__no_stack_protector__))"

/*
 * The stub must leave the caller's arguments where they are. For clang it has the function's own type, or its result
 * would count as undefined. For gcc it has no parameters, which might be moved; and it seems to call something unknown,
 * or its callers would count on a function that needs no aligned stack and spoils no register.
 */
static void write_stub(const Writer *writer, const RtsSchema *schema)
{
    const RtsCopy *copy = schema->copy;
    const guint first = schema->mutants[0]->number, id = copy->name;
    GString *out = writer->out;
    g_string_append(out, writer->is_clang ? NAKED : "");
    write_header(writer, copy, 't', first);
    if (!writer->is_clang)
        g_string_append_printf(out, "{for(;;);}" NAKED " static void __rts_s%u_%u(void)", first, id);
    g_string_append_c(out, '{');
    write_jumps(writer, schema);
    g_string_append(out, writer->is_clang ? "}\n" : "((void(*)(void))" CONTROL ")();__asm__(\"\");}\n");

    /* An alias gives it the function's name, linkage and visibility. */
    g_string_append(out, is_declared(copy, "static") ? "static " : "extern ");
    for (guint i = copy->header; i < copy->name; i = writer->text->at[i].partner + 1)
        if (rts_lexeme_is(writer->text, i, "__attribute__ __attribute"))
            for (guint j = i; j <= writer->text->at[i + 1].partner; j++)
                write_lexeme(writer, j);
    g_string_append_printf(out, " __typeof__(__rts_t%u_%u) ", first, id);
    write_lexeme(writer, copy->name);
    g_string_append_printf(out, " __attribute__((__alias__(\"__rts_%c%u_%u\")));", writer->is_clang ? 't' : 's', first,
                           id);
}

static void write_schema(const Writer *writer, const RtsSchema *schema)
{
    const RtsCopy *copy = schema->copy;
    write_as_it_is(writer, copy->header, writer->text->at[copy->open].partner + 1, writer->is_check);
    if (!writer->is_check)
        write_stub(writer, schema);
    if (has_plain_clone(schema)) {
        write_header(writer, copy, 'o', schema->mutants[0]->number);
        write_clone(writer, copy, &(RtsSplice){0}, NULL);
    }
    write_marking_clone(writer, schema);
    for (guint i = 0; i < schema->count; i++) {
        if (!rts_schema_clones(schema, i))
            continue;
        const RtsSplice splice = rts_copy_splice(copy, schema->mutants[i]->mutation);
        write_header(writer, copy, 'm', schema->mutants[i]->number);
        write_clone(writer, copy, &splice, NULL);
    }
    g_string_append(writer->out, writer->is_check ? "\n# 1 \"rts-rest\"\n" : "\n");
}

static GString *write_unit(const RtsUnit *unit, const RtsLexemes *text, const GArray *schemas, gboolean is_check,
                           gboolean is_clang)
{
    g_autofree const char **steps = g_new0(const char *, text->count + 2);
    const Writer writer = {g_string_new(NULL), unit, text, is_check, is_clang, steps};
    if (!is_check)
        find_steps(&writer);
    guint next = 0;
    for (guint i = 0; i < schemas->len; i++) {
        const RtsSchema *schema = &g_array_index(schemas, RtsSchema, i);
        write_as_it_is(&writer, next, schema->copy->header, TRUE);
        write_schema(&writer, schema);
        next = text->at[schema->copy->open].partner + 1;
    }
    write_as_it_is(&writer, next, text->count + 1, TRUE);
    return writer.out;
}

GBytes *rts_clones_write(const RtsUnit *unit, const RtsLexemes *text, const GArray *schemas, const char *spare,
                         gboolean is_clang)
{
    GString *out = write_unit(unit, text, schemas, FALSE, is_clang);
    g_autofree char *literal = g_strescape(spare, NULL);
    g_string_append_printf(out,
                           "\n__attribute__((__weak__,__used__,__externally_visible__,__visibility__(\"hidden\"))) "
                           "const char __rts_spare[]=\"%s\";\n",
                           literal);
    return g_string_free_to_bytes(out);
}

GBytes *rts_clones_write_for_check(const RtsUnit *unit, const RtsLexemes *text, const GArray *schemas)
{
    return g_string_free_to_bytes(write_unit(unit, text, schemas, TRUE, FALSE));
}
