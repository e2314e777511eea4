/* The statistics as SQL functions. An aggregate's result is an RtsStatistic in a blob. */
#include <gsl/gsl_sort.h>
#include <stddef.h>
#include <string.h>

#include "results/statistics.h"
#include "results/table.h"

typedef enum { CROSSING, MEAN, SIGNED_RANK_TEST } Aggregate;

typedef struct {
    GArray *values;
    double level;
} Sample;

static void collect(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    Sample *sample = sqlite3_aggregate_context(context, sizeof *sample);
    if (sample == NULL || sqlite3_value_type(arguments[0]) == SQLITE_NULL)
        return;
    if (sample->values == NULL)
        *sample = (Sample){g_array_new(FALSE, FALSE, sizeof(double)), sqlite3_value_double(arguments[count - 1])};
    const double value = sqlite3_value_double(arguments[0]);
    g_array_append_val(sample->values, value);
}

static void conclude(sqlite3_context *context)
{
    const Sample *sample = sqlite3_aggregate_context(context, 0);
    if (sample == NULL || sample->values == NULL)
        return;
    double *values = &g_array_index(sample->values, double, 0);
    const guint count = sample->values->len;
    gsl_sort(values, 1, count); /* so that no result depends on the order of rows */
    const Aggregate aggregate = GPOINTER_TO_UINT(sqlite3_user_data(context));
    const RtsStatistic result = aggregate == CROSSING ? rts_crossing(values, count, sample->level)
                                : aggregate == MEAN   ? rts_mean(values, count)
                                                      : rts_signed_rank_test(values, count);
    sqlite3_result_blob(context, &result, sizeof result, SQLITE_TRANSIENT);
    g_array_unref(sample->values);
}

static void read_member(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments)
{
    const char *statistic = sqlite3_value_blob(arguments[0]);
    double member = 0;
    if (sqlite3_value_bytes(arguments[0]) == sizeof(RtsStatistic)) {
        memcpy(&member, statistic + GPOINTER_TO_UINT(sqlite3_user_data(context)), sizeof member);
        sqlite3_result_double(context, member); /* NaN becomes NULL */
    }
}

static void write_number(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments)
{
    const RtsStyle style = GPOINTER_TO_UINT(sqlite3_user_data(context));
    if (sqlite3_value_type(arguments[0]) != SQLITE_NULL)
        sqlite3_result_text(context, rts_number_format(sqlite3_value_double(arguments[0]), style), -1, g_free);
}

gboolean rts_statistics_register(sqlite3 *database, GError **error)
{
    static const struct {
        const char *name;
        int arguments;
        guint data;
        void (*scalar)(sqlite3_context *, int, sqlite3_value **);
    } functions[] = {
        {"crossing", 2, CROSSING, NULL},
        {"mean", 1, MEAN, NULL},
        {"signed_rank_test", 1, SIGNED_RANK_TEST, NULL},
        {"value_of", 1, offsetof(RtsStatistic, value), read_member},
        {"low_of", 1, offsetof(RtsStatistic, low), read_member},
        {"high_of", 1, offsetof(RtsStatistic, high), read_member},
        {"below_of", 1, offsetof(RtsStatistic, below), read_member},
        {"above_of", 1, offsetof(RtsStatistic, above), read_member},
        {"ties_of", 1, offsetof(RtsStatistic, ties), read_member},
        {"effect_of", 1, offsetof(RtsStatistic, effect), read_member},
        {"percent", 1, RTS_PERCENT, write_number},
        {"significant", 1, RTS_SIGNIFICANT, write_number},
    };
    for (guint i = 0; i < G_N_ELEMENTS(functions); i++) {
        const gboolean aggregates = functions[i].scalar == NULL;
        if (sqlite3_create_function(database, functions[i].name, functions[i].arguments,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC, GUINT_TO_POINTER(functions[i].data),
                                    functions[i].scalar, aggregates ? collect : NULL,
                                    aggregates ? conclude : NULL) != SQLITE_OK)
            return rts_database_fail(database, error);
    }
    return TRUE;
}
