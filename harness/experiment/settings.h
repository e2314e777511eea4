/* All that a user can set about an experiment. A setting has one name, as a key of experiments.conf and as an option.
 */
#pragma once

#include "harness/experiment/plan.h"
#include "harness/history/settings.h"

/* Bits that say which studies and commands take a setting. */
typedef enum {
    RTS_SETS_SUBJECTS = 1, /* selection from code; the rest are of histories */
    RTS_SETS_SOURCES = 2,
    RTS_SETS_READING = 4,
    RTS_SETS_PREPARING = 8,
    RTS_SETS_SELECTING = 16,
    RTS_SETS_ONE_TECHNIQUE = 32,
    RTS_SETS_REPLAYING = 64,
    RTS_SETS_COMPARING = 128,
    RTS_SETS_EVALUATING =
        RTS_SETS_READING | RTS_SETS_PREPARING | RTS_SETS_SELECTING | RTS_SETS_REPLAYING | RTS_SETS_COMPARING,
} RtsSettingGroups;

typedef struct {
    RtsPlan plan;
    RtsHistorySettings history;
    char *folder;      /* that paths are relative to */
    GHashTable *typed; /* the user's texts, by name */
} RtsSettings;

typedef struct RtsSetting RtsSetting;

struct RtsSetting {
    const char *name;
    RtsSettingGroups group;
    gsize offset; /* of the member of RtsSettings that `read` sets */
    gboolean (*read)(const RtsSetting *setting, RtsSettings *settings, const char *text, GError **error);
    const char *fallback; /* or NULL */
    const char *form;     /* for --help: "SHARE", or the two choices, as in "off|on" */
    const char *help;
    guint64 least, most; /* of a number */
    /* For a list: the item in its usual spelling, which the caller frees, or NULL if there is no such thing. */
    char *(*spell)(const RtsSettings *settings, const char *item, GError **error);
};

/* Ends with a NULL name. */
extern const RtsSetting rts_settings[];

/* Reads these texts by name, which it takes over, and the fallbacks. *faulty names the setting that an error is of. */
RtsSettings *rts_settings_new(RtsSettingGroups groups, GHashTable *typed, const char *folder, const char **faulty,
                              GError **error);
void rts_settings_free(RtsSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsSettings, rts_settings_free)

/* What was typed, or else the fallback. */
const char *rts_setting_text(const RtsSetting *setting, const RtsSettings *settings);
