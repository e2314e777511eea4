/* All that a user can set about a history. A setting has one name: as an option, and as a key of experiments.conf. */
#pragma once

#include "harness/history/read/readers.h"
#include "harness/history/scenario.h"

/* Bits that say which commands take a setting. */
typedef enum {
    RTS_SETS_READING = 1,
    RTS_SETS_PREPARING = 2,
    RTS_SETS_SELECTING = 4,
    RTS_SETS_ONE_TECHNIQUE = 8,
    RTS_SETS_REPLAYING = 16,
    RTS_SETS_COMPARING = 32,
    RTS_SETS_EXPERIMENT = 63 - RTS_SETS_ONE_TECHNIQUE,
} RtsSettingGroups;

typedef struct {
    GStrv sources; /* NULL for the synthetic history */
    RtsReading reading;
    RtsPreparation preparation;
    GArray *techniques; /* RtsHistoryTechnique; NULL for all, and empty for none */
    GArray *scenarios;  /* RtsScenario */
    RtsBudget budget;   /* a scenario sets its own amount */
    gboolean forwarding;
    guint64 seed;
    guint seed_count;
    guint window;
    GHashTable *texts; /* what was set, by name */
} RtsHistorySettings;

typedef struct {
    const char *name;
    RtsSettingGroups group;
    const char *value; /* for --help: "SHARE" */
    const char *help;
    gboolean (*set)(RtsHistorySettings *settings, const char *text, GError **error);
} RtsHistorySetting;

/* Ends with a NULL name. */
extern const RtsHistorySetting rts_history_settings[];

RtsHistorySettings *rts_history_settings_new(void);
void rts_history_settings_free(RtsHistorySettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsHistorySettings, rts_history_settings_free)

/* The error does not name the setting. */
gboolean rts_history_set(RtsHistorySettings *settings, const char *name, const char *text, GError **error);

/* The techniques to compare: those named, or else all, with a divranN for each sdN. The caller frees them. */
GArray *rts_history_techniques(const RtsHistorySettings *settings);

/* The settings as a section of experiments.conf. The caller frees it. */
char *rts_history_section(const RtsHistorySettings *settings, const char *name);
