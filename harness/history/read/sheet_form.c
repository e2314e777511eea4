/* Finds the separator, the header and the form of a text, by looking at its first rows with each separator in turn. */
#include "harness/history/read/sheet.h"

#include "core/error.h"
#include "harness/history/read/words.h"

static const struct {
    const char *heading;
    const char *others; /* taken only where the heading itself is absent */
    const char *option;
} roles[RTS_ROLE_COUNT] = {
    {"name", " test tests testname testcase testcases testcasename testid case ", "name"},
    {"cycle", " session sessionid cycleid build buildid buildnumber run runid night date ", "session"},
    {"verdict", " status result outcome ", "verdict"},
    {"duration", " elapsed runtime seconds ", "duration"},
};

typedef struct {
    RtsSheet *sheet;
    guint rows;
    GError *doubt;    /* why the row that came nearest to a table's header is none */
    GArray *labelled; /* Labelled: the rows so far, any of which may head a matrix */
    gboolean found;
    gboolean has_header;
} Search;

typedef struct {
    guint line;
    guint count; /* of fields, or 0 if one but the first is empty */
    guint name_column;
    gboolean is_transposed;
} Labelled;

static void add_words(GHashTable *statuses, const char *list, RtsStatus status)
{
    g_auto(GStrv) words = g_strsplit(list != NULL ? list : "", ",", -1);
    for (char **word = words; *word != NULL; word++)
        g_hash_table_insert(statuses, g_ascii_strdown(g_strstrip(*word), -1), GUINT_TO_POINTER(status));
}

/* 2 for the role's own heading or the user's, 1 for another that people use, else 0. */
static guint match_heading(const RtsReadOptions *reading, RtsRole role, const char *field)
{
    g_autofree char *folded = rts_word_fold(field);
    if (reading->columns[role] != NULL) {
        g_autofree char *wanted = rts_word_fold(reading->columns[role]);
        return g_str_equal(folded, wanted) && *field != '\0' ? 2 : 0;
    }
    if (g_str_equal(folded, roles[role].heading))
        return 2;
    return rts_word_is_among(folded, roles[role].others) ||
           (role == RTS_ROLE_DURATION && g_str_has_prefix(folded, "duration") &&
            rts_word_unit(folded + strlen("duration")) > 0);
}

/* The column that suits the role best; *rival is another that suits it as well, or RTS_NO_COLUMN. */
static guint find_column(const RtsReadOptions *reading, const RtsRow *row, RtsRole role, guint *rival)
{
    guint column = RTS_NO_COLUMN, best = 0;
    *rival = RTS_NO_COLUMN;
    for (guint i = 0; i < row->count; i++) {
        const guint match = match_heading(reading, role, row->fields[i]);
        if (match > best) {
            best = match;
            column = i;
            *rival = RTS_NO_COLUMN;
        } else if (match == best && match > 0) {
            *rival = i;
        }
    }
    return column;
}

static gboolean check_role(const RtsSheet *sheet, const RtsRow *row, RtsRole role, guint rival, GError **error)
{
    const char *wanted = sheet->reading->columns[role];
    if (rival != RTS_NO_COLUMN)
        return rts_fail(error, RTS_ERROR_INPUT, "%s:%u: the %s could be in '%s' or in '%s'; choose with --%s-column",
                        sheet->path, row->line, roles[role].option, row->fields[sheet->columns[role]],
                        row->fields[rival], roles[role].option);
    if (sheet->columns[role] != RTS_NO_COLUMN ||
        (role == RTS_ROLE_DURATION && (wanted == NULL || g_str_equal(wanted, "none"))))
        return TRUE;
    return rts_fail(error, RTS_ERROR_INPUT, "%s:%u: no column '%s'; name the one for the %s with --%s-column",
                    sheet->path, row->line, wanted != NULL ? wanted : roles[role].heading, roles[role].option,
                    roles[role].option);
}

static gboolean seek_table(const RtsRow *row, gpointer data, G_GNUC_UNUSED GError **error)
{
    Search *search = data;
    RtsSheet *sheet = search->sheet;
    guint rivals[RTS_ROLE_COUNT], known = 0;
    for (RtsRole role = 0; role < RTS_ROLE_COUNT; role++) {
        sheet->columns[role] = find_column(sheet->reading, row, role, &rivals[role]);
        known += sheet->columns[role] != RTS_NO_COLUMN;
    }
    search->found = known >= 2;
    for (RtsRole role = 0; search->found && role < RTS_ROLE_COUNT; role++)
        search->found = check_role(sheet, row, role, rivals[role], search->doubt == NULL ? &search->doubt : NULL);
    sheet->first_line = row->line;
    return !search->found && ++search->rows < RTS_ROWS_SEARCHED;
}

static Labelled describe_labels(const RtsReadOptions *reading, const RtsRow *row)
{
    guint rival = 0;
    Labelled labels = {row->line, row->count, find_column(reading, row, RTS_ROLE_NAME, &rival), FALSE};
    for (guint i = 1; i < row->count; i++)
        if (*row->fields[i] == '\0')
            labels.count = 0;
    if (labels.name_column == RTS_NO_COLUMN) {
        labels.name_column = 0;
        labels.is_transposed = match_heading(reading, RTS_ROLE_SESSION, row->fields[0]) > 0;
    }
    return labels;
}

/* A matrix shows in a row of statuses, but for a name and perhaps an Id. Its header is a full row above that. */
static gboolean seek_matrix(const RtsRow *row, gpointer data, G_GNUC_UNUSED GError **error)
{
    Search *search = data;
    RtsSheet *sheet = search->sheet;
    guint statuses = 0, others = 0;
    for (guint i = 0; i < row->count; i++) {
        const gboolean is_status = rts_sheet_status(sheet, row->fields[i]) != RTS_STATUS_UNKNOWN;
        statuses += is_status && *row->fields[i] != '\0';
        others += !is_status && !g_str_equal(row->fields[i], "0");
    }
    if (row->count < 2 || statuses == 0 || others > MIN(statuses, 2)) {
        const Labelled labels = describe_labels(sheet->reading, row);
        g_array_append_val(search->labelled, labels);
        return ++search->rows < RTS_ROWS_SEARCHED;
    }
    Labelled header = {.line = row->line, .name_column = others == 0 ? RTS_NO_COLUMN : 0};
    for (guint i = 0; i < search->labelled->len; i++) {
        const Labelled *labels = &g_array_index(search->labelled, Labelled, i);
        if (labels->count >= row->count && labels->count > header.count)
            header = *labels;
    }
    if (header.is_transposed && search->doubt == NULL)
        rts_fail(&search->doubt, RTS_ERROR_INPUT,
                 "%s:%u: the rows seem to be sessions; a matrix has a row for each test, under the heading 'test'",
                 sheet->path, header.line);
    search->found = TRUE;
    search->has_header = header.count > 0;
    sheet->first_line = header.line;
    sheet->columns[RTS_ROLE_NAME] = header.name_column;
    return FALSE;
}

static gboolean seek(Search *search, RtsRowVisitor visitor)
{
    for (const char *separator = RTS_SEPARATORS; !search->found && *separator != '\0'; separator++) {
        search->rows = 0;
        g_array_set_size(search->labelled, 0);
        search->sheet->separator = *separator;
        rts_rows_visit(search->sheet->path, search->sheet->text, *separator, visitor, search, NULL);
    }
    return search->found;
}

gboolean rts_read_sheet(RtsIntake *intake, const char *path, const char *text, const RtsReadOptions *reading,
                        gboolean *is_matrix, GError **error)
{
    g_autoptr(GHashTable) statuses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_words(statuses, ",-", RTS_STATUS_NULL);
    add_words(statuses, reading->passed, RTS_STATUS_PASSED);
    add_words(statuses, reading->failed, RTS_STATUS_FAILED);
    RtsSheet sheet = {.intake = intake, .reading = reading, .path = path, .text = text, .statuses = statuses};
    g_autoptr(GArray) labelled = g_array_new(FALSE, FALSE, sizeof(Labelled));
    Search search = {.sheet = &sheet, .labelled = labelled};

    *is_matrix = !seek(&search, seek_table);
    if (!*is_matrix) {
        g_clear_error(&search.doubt);
        return rts_read_table(&sheet, error);
    }
    const gboolean may_be_matrix =
        reading->columns[RTS_ROLE_SESSION] == NULL && reading->columns[RTS_ROLE_VERDICT] == NULL;
    if (search.doubt == NULL && may_be_matrix && seek(&search, seek_matrix) && search.doubt == NULL)
        return rts_read_matrix(&sheet, search.has_header, error);
    if (search.doubt == NULL)
        return rts_fail(
            error, RTS_ERROR_INPUT,
            "%s: neither a table with the columns Name, Cycle and Verdict (for others see --name-column) nor "
            "a matrix of P, F, N, 0 and X (for other words see --passed and --failed)",
            path);
    g_propagate_error(error, search.doubt);
    return FALSE;
}
