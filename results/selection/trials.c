/* How trials are packed into trial_block is known here and to the view `trial` in schema.sql. */
#include "results/selection/trials.h"

#include <math.h>

#include "core/error.h"

enum { BLOCK = 10, BLOCKS_A_CELL = RTS_MOST_SUITES / BLOCK, BITS = 21, FIRST_SUITES = 100 };
enum { COMMIT_MICROSECONDS = 2 * G_USEC_PER_SEC };

struct RtsTrialWriter {
    sqlite3 *database;
    sqlite3_stmt *cell, *tally, *block, *miss, *order_cell;
    GMutex mutex;
    gint64 began;
    gboolean broken; /* after a failure, SQLite may have ended the transaction */
};

typedef struct {
    guint suites, revealed, imperfect, lost, single, most_selected;
    gint64 suite_size, selected, missed_tests;
    double size, inclusiveness, precision;
} Tally;

static Tally tally_of(const RtsTrial *trials, guint count)
{
    Tally tally = {.suites = count};
    for (const RtsTrial *trial = trials; trial < trials + count; trial++) {
        const guint others = trial->suite_size - trial->suite_revealing;
        tally.suite_size += trial->suite_size;
        tally.selected += trial->selected;
        tally.size += (double)trial->selected / trial->suite_size;
        tally.single += trial->selected == 1;
        tally.most_selected = MAX(tally.most_selected, trial->selected);
        tally.missed_tests += trial->suite_revealing - trial->selected_revealing;
        if (trial->suite_revealing > 0) {
            tally.revealed++;
            tally.lost += trial->selected_revealing == 0;
            tally.inclusiveness += (double)trial->selected_revealing / trial->suite_revealing;
        }
        if (others > 0) {
            tally.imperfect++;
            tally.precision += 1 - (double)(trial->selected - trial->selected_revealing) / others;
        }
    }
    return tally;
}

static double mean(double sum, guint count)
{
    return count > 0 ? sum / count : (double)NAN;
}

static gboolean write_tally(RtsTrialWriter *writer, gint64 cell, const char *scope, const Tally *t, GError **error)
{
    const RtsValue *row = RTS_ROW(
        RTS_INTEGER("cell", cell), RTS_TEXT("scope", scope), RTS_INTEGER("suites", t->suites),
        RTS_REAL("suite_size", mean((double)t->suite_size, t->suites)),
        RTS_REAL("selected", mean((double)t->selected, t->suites)), RTS_REAL("size", mean(t->size, t->suites)),
        RTS_REAL("effectiveness", 1 - mean(t->lost, t->suites)),
        RTS_REAL("inclusiveness", mean(t->inclusiveness, t->revealed)),
        RTS_REAL("precision", mean(t->precision, t->imperfect)), RTS_INTEGER("unrevealed", t->suites - t->revealed),
        RTS_INTEGER("kept", t->revealed - t->lost), RTS_INTEGER("lost", t->lost), RTS_INTEGER("single", t->single),
        RTS_INTEGER("most_selected", t->most_selected), RTS_INTEGER("missed_tests", t->missed_tests));
    return rts_database_add(writer->database, &writer->tally, "tally", row, error);
}

static gint64 pack(const RtsTrialCell *cell, guint suite)
{
    if (cell->firsts != NULL)
        return (gint64)lroundf(cell->firsts[suite].time * RTS_MOST_POOL_TESTS) << BITS | cell->firsts[suite].position;
    const RtsTrial *trial = &cell->trials[suite];
    return (gint64)trial->suite_revealing << 2 * BITS | (gint64)trial->selected_revealing << BITS | trial->selected;
}

static gboolean write_blocks(RtsTrialWriter *writer, const RtsTrialCell *cell, GError **error)
{
    static const char *const columns[BLOCK] = {"t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7", "t8", "t9"};
    RtsValue row[1 + BLOCK + 1] = {{0}};
    gboolean done = TRUE;
    for (guint first = 0; done && first < cell->count; first += BLOCK) {
        row[0] = RTS_INTEGER("id", cell->id * BLOCKS_A_CELL + first / BLOCK);
        for (guint i = 0; i < BLOCK; i++)
            row[1 + i] = RTS_INTEGER(columns[i], first + i < cell->count ? pack(cell, first + i) : 0);
        done = rts_database_add(writer->database, &writer->block, "trial_block", row, error);
    }
    return done;
}

static gboolean write_cell(RtsTrialWriter *writer, const RtsTrialCell *cell, GError **error)
{
    const RtsValue *row =
        RTS_ROW(RTS_INTEGER("id", cell->id), RTS_TEXT("subject", cell->subject), RTS_TEXT("version", cell->version),
                RTS_TEXT("suite_kind", cell->kind), RTS_TEXT("technique", cell->technique),
                RTS_REAL("analysis_seconds", cell->analysis_seconds), RTS_REAL("suite_seconds", cell->suite_seconds),
                RTS_REAL("selected_seconds", cell->selected_seconds), RTS_REAL("faults_found", cell->faults_found),
                RTS_TEXT("analysis_machine", cell->analysis_machine));
    gboolean done = rts_database_add(writer->database, &writer->cell, "cell", row, error);
    guint count = 0;
    g_autofree guint *missed = cell->missed != NULL ? rts_test_set_members(cell->missed, &count) : NULL;
    for (guint i = 0; done && i < count; i++)
        done =
            rts_database_add(writer->database, &writer->miss, "miss",
                             RTS_ROW(RTS_INTEGER("cell", cell->id), RTS_INTEGER("test", missed[i] + 1),
                                     RTS_INTEGER("crashes_on_base", rts_test_set_contains(cell->crashed, missed[i]))),
                             error);
    return done;
}

static gboolean write_order_cell(RtsTrialWriter *writer, const RtsTrialCell *cell, GError **error)
{
    const RtsValue *row =
        RTS_ROW(RTS_INTEGER("id", cell->id), RTS_TEXT("subject", cell->subject), RTS_TEXT("version", cell->version),
                RTS_TEXT("suite_kind", cell->kind), RTS_TEXT("ordering", cell->technique),
                RTS_REAL("analysis_seconds", cell->analysis_seconds));
    return rts_database_add(writer->database, &writer->order_cell, "order_cell", row, error);
}

char *rts_cell_key(const char *version, const char *kind, const char *technique, gboolean orders)
{
    return g_strjoin("/", version, kind, technique, orders ? "order" : NULL, NULL);
}

GHashTable *rts_cells_list(sqlite3 *database, const char *subject, gint64 *last_id, GError **error)
{
    g_autoptr(sqlite3_stmt) cells =
        rts_database_prepare(database, error,
                             "SELECT max((SELECT coalesce(max(id), 0) FROM cell), (SELECT coalesce(max(id), 0) FROM "
                             "order_cell)), '', '', '', 0"
                             " UNION ALL SELECT 0, version, suite_kind, technique, 0 FROM cell WHERE subject = ?1"
                             " UNION ALL SELECT 0, version, suite_kind, ordering, 1 FROM order_cell WHERE subject = ?1",
                             "s", subject);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (cells != NULL && rts_database_next(cells)) {
        *last_id = MAX(*last_id, sqlite3_column_int64(cells, 0));
        g_hash_table_add(keys, rts_cell_key(rts_database_text(cells, 1), rts_database_text(cells, 2),
                                            rts_database_text(cells, 3), sqlite3_column_int(cells, 4)));
    }
    return cells != NULL && rts_database_done(cells, error) ? g_steal_pointer(&keys) : NULL;
}

RtsTrialWriter *rts_trial_writer_new(sqlite3 *database, GError **error)
{
    if (!rts_database_execute(database, "BEGIN", error))
        return NULL;
    RtsTrialWriter *writer = g_new(RtsTrialWriter, 1);
    *writer = (RtsTrialWriter){.database = database, .began = g_get_monotonic_time()};
    g_mutex_init(&writer->mutex);
    return writer;
}

gboolean rts_trial_writer_commit(RtsTrialWriter *writer, GError **error)
{
    writer->began = g_get_monotonic_time();
    return rts_database_execute(writer->database, "COMMIT; BEGIN", error);
}

void rts_trial_writer_free(RtsTrialWriter *writer)
{
    sqlite3_finalize(writer->cell);
    sqlite3_finalize(writer->tally);
    sqlite3_finalize(writer->block);
    sqlite3_finalize(writer->miss);
    sqlite3_finalize(writer->order_cell);
    rts_database_execute(writer->database, "ROLLBACK", NULL);
    g_mutex_clear(&writer->mutex);
    g_free(writer);
}

gboolean rts_trial_writer_add(RtsTrialWriter *writer, const RtsTrialCell *cell, GError **error)
{
    const gboolean orders = cell->firsts != NULL;
    const Tally all = tally_of(cell->trials, orders ? 0 : cell->count);
    const Tally first = tally_of(cell->trials, orders ? 0 : MIN(cell->count, FIRST_SUITES));
    g_mutex_lock(&writer->mutex);
    gboolean written = !writer->broken && (orders ? write_order_cell : write_cell)(writer, cell, error) &&
                       write_blocks(writer, cell, error);
    if (written && !orders)
        written = write_tally(writer, cell->id, "all", &all, error) &&
                  write_tally(writer, cell->id, "first 100", &first, error);
    if (written && g_get_monotonic_time() - writer->began >= COMMIT_MICROSECONDS)
        written = rts_trial_writer_commit(writer, error);
    writer->broken = !written; /* the thread that met the failure reports it */
    g_mutex_unlock(&writer->mutex);
    return written;
}

gboolean rts_trials_read(sqlite3 *database, gint64 cell, RtsTrial *trials, guint count, GError **error)
{
    g_autoptr(sqlite3_stmt) blocks =
        rts_database_prepare(database, error, "SELECT * FROM trial_block WHERE id >= ?1 AND id < ?1 + ?2", "lu",
                             cell * BLOCKS_A_CELL, (guint)BLOCKS_A_CELL);
    if (blocks == NULL)
        return FALSE;
    guint read = 0;
    while (rts_database_next(blocks)) {
        for (int i = 1; i <= BLOCK && read < count; i++, read++) {
            const gint64 counts = sqlite3_column_int64(blocks, i);
            trials[read].selected = counts & RTS_MOST_POOL_TESTS;
            trials[read].selected_revealing = counts >> BITS & RTS_MOST_POOL_TESTS;
            trials[read].suite_revealing = counts >> 2 * BITS & RTS_MOST_POOL_TESTS;
        }
    }
    return rts_database_done(blocks, error) &&
           (read == count || rts_fail(error, RTS_ERROR_STORE, "%s is damaged: trials are missing",
                                      sqlite3_db_filename(database, "main")));
}

gboolean rts_firsts_read(sqlite3 *database, gint64 order_cell, RtsFirstRevealing *firsts, guint count, GError **error)
{
    g_autofree RtsTrial *counts = g_new0(RtsTrial, count);
    const gboolean read = rts_trials_read(database, order_cell, counts, count, error);
    for (guint i = 0; i < count; i++)
        firsts[i] = (RtsFirstRevealing){counts[i].selected, (float)counts[i].selected_revealing / RTS_MOST_POOL_TESTS};
    return read;
}
