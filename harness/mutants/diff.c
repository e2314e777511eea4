/* Mutations keep line numbers, so a diff only has to compare each line with its counterpart. */
#include "harness/mutants/diff.h"

#include "core/files.h"

enum { CONTEXT = 3 };

/* With its end, if it has one. */
typedef struct {
    const char *text;
    gsize length;
} Line;

#define LINE(lines, index) (&g_array_index((lines), Line, (index)))

static GArray *split_lines(const char *text, gsize size)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
    for (const char *end = text + size; text < end; text += LINE(lines, lines->len - 1)->length) {
        const char *line_end = memchr(text, '\n', (gsize)(end - text));
        g_array_append_val(lines, ((Line){text, (gsize)((line_end != NULL ? line_end + 1 : end) - text)}));
    }
    return lines;
}

static gboolean differs(const GArray *old, const GArray *new, guint index)
{
    const Line *before = LINE(old, index), *after = LINE(new, index);
    return before->length != after->length || memcmp(before->text, after->text, after->length) != 0;
}

static void write_lines(GString *diff, char sign, const GArray *lines, guint first, guint end)
{
    for (const Line *line = LINE(lines, first); line < LINE(lines, end); line++) {
        g_string_append_len(g_string_append_c(diff, sign), line->text, (gssize)line->length);
        if (line->text[line->length - 1] != '\n')
            g_string_append(diff, "\n\\ No newline at end of file\n");
    }
}

static void write_hunk(GString *diff, const GArray *old, const GArray *new, guint first, guint end)
{
    g_autofree char *range =
        end - first == 1 ? g_strdup_printf("%u", end) : g_strdup_printf("%u,%u", first + 1, end - first);
    g_string_append_printf(diff, "@@ -%s +%s @@\n", range, range);
    for (guint next = first; first < end; first = next) {
        const gboolean is_changed = differs(old, new, first);
        while (next < end && differs(old, new, next) == is_changed)
            next++;
        write_lines(diff, is_changed ? '-' : ' ', old, first, next);
        if (is_changed)
            write_lines(diff, '+', new, first, next);
    }
}

static void write_hunks(GString *diff, const GArray *old, const GArray *new)
{
    const guint count = MIN(old->len, new->len);
    for (guint first = 0; first < count; first++) {
        if (!differs(old, new, first))
            continue;
        guint last = first;
        for (guint i = first + 1; i < count && i <= last + 2 * CONTEXT + 1; i++)
            last = differs(old, new, i) ? i : last;
        write_hunk(diff, old, new, first - MIN(first, CONTEXT), MIN(last + 1 + CONTEXT, count));
        first = last;
    }
}

static gboolean diff_file(GString *diff, const char *file, const GPtrArray *sorted, const char *sources, GError **error)
{
    g_autofree char *path = g_build_filename(sources, file, NULL);
    g_autoptr(GBytes) original = rts_file_read(path, error);
    if (original == NULL)
        return FALSE;
    g_autoptr(GString) text = g_string_new_len(g_bytes_get_data(original, NULL), (gssize)g_bytes_get_size(original));
    for (guint i = sorted->len; i-- > 0;) {
        const RtsMutation *mutation = sorted->pdata[i];
        if (g_str_equal(mutation->file, file) && mutation->end <= text->len)
            g_string_insert(g_string_erase(text, mutation->start, mutation->end - mutation->start), mutation->start,
                            mutation->text);
    }
    const char *tab = strchr(file, ' ') != NULL ? "\t" : ""; /* where patch takes a name with blanks to end */
    g_string_append_printf(diff, "--- a/%s%s\n+++ b/%s%s\n", file, tab, file, tab);
    g_autoptr(GArray) old = split_lines(g_bytes_get_data(original, NULL), g_bytes_get_size(original));
    g_autoptr(GArray) new = split_lines(text->str, text->len);
    write_hunks(diff, old, new);
    return TRUE;
}

char *rts_mutations_diff(const GPtrArray *mutations, const char *sources, GError **error)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (guint i = 0; i < mutations->len; i++)
        g_ptr_array_add(sorted, mutations->pdata[i]);
    g_ptr_array_sort(sorted, rts_mutations_compare);
    g_autoptr(GString) diff = g_string_new(NULL);
    for (guint i = 0; i < sorted->len; i++) {
        const char *file = ((const RtsMutation *)sorted->pdata[i])->file;
        const gboolean is_done = i > 0 && g_str_equal(file, ((const RtsMutation *)sorted->pdata[i - 1])->file);
        if (!is_done && !diff_file(diff, file, sorted, sources, error))
            return NULL;
    }
    return g_string_free(g_steal_pointer(&diff), FALSE);
}
