#include "tests/support/subjects.h"

#include "core/error.h"

void write_files(const char *folder, const char *const *files)
{
    for (; *files != NULL; files += 2)
        write_file(folder, files[0], files[1]);
}

RtsScratch *scratch_with(const char *const *files)
{
    RtsScratch *folder = scratch_new();
    write_files(folder, files);
    return folder;
}

Built built_in(RtsScratch *folder)
{
    g_autofree char *pool = g_build_filename(folder, "pool.txt", NULL);
    if (!g_file_test(pool, G_FILE_TEST_EXISTS))
        write_file(folder, "pool.txt", "$PROGRAM\n");
    g_autoptr(GError) error = NULL;
    RtsSubject *subject = rts_subject_open(folder, &error);
    assert_no_error(error);
    RtsBuilder *builder = rts_builder_new(subject, RTS_JOBS(2), &error);
    assert_no_error(error);
    return (Built){folder, subject, builder, rts_builder_base(builder)};
}

void built_clear(Built *built)
{
    rts_builder_free(built->builder);
    rts_subject_free(built->subject);
    rts_scratch_free(built->folder);
}

static RtsBuild *try_version(Built *built, const char *word, GError **error)
{
    const RtsVariant *variant = rts_subject_find_variant(built->subject, word, error);
    assert_no_error(*error);
    return rts_builder_build(built->builder, variant, error);
}

RtsBuild *build_version(Built *built, const char *word)
{
    g_autoptr(GError) error = NULL;
    RtsBuild *build = try_version(built, word, &error);
    assert_no_error(error);
    return build;
}

char *build_failure(Built *built, const char *word)
{
    g_autoptr(GError) error = NULL;
    assert_null(try_version(built, word, &error));
    assert_true(g_error_matches(error, RTS_ERROR, RTS_ERROR_BUILD));
    return g_strdup(error->message);
}

void assert_build_prints(const RtsBuild *build, const char *expected)
{
    g_autofree char *output = output_in(build->folder, RTS_WORDS(build->program));
    assert_string_equal(output, expected);
}

static const RtsUnit *find_unit(const RtsBuild *build, const char *name)
{
    for (guint i = 0; i < build->units->len; i++)
        if (g_str_equal(((const RtsUnit *)build->units->pdata[i])->name, name))
            return build->units->pdata[i];
    return NULL;
}

const RtsBuiltFile *find_file(const RtsBuild *build, const char *path)
{
    for (guint i = 0; i < build->files->len; i++)
        if (g_str_equal(((const RtsBuiltFile *)build->files->pdata[i])->path, path))
            return build->files->pdata[i];
    return NULL;
}

void assert_differences(const RtsBuild *base, const RtsBuild *version, const char *expected)
{
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < version->units->len; i++) {
        const RtsUnit *unit = version->units->pdata[i], *old = find_unit(base, unit->name);
        if (old == NULL || !g_bytes_equal(old->text, unit->text) || old->flags != unit->flags)
            g_string_append_printf(found, "%s ", unit->name);
        else
            assert_ptr_equal(old->text, unit->text);
    }
    for (guint i = 0; i < version->files->len; i++) {
        const RtsBuiltFile *file = version->files->pdata[i], *old = find_file(base, file->path);
        const gboolean is_loadable = file->units != NULL || file->content != 0; /* or a folder */
        if (is_loadable && old != NULL && old->outline != file->outline)
            g_string_append_printf(found, "[%s] ", file->path);
    }
    assert_string_equal(found->str, expected);
}

const char *const words_project[] = {
    "p/Makefile",
    "p: main.o lib.o\n\t$(CC) $^ -o $@\n",
    "p/main.c",
    ("#include <stdio.h>\nint a(void), b(void), c(void);\n"
     "int main(int n, char **w) { return printf(\"%d\", *w[1] == 'a' ? a() : *w[1] == 'b' ? b() : c()) < 0; }\n"),
    "p/lib.c",
    "int a(void)\n{\n    return 1;\n}\n\nint b(void)\n{\n    return 2;\n}\n\nint c(void)\n{\n    return 3;\n}\n",
    "p/words",
    "a\nb\n",
    NULL,
};
