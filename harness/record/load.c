#include "harness/record/load.h"

#include "core/error.h"
#include "core/profile.h"
#include "core/text.h"
#include "harness/record/cache.h"
#include "harness/record/observe.h"

/* NULL for a subject that has sources. */
static char *stored_path(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, RTS_RECORD_FILE, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

gboolean rts_subject_is_stored(const char *folder)
{
    g_autofree char *path = stored_path(folder);
    return path != NULL;
}

RtsSubjectIdentity *rts_subject_identity_new(void)
{
    RtsSubjectIdentity *identity = g_new(RtsSubjectIdentity, 1);
    *identity = (RtsSubjectIdentity){0, 0, FALSE, g_ptr_array_new_with_free_func(g_free),
                                     g_array_new(FALSE, FALSE, sizeof(RtsHash))};
    return identity;
}

void rts_subject_identity_free(RtsSubjectIdentity *identity)
{
    g_ptr_array_unref(identity->names);
    g_array_unref(identity->identities);
    g_free(identity);
}

static gboolean identify_sources(const char *folder, RtsSubjectIdentity *identity, GError **error)
{
    g_autoptr(RtsSubject) subject = rts_subject_open(folder, error);
    RtsHash sources = 0, tests = 0;
    if (subject == NULL || !rts_subject_hash(subject, &sources, &tests, error))
        return FALSE;
    identity->pool_size = subject->pool != NULL ? subject->pool->tests->len : 0;
    identity->is_chain = subject->is_chain;
    identity->base = rts_hash_measuring(rts_hash_text(rts_hash_number(sources, tests), subject->note));
    for (guint i = 0; i < identity->pool_size; i++)
        identity->base = rts_hash_text(identity->base, ((const RtsTest *)subject->pool->tests->pdata[i])->name);
    for (guint i = 0; i < subject->variants->len; i++) {
        const RtsVariant *variant = subject->variants->pdata[i];
        RtsHash hash = 0;
        if (!rts_variant_hash(subject, variant, &hash, error))
            return FALSE;
        hash = rts_hash_text(hash, variant->origin.commit);
        if (subject->is_chain && i > 0)
            hash = rts_hash_number(hash, g_array_index(identity->identities, RtsHash, i - 1));
        g_ptr_array_add(identity->names, g_strdup(variant->name));
        g_array_append_val(identity->identities, hash);
    }
    return TRUE;
}

RtsSubjectIdentity *rts_subject_identify(const char *folder, GError **error)
{
    g_autoptr(RtsSubjectIdentity) identity = rts_subject_identity_new();
    g_autofree char *path = stored_path(folder);
    if (path == NULL)
        return identify_sources(folder, identity, error) ? g_steal_pointer(&identity) : NULL;
    g_autoptr(RtsStore) store = rts_store_open(path, RTS_STORE_READ, error);
    return store != NULL && rts_store_list(store, identity, error) ? g_steal_pointer(&identity) : NULL;
}

static gboolean check_parts(const char *path, const RtsRecord *record, RtsProfileParts wanted, GError **error)
{
    return !(wanted & ~record->profile->parts) ||
           rts_fail(error, RTS_ERROR_INPUT,
                    "%s lacks a profile that a technique needs; record it again with 'rtslab subject record'", path);
}

static gboolean check_word(const char *folder, GPtrArray *names, const char *word, GError **error)
{
    if (word == NULL || g_ptr_array_find_with_equal_func(names, word, g_str_equal, NULL))
        return TRUE;
    g_ptr_array_add(names, NULL);
    g_autofree char *hint = rts_text_suggest(word, (const char *const *)names->pdata);
    return rts_fail(error, RTS_ERROR_INPUT, "%s has no version '%s'%s", folder, word, hint);
}

RtsRecord *rts_stored_open(const char *folder, RtsProfileParts parts, RtsStore **store, RtsSubjectIdentity *listed,
                           GError **error)
{
    g_autofree char *path = g_build_filename(folder, RTS_RECORD_FILE, NULL);
    g_autofree char *whole = g_canonicalize_filename(folder, NULL), *name = g_path_get_basename(whole);
    g_autoptr(RtsRecord) record = NULL;
    *store = rts_store_open(path, RTS_STORE_READ, error);
    if (*store == NULL || !rts_store_list(*store, listed, error) ||
        !rts_store_read_base(*store, name, &record, error) || !check_parts(path, record, parts, error))
        return NULL;
    return g_steal_pointer(&record);
}

/* Loads the version `word` or, with none, those that the options want. */
static RtsRecord *load_stored(const char *folder, const char *word, const RtsLoadOptions *options, GError **error)
{
    g_autoptr(RtsStore) store = NULL;
    g_autoptr(RtsSubjectIdentity) listed = rts_subject_identity_new();
    g_autoptr(RtsRecord) record = rts_stored_open(folder, options->parts, &store, listed, error);
    if (record == NULL || !check_word(folder, listed->names, word, error))
        return NULL;
    for (guint i = 0; !listed->is_chain && i < listed->names->len; i++) {
        const char *key = listed->names->pdata[i];
        RtsVersion *version = NULL;
        if (word != NULL ? !g_str_equal(key, word)
                         : options->wants != NULL && !options->wants(key, i, listed->names->len, options->data))
            continue;
        if (!rts_store_read_version(store, record, key, &version, error))
            return NULL;
        g_ptr_array_add(record->versions, version);
    }
    return g_steal_pointer(&record);
}

static RtsRecord *load_live(const char *folder, const char *word, const RtsLoadOptions *options, GError **error)
{
    g_autoptr(RtsSubject) subject = rts_subject_open(folder, error);
    if (subject == NULL)
        return NULL;
    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    if (word != NULL) {
        const RtsVariant *variant = rts_subject_find_variant(subject, word, error);
        if (variant == NULL)
            return NULL;
        g_ptr_array_add(variants, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(variant)));
    }
    for (guint i = 0; word == NULL && !subject->is_chain && i < subject->variants->len; i++) {
        RtsVariant *variant = subject->variants->pdata[i];
        if (options->wants == NULL || options->wants(variant->name, i, subject->variants->len, options->data))
            g_ptr_array_add(variants, variant);
    }
    return rts_observe(subject, variants, word == NULL, options, error);
}

RtsRecord *rts_record_load_version(const char *folder, const char *word, const RtsLoadOptions *options, GError **error)
{
    return (rts_subject_is_stored(folder) ? load_stored : load_live)(folder, word, options, error);
}

RtsRecord *rts_record_load(const char *folder, const RtsLoadOptions *options, GError **error)
{
    return rts_record_load_version(folder, NULL, options, error);
}

gboolean rts_record_save(const RtsRecord *record, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, RTS_RECORD_FILE, NULL);
    g_autoptr(RtsStore) store = rts_store_open(path, RTS_STORE_ARCHIVE, error);
    gboolean saved = store != NULL && rts_store_write_base(store, record, error);
    for (guint i = 0; saved && i < record->versions->len; i++) {
        const RtsVersion *version = record->versions->pdata[i];
        saved = rts_store_write_version(store, record, version->name, version, error);
    }
    return saved;
}
