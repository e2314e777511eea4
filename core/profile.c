#include "core/profile.h"

#include "core/text.h"

static void free_touches(gpointer data)
{
    RtsTouches *touches = data;
    rts_test_set_free(touches->touched);
    rts_test_set_free(touches->read);
    g_free(touches);
}

GHashTable *rts_touches_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_touches);
}

RtsTouches *rts_touches_at(GHashTable *touches, const char *path, guint pool_size)
{
    RtsTouches *entry = g_hash_table_lookup(touches, path);
    if (entry == NULL) {
        entry = g_new(RtsTouches, 1);
        *entry = (RtsTouches){rts_test_set_new(pool_size), rts_test_set_new(pool_size)};
        g_hash_table_insert(touches, g_strdup(path), entry);
    }
    return entry;
}

GPtrArray *rts_touches_paths(GHashTable *touches)
{
    GPtrArray *paths = g_ptr_array_new();
    GHashTableIter each;
    gpointer path = NULL;
    for (g_hash_table_iter_init(&each, touches); g_hash_table_iter_next(&each, &path, NULL);)
        g_ptr_array_add(paths, path);
    g_ptr_array_sort(paths, rts_text_compare_names);
    return paths;
}

RtsProfile *rts_profile_new(guint pool_size)
{
    RtsProfile *profile = g_new0(RtsProfile, 1);
    profile->edges = g_ptr_array_new();
    profile->pairs = g_array_new(FALSE, FALSE, sizeof(RtsFact));
    profile->values = g_array_new(FALSE, FALSE, sizeof(RtsFact));
    profile->sets = g_hash_table_new_full(rts_test_set_hash, rts_test_set_equal, g_free, NULL);
    profile->untraced = profile->unsure = profile->crashed = profile->unwatched =
        rts_profile_keep(profile, rts_test_set_new(pool_size));
    return profile;
}

void rts_profile_free(RtsProfile *profile)
{
    g_ptr_array_unref(profile->edges);
    g_array_unref(profile->pairs);
    g_array_unref(profile->values);
    g_clear_pointer(&profile->touches, g_hash_table_unref);
    g_hash_table_unref(profile->sets);
    g_free(profile);
}

RtsTestSet *rts_profile_keep(RtsProfile *profile, RtsTestSet *tests)
{
    RtsTestSet *kept = g_hash_table_lookup(profile->sets, tests);
    if (kept == NULL) {
        g_hash_table_add(profile->sets, tests);
        return tests;
    }
    rts_test_set_free(tests);
    return kept;
}

RtsTestSet *rts_profile_unite(RtsProfile *profile, const RtsTestSet *a, const RtsTestSet *b)
{
    RtsTestSet *both = rts_test_set_copy(a);
    rts_test_set_add_all(both, b);
    return rts_profile_keep(profile, both);
}

static int compare_facts(gconstpointer left, gconstpointer right)
{
    const RtsFact *a = left, *b = right;
    if (a->site != b->site)
        return a->site < b->site ? -1 : 1;
    return (a->detail > b->detail) - (a->detail < b->detail);
}

void rts_profile_sort_facts(RtsProfile *profile, GArray *facts)
{
    g_array_sort(facts, compare_facts);
    guint kept = 0;
    for (guint i = 0; i < facts->len; i++) {
        const RtsFact *fact = &g_array_index(facts, RtsFact, i);
        RtsFact *last = kept > 0 ? &g_array_index(facts, RtsFact, kept - 1) : NULL;
        if (last != NULL && compare_facts(last, fact) == 0)
            last->tests = rts_profile_unite(profile, last->tests, fact->tests);
        else
            g_array_index(facts, RtsFact, kept++) = *fact;
    }
    g_array_set_size(facts, kept);
}

void rts_profile_add_touching(const RtsProfile *profile, const char *path, gboolean read, RtsTestSet *tests)
{
    if (profile->touches == NULL || *path == '\0') {
        rts_test_set_fill(tests);
        return;
    }
    const RtsTouches *touches = g_hash_table_lookup(profile->touches, path);
    if (touches != NULL)
        rts_test_set_add_all(tests, read ? touches->read : touches->touched);
}

guint rts_profile_edge_count(const RtsProfile *profile)
{
    return profile->edges->len;
}

const RtsTestSet *rts_profile_edge_tests(const RtsProfile *profile, guint edge)
{
    return profile->edges->pdata[edge];
}

const RtsTestSet *rts_profile_took(const RtsProfile *profile, const RtsFunction *function, guint edge)
{
    return rts_profile_edge_tests(profile, function->first_edge + edge);
}

const RtsFact *rts_facts_at(const GArray *facts, guint site, guint *count)
{
    guint low = 0, high = facts->len;
    while (low < high) {
        const guint middle = (low + high) / 2;
        if (g_array_index(facts, RtsFact, middle).site < site)
            low = middle + 1;
        else
            high = middle;
    }
    for (*count = 0; low + *count < facts->len && g_array_index(facts, RtsFact, low + *count).site == site;)
        ++*count;
    return *count > 0 ? &g_array_index(facts, RtsFact, low) : NULL;
}
