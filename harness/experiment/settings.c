#include "harness/experiment/settings.h"

#include "core/error.h"
#include "core/ini.h"
#include "harness/experiment/contender.h"
#include "harness/history/scenario.h"
#include "results/selection/trials.h"

#define AT(member) offsetof(RtsSettings, member)
#define MEMBER(type) G_STRUCT_MEMBER(type, settings, (glong)setting->offset)

static gboolean read_text(const RtsSetting *setting, RtsSettings *settings, const char *text,
                          G_GNUC_UNUSED GError **error)
{
    MEMBER(const char *) = text;
    return TRUE;
}

/* The member is a gboolean, or an enum of two. */
static gboolean read_choice(const RtsSetting *setting, RtsSettings *settings, const char *text, GError **error)
{
    g_auto(GStrv) choices = g_strsplit(setting->form, "|", 2);
    MEMBER(int) = g_ascii_strcasecmp(text, choices[1]) == 0;
    return MEMBER(int) || g_ascii_strcasecmp(text, choices[0]) == 0 ||
           rts_fail(error, RTS_ERROR_USAGE, "write %s or %s, not '%s'", choices[0], choices[1], text);
}

static gboolean read_number(const char *text, guint64 least, guint64 most, guint64 *number, GError **error)
{
    return g_ascii_string_to_unsigned(text, 10, least, most, number, NULL) ||
           rts_fail(error, RTS_ERROR_USAGE,
                    "write a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT ", not '%s'", least, most,
                    text);
}

static gboolean read_count(const RtsSetting *setting, RtsSettings *settings, const char *text, GError **error)
{
    guint64 number = 0;
    const gboolean read = read_number(text, setting->least, setting->most, &number, error);
    MEMBER(guint) = (guint)number;
    return read;
}

static gboolean read_seed(const RtsSetting *setting, RtsSettings *settings, const char *text, GError **error)
{
    return read_number(text, 0, G_MAXUINT64, &MEMBER(guint64), error);
}

static gboolean read_share(const RtsSetting *setting, RtsSettings *settings, const char *text, GError **error)
{
    double *share = &MEMBER(double);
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

/* An item that is given twice counts once. */
static gboolean read_list(const RtsSetting *setting, RtsSettings *settings, const char *text, GError **error)
{
    g_auto(GStrv) items = rts_list_split(text);
    GStrv list = MEMBER(GStrv) = g_new0(char *, g_strv_length(items) + 1);
    for (guint i = 0, count = 0; items[i] != NULL; i++) {
        g_autofree char *item = setting->spell != NULL ? setting->spell(settings, items[i], error) : g_strdup(items[i]);
        if (item == NULL)
            return FALSE;
        if (!g_strv_contains((const char *const *)list, item))
            list[count++] = g_steal_pointer(&item);
    }
    return *list != NULL || setting->spell == NULL || rts_fail(error, RTS_ERROR_USAGE, "the list is empty");
}

static gboolean read_subjects(G_GNUC_UNUSED const RtsSetting *setting, RtsSettings *settings, const char *text,
                              GError **error)
{
    g_auto(GStrv) items = rts_list_split(text);
    return rts_plan_find_subjects(&settings->plan, items, settings->folder, error);
}

static gboolean read_sources(const RtsSetting *setting, RtsSettings *settings, const char *text, GError **error)
{
    if (g_ascii_strcasecmp(text, "synthetic") == 0)
        return TRUE;
    GStrv sources = MEMBER(GStrv) = rts_list_split(text);
    for (char **source = sources; *source != NULL; source++) {
        g_autofree char *typed = *source;
        *source = g_canonicalize_filename(typed, settings->folder);
        if (!g_file_test(*source, G_FILE_TEST_EXISTS))
            return rts_fail(error, RTS_ERROR_INPUT, "no file or folder '%s'", typed);
    }
    return *sources != NULL || rts_fail(error, RTS_ERROR_INPUT, "name a file or a folder, or 'synthetic'");
}

static gboolean read_history_techniques(const RtsSetting *setting, RtsSettings *settings, const char *text,
                                        GError **error)
{
    if (g_ascii_strcasecmp(text, "none") != 0)
        return read_list(setting, settings, text, error);
    MEMBER(GStrv) = g_new0(char *, 1);
    return TRUE;
}

static gboolean read_technique(const RtsSetting *setting, RtsSettings *settings, const char *text, GError **error)
{
    return strchr(text, ',') == NULL ? rts_history_technique_find(text, &MEMBER(RtsHistoryTechnique), error)
                                     : rts_fail(error, RTS_ERROR_USAGE, "name one technique");
}

static char *spell_kind(const RtsSettings *settings, const char *item, GError **error)
{
    return rts_plan_find_kind(&settings->plan, item, error);
}

static char *spell_technique(const RtsSettings *settings, const char *item, GError **error)
{
    return rts_contender_spell(&settings->plan, item, FALSE, settings->folder, error);
}

static char *spell_ordering(const RtsSettings *settings, const char *item, GError **error)
{
    return rts_contender_spell(&settings->plan, item, TRUE, settings->folder, error);
}

static char *spell_level(G_GNUC_UNUSED const RtsSettings *settings, const char *item, GError **error)
{
    guint64 level = 0;
    return read_number(item, 1, 99, &level, error) ? g_strdup_printf("%u", (guint)level) : NULL;
}

static char *spell_history_technique(G_GNUC_UNUSED const RtsSettings *settings, const char *item, GError **error)
{
    RtsHistoryTechnique technique;
    return rts_history_technique_find(item, &technique, error) ? g_strdup(technique.name) : NULL;
}

static char *spell_scenario(G_GNUC_UNUSED const RtsSettings *settings, const char *item, GError **error)
{
    RtsScenario scenario;
    return rts_scenario_parse(item, &scenario, error) ? g_strdup(scenario.heading) : NULL;
}

/* They are read in this order: the kinds of suite depend on the subjects, and techniques on the orderings. */
const RtsSetting rts_settings[] = {
    {"subjects", RTS_SETS_SUBJECTS, AT(plan.folders), read_subjects, .fallback = NULL},
    {"suites", RTS_SETS_SUBJECTS, AT(plan.suites), read_count, .fallback = "1000", .least = 1, .most = RTS_MOST_SUITES},
    {"seed", RTS_SETS_SUBJECTS, AT(plan.seed), read_seed, .fallback = "1"},
    {"suite-kinds", RTS_SETS_SUBJECTS, AT(plan.kinds), read_list, .fallback = "coverage, random", .spell = spell_kind},
    {"budget", RTS_SETS_SUBJECTS, AT(plan.budget_in_time), read_choice, "tests", .form = "tests|time"},
    {"orderings", RTS_SETS_SUBJECTS, AT(plan.orderings), read_list, .spell = spell_ordering},
    {"safe-techniques", RTS_SETS_SUBJECTS, AT(plan.safe_techniques), read_list, .fallback = NULL},
    {"program-time-limit", RTS_SETS_SUBJECTS, AT(plan.program_seconds), read_count, "120", .least = 1, .most = 1000000},
    {"techniques", RTS_SETS_SUBJECTS, AT(plan.techniques), read_list,
     .fallback = "safe, dataflow, minimization, random25, random50, random75, retest-all", .spell = spell_technique},
    {"levels", RTS_SETS_SUBJECTS, AT(plan.levels), read_list, .fallback = "75, 90, 95", .spell = spell_level},

    {"history", RTS_SETS_SOURCES, AT(history.sources), read_sources, .fallback = NULL},
    {"techniques", RTS_SETS_COMPARING, AT(history.techniques), read_history_techniques, NULL, "LIST",
     .help = "Such as faz,faz:0.9/0.1/0.1,ran,divran3,adaptive (default: all)", .spell = spell_history_technique},
    {"scenarios", RTS_SETS_COMPARING, AT(history.scenarios), read_list, "tsr40, fdr20, for20/20, sd3, napfd60", "LIST",
     .help = "Demands on the selection, such as time20min", .spell = spell_scenario},
    {"seeds", RTS_SETS_COMPARING, AT(history.seed_count), read_count, "10", "N", .help = "Repeat with N seeds", 1,
     1000},
    {"window", RTS_SETS_COMPARING, AT(history.window), read_count, "3", "N",
     .help = "Metrics slide over N sessions, as well as over one", 1, RTS_MOST_SESSIONS},
    {"technique", RTS_SETS_ONE_TECHNIQUE, AT(history.technique), read_technique, "adaptive", "NAME",
     .help = "The technique that selects"},
    {"share", RTS_SETS_SELECTING, AT(history.budget.amount), read_share, "0.6", "SHARE",
     .help = "Run this share of the suite, where no scenario sets one"},
    {"budget", RTS_SETS_SELECTING, AT(history.budget.kind), read_choice, "tests", "tests|time",
     .help = "A share is one of the tests or of their time"},
    {"seed", RTS_SETS_SELECTING, AT(history.seed), read_seed, "1", "N", .help = "The first seed"},
    {"forwarding", RTS_SETS_REPLAYING, AT(history.forwarding), read_choice, "on", "off|on",
     .help = "A missed fail stays until its test runs"},
    {"patching", RTS_SETS_PREPARING, AT(history.preparation.patching), read_choice, "most-recent",
     "most-recent|non-faulty", .help = "What a null is taken for"},
    {"from", RTS_SETS_PREPARING, AT(history.preparation.from), read_text, NULL, "SESSION",
     .help = "Drop the sessions before this one"},
    {"to", RTS_SETS_PREPARING, AT(history.preparation.to), read_text, NULL, "SESSION",
     .help = "Drop the sessions after this one"},
    {"exclude", RTS_SETS_PREPARING, AT(history.preparation.excluded), read_list, NULL, "LIST",
     .help = "Drop the tests whose names match; * and ? are wild"},
    {"min-runs", RTS_SETS_PREPARING, AT(history.preparation.least_runs), read_count, "1", "N",
     .help = "Drop the tests with fewer verdicts", 0, RTS_MOST_SESSIONS},
    {"max-nulls", RTS_SETS_PREPARING, AT(history.preparation.most_nulls), read_share, "1", "SHARE",
     .help = "Drop the sessions with more nulls"},
    {"name-column", RTS_SETS_READING, AT(history.reading.columns[RTS_ROLE_NAME]), read_text, NULL, "HEADING",
     .help = "A table's column of tests (default: Name)"},
    {"session-column", RTS_SETS_READING, AT(history.reading.columns[RTS_ROLE_SESSION]), read_text, NULL, "HEADING",
     .help = "Its column of sessions (default: Cycle)"},
    {"verdict-column", RTS_SETS_READING, AT(history.reading.columns[RTS_ROLE_VERDICT]), read_text, NULL, "HEADING",
     .help = "Its column of verdicts (default: Verdict)"},
    {"duration-column", RTS_SETS_READING, AT(history.reading.columns[RTS_ROLE_DURATION]), read_text, NULL, "HEADING",
     .help = "Its column of durations (default: Duration), or none"},
    {"passed", RTS_SETS_READING, AT(history.reading.passed), read_text, NULL, "LIST",
     .help = "Further words for a pass"},
    {"failed", RTS_SETS_READING, AT(history.reading.failed), read_text, NULL, "LIST",
     .help = "Further words for a fail"},
    {"session", RTS_SETS_READING, AT(history.reading.session), read_text, NULL, "NAME",
     .help = "All the reports make one session, of this name"},
    {"order", RTS_SETS_READING, AT(history.reading.keep_order), read_choice, "names", "names|given",
     .help = "Sessions go by their names, or as given"},
    {0},
};

const char *rts_setting_text(const RtsSetting *setting, const RtsSettings *settings)
{
    const char *typed = g_hash_table_lookup(settings->typed, setting->name);
    return typed != NULL ? typed : setting->fallback;
}

RtsSettings *rts_settings_new(RtsSettingGroups groups, GHashTable *typed, const char *folder, const char **faulty,
                              GError **error)
{
    g_autoptr(RtsSettings) settings = g_new(RtsSettings, 1);
    *settings = (RtsSettings){.folder = g_strdup(folder), .typed = typed};
    for (const RtsSetting *setting = rts_settings; setting->name != NULL; setting++) {
        const char *text = setting->group & groups ? rts_setting_text(setting, settings) : setting->fallback;
        *faulty = setting->name;
        if (text != NULL && !setting->read(setting, settings, text, error))
            return NULL;
    }
    return g_steal_pointer(&settings);
}

void rts_settings_free(RtsSettings *settings)
{
    for (const RtsSetting *setting = rts_settings; setting->name != NULL; setting++)
        if (setting->spell != NULL || setting->read == read_list)
            g_strfreev(MEMBER(GStrv));
    g_strfreev(settings->plan.folders);
    g_strfreev(settings->plan.subjects);
    g_strfreev(settings->history.sources);
    g_free(settings->folder);
    g_hash_table_unref(settings->typed);
    g_free(settings);
}
