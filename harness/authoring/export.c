#include "harness/authoring/export.h"

#include <stdio.h>

#include "core/error.h"
#include "results/table_format.h"
#include "techniques/compare/match.h"
#include "techniques/compare/walk.h"

/* A file that is written row by row, since a coverage matrix can have millions. */
typedef struct {
    FILE *file;
    GString *row; /* the fields so far, each followed by a comma */
} Csv;

static void add_text(const Csv *csv, const char *text)
{
    rts_csv_add_text(csv->row, text != NULL ? text : "");
    g_string_append_c(csv->row, ',');
}

static void add_number(const Csv *csv, guint number)
{
    char digits[sizeof "4294967295"], *first = digits + sizeof digits;
    *--first = ',';
    do
        *--first = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    g_string_append_len(csv->row, first, digits + sizeof digits - first);
}

/* The next row starts with the first `kept` bytes of this one. */
static void end_row(const Csv *csv, gsize kept)
{
    csv->row->str[csv->row->len - 1] = '\n';
    fwrite_unlocked(csv->row->str, 1, csv->row->len, csv->file);
    g_string_truncate(csv->row, kept);
}

/* Ends a copy of the row with each of the tests. */
static void end_rows(const Csv *csv, const RtsTestSet *tests)
{
    const gsize kept = csv->row->len;
    for (guint test = rts_test_set_next(tests, 0); test < tests->pool_size; test = rts_test_set_next(tests, test + 1)) {
        add_number(csv, test + 1);
        end_row(csv, kept);
    }
    g_string_truncate(csv->row, 0);
}

static void write_tests(const Csv *csv, const RtsRecord *record)
{
    const RtsTestSet *const marks[] = {record->flaky, record->timed_out, record->profile->crashed,
                                       record->profile->untraced};
    for (guint test = 0; test < record->pool_size; test++) {
        char seconds[G_ASCII_DTOSTR_BUF_SIZE];
        add_number(csv, test + 1);
        add_text(csv, record->test_names->pdata[test]);
        add_text(csv, g_ascii_formatd(seconds, sizeof seconds, "%.9g", record->test_seconds[test]));
        for (guint i = 0; i < G_N_ELEMENTS(marks); i++)
            add_number(csv, rts_test_set_contains(marks[i], test) ? 1 : 0);
        end_row(csv, 0);
    }
}

static void write_edges(const Csv *csv, const RtsRecord *record)
{
    static const char *const kinds[] = {"next", "true", "false", "case", "default", "assertion"};
    for (guint i = 0; i < record->base->functions->len; i++) {
        const RtsFunction *function = RTS_FUNCTION(record->base, i);
        for (guint j = 0; j < function->graph->edges->len; j++) {
            const RtsEdge *edge = RTS_EDGE(function->graph, j);
            add_number(csv, function->first_edge + j + 1);
            add_text(csv, function->file);
            add_text(csv, function->name);
            add_number(csv, function->line + RTS_NODE(function->graph, rts_graph_target(function->graph, j))->line);
            add_number(csv, function->line + RTS_NODE(function->graph, edge->from)->line);
            add_text(csv, j == RTS_ENTRY_EDGE ? "entry" : kinds[edge->kind]);
            end_row(csv, 0);
        }
    }
}

static void write_coverage(const Csv *csv, const RtsRecord *record)
{
    for (guint edge = 0; edge < rts_profile_edge_count(record->profile); edge++) {
        add_number(csv, edge + 1);
        end_rows(csv, rts_profile_edge_tests(record->profile, edge));
    }
}

static void write_touches(const Csv *csv, const RtsRecord *record)
{
    GHashTable *touches = record->profile->touches;
    g_autoptr(GPtrArray) paths = touches != NULL ? rts_touches_paths(touches) : g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++) {
        add_text(csv, paths->pdata[i]);
        end_rows(csv, ((const RtsTouches *)g_hash_table_lookup(touches, paths->pdata[i]))->touched);
    }
}

static void write_origin(const Csv *csv, G_GNUC_UNUSED const RtsChange *change, const RtsVersion *version)
{
    add_text(csv, version->name);
    add_text(csv, version->origin.kind);
    add_text(csv, version->origin.mutation_operator);
    add_text(csv, version->origin.file);
    if (version->origin.line > 0)
        add_number(csv, version->origin.line);
    else
        add_text(csv, NULL);
    add_text(csv, version->origin.commit);
    end_row(csv, 0);
}

static void write_changes(const Csv *csv, const RtsChange *change, const RtsVersion *version)
{
    for (guint i = 0; i < change->base->functions->len; i++) {
        const RtsFunction *function = RTS_FUNCTION(change->base, i);
        g_autoptr(RtsMatch) match = rts_match(change, function);
        for (guint edge = 0; match != NULL && edge < function->graph->edges->len; edge++) {
            if (rts_match_edge_changed(match, edge) && !rts_edge_is_idle(change, function, edge)) {
                add_text(csv, version->name);
                add_number(csv, function->first_edge + edge + 1);
                end_row(csv, 0);
            }
        }
    }
}

static void write_other_changes(const Csv *csv, const RtsChange *change, const RtsVersion *version)
{
    g_autoptr(RtsFindings) findings = rts_findings_new(NULL, change->pool_size);
    rts_findings_make_safe(findings, change);
    rts_test_set_add_all(findings->tests, change->profile->untraced);
    add_text(csv, version->name);
    end_rows(csv, findings->tests);
}

static void write_verdicts(const Csv *csv, G_GNUC_UNUSED const RtsChange *change, const RtsVersion *version)
{
    guint count = 0;
    g_autofree guint *tests = rts_test_set_members(version->revealing, &count);
    for (guint i = 0; i < count; i++) {
        add_text(csv, version->name);
        add_number(csv, tests[i] + 1);
        add_text(csv, i < version->symptoms->len ? rts_symptom_name(version->symptoms->data[i]) : NULL);
        add_number(csv, i < version->symptoms->len && rts_symptom_is_by_steps(version->symptoms->data[i]));
        end_row(csv, 0);
    }
}

typedef struct {
    const char *name, *header;
    void (*write_base)(const Csv *csv, const RtsRecord *record);
    void (*write_version)(const Csv *csv, const RtsChange *change, const RtsVersion *version);
} Table;

static const Table tables[] = {
    {"tests.csv", "test,name,seconds,flaky,timed_out,crashed,untraced", write_tests, NULL},
    {"edges.csv", "edge,file,function,line,from_line,kind", write_edges, NULL},
    {"coverage.csv", "edge,test", write_coverage, NULL},
    {"touches.csv", "file,test", write_touches, NULL},
    {"versions.csv", "version,origin,operator,file,line,commit", NULL, write_origin},
    {"changes.csv", "version,edge", NULL, write_changes},
    {"other_changes.csv", "version,test", NULL, write_other_changes},
    {"verdicts.csv", "version,test,outcome,by_steps", NULL, write_verdicts},
};

static gboolean close_file(const Csv *csv, const char *path, GError **error)
{
    const gboolean failed = ferror(csv->file) != 0;
    return (fclose(csv->file) == 0 && !failed) || rts_fail_errno(error, "%s", path);
}

static gboolean write_table(const Table *table, const RtsRecord *record, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, table->name, NULL);
    g_autoptr(GString) row = g_string_new(NULL);
    const Csv csv = {fopen(path, "we"), row};
    if (csv.file == NULL)
        return rts_fail_errno(error, "%s", path);
    fprintf(csv.file, "%s\n", table->header);
    if (table->write_base != NULL)
        table->write_base(&csv, record);
    for (guint i = 0; table->write_version != NULL && i < record->versions->len; i++) {
        const RtsVersion *version = record->versions->pdata[i];
        table->write_version(&csv, &(RtsChange){record->base, version->program, record->profile, record->pool_size},
                             version);
    }
    return close_file(&csv, path, error);
}

static gboolean write_tables(const RtsRecord *record, gboolean with_verdicts, const char *folder, GError **error)
{
    for (guint i = 0; i < G_N_ELEMENTS(tables); i++)
        if ((with_verdicts || tables[i].write_version != write_verdicts) &&
            !write_table(&tables[i], record, folder, error))
            return FALSE;
    return TRUE;
}

gboolean rts_record_export(const RtsRecord *record, const char *folder, GError **error)
{
    return write_tables(record, TRUE, folder, error);
}

gboolean rts_record_export_blind(const RtsRecord *record, const char *const *kinds, GPtrArray *const *suites,
                                 const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "suites.csv", NULL);
    g_autoptr(GString) row = g_string_new(NULL);
    const Csv csv = {fopen(path, "we"), row};
    if (csv.file == NULL)
        return rts_fail_errno(error, "%s", path);
    fputs("suite_kind,suite,test\n", csv.file);
    for (guint kind = 0; kinds[kind] != NULL; kind++)
        for (guint i = 0; i < suites[kind]->len; i++) {
            add_text(&csv, kinds[kind]);
            add_number(&csv, i + 1);
            end_rows(&csv, suites[kind]->pdata[i]);
        }
    return close_file(&csv, path, error) && write_tables(record, FALSE, folder, error);
}
