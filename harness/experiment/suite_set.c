#include "harness/experiment/suite_set.h"

#include "core/error.h"
#include "harness/subject/subject.h"
#include "suites/generator.h"
#include "suites/prediction.h"

enum { FEW_SUITES = 100 };

double rts_tests_sum(const RtsTestSet *tests, const double *values)
{
    double sum = 0;
    for (guint i = 0; i < tests->word_count; i++)
        for (guint64 word = tests->words[i]; word != 0; word &= word - 1)
            sum += values[i * 64 + (guint)__builtin_ctzll(word)];
    return sum;
}

/* Returns the subject's suites of a kind, which `made` keeps by name, since random suites follow coverage suites. */
static GPtrArray *find_suites(const RtsSubjectWork *work, const RtsRecord *record, const char *kind, GHashTable *made,
                              GError **error)
{
    GPtrArray *suites = g_hash_table_lookup(made, kind);
    if (suites != NULL)
        return suites;
    g_autofree char *given = rts_given_suites_folder(work->folder, kind);
    if (given != NULL) {
        suites = rts_given_suites_read(work->folder, kind, record->pool_size, error);
        if (suites == NULL)
            return NULL;
        g_ptr_array_set_size(suites, (int)MIN(suites->len, work->plan->suites));
    } else {
        const RtsSuiteGenerator *generator = rts_suite_generator_find(kind);
        RtsSuiteSource source = {.pool_size = record->pool_size, .profile = record->profile, .groups = record->groups};
        if (generator->follows_coverage) {
            source.coverage = find_suites(work, record, RTS_COVERAGE_KIND, made, error);
            if (source.coverage == NULL)
                return NULL;
        }
        suites = rts_suites_generate(generator, &source, work->plan->suites, work->plan->seed, work->name);
    }
    g_hash_table_insert(made, g_strdup(kind), suites);
    return suites;
}

void rts_suite_set_free(gpointer data)
{
    RtsSuiteSet *set = data;
    for (guint i = 0; i < set->count; i++)
        g_free(GSIZE_TO_POINTER(GPOINTER_TO_SIZE(set->suites[i].members)));
    g_free(set->suites);
    g_free(set->test_seconds);
    g_free(set->suite_seconds);
    g_ptr_array_unref(set->row.tests);
    g_free(set);
}

RtsSuiteSet *rts_suite_set_new(const RtsRecord *record, const char *kind, GPtrArray *tests)
{
    RtsSuiteSet *set = g_new(RtsSuiteSet, 1);
    *set = (RtsSuiteSet){.row.kind = kind,
                         .row.tests = g_ptr_array_ref(tests),
                         .suites = g_new0(RtsSuite, tests->len),
                         .count = tests->len,
                         .suite_seconds = g_new0(double, tests->len),
                         .test_seconds = g_new0(double, record->pool_size),
                         .row.predicted_size = rts_predict_safe_size(record->profile, tests)};
    for (guint i = 0; i < set->count; i++) {
        RtsSuite *suite = &set->suites[i];
        suite->tests = tests->pdata[i];
        suite->members = rts_test_set_members(suite->tests, &suite->size);
        set->row.content =
            rts_hash_bytes(set->row.content, suite->tests->words, rts_test_set_byte_count(record->pool_size));
        for (guint j = 0; j < suite->size; j++) {
            set->test_seconds[suite->members[j]]++;
            set->suite_seconds[i] += record->test_seconds[suite->members[j]];
        }
    }
    for (guint test = 0; test < record->pool_size; test++) {
        set->test_seconds[test] *= record->test_seconds[test] / set->count;
        set->seconds += set->test_seconds[test];
    }
    return set;
}

static gboolean check_sizes(const RtsSuiteSet *set, GError **error)
{
    for (guint i = 0; i < set->count; i++)
        if (set->suites[i].size == 0)
            return rts_fail(error, RTS_ERROR_INPUT, "%s suite %u is empty%s", set->row.kind, i + 1,
                            set->row.given ? "" : ", as no test covers any of the program");
    return set->count > 0 || rts_fail(error, RTS_ERROR_INPUT, "there is no %s suite", set->row.kind);
}

GPtrArray *rts_suite_sets_make(const RtsSubjectWork *work, const RtsRecord *record, GError **error)
{
    g_autoptr(GHashTable) made =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func(rts_suite_set_free);
    for (guint i = 0; work->plan->kinds[i] != NULL; i++) {
        const char *kind = work->plan->kinds[i];
        if (work->kinds[i] == 0)
            continue;
        GPtrArray *tests = find_suites(work, record, kind, made, error);
        if (tests == NULL)
            return NULL;
        g_autofree char *given = rts_given_suites_folder(work->folder, kind);
        RtsSuiteSet *set = rts_suite_set_new(record, kind, tests);
        set->row.identity = work->kinds[i];
        set->row.given = given != NULL;
        set->is_scarce = given != NULL ? set->count < FEW_SUITES : g_str_equal(kind, RTS_POOL_KIND);
        g_ptr_array_add(sets, set);
        if (!check_sizes(set, error))
            return NULL;
    }
    return g_steal_pointer(&sets);
}
