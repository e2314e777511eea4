#include "harness/history/settings.h"

#include "core/error.h"

#define DEFAULT_SCENARIOS "tsr40, fdr20, for20/20, sd3, napfd60"

enum { MOST_SEEDS = 1000 };

/* Without empty items. */
static GStrv split_list(const char *text)
{
    g_autoptr(GStrvBuilder) items = g_strv_builder_new();
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    for (char **part = parts; *part != NULL; part++)
        if (*g_strstrip(*part) != '\0')
            g_strv_builder_add(items, *part);
    return g_strv_builder_end(items);
}

/* *second says whether the text is the second of the two. */
static gboolean choose(const char *text, const char *first, const char *other, gboolean *second, GError **error)
{
    *second = g_ascii_strcasecmp(text, other) == 0;
    return *second || g_ascii_strcasecmp(text, first) == 0 ||
           rts_fail(error, RTS_ERROR_USAGE, "write %s or %s, not '%s'", first, other, text);
}

static gboolean read_count(const char *text, guint least, guint most, guint *count, GError **error)
{
    guint64 number = 0;
    const gboolean read = g_ascii_string_to_unsigned(text, 10, least, most, &number, NULL);
    *count = (guint)number;
    return read || rts_fail(error, RTS_ERROR_USAGE, "write a whole number from %u to %u, not '%s'", least, most, text);
}

static gboolean read_share(const char *text, double *share, GError **error)
{
    char *end = NULL;
    *share = g_ascii_strtod(text, &end);
    const gboolean is_number = end != text;
    if (*end == '%') {
        *share /= 100;
        end++;
    }
    return (is_number && *end == '\0' && *share >= 0 && *share <= 1) ||
           rts_fail(error, RTS_ERROR_USAGE, "write a share from 0 to 1, as 0.4 or 40%%, not '%s'", text);
}

#define TEXT_SETTER(function, member)                                                                      \
    static gboolean function(RtsHistorySettings *settings, const char *text, G_GNUC_UNUSED GError **error) \
    {                                                                                                      \
        settings->member = text;                                                                           \
        return TRUE;                                                                                       \
    }

TEXT_SETTER(set_name_column, reading.columns[RTS_ROLE_NAME])
TEXT_SETTER(set_session_column, reading.columns[RTS_ROLE_SESSION])
TEXT_SETTER(set_verdict_column, reading.columns[RTS_ROLE_VERDICT])
TEXT_SETTER(set_duration_column, reading.columns[RTS_ROLE_DURATION])
TEXT_SETTER(set_passed, reading.passed)
TEXT_SETTER(set_failed, reading.failed)
TEXT_SETTER(set_session, reading.session)
TEXT_SETTER(set_from, preparation.from)
TEXT_SETTER(set_to, preparation.to)

static gboolean set_order(RtsHistorySettings *settings, const char *text, GError **error)
{
    return choose(text, "names", "given", &settings->reading.keep_order, error);
}

static gboolean set_patching(RtsHistorySettings *settings, const char *text, GError **error)
{
    gboolean non_faulty = FALSE;
    const gboolean known = choose(text, "most-recent", "non-faulty", &non_faulty, error);
    settings->preparation.patching = non_faulty ? RTS_PATCH_NON_FAULTY : RTS_PATCH_MOST_RECENT;
    return known;
}

static gboolean set_exclude(RtsHistorySettings *settings, const char *text, G_GNUC_UNUSED GError **error)
{
    g_strfreev(settings->preparation.excluded);
    settings->preparation.excluded = split_list(text);
    return TRUE;
}

static gboolean set_min_runs(RtsHistorySettings *settings, const char *text, GError **error)
{
    return read_count(text, 0, RTS_MOST_SESSIONS, &settings->preparation.least_runs, error);
}

static gboolean set_max_nulls(RtsHistorySettings *settings, const char *text, GError **error)
{
    return read_share(text, &settings->preparation.most_nulls, error);
}

static gboolean set_share(RtsHistorySettings *settings, const char *text, GError **error)
{
    return read_share(text, &settings->budget.amount, error);
}

static gboolean set_budget(RtsHistorySettings *settings, const char *text, GError **error)
{
    gboolean in_time = FALSE;
    const gboolean known = choose(text, "tests", "time", &in_time, error);
    settings->budget.kind = in_time ? RTS_BUDGET_TIME : RTS_BUDGET_TESTS;
    return known;
}

static gboolean set_seed(RtsHistorySettings *settings, const char *text, GError **error)
{
    return g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT64 - MOST_SEEDS, &settings->seed, NULL) ||
           rts_fail(error, RTS_ERROR_USAGE, "write a whole number, not '%s'", text);
}

static gboolean set_forwarding(RtsHistorySettings *settings, const char *text, GError **error)
{
    return choose(text, "off", "on", &settings->forwarding, error);
}

static gboolean set_seeds(RtsHistorySettings *settings, const char *text, GError **error)
{
    return read_count(text, 1, MOST_SEEDS, &settings->seed_count, error);
}

static gboolean set_window(RtsHistorySettings *settings, const char *text, GError **error)
{
    return read_count(text, 1, RTS_MOST_SESSIONS, &settings->window, error);
}

static gboolean add_technique(GArray *techniques, const char *name, GError **error)
{
    RtsHistoryTechnique technique;
    if (!rts_history_technique_find(name, &technique, error))
        return FALSE;
    for (guint i = 0; i < techniques->len; i++)
        if (g_str_equal(g_array_index(techniques, RtsHistoryTechnique, i).name, technique.name))
            return TRUE;
    g_array_append_val(techniques, technique);
    return TRUE;
}

static gboolean set_techniques(RtsHistorySettings *settings, const char *text, GError **error)
{
    g_clear_pointer(&settings->techniques, g_array_unref);
    settings->techniques = g_array_new(FALSE, FALSE, sizeof(RtsHistoryTechnique));
    g_auto(GStrv) names = split_list(text);
    for (char **name = names; *name != NULL && g_ascii_strcasecmp(text, "none") != 0; name++)
        if (!add_technique(settings->techniques, *name, error))
            return FALSE;
    return *names != NULL || rts_fail(error, RTS_ERROR_USAGE, "name a technique");
}

static gboolean set_technique(RtsHistorySettings *settings, const char *text, GError **error)
{
    return set_techniques(settings, text, error) &&
           (settings->techniques->len == 1 || rts_fail(error, RTS_ERROR_USAGE, "name one technique"));
}

static gboolean set_scenarios(RtsHistorySettings *settings, const char *text, GError **error)
{
    g_array_set_size(settings->scenarios, 0);
    g_auto(GStrv) names = split_list(text);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **name = names; *name != NULL; name++) {
        RtsScenario scenario;
        if (!rts_scenario_parse(*name, &scenario, error))
            return FALSE;
        if (g_hash_table_add(keys, g_strdup(scenario.key)))
            g_array_append_val(settings->scenarios, scenario);
    }
    return *names != NULL || rts_fail(error, RTS_ERROR_USAGE, "name a scenario");
}

const RtsHistorySetting rts_history_settings[] = {
    {"techniques", RTS_SETS_COMPARING, "LIST", "Such as faz,faz:0.9/0.1/0.1,ran,divran3,adaptive (default: all)",
     set_techniques},
    {"scenarios", RTS_SETS_COMPARING, "LIST", "Default: " DEFAULT_SCENARIOS "; also time20min", set_scenarios},
    {"seeds", RTS_SETS_COMPARING, "N", "Repeat with N seeds (default: 10)", set_seeds},
    {"window", RTS_SETS_COMPARING, "N", "Metrics slide over N sessions, as well as over one (default: 3)", set_window},
    {"technique", RTS_SETS_ONE_TECHNIQUE, "NAME", "Default: adaptive", set_technique},
    {"share", RTS_SETS_SELECTING, "SHARE", "Run this share of the suite, where no scenario sets one (default: 0.6)",
     set_share},
    {"budget", RTS_SETS_SELECTING, "UNIT", "A share is one of the tests (the default) or of their time", set_budget},
    {"seed", RTS_SETS_SELECTING, "N", "The first seed (default: 1)", set_seed},
    {"forwarding", RTS_SETS_REPLAYING, "on|off", "A missed fail stays until its test runs (default: on)",
     set_forwarding},
    {"patching", RTS_SETS_PREPARING, "HOW", "A null is the most-recent verdict (the default), or non-faulty",
     set_patching},
    {"from", RTS_SETS_PREPARING, "SESSION", "Drop the sessions before this one", set_from},
    {"to", RTS_SETS_PREPARING, "SESSION", "Drop the sessions after this one", set_to},
    {"exclude", RTS_SETS_PREPARING, "LIST", "Drop the tests whose names match; * and ? are wild", set_exclude},
    {"min-runs", RTS_SETS_PREPARING, "N", "Drop the tests with fewer verdicts (default: 1)", set_min_runs},
    {"max-nulls", RTS_SETS_PREPARING, "SHARE", "Drop the sessions with more nulls (default: 1)", set_max_nulls},
    {"name-column", RTS_SETS_READING, "HEADING", "A table's column of tests (default: Name)", set_name_column},
    {"session-column", RTS_SETS_READING, "HEADING", "Its column of sessions (default: Cycle)", set_session_column},
    {"verdict-column", RTS_SETS_READING, "HEADING", "Its column of verdicts (default: Verdict)", set_verdict_column},
    {"duration-column", RTS_SETS_READING, "HEADING", "Its column of durations (default: Duration), or none",
     set_duration_column},
    {"passed", RTS_SETS_READING, "LIST", "Further words for a pass", set_passed},
    {"failed", RTS_SETS_READING, "LIST", "Further words for a fail", set_failed},
    {"session", RTS_SETS_READING, "NAME", "All the reports make one session, of this name", set_session},
    {"order", RTS_SETS_READING, "HOW", "Sessions go by their names (the default), or as given", set_order},
    {0},
};

RtsHistorySettings *rts_history_settings_new(void)
{
    RtsHistorySettings *settings = g_new(RtsHistorySettings, 1);
    *settings = (RtsHistorySettings){
        .preparation = RTS_DEFAULT_PREPARATION,
        .scenarios = g_array_new(FALSE, FALSE, sizeof(RtsScenario)),
        .budget = {RTS_BUDGET_TESTS, 0.6},
        .forwarding = TRUE,
        .seed = 1,
        .seed_count = 10,
        .window = 3,
        .texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    set_scenarios(settings, DEFAULT_SCENARIOS, NULL);
    return settings;
}

void rts_history_settings_free(RtsHistorySettings *settings)
{
    g_strfreev(settings->sources);
    g_strfreev(settings->reading.more_tests);
    g_strfreev(settings->preparation.excluded);
    g_clear_pointer(&settings->techniques, g_array_unref);
    g_array_unref(settings->scenarios);
    g_hash_table_unref(settings->texts);
    g_free(settings);
}

gboolean rts_history_set(RtsHistorySettings *settings, const char *name, const char *text, GError **error)
{
    const RtsHistorySetting *setting = rts_history_settings;
    while (!g_str_equal(setting->name, name))
        setting++;
    char *kept = g_strdup(text);
    g_hash_table_insert(settings->texts, g_strdup(name), kept);
    return setting->set(settings, kept, error);
}

static void add_dividers(GArray *techniques, const char *name, const GArray *scenarios)
{
    for (guint i = 0; i < scenarios->len; i++) {
        const guint parts = rts_scenario_parts(&g_array_index(scenarios, RtsScenario, i));
        g_autofree char *full = g_strdup_printf("%s%u", name, parts);
        if (parts > 0)
            add_technique(techniques, full, NULL);
    }
}

GArray *rts_history_techniques(const RtsHistorySettings *settings)
{
    if (settings->techniques != NULL)
        return g_array_ref(settings->techniques);
    GArray *techniques = g_array_new(FALSE, FALSE, sizeof(RtsHistoryTechnique));
    g_auto(GStrv) names = rts_history_technique_names();
    for (char **name = names; *name != NULL; name++) {
        RtsHistoryTechnique technique;
        if (rts_history_technique_find(*name, &technique, NULL) && technique.method->divides)
            add_dividers(techniques, *name, settings->scenarios);
        else
            add_technique(techniques, *name, NULL);
    }
    return techniques;
}

char *rts_history_section(const RtsHistorySettings *settings, const char *name)
{
    GString *text = g_string_new(NULL);
    g_autofree char *sources = settings->sources != NULL ? g_strjoinv(", ", settings->sources) : g_strdup("synthetic");
    g_string_printf(text, "[%s]\nhistory = %s\n", name, sources);
    for (const RtsHistorySetting *setting = rts_history_settings; setting->name != NULL; setting++) {
        const char *value = g_hash_table_lookup(settings->texts, setting->name);
        if (value != NULL)
            g_string_append_printf(text, "%s = %s\n", setting->name, value);
    }
    return g_string_free(text, FALSE);
}
