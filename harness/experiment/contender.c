#include "harness/experiment/contender.h"

#include "core/error.h"
#include "core/files.h"
#include "core/parameters.h"
#include "core/text.h"

static void contender_free(RtsContender *contender)
{
    g_free(contender->name);
    g_free(contender->program);
    g_free(contender->summary);
    g_clear_error(&contender->failure);
    g_free(contender);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsContender, contender_free)

void rts_contender_fail(RtsContender *contender, GError *failure)
{
    if (!g_atomic_pointer_compare_and_exchange(&contender->failure, NULL, failure))
        g_error_free(failure);
}

static gboolean is_program(const char *word)
{
    return strchr(word, '/') != NULL;
}

static char *stem_of(const char *path)
{
    char *stem = g_filename_display_basename(path), *dot = strrchr(stem, '.');
    if (dot != NULL && dot > stem)
        *dot = '\0';
    return stem;
}

static gboolean read_percentage(const char *word, const char *name, RtsContender *contender)
{
    double percentage = 0;
    const gboolean read = rts_parameters_read(word, name, (RtsParameters){1, 0, 100, .whole = TRUE}, &percentage);
    contender->percentage = read ? (int)percentage : -1;
    return read;
}

/* "additional25", "greedy-reduction", or "mine25" where ./mine.py is among the orderings. */
static gboolean find_part_of_order(const RtsPlan *plan, const char *word, RtsContender *contender)
{
    for (const RtsOrdering *const *row = rts_orderings(); *row != NULL; row++)
        if (read_percentage(word, (*row)->name, contender) || ((*row)->reduces && g_str_equal(word, (*row)->name))) {
            contender->ordering = *row;
            return TRUE;
        }
    for (char **ordering = plan->orderings; ordering != NULL && *ordering != NULL; ordering++) {
        g_autofree char *stem = stem_of(*ordering);
        if (is_program(*ordering) && read_percentage(word, stem, contender)) {
            contender->program = g_strdup(*ordering);
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean refuse(const char *word, gboolean orders, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const RtsTechnique *const *row = rts_techniques(); !orders && *row != NULL; row++)
        if (!(*row)->takes_percentage)
            g_strv_builder_add(builder, (*row)->name);
    for (const RtsOrdering *const *row = rts_orderings(); *row != NULL; row++) {
        g_autofree char *example = g_strconcat((*row)->name, orders || (*row)->reduces ? "" : "25", NULL);
        g_strv_builder_add(builder, example);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *hint = rts_text_suggest(word, (const char *const *)names);
    return rts_fail(error, RTS_ERROR_INPUT, "unknown %s '%s'%s", orders ? "ordering" : "technique", word,
                    strchr(word, '.') != NULL ? "; a program is written with a '/', as in ./mine.py" : hint);
}

static gboolean find(const RtsPlan *plan, const char *word, RtsContender *contender, GError **error)
{
    if (is_program(word)) {
        contender->program = g_strdup(word);
        return TRUE;
    }
    if (contender->orders) {
        contender->ordering = rts_ordering_find(word);
        return contender->ordering != NULL || refuse(word, TRUE, error);
    }
    /* randomN is a technique, which is quicker than the ordering, but cannot count time. */
    const RtsTechnique *technique = rts_technique_find(word, NULL);
    if ((technique == NULL || (plan->budget_in_time && technique->takes_percentage)) &&
        find_part_of_order(plan, word, contender))
        return TRUE;
    contender->technique = technique;
    return technique != NULL || refuse(word, FALSE, error);
}

static RtsContender *contender_new(const RtsPlan *plan, const char *word, gboolean orders, GError **error)
{
    g_autoptr(RtsContender) c = g_new(RtsContender, 1);
    *c = (RtsContender){.name = is_program(word) ? stem_of(word) : g_strdup(word), .orders = orders, .percentage = -1};
    if (!find(plan, word, c, error))
        return NULL;
    const RtsTechnique *technique = c->technique;
    const RtsOrdering *ordering = c->ordering;
    const char *summary = technique != NULL  ? technique->summary
                          : ordering != NULL ? ordering->summary
                                             : "a program of this experiment's own";
    c->summary = c->percentage >= 0 ? g_strdup_printf("the first %d%% of the suite%s, in this order: %s", c->percentage,
                                                      plan->budget_in_time ? "'s time" : "", summary)
                                    : g_strdup(summary);
    c->needs = technique != NULL ? technique->needs : ordering != NULL ? ordering->needs : RTS_PROFILE_EDGES;
    c->knows_change = technique != NULL ? technique->analyse != NULL : ordering == NULL || ordering->knows_change;
    c->safe = (technique != NULL && technique->safe) ||
              (plan->safe_techniques != NULL && g_strv_contains((const char *const *)plan->safe_techniques, c->name));
    c->by_chance =
        !c->knows_change && c->needs == 0 && (technique == NULL || technique->takes_percentage || technique->safe);
    c->identity = rts_hash_number(rts_hash_number(0, c->percentage >= 0 && plan->budget_in_time), (guint)c->safe);
    if (c->program == NULL)
        return g_steal_pointer(&c);
    g_autoptr(GBytes) text = rts_file_read(c->program, error);
    if (text == NULL)
        return NULL;
    c->identity = rts_hash_bytes(c->identity, g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    return g_steal_pointer(&c);
}

static gboolean check_program(const char *path, GError **error)
{
    g_autofree char *stem = stem_of(path);
    RtsContender namesake = {0};
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return rts_fail(error, RTS_ERROR_INPUT, "there is no program %s", path);
    if (!g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
        return rts_fail(error, RTS_ERROR_INPUT,
                        "%s is not executable; run 'chmod +x' on it, and start a script with '#!'", path);
    if (rts_technique_find(stem, NULL) != NULL || rts_ordering_find(stem) != NULL ||
        find_part_of_order(&(RtsPlan){0}, stem, &namesake))
        return rts_fail(error, RTS_ERROR_INPUT, "rtslab has a '%s' of its own; give %s another name", stem, path);
    return TRUE;
}

char *rts_contender_spell(const RtsPlan *plan, const char *word, gboolean orders, const char *folder, GError **error)
{
    g_autofree char *spelt = is_program(word) ? g_canonicalize_filename(word, folder) : rts_parameters_spell(word);
    if (is_program(spelt) && !check_program(spelt, error))
        return NULL;
    g_autoptr(RtsContender) contender = contender_new(plan, spelt, orders, error);
    return contender != NULL ? g_steal_pointer(&spelt) : NULL;
}

static gboolean add_all(GPtrArray *contenders, const RtsPlan *plan, gboolean orders, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **word = orders ? plan->orderings : plan->techniques; word != NULL && *word != NULL; word++) {
        RtsContender *contender = contender_new(plan, *word, orders, error);
        if (contender == NULL)
            return FALSE;
        g_ptr_array_add(contenders, contender);
        if (!g_hash_table_add(names, contender->name))
            return rts_fail(error, RTS_ERROR_INPUT, "two %s are named '%s'", orders ? "orderings" : "techniques",
                            contender->name);
    }
    for (char **name = plan->safe_techniques; !orders && name != NULL && *name != NULL; name++)
        if (!g_hash_table_contains(names, *name))
            return rts_fail(error, RTS_ERROR_INPUT,
                            "safe-techniques names '%s', which is not among the techniques' names", *name);
    return TRUE;
}

GPtrArray *rts_contenders_new(const RtsPlan *plan, GError **error)
{
    g_autoptr(GPtrArray) contenders = g_ptr_array_new_with_free_func((GDestroyNotify)contender_free);
    return add_all(contenders, plan, FALSE, error) && add_all(contenders, plan, TRUE, error)
               ? g_steal_pointer(&contenders)
               : NULL;
}
