#include "core/record.h"

#include <math.h>

#include "core/profile.h"

RtsVersionOrigin rts_version_origin_copy(const RtsVersionOrigin *origin)
{
    return (RtsVersionOrigin){g_strdup(origin->kind), g_strdup(origin->mutation_operator), g_strdup(origin->file),
                              origin->line, g_strdup(origin->commit)};
}

void rts_version_origin_clear(RtsVersionOrigin *origin)
{
    g_free(origin->kind);
    g_free(origin->mutation_operator);
    g_free(origin->file);
    g_free(origin->commit);
    *origin = (RtsVersionOrigin){0};
}

void rts_rerun_free(RtsRerun *rerun)
{
    g_free(rerun->folder);
    g_free(rerun->test);
    g_free(rerun->filter);
    g_strfreev(rerun->setups);
    g_free(rerun);
}

static void listed_test_clear(gpointer data)
{
    RtsListedTest *test = data;
    g_free(test->name);
    g_clear_pointer(&test->rerun, rts_rerun_free);
}

GArray *rts_listed_tests_new(void)
{
    GArray *tests = g_array_new(FALSE, FALSE, sizeof(RtsListedTest));
    g_array_set_clear_func(tests, listed_test_clear);
    return tests;
}

RtsVersion *rts_version_new(const char *name)
{
    RtsVersion *version = g_new0(RtsVersion, 1);
    version->name = g_strdup(name);
    version->faults = g_new0(char *, 1);
    version->symptoms = g_byte_array_new();
    version->build_seconds = (double)NAN;
    return version;
}

void rts_version_free(RtsVersion *version)
{
    g_free(version->name);
    if (version->as_base == NULL)
        g_clear_pointer(&version->program, rts_program_free);
    g_free(version->failure);
    rts_test_set_free(version->revealing);
    rts_test_set_free(version->skipped);
    g_strfreev(version->faults);
    g_strfreev(version->uncompiled);
    g_clear_pointer(&version->tests, g_array_unref);
    g_byte_array_unref(version->symptoms);
    rts_version_origin_clear(&version->origin);
    g_clear_pointer(&version->dependencies, g_bytes_unref);
    g_free(version->parent);
    g_clear_pointer(&version->as_base, rts_record_free);
    g_free(version);
}

void rts_version_leave_out_flaky(RtsVersion *version, const RtsTestSet *flaky)
{
    guint count = 0, kept = 0;
    g_autofree guint *tests = rts_test_set_members(version->revealing, &count);
    for (guint i = 0; i < version->symptoms->len; i++)
        if (!rts_test_set_contains(flaky, tests[i]))
            version->symptoms->data[kept++] = version->symptoms->data[i];
    g_byte_array_set_size(version->symptoms, kept);
    rts_test_set_remove_all(version->revealing, flaky);
}

RtsRecord *rts_record_new(const char *name, guint pool_size)
{
    RtsRecord *record = g_new0(RtsRecord, 1);
    record->name = g_strdup(name);
    record->pool_size = pool_size;
    record->groups = g_ptr_array_new_with_free_func(g_free);
    record->flaky = rts_test_set_new(pool_size);
    record->timed_out = rts_test_set_new(pool_size);
    record->failing = rts_test_set_new(pool_size);
    record->test_names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(record->test_names, (int)pool_size);
    record->test_hashes = g_new0(RtsHash, pool_size);
    record->build_seconds = (double)NAN;
    record->test_seconds = g_new0(double, pool_size);
    record->versions = g_ptr_array_new_with_free_func((GDestroyNotify)rts_version_free);
    return record;
}

void rts_origin_clear(RtsOrigin *origin)
{
    g_free(origin->rtslab);
    g_free(origin->compiler);
    g_free(origin->libclang);
    g_free(origin->flags);
    g_free(origin->machine);
    g_free(origin->note);
}

void rts_record_free(RtsRecord *record)
{
    g_free(record->name);
    rts_origin_clear(&record->origin);
    g_ptr_array_unref(record->groups);
    rts_test_set_free(record->flaky);
    rts_test_set_free(record->timed_out);
    rts_test_set_free(record->failing);
    g_ptr_array_unref(record->test_names);
    g_free(record->test_hashes);
    g_free(record->test_seconds);
    g_clear_pointer(&record->outcomes, g_bytes_unref);
    g_clear_pointer(&record->dependencies, g_bytes_unref);
    g_clear_pointer(&record->base, rts_program_free);
    g_clear_pointer(&record->profile, rts_profile_free);
    g_ptr_array_unref(record->versions);
    g_free(record);
}

const char *rts_symptom_name(RtsSymptom symptom)
{
    static const char *const names[RTS_SYMPTOMS] = {NULL, "output", "status", "crash", "timeout", "timeout", "crash"};
    return names[symptom];
}

guint *rts_version_counterparts(const RtsRecord *record, const RtsVersion *version)
{
    const GArray *own = version->tests;
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; own != NULL && i < record->pool_size; i++)
        if (record->test_names->pdata[i] != NULL)
            g_hash_table_insert(numbers, record->test_names->pdata[i], GUINT_TO_POINTER(i + 1));
    const guint count = own != NULL ? own->len : record->pool_size;
    guint *counterparts = g_new(guint, count + 1);
    for (guint i = 0; i < count; i++) {
        const guint number =
            own != NULL ? GPOINTER_TO_UINT(g_hash_table_lookup(numbers, g_array_index(own, RtsListedTest, i).name))
                        : i + 1;
        counterparts[i] = number > 0 ? number - 1 : record->pool_size;
    }
    return counterparts;
}

RtsTestSet *rts_version_own_tests(const RtsRecord *record, const RtsVersion *version, const RtsTestSet *selected,
                                  RtsTestSet **added)
{
    const GArray *own = version->tests;
    g_autofree guint *counterparts = rts_version_counterparts(record, version);
    RtsTestSet *tests = rts_test_set_new(own != NULL ? own->len : record->pool_size);
    for (guint i = 0; own != NULL && i < own->len; i++)
        if (counterparts[i] == record->pool_size ||
            record->test_hashes[counterparts[i]] != g_array_index(own, RtsListedTest, i).hash)
            rts_test_set_add(tests, i);
    if (added != NULL)
        *added = rts_test_set_copy(tests);
    for (guint i = 0; i < tests->pool_size; i++)
        if (counterparts[i] < record->pool_size && rts_test_set_contains(selected, counterparts[i]))
            rts_test_set_add(tests, i);
    return tests;
}
