#include "harness/record/troubles.h"

#include "core/error.h"
#include "core/profile.h"

GArray *rts_troubles(const RtsRecord *record)
{
    const RtsProfile *profile = record->profile;
    const RtsTrouble troubles[] = {
        {"are flaky", "their outcome varies on the base, so they never count as revealing", record->flaky},
        {"time out on the base", "time-limit in subject.conf allows more", record->timed_out},
        {"crash on the base", "they test nothing past that point", profile->crashed},
        {"fail on the base",
         record->by_verdict ? "under the oracle 'verdict' they reveal nothing"
                            : "they are compared like any other, so check that this is meant",
         record->failing},
        {"left no trusted trace", "safe techniques select them for any change", profile->untraced},
        {"could not be watched", "safe techniques select them for any change", profile->unwatched},
    };
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *troubles), troubles, G_N_ELEMENTS(troubles));
}

char *rts_test_describe(const RtsRecord *record, guint test)
{
    const char *name = record->test_names->pdata[test];
    return name != NULL ? g_strdup_printf("test %u (%s)", test + 1, name) : g_strdup_printf("test %u", test + 1);
}

static void warn(const RtsRecord *record, const RtsTrouble *trouble)
{
    enum { MOST_NAMED = 5 };
    guint count = 0;
    g_autofree guint *tests = rts_test_set_members(trouble->tests, &count);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(count, MOST_NAMED); i++) {
        g_autofree char *name = rts_test_describe(record, tests[i]);
        g_string_append_printf(names, i > 0 ? ", %s" : "%s", name);
    }
    if (count > MOST_NAMED)
        g_string_append_printf(names, " and %u more", count - MOST_NAMED);
    if (count > 0)
        rts_warn("%s: tests that %s: %s; %s", record->name, trouble->what, names->str, trouble->consequence);
}

void rts_troubles_warn(const RtsRecord *record, gboolean of_statuses)
{
    g_autoptr(GArray) troubles = rts_troubles(record);
    for (guint i = 0; i < troubles->len; i++)
        if (of_statuses || g_array_index(troubles, RtsTrouble, i).tests != record->failing)
            warn(record, &g_array_index(troubles, RtsTrouble, i));
}
