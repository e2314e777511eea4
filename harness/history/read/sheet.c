#include "harness/history/read/sheet.h"

#include <csv.h>

#include "core/error.h"
#include "core/text.h"
#include "harness/history/read/words.h"

typedef struct {
    RtsRowVisitor visitor;
    gpointer data;
    GError *error;
    gboolean stopped;
    gboolean drops_empty;
    guint line;
    guint row_line; /* 0 between rows */
    GStringChunk *texts;
    GPtrArray *fields;
} Walk;

static void add_field(void *bytes, size_t length, void *data)
{
    Walk *walk = data;
    char *field = rts_text_strip(g_string_chunk_insert_len(walk->texts, length > 0 ? bytes : "", (gssize)length));
    if (field[0] == '\'' && field[1] != '\0' && strchr("=+-@", field[1]) != NULL)
        field++; /* as our own CSV keeps a spreadsheet from seeing a formula */
    if (*field != '\0' || !walk->drops_empty)
        g_ptr_array_add(walk->fields, field);
}

static void end_row(G_GNUC_UNUSED int terminator, void *data)
{
    Walk *walk = data;
    RtsRow row = {walk->row_line, walk->fields->len, (void *)walk->fields->pdata};
    while (row.count > 0 && *row.fields[row.count - 1] == '\0')
        row.count--;
    if (row.count > 0 && !walk->stopped)
        walk->stopped = !walk->visitor(&row, walk->data, &walk->error);
    if (!walk->stopped)
        walk->row_line = 0;
    g_ptr_array_set_size(walk->fields, 0);
    g_string_chunk_clear(walk->texts);
}

static int is_space(unsigned char c)
{
    return c == ' ';
}

gboolean rts_rows_visit(const char *path, const char *text, char separator, RtsRowVisitor visitor, gpointer data,
                        GError **error)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(512);
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    Walk walk = {.visitor = visitor, .data = data, .drops_empty = separator == ' ', .texts = texts, .fields = fields};
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_space_func(&parser, is_space);
    csv_set_blk_size(&parser, strlen(text) / 64 + 128); /* its buffer grows by this much at a time */
    while (*text != '\0' && !walk.stopped) {            /* a line at a time, to count them */
        gsize length = strcspn(text, "\r\n");
        length += text[length] == '\0' ? 0U : text[length] == '\r' && text[length + 1] == '\n' ? 2U : 1U;
        walk.line++;
        if (walk.row_line == 0)
            walk.row_line = walk.line;
        csv_parse(&parser, text, length, add_field, end_row, &walk);
        text += length;
    }
    /* A quote within a field is a part of it, as in test["a"], but one that opens a field must be closed. */
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser, add_field, end_row, &walk) != 0 && !walk.stopped)
        rts_fail(&walk.error, RTS_ERROR_INPUT, "a quote is never closed");
    csv_free(&parser);
    if (walk.error == NULL)
        return TRUE;
    g_propagate_prefixed_error(error, walk.error, "%s:%u: ", path, walk.row_line);
    return FALSE;
}

RtsStatus rts_sheet_status(const RtsSheet *sheet, const char *word)
{
    g_autofree char *lower = NULL;
    gpointer status = NULL;
    if (g_hash_table_lookup_extended(sheet->statuses, word, NULL, &status))
        return GPOINTER_TO_UINT(status);
    lower = g_ascii_strdown(word, -1);
    if (!g_hash_table_lookup_extended(sheet->statuses, lower, NULL, &status))
        status = GUINT_TO_POINTER(rts_word_status(word));
    g_hash_table_insert(sheet->statuses, g_strdup(word), status);
    return GPOINTER_TO_UINT(status);
}

gboolean rts_sheet_refuse_word(const char *word, GError **error)
{
    return rts_fail(error, RTS_ERROR_INPUT,
                    "cannot tell which verdict '%.40s' is; name the words for each with --passed and --failed", word);
}

gboolean rts_sheet_names_a_total(const char *word)
{
    g_autofree char *folded = rts_word_fold(word);
    return rts_word_is_among(folded, " total totals subtotal grandtotal sum count average mean ");
}
