/* How trials are packed into trial_block is known here and to the view `trial` in schema.sql. */
#include "results/selection/trials.h"

#include <math.h>

#include "core/error.h"

enum { BLOCK = 10, BLOCKS_A_CELL = RTS_MOST_SUITES / BLOCK, BITS = 21, FIRST_SUITES = 100 };
enum { COMMIT_MICROSECONDS = 2 * G_USEC_PER_SEC };

struct RtsTrialWriter {
    sqlite3 *database;
    sqlite3_stmt *cell, *tally, *block;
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
    return rts_database_rerun(
        writer->tally, error, "lsudddddduuuuul", cell, scope, t->suites, mean((double)t->suite_size, t->suites),
        mean((double)t->selected, t->suites), mean(t->size, t->suites), 1 - mean(t->lost, t->suites),
        mean(t->inclusiveness, t->revealed), mean(t->precision, t->imperfect), t->suites - t->revealed,
        t->revealed - t->lost, t->lost, t->single, t->most_selected, t->missed_tests);
}

static gint64 pack(const RtsTrial *trial)
{
    return (gint64)trial->suite_revealing << 2 * BITS | (gint64)trial->selected_revealing << BITS | trial->selected;
}

static gboolean write_blocks(RtsTrialWriter *writer, const RtsTrialCell *cell, GError **error)
{
    for (guint first = 0; first < cell->count; first += BLOCK) {
        sqlite3_bind_int64(writer->block, 1, cell->id * BLOCKS_A_CELL + first / BLOCK);
        for (guint i = first; i < first + BLOCK; i++)
            sqlite3_bind_int64(writer->block, (int)(i - first) + 2, i < cell->count ? pack(&cell->trials[i]) : 0);
        if (!rts_database_rerun(writer->block, error, ""))
            return FALSE;
    }
    return TRUE;
}

RtsTrialWriter *rts_trial_writer_new(sqlite3 *database, GError **error)
{
    g_autoptr(RtsTrialWriter) writer = g_new0(RtsTrialWriter, 1);
    writer->database = database;
    writer->began = g_get_monotonic_time();
    g_mutex_init(&writer->mutex);
    const struct {
        sqlite3_stmt **statement;
        const char *sql;
    } inserts[] = {
        {&writer->cell, "INSERT INTO cell VALUES (?,?,?,?,?,?,?,?,?)"},
        {&writer->tally, "INSERT INTO tally VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)"},
        {&writer->block, "INSERT INTO trial_block VALUES (?,?,?,?,?,?,?,?,?,?,?)"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(inserts); i++) {
        *inserts[i].statement = rts_database_prepare(database, error, inserts[i].sql, "");
        if (*inserts[i].statement == NULL)
            return NULL;
    }
    return rts_database_execute(database, "BEGIN", error) ? g_steal_pointer(&writer) : NULL;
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
    rts_database_execute(writer->database, "ROLLBACK", NULL);
    g_mutex_clear(&writer->mutex);
    g_free(writer);
}

gboolean rts_trial_writer_add(RtsTrialWriter *writer, const RtsTrialCell *cell, GError **error)
{
    const Tally all = tally_of(cell->trials, cell->count);
    const Tally first = tally_of(cell->trials, MIN(cell->count, FIRST_SUITES));
    g_mutex_lock(&writer->mutex);
    const gboolean written =
        !writer->broken &&
        rts_database_rerun(writer->cell, error, "lssssdddd", cell->id, cell->subject, cell->version, cell->kind,
                           cell->technique, cell->analysis_seconds, cell->suite_seconds, cell->selected_seconds,
                           cell->faults_found) &&
        write_tally(writer, cell->id, "all", &all, error) &&
        write_tally(writer, cell->id, "first 100", &first, error) && write_blocks(writer, cell, error) &&
        (g_get_monotonic_time() - writer->began < COMMIT_MICROSECONDS || rts_trial_writer_commit(writer, error));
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

gboolean rts_trials_merge(sqlite3 *database, GError **error)
{
    g_autoptr(sqlite3_stmt) clash = rts_database_prepare(
        database, error,
        "SELECT subject FROM main.suite_set AS a JOIN shard.suite_set AS b USING (subject, suite_kind)"
        " WHERE a.content != b.content UNION ALL SELECT subject"
        " FROM main.subject_detail AS a JOIN shard.subject_detail AS b USING (subject) WHERE a.compiler != b.compiler",
        "");
    if (clash == NULL)
        return FALSE;
    if (rts_database_next(clash))
        return rts_fail(error, RTS_ERROR_INPUT,
                        "the shards measured %s with different compilers, or found different coverage; "
                        "run them on one record of it (rtslab subject record)",
                        rts_database_text(clash, 0));
    return rts_database_done(clash, error) &&
           rts_database_execute(
               database,
               "CREATE TEMP TABLE shift AS SELECT coalesce(max(id), 0) AS cells FROM main.cell;"
               "INSERT OR IGNORE INTO main.subject_detail SELECT * FROM shard.subject_detail;"
               "INSERT OR IGNORE INTO main.varying SELECT * FROM shard.varying;"
               "INSERT OR IGNORE INTO main.suite_set SELECT * FROM shard.suite_set;"
               "INSERT OR IGNORE INTO main.suite SELECT * FROM shard.suite;"
               "INSERT INTO main.version_detail SELECT * FROM shard.version_detail;"
               "INSERT INTO main.fault SELECT * FROM shard.fault;"
               "INSERT INTO main.revealing SELECT * FROM shard.revealing;"
               "INSERT INTO main.cell SELECT id + cells, subject, version, suite_kind, technique, analysis_seconds,"
               " suite_seconds, selected_seconds, faults_found FROM shard.cell, shift;"
               "INSERT INTO main.tally SELECT cell + cells, scope, suites, suite_size, selected, size, effectiveness,"
               " inclusiveness, precision, unrevealed, kept, lost, single, most_selected, missed_tests"
               " FROM shard.tally, shift;"
               "INSERT INTO main.trial_block SELECT id + cells * 10000, t0, t1, t2, t3, t4, t5, t6, t7, t8, t9"
               " FROM shard.trial_block, shift;"
               "DROP TABLE shift",
               error);
}
