#include "harness/authoring/check.h"

#include <stdio.h>

#include "core/error.h"
#include "core/profile.h"
#include "harness/record/chain.h"
#include "harness/record/troubles.h"
#include "harness/subject/subject.h"
#include "techniques/findings.h"

enum { MOST_LISTED = 30 };

static GPtrArray *list_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

static void print_list(const char *title, const GPtrArray *items, const char *meaning)
{
    if (items->len == 0) {
        printf("%s: none\n", title);
        return;
    }
    printf("%s: %u (%s)\n", title, items->len, meaning);
    for (guint i = 0; i < MIN(items->len, MOST_LISTED); i++)
        printf("  %s\n", (const char *)items->pdata[i]);
    if (items->len > MOST_LISTED)
        printf("  and %u more\n", items->len - MOST_LISTED);
}

/* A stored record has no pool to take lines from. */
static void print_tests(const RtsRecord *record, const RtsTrouble *trouble, const RtsPool *pool)
{
    g_autoptr(GPtrArray) items = list_new();
    const RtsTestSet *tests = trouble->tests;
    for (guint t = rts_test_set_next(tests, 0); t < tests->pool_size; t = rts_test_set_next(tests, t + 1)) {
        const RtsTest *test = pool != NULL && t < pool->tests->len ? pool->tests->pdata[t] : NULL;
        g_autofree char *name = rts_test_describe(record, t);
        g_ptr_array_add(items, test != NULL ? g_strdup_printf("%s, pool.txt:%u", name, test->line) : g_strdup(name));
    }
    g_autofree char *title = g_strconcat("Tests that ", trouble->what, NULL);
    print_list(title, items, trouble->consequence);
}

static char *place_of(const RtsFunction *function)
{
    return g_strdup_printf("%s (%s:%u)", function->name, function->file, function->line);
}

static void print_share(const char *what, guint part, guint whole)
{
    printf("%u of %u %s (%.1f%%)", part, whole, what, whole > 0 ? 100.0 * part / whole : 0.0);
}

/* A stored record has no subject to tell test code by. */
static gboolean is_product(const RtsSubject *subject, const RtsFunction *function)
{
    return subject == NULL || !rts_subject_is_test_code(subject, function->file);
}

/* A header's function has a copy in each unit. It counts once, and is reached if any copy is. */
static guint list_functions(const RtsRecord *record, const RtsSubject *subject, GPtrArray *unparsed,
                            GPtrArray *unreached)
{
    g_autoptr(GHashTable) reached = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < record->base->functions->len; i++) {
        const RtsFunction *function = RTS_FUNCTION(record->base, i);
        if (rts_test_set_count(rts_profile_took(record->profile, function, RTS_ENTRY_EDGE)) > 0)
            g_hash_table_add(reached, place_of(function));
    }
    for (guint i = 0; i < record->base->functions->len; i++) {
        const RtsFunction *function = RTS_FUNCTION(record->base, i);
        g_autofree char *place = place_of(function);
        if (!is_product(subject, function) || !g_hash_table_add(seen, g_strdup(place)))
            continue;
        if (rts_graph_is_opaque(function->graph))
            g_ptr_array_add(unparsed, g_strdup(place));
        if (!g_hash_table_contains(reached, place))
            g_ptr_array_add(unreached, g_strdup(place));
    }
    return g_hash_table_size(seen);
}

static void print_functions(const RtsRecord *record, const RtsSubject *subject)
{
    g_autoptr(GPtrArray) unparsed = list_new(), unreached = list_new();
    const guint count = list_functions(record, subject, unparsed, unreached);
    g_autoptr(GHashTable) all = g_hash_table_new(NULL, NULL), taken = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < record->base->functions->len; i++) {
        const RtsFunction *function = RTS_FUNCTION(record->base, i);
        const guint edges = is_product(subject, function) ? function->graph->edges->len : 0;
        const RtsHash copies = rts_hash_text(rts_hash_number(function->text, function->line), function->file);
        for (guint edge = 0; edge < edges; edge++) {
            g_hash_table_add(all, RTS_HASH_KEY(rts_hash_number(copies, edge)));
            if (rts_test_set_count(rts_profile_took(record->profile, function, edge)) > 0)
                g_hash_table_add(taken, RTS_HASH_KEY(rts_hash_number(copies, edge)));
        }
    }
    fputs("Coverage of the pool: ", stdout);
    print_share("edges", g_hash_table_size(taken), g_hash_table_size(all));
    fputs(", ", stdout);
    print_share("functions", count - unreached->len, count);
    fputs("\n", stdout);
    print_list("Functions that no test reaches", unreached, "no fault in them can be revealed");
    print_list("Functions that did not parse", unparsed, "each is one node, so any change selects all its tests");
}

/* Whether each unit has the same tokens, and no test touches a file that differs. */
static gboolean equals_base(const RtsRecord *record, const RtsVersion *version)
{
    const RtsChange change = {record->base, version->program, record->profile, record->pool_size};
    g_autoptr(GPtrArray) units = rts_changed_ambients(&change, RTS_AMBIENT_UNIT);
    g_autoptr(RtsFindings) findings = rts_findings_new(NULL, record->pool_size);
    rts_findings_add_ambients(findings, &change);
    return version->functions_modified == 0 && units->len == 0 && rts_test_set_count(findings->tests) == 0;
}

static void print_versions(const RtsRecord *record)
{
    g_autoptr(GPtrArray) equal = list_new(), unrevealed = list_new(), obvious = list_new();
    const guint not_flaky = record->pool_size - rts_test_set_count(record->flaky);
    for (guint i = 0; i < record->versions->len; i++) {
        const RtsVersion *version = record->versions->pdata[i];
        const guint revealing = rts_test_set_count(version->revealing);
        if (revealing == 0 && equals_base(record, version))
            g_ptr_array_add(equal, g_strdup(version->name));
        else if (revealing == 0)
            g_ptr_array_add(unrevealed, g_strdup(version->name));
        if (revealing > 1 && revealing == not_flaky)
            g_ptr_array_add(obvious, g_strdup(version->name));
    }
    print_list("Versions that equal the base", equal, "they differ at most in comments, layout or unused files");
    print_list("Other versions that no test reveals", unrevealed, "every technique is fully effective on them");
    print_list("Versions that every test reveals", obvious, "any selection finds them");
}

/* A commit that does not build is stepped over in experiments, so it is no error here. */
static gboolean print_commits(RtsChain *chain, GError **error)
{
    g_autoptr(GPtrArray) unbuilt = list_new(), revealed = list_new();
    while (rts_chain_step(chain, error)) {
        const RtsVersion *commit = rts_chain_commit(chain);
        if (commit == NULL) {
            print_list("Commits that change how a test ends or what it prints", revealed, "only these can be missed");
            print_list("Commits that do not build", unbuilt, "the next is set against the last that builds");
            return TRUE;
        }
        if (commit->failure != NULL)
            g_ptr_array_add(unbuilt, g_strdup_printf("%s: %s", commit->name, commit->failure));
        else if (rts_test_set_count(commit->revealing) > 0)
            g_ptr_array_add(revealed, g_strdup(commit->name));
    }
    return FALSE;
}

gboolean rts_subject_check(const char *folder, guint jobs, GError **error)
{
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);
    const RtsLoadOptions options = {.jobs = RTS_JOBS(jobs), .parts = RTS_PROFILE_EDGES, .failures = failures};
    g_autoptr(RtsSubjectIdentity) identity = rts_subject_identify(folder, error);
    const gboolean is_chain = identity != NULL && identity->is_chain;
    g_autoptr(RtsChain) chain = is_chain ? rts_chain_open(folder, 0, &options, error) : NULL;
    g_autoptr(RtsRecord) loaded = identity != NULL && !is_chain ? rts_record_load(folder, &options, error) : NULL;
    const RtsRecord *record = chain != NULL ? rts_chain_record(chain) : loaded;
    if (record == NULL)
        return FALSE;
    g_autoptr(RtsSubject) subject = rts_subject_open(folder, NULL);
    const RtsPool *pool = subject != NULL ? subject->pool : NULL;
    printf("%s: %u functions, %u lines, %u tests, %u versions\n", record->name, record->functions, record->lines,
           record->pool_size, identity->names->len);
    print_functions(record, subject);
    g_autoptr(GArray) troubles = rts_troubles(record);
    for (guint i = 0; i < troubles->len; i++)
        print_tests(record, &g_array_index(troubles, RtsTrouble, i), pool);
    if (chain != NULL)
        return print_commits(chain, error);
    print_versions(record);
    printf(failures->len > 0 ? "Versions that do not build: %u\n" : "Versions that do not build: none\n",
           failures->len);
    for (guint i = 0; i < failures->len; i++)
        printf("%s\n", ((const GError *)failures->pdata[i])->message);
    fflush(stdout);
    return failures->len == 0 || rts_fail(error, RTS_ERROR_BUILD, "%s: not every version builds", record->name);
}
