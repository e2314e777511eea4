#include "harness/frontend/edits.h"

#include "core/program.h"

/* In the order in which they go where two tokens touch. */
typedef enum { AFTER, BEFORE, INSTEAD } Side;

typedef struct {
    guint offset;
    guint length; /* of the span in tokens, or of the replaced token in bytes */
    guint number;
    guint guard; /* a term, or RTS_NONE */
    guint8 side;
    guint8 part;
    const char *text;
} Edit;

struct RtsEdits {
    GArray *all;
    GStringChunk *texts;
};

RtsEdits *rts_edits_new(void)
{
    RtsEdits *edits = g_new(RtsEdits, 1);
    *edits = (RtsEdits){g_array_new(FALSE, FALSE, sizeof(Edit)), g_string_chunk_new(1 << 16)};
    return edits;
}

void rts_edits_free(RtsEdits *edits)
{
    g_array_unref(edits->all);
    g_string_chunk_free(edits->texts);
    g_free(edits);
}

static void add(RtsEdits *edits, RtsProfileParts part, Side side, guint offset, guint length, const char *text)
{
    const Edit edit = {offset,
                       length,
                       edits->all->len,
                       RTS_NONE,
                       (guint8)side,
                       (guint8)part,
                       g_string_chunk_insert(edits->texts, text)};
    g_array_append_val(edits->all, edit);
}

G_GNUC_PRINTF(6, 0)
static void add_around(RtsEdits *edits, RtsProfileParts part, Side side, const RtsTokens *tokens, RtsSpan span,
                       const char *format, va_list arguments)
{
    if (edits == NULL)
        return;
    const RtsToken *last = &tokens->at[span.end - 1];
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    add(edits, part, side, side == BEFORE ? tokens->at[span.first].offset : last->offset + last->length,
        span.end - span.first, text);
}

void rts_edits_before(RtsEdits *edits, RtsProfileParts part, const RtsTokens *tokens, RtsSpan span, const char *format,
                      ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_around(edits, part, BEFORE, tokens, span, format, arguments);
    va_end(arguments);
}

void rts_edits_after(RtsEdits *edits, RtsProfileParts part, const RtsTokens *tokens, RtsSpan span, const char *format,
                     ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_around(edits, part, AFTER, tokens, span, format, arguments);
    va_end(arguments);
}

void rts_edits_replace(RtsEdits *edits, RtsProfileParts part, const RtsTokens *tokens, guint token, const char *text)
{
    if (edits != NULL)
        add(edits, part, INSTEAD, tokens->at[token].offset, tokens->at[token].length, text);
}

guint rts_edits_mark(const RtsEdits *edits)
{
    return edits != NULL ? edits->all->len : 0;
}

void rts_edits_undo(RtsEdits *edits, guint mark)
{
    if (edits != NULL)
        g_array_set_size(edits->all, mark);
}

void rts_edits_guard(RtsEdits *edits, guint mark, guint term)
{
    for (guint i = mark; i < rts_edits_mark(edits); i++)
        g_array_index(edits->all, Edit, i).guard = term;
}

static int compare_edits(gconstpointer left, gconstpointer right)
{
    const Edit *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    if (a->side != b->side)
        return a->side - b->side;
    const gboolean inner = a->length != b->length ? a->length < b->length : a->number < b->number;
    return inner == (a->side == AFTER) ? -1 : 1;
}

void rts_edits_apply(RtsEdits *edits, RtsProfileParts parts, const guint8 *dispensable, GBytes *text, GString *result)
{
    gsize size = 0, done = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    g_array_sort(edits->all, compare_edits);
    for (guint i = 0; i < edits->all->len; i++) {
        const Edit *edit = &g_array_index(edits->all, Edit, i);
        if (!(edit->part & parts) || (edit->guard != RTS_NONE && !dispensable[edit->guard]))
            continue;
        g_string_append_len(result, bytes + done, (gssize)(edit->offset - done));
        g_string_append_c(result, ' ');
        g_string_append(result, edit->text);
        g_string_append_c(result, ' ');
        done = edit->offset + (edit->side == INSTEAD ? edit->length : 0);
    }
    g_string_append_len(result, bytes + done, (gssize)(size - done));
}
