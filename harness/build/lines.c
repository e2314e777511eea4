#include "harness/build/lines.h"

#include "core/files.h"

typedef struct {
    GArray *lines;
    GString *code;
} Counter;

static void take(Counter *counter, char c)
{
    if (c == '\n' && counter->code->len > 0) {
        const RtsHash hash = rts_hash_bytes(0, counter->code->str, counter->code->len);
        g_array_append_val(counter->lines, hash);
        g_string_truncate(counter->code, 0);
    } else if (!g_ascii_isspace(c)) {
        g_string_append_c(counter->code, c);
    }
}

/* Each of these takes what starts at c, and returns where it ends. */
static const char *take_literal(Counter *counter, const char *c, const char *end)
{
    const char *start = c++;
    while (c < end && *c != *start && *c != '\n')
        c += *c == '\\' && c + 1 < end ? 2 : 1;
    c += c < end && *c == *start;
    g_string_append_len(counter->code, start, c - start);
    return c;
}

static const char *take_block_comment(Counter *counter, const char *c, const char *end)
{
    const char *close = memmem(c + 2, (gsize)(end - c - 2), "*/", 2);
    const char *after = close != NULL ? close + 2 : end;
    if (memchr(c, '\n', (gsize)(after - c)) != NULL)
        take(counter, '\n');
    return after;
}

GArray *rts_code_lines(const char *folder, const char *path)
{
    g_autofree char *file = g_build_filename(folder, path, NULL);
    g_autoptr(GBytes) content = rts_file_read(file, NULL);
    g_autoptr(GString) code = g_string_new(NULL);
    Counter counter = {g_array_new(FALSE, FALSE, sizeof(RtsHash)), code};
    gsize size = 0;
    const char *c = content != NULL ? g_bytes_get_data(content, &size) : "", *end = c + size;
    while (c < end) {
        if (*c == '"' || *c == '\'')
            c = take_literal(&counter, c, end);
        else if (c[0] == '/' && c[1] == '*')
            c = take_block_comment(&counter, c, end);
        else if (c[0] == '/' && c[1] == '/')
            c += strcspn(c, "\n");
        else
            take(&counter, *c++);
    }
    take(&counter, '\n');
    return counter.lines;
}

/* Myers (1986): reach[k] is how far into `before` the best path with `edits` edits gets on diagonal k. */
guint rts_code_lines_changed(const GArray *before, const GArray *after)
{
    const int n = (int)before->len, m = (int)after->len;
    if (n == 0 || m == 0)
        return (guint)(n + m);
    g_autofree int *diagonals = g_new0(int, 2 * (gsize)(n + m) + 3);
    int *reach = diagonals + n + m + 1;
    for (int edits = 0;; edits++) {
        for (int k = -edits; k <= edits; k += 2) {
            int x = k == -edits || (k != edits && reach[k - 1] < reach[k + 1]) ? reach[k + 1] : reach[k - 1] + 1;
            while (x < n && x - k < m && g_array_index(before, RtsHash, x) == g_array_index(after, RtsHash, x - k))
                x++;
            reach[k] = x;
            if (x >= n && x - k >= m)
                return (guint)(edits + ABS(n - m)) / 2;
        }
    }
}
