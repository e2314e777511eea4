#include "harness/subject/settings.h"

#include <string.h>

#include "core/error.h"
#include "core/ini.h"
#include "core/text.h"
#include "core/tool.h"
#include "harness/subject/hold.h"
#include "harness/subject/variant.h"

const char *const *rts_runner_names(void)
{
    static const char *const names[] = {"none", "ctest", "meson", "automake", "make", NULL};
    return names;
}

/* Takes the value, which counts unless it is empty. */
static void replace_text(char **text, char *typed)
{
    g_autofree char *value = typed;
    if (*value != '\0') {
        g_free(*text);
        *text = g_steal_pointer(&value);
    }
}

static gboolean stays_inside(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, "/\n");
    return g_str_has_prefix(whole, "/\n/");
}

static gboolean read_revisions(const RtsIni *ini, const char *section, RtsSubject *subject, GError **error)
{
    g_autofree char *base = rts_ini_text(ini, section, "base", NULL);
    g_auto(GStrv) revisions = rts_ini_list(ini, section, "revisions", "");
    g_autoptr(GError) cause = NULL;
    g_autofree char *commits = rts_ini_text(ini, section, "commits", NULL);
    subject->is_chain = commits != NULL;
    if (commits != NULL && (base != NULL || revisions[0] != NULL))
        return rts_ini_fail(ini, section, "commits", error, "'commits' takes the place of 'base' and 'revisions'");
    if ((commits != NULL || base != NULL) && !g_file_test(subject->source, G_FILE_TEST_IS_DIR))
        return rts_ini_fail(ini, section, commits != NULL ? "commits" : "base", error,
                            "'source' must name the git repository, since there is no folder src");
    if (commits != NULL) {
        subject->base = rts_chain_find(subject->source, commits, subject->variants, &cause);
        return subject->base != NULL || rts_ini_fail(ini, section, "commits", error, "%s", cause->message);
    }
    if (base == NULL)
        return revisions[0] == NULL ||
               rts_ini_fail(ini, section, "revisions", error, "with 'revisions', 'base' must name a revision too");
    subject->base = rts_revision_find(subject->source, base, &cause);
    if (subject->base == NULL)
        return rts_ini_fail(ini, section, "base", error, "%s", cause->message);
    for (guint i = 0; revisions[i] != NULL; i++)
        if (!rts_revisions_add(subject->source, revisions[i], subject->variants, &cause))
            return rts_ini_fail(ini, section, "revisions", error, "%s", cause->message);
    return TRUE;
}

static gboolean read_source(const RtsIni *ini, const char *section, RtsSubject *subject, GError **error)
{
    g_autofree char *source = rts_ini_text(ini, section, "source", NULL);
    if (source != NULL) {
        g_free(subject->source);
        subject->source = g_build_filename(g_path_is_absolute(source) ? "" : subject->folder, source, NULL);
        if (!g_file_test(subject->source, G_FILE_TEST_IS_DIR))
            return rts_ini_fail(ini, section, "source", error, "no folder %s", subject->source);
    }
    g_autofree char *repository = rts_ini_text(ini, section, "repository", NULL);
    if (repository != NULL)
        subject->repository = g_build_filename(g_path_is_absolute(repository) ? "" : subject->folder, repository, NULL);
    return read_revisions(ini, section, subject, error);
}

static gboolean read_cflags(const RtsIni *ini, const char *section, RtsSubject *subject, GError **error)
{
    g_autofree char *text = rts_ini_verbatim(ini, section, "cflags", "");
    g_autoptr(GError) cause = NULL;
    if (*text == '\0')
        return TRUE;
    g_clear_pointer(&subject->cflags, g_strfreev);
    return g_shell_parse_argv(text, NULL, &subject->cflags, &cause) ||
           rts_ini_fail(ini, section, "cflags", error, "cflags: %s", cause->message);
}

static gboolean read_seconds(const RtsIni *ini, const char *section, const char *key, double *seconds, GError **error)
{
    enum { LONGEST = 86400 };
    g_autofree char *text = rts_ini_text(ini, section, key, NULL);
    if (text == NULL)
        return TRUE;
    char *end = NULL;
    *seconds = g_ascii_strtod(text, &end);
    return (*end == '\0' && *seconds > 0 && *seconds <= (double)LONGEST) ||
           rts_ini_fail(ini, section, key, error, "%s takes seconds, such as 2.5, up to %d; not '%s'", key, LONGEST,
                        text);
}

static gboolean read_runner(const RtsIni *ini, const char *section, RtsSubject *subject, GError **error)
{
    g_autofree char *name = rts_ini_text(ini, section, "tests", "none");
    replace_text(&subject->list_tests, rts_ini_verbatim(ini, section, "list-tests", ""));
    const char *const *names = rts_runner_names();
    while (names[subject->runner] != NULL && g_ascii_strcasecmp(names[subject->runner], name) != 0)
        subject->runner++;
    if (names[subject->runner] == NULL) {
        g_autofree char *hint = rts_text_suggest(name, names + 1);
        return rts_ini_fail(ini, section, "tests", error, "no runner is called '%s'%s", name, hint);
    }
    if (subject->runner != RTS_RUNNER_NONE && subject->list_tests != NULL)
        return rts_ini_fail(ini, section, "list-tests", error, "'tests' and 'list-tests' both give the pool; keep one");
    return subject->runner == RTS_RUNNER_NONE || subject->build != NULL ||
           rts_ini_fail(ini, section, "tests", error, "with 'tests', 'build' must give the command that builds them");
}

static gboolean read_oracle(const RtsIni *ini, const char *section, RtsSubject *subject, GError **error)
{
    RtsOracle *oracle = &subject->oracle;
    g_auto(GStrv) items =
        rts_ini_list(ini, section, "oracle", subject->runner != RTS_RUNNER_NONE ? "verdict" : "stdout, status");
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    if (items[0] == NULL)
        return rts_ini_fail(ini, section, "oracle", error, "the oracle compares nothing");
    oracle->stdout_text = oracle->status = FALSE;
    for (guint i = 0; items[i] != NULL; i++) {
        if (g_ascii_strcasecmp(items[i], "stdout") == 0) {
            oracle->stdout_text = TRUE;
        } else if (g_ascii_strcasecmp(items[i], "stderr") == 0) {
            oracle->stderr_text = TRUE;
        } else if (g_ascii_strcasecmp(items[i], "status") == 0) {
            oracle->status = TRUE;
        } else if (g_ascii_strcasecmp(items[i], "verdict") == 0) {
            oracle->verdict = TRUE;
            if (items[1] != NULL)
                return rts_ini_fail(ini, section, "oracle", error, "the oracle 'verdict' stands alone");
        } else if (g_ascii_strncasecmp(items[i], "file:", strlen("file:")) == 0) {
            const char *file = g_strstrip(items[i] + strlen("file:"));
            if (strstr(file, " #") != NULL || strstr(file, " ;") != NULL)
                return rts_ini_fail(ini, section, "oracle", error, "a comment needs a line of its own");
            if (!stays_inside(file))
                return rts_ini_fail(ini, section, "oracle", error, "file: takes a path in a test's working directory");
            g_strv_builder_add(files, file);
        } else {
            g_autofree char *hint =
                rts_text_suggest(items[i], RTS_WORDS("stdout", "stderr", "status", "file:NAME", "verdict"));
            return rts_ini_fail(ini, section, "oracle", error, "the oracle cannot compare '%s'%s", items[i], hint);
        }
    }
    g_strfreev(oracle->files);
    oracle->files = g_strv_builder_end(files);
    return TRUE;
}

/* `ignore` is from before tests were watched, and has no effect. */
static gboolean read_section(const RtsIni *ini, const char *section, RtsSubject *subject, GError **error)
{
    const char *const *keys = RTS_WORDS("build", "program", "cflags", "oracle", "compiler", "description", "time-limit",
                                        "version-time-limit", "build-time-limit", "ignore", "source", "base",
                                        "revisions", "commits", "repository", "tests", "list-tests", "test-code");
    if (!rts_ini_check_keys(ini, section, keys, error))
        return FALSE;
    replace_text(&subject->note, rts_ini_verbatim(ini, section, "description", ""));
    replace_text(&subject->compiler, rts_ini_text(ini, section, "compiler", ""));
    replace_text(&subject->build, rts_ini_verbatim(ini, section, "build", ""));
    replace_text(&subject->program, rts_ini_text(ini, section, "program", ""));
    g_autofree char *test_code = rts_ini_verbatim(ini, section, "test-code", NULL);
    subject->test_code = test_code != NULL ? rts_ini_list(ini, section, "test-code", "") : NULL;
    if (!read_runner(ini, section, subject, error))
        return FALSE;
    if (subject->program != NULL && !stays_inside(subject->program))
        return rts_ini_fail(ini, section, "program", error, "program takes a path within the sources");
    if (subject->build != NULL && subject->program == NULL && subject->runner == RTS_RUNNER_NONE)
        return rts_ini_fail(ini, section, "build", error, "with 'build', 'program' must name the file that it makes");
    return read_source(ini, section, subject, error) &&
           read_seconds(ini, section, "time-limit", &subject->time_limit, error) &&
           read_seconds(ini, section, "version-time-limit", &subject->version_time_limit, error) &&
           read_seconds(ini, section, "build-time-limit", &subject->build_time_limit, error) &&
           read_cflags(ini, section, subject, error) && read_oracle(ini, section, subject, error);
}

static gboolean read_file(const char *path, RtsSubject *subject, GError **error)
{
    g_autoptr(RtsIni) ini = rts_ini_read(path, error);
    if (ini == NULL)
        return FALSE;
    g_auto(GStrv) sections = rts_ini_sections(ini);
    for (guint i = 0; sections[i] != NULL; i++)
        if (i > 0 || g_ascii_strcasecmp(sections[i], "subject") != 0)
            return rts_ini_fail(ini, sections[i], NULL, error, "[%s]: this file has one section, [subject]",
                                sections[i]);
    return sections[0] == NULL || read_section(ini, sections[0], subject, error);
}

/* `list-tests` runs as the build's last step, so that the files it writes for the tests are files of the build. */
static void complete_build(RtsSubject *subject)
{
    if (subject->list_tests != NULL && subject->build == NULL) {
        g_autofree char *program = rts_pool_quote(subject->program);
        subject->build = g_strdup_printf("find . -name '*.c' ! -path '*/.*' ! -type d -print0 | sort -z |"
                                         " xargs -0 sh -c 'cc -O0 -o \"$0\" \"$@\" -lm' %s",
                                         program);
    }
    if (subject->list_tests != NULL) {
        g_autofree char *build = g_shell_quote(subject->build), *list = g_shell_quote(subject->list_tests);
        subject->build_script = g_strdup_printf("sh -c %s && { { pwd && sh -ec %s; } > " RTS_LISTED_FILE
                                                " 2> " RTS_LISTING_ERRORS_FILE " || { cat " RTS_LISTING_ERRORS_FILE
                                                "; echo 'a command of list-tests failed'; exit 1; } >&2; }",
                                                build, list);
    } else if (subject->runner == RTS_RUNNER_AUTOMAKE || subject->runner == RTS_RUNNER_MAKE) {
        subject->build_script = rts_hold_tests(rts_runner_names()[subject->runner], subject->build);
    } else {
        subject->build_script = g_strdup(subject->build);
    }
}

gboolean rts_settings_read(RtsSubject *subject, GError **error)
{
    subject->note = g_strdup("");
    subject->compiler = g_strdup("cc");
    subject->cflags = g_new0(char *, 1);
    subject->oracle = (RtsOracle){.stdout_text = TRUE, .status = TRUE, .files = g_new0(char *, 1)};
    subject->source = g_build_filename(subject->folder, "src", NULL);
    g_autofree char *path = g_build_filename(subject->folder, "subject.conf", NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !read_file(path, subject, error))
        return FALSE;
    if (subject->program == NULL)
        subject->program = g_strdup(subject->build != NULL ? "" : "a.out");
    complete_build(subject);
    if (subject->base == NULL)
        subject->base = rts_variant_new("base", RTS_VARIANT_TREE, subject->source);
    return TRUE;
}
