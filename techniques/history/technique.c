#include "techniques/history/technique.h"

#include "core/error.h"
#include "core/text.h"

extern const RtsHistoryMethod rts_faz, rts_ran, rts_faz_tweak, rts_divran, rts_best, rts_worst, rts_adaptive;

/* In the order of the thesis's Table III. */
static const RtsHistoryMethod *const methods[] = {
    &rts_faz, &rts_ran, &rts_faz_tweak, &rts_divran, &rts_best, &rts_worst, &rts_adaptive,
};

GStrv rts_history_technique_names(void)
{
    GStrv names = g_new0(char *, G_N_ELEMENTS(methods) + 1);
    for (guint i = 0; i < G_N_ELEMENTS(methods); i++)
        names[i] = g_strdup(methods[i]->name);
    return names;
}

/* The method of that name or, failing that, one whose parameters may follow its name. */
static const RtsHistoryMethod *find_method(const char *name)
{
    const RtsHistoryMethod *found = NULL;
    for (guint i = 0; i < G_N_ELEMENTS(methods); i++) {
        const RtsHistoryMethod *method = methods[i];
        if (g_str_equal(name, method->name))
            return method;
        if (method->usage != NULL && g_str_has_prefix(name, method->name) && name[strlen(method->name)] != '-' &&
            !g_ascii_isalpha(name[strlen(method->name)]))
            found = method;
    }
    return found;
}

gboolean rts_history_technique_find(const char *name, RtsHistoryTechnique *technique, GError **error)
{
    g_autofree char *plain = g_strdelimit(rts_parameters_spell(name), "_", '-');
    const RtsHistoryMethod *method = find_method(plain);
    if (method == NULL || strlen(plain) >= sizeof technique->name) {
        g_auto(GStrv) names = rts_history_technique_names();
        g_autofree char *hint = rts_text_suggest(plain, (const char *const *)names);
        return rts_fail(error, RTS_ERROR_USAGE, "no history-based technique '%s'%s", name, hint);
    }
    *technique = (RtsHistoryTechnique){.method = method};
    g_strlcpy(technique->name, plain, sizeof technique->name);
    for (guint i = 0; i < method->parameter_count; i++)
        technique->parameters[i] = method->defaults[i];
    return g_str_equal(plain, method->name) ||
           rts_parameters_read(plain, method->name, method->typed, technique->parameters) ||
           rts_fail(error, RTS_ERROR_USAGE, "technique '%s': write %s", name, method->usage);
}
