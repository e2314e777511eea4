/*
 * JUnit XML, as Surefire, pytest, GoogleTest, cmocka, Catch2, Node.js, CTest and Meson write it, and Check's own XML.
 *
 * JUnit has no standard, so the writer is told from the form. It decides what a test is called, which is to be the name
 * that its runner knows, and the same whether it passes or fails. The counts in attributes serve only to notice a
 * failure that no test accounts for.
 */
#include "core/error.h"
#include "harness/history/read/report.h"
#include "harness/history/read/words.h"
#include "harness/history/read/xml.h"

typedef enum { ANY_WRITER, GOOGLETEST, CMOCKA, MESON } Writer;

typedef struct {
    RtsReport *report;
    Writer writer;
    GPtrArray *projects; /* Meson's, as far as they show */
    GPtrArray *paths;    /* for each test of the report: the names of the suites around it, or NULL */
} Junit;

/* A <testsuite>, or a root. */
typedef struct {
    const char *name;    /* "" for a root */
    const char *path;    /* with the names of those around it */
    const char *program; /* or NULL */
    gboolean is_googletests, is_tap;
} Suite;

static gboolean is(const RtsElement *element, const char *tag)
{
    return g_str_equal(element->tag, tag);
}

static char *join(const char *outer, const char *name)
{
    return *outer != '\0' && *name != '\0' ? g_strconcat(outer, ".", name, NULL) : g_strconcat(outer, name, NULL);
}

static float duration_of(const char *text)
{
    g_autoptr(GString) time = g_string_new(text);
    g_string_replace(time, ",", strchr(text, '.') != NULL ? "" : ".", 0); /* Surefire parts thousands */
    double seconds = 0;
    return rts_word_duration(time->str, 1, &seconds) ? (float)seconds : RTS_NO_DURATION;
}

/* CTest repeats the name as the class. */
static gboolean is_ctests(const RtsElement *test)
{
    return g_str_equal(rts_element_attribute(test, "name"), rts_element_attribute(test, "classname")) &&
           rts_word_is_among(rts_element_attribute(test, "status"), " run fail notrun disabled ");
}

static RtsStatus status_of(const RtsElement *test)
{
    const RtsStatus said = rts_word_status(rts_element_attribute(test, "status"));
    const RtsElement *skipped = rts_element_child(test, "skipped");
    const char *why = skipped != NULL ? rts_element_attribute(skipped, "message") : "";
    /* Catch2 and Node.js write both elements for a failure that is tolerated, and GoogleTest for one that is not. */
    if (skipped != NULL &&
        (strstr(why, "!mayfail") != NULL || g_str_equal(rts_element_attribute(skipped, "type"), "todo")))
        return RTS_STATUS_SKIPPED;
    if (said == RTS_STATUS_FAILED || rts_element_child(test, "failure") != NULL ||
        rts_element_child(test, "error") != NULL)
        return RTS_STATUS_FAILED;
    /* CTest fails a test that it could not start, yet writes it as skipped. */
    if (*why != '\0' && is_ctests(test) && !g_str_has_prefix(why, "SKIP_") && !g_str_equal(why, "Disabled"))
        return RTS_STATUS_FAILED;
    return skipped != NULL || said == RTS_STATUS_SKIPPED ? RTS_STATUS_SKIPPED : RTS_STATUS_PASSED;
}

/* Whether the test may be what a suite counts as a failure. Surefire counts the attempts before a pass too. */
static gboolean went_wrong(const RtsElement *test)
{
    return status_of(test) == RTS_STATUS_FAILED || rts_element_child(test, "failure") != NULL ||
           rts_element_child(test, "flakyFailure") != NULL || rts_element_child(test, "flakyError") != NULL;
}

static char *name_of(const Junit *junit, const Suite *suite, const RtsElement *test)
{
    const char *name = rts_element_attribute(test, "name"), *class = rts_element_attribute(test, "classname");
    if (suite->is_tap) { /* Meson puts a subtest's number first, which a new one would shift */
        const gsize digits = strspn(name, "0123456789");
        g_autofree char *bare = rts_tap_name(name + digits + (name[digits] == ' '));
        g_autofree char *own = *bare != '\0' ? g_steal_pointer(&bare) : g_strndup(name, digits);
        return join(suite->program != NULL ? "" : class, own);
    }
    if (junit->writer == CMOCKA && suite->program != NULL)
        return g_strdup(name);
    if (junit->writer == MESON && !suite->is_googletests)
        return g_strdup(rts_meson_name(name, junit->report->meson_mark));
    if (g_str_equal(class, "test") && !g_str_equal(suite->name, "pytest")) /* Node.js calls every class so */
        return join(suite->path, name);
    return g_str_equal(class, name) ? g_strdup(name) : join(*class != '\0' ? class : suite->name, name);
}

static void add_outside(const Junit *junit, const Suite *suite, guint line, const char *group)
{
    const gboolean is_global = g_str_has_suffix(suite->name, "NonTestSuiteFailure"); /* GoogleTest's */
    rts_report_add_outside(junit->report, line, suite->program,
                           is_global || (junit->writer == CMOCKA && suite->program != NULL) ? NULL : group);
    g_ptr_array_add(junit->paths, NULL);
}

/* Meson calls a suite PROJECT.TEST, and for GoogleTest adds the class. */
static const char *group_of(const Junit *junit, const Suite *suite)
{
    const char *dot = strrchr(suite->name, '.');
    return junit->writer != MESON ? suite->name : suite->is_googletests && dot != NULL ? dot + 1 : NULL;
}

static void add_test(const Junit *junit, const Suite *suite, const RtsElement *test)
{
    const RtsStatus status = status_of(test);
    const char *class = rts_element_attribute(test, "classname");
    if (*rts_element_attribute(test, "name") == '\0') { /* GoogleTest and Surefire write a suite's set-up so */
        if (status == RTS_STATUS_FAILED)
            add_outside(junit, suite, test->line, *class != '\0' ? class : group_of(junit, suite));
        else
            rts_report_warn(junit->report, test->line, "a test has no name; it is left out");
        return;
    }
    g_autofree char *name = name_of(junit, suite, test);
    /* gtest_discover_tests makes a test, and a report, of each case. */
    const gboolean is_case = suite->program != NULL && !g_str_equal(suite->program, name);
    RtsReported *added = rts_report_add(junit->report, test->line, is_case ? suite->program : NULL, name, status);
    added->duration = duration_of(rts_element_attribute(test, "time"));
    added->filter = is_case && suite->is_googletests ? g_strconcat("GTEST_FILTER=", name, NULL) : NULL;
    g_ptr_array_add(junit->paths, junit->writer == MESON || is_case ? NULL : g_strdup(suite->path));
    if (is_ctests(test))
        junit->report->runner = "ctest";
}

/* Whether its tests are named "1 alpha", "2 beta" and so on, with the suite as their class. */
static gboolean is_numbered(const RtsElement *suite)
{
    guint count = 0;
    for (const RtsElement *test = suite->first_child; test != NULL; test = test->next) {
        char *end = NULL;
        if (is(test, "testcase") &&
            (g_ascii_strtoull(rts_element_attribute(test, "name"), &end, 10) != ++count ||
             (*end != ' ' && *end != '\0') ||
             !g_str_equal(rts_element_attribute(test, "classname"), rts_element_attribute(suite, "name"))))
            return FALSE;
    }
    return count > 0 && strchr(rts_element_attribute(suite, "name"), '.') != NULL;
}

/* Meson puts its plain tests into a suite that is named after their project, and gives each its time. */
static gboolean is_mesons_project(const RtsElement *suite)
{
    const RtsElement *test = rts_element_child(suite, "testcase");
    return test != NULL && rts_element_has_attributes(test, "name classname time");
}

static char *mesons_program(const Junit *junit, const Suite *suite)
{
    const char *name = rts_meson_name(suite->name, junit->report->meson_mark), *dot = strchr(name, '.');
    if (name == suite->name && dot != NULL)
        name = dot + 1;
    for (guint i = 0; *junit->report->meson_mark == '\0' && i < junit->projects->len; i++) {
        const gsize length = strlen(junit->projects->pdata[i]);
        if (g_str_has_prefix(suite->name, junit->projects->pdata[i]) && suite->name[length] == '.')
            name = suite->name + length + 1;
    }
    dot = suite->is_googletests ? strrchr(name, '.') : NULL;
    return g_strndup(name, dot != NULL ? (gsize)(dot - name) : strlen(name));
}

/* Returns whether a failure in it is accounted for. */
static gboolean read_suite(const Junit *junit, const RtsElement *element, const Suite *outer)
{
    const char *name = is(element, "testsuite") ? rts_element_attribute(element, "name") : "";
    g_autofree char *path = join(outer->path, name), *program = NULL;
    Suite suite = {name, path, outer->program, junit->writer == GOOGLETEST, is_numbered(element)};
    if (junit->writer == MESON && *name != '\0') {
        suite.is_googletests = *rts_element_attribute(element, "disabled") != '\0';
        suite.is_tap = !suite.is_googletests && !is_mesons_project(element);
        program = suite.is_googletests || suite.is_tap ? mesons_program(junit, &suite) : NULL;
        suite.program = program;
    }
    gboolean accounted = FALSE;
    for (const RtsElement *child = element->first_child; child != NULL; child = child->next) {
        if (is(child, "testcase")) {
            add_test(junit, &suite, child);
            accounted |= went_wrong(child);
        } else if (is(child, "testsuite") || is(child, "testsuites")) {
            accounted |= read_suite(junit, child, &suite);
        }
    }
    const gboolean counts_failures = g_ascii_strtod(rts_element_attribute(element, "errors"), NULL) > 0 ||
                                     g_ascii_strtod(rts_element_attribute(element, "failures"), NULL) > 0;
    const gboolean fails = rts_element_child(element, "error") != NULL ||
                           rts_element_child(element, "failure") != NULL || (counts_failures && !accounted);
    if (fails)
        add_outside(junit, &suite, element->line, group_of(junit, &suite));
    return accounted || fails;
}

/* Tests of one name in different suites are different tests. */
static void part_namesakes(const Junit *junit)
{
    g_autoptr(GHashTable) suites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) shared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < junit->paths->len; i++) {
        const char *name = g_array_index(junit->report->tests, RtsReported, i).name, *path = junit->paths->pdata[i];
        const char *other = path != NULL ? g_hash_table_lookup(suites, name) : NULL;
        if (other != NULL && !g_str_equal(other, path))
            g_hash_table_add(shared, g_strdup(name));
        else if (path != NULL)
            g_hash_table_insert(suites, g_strdup(name), junit->paths->pdata[i]);
    }
    for (guint i = 0; i < junit->paths->len; i++) {
        RtsReported *test = &g_array_index(junit->report->tests, RtsReported, i);
        if (junit->paths->pdata[i] != NULL && g_hash_table_contains(shared, test->name)) {
            g_autofree char *name = test->name;
            test->name = join(junit->paths->pdata[i], name);
        }
    }
}

/* A label that does not hold its project's name is a test's bare name, whatever it looks like. */
static void survey_meson(const Junit *junit, const RtsElement *root)
{
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(char *));
    for (const RtsElement *suite = root->first_child; suite != NULL; suite = suite->next) {
        const char *name = rts_element_attribute(suite, "name");
        if (!is_mesons_project(suite)) {
            g_array_append_val(labels, name);
            continue;
        }
        g_ptr_array_add(junit->projects, g_strdup(name));
        for (const RtsElement *test = suite->first_child; test != NULL; test = test->next) {
            const char *label = rts_element_attribute(test, "name");
            g_array_append_vals(labels, &(const char *){strstr(label, name) != NULL ? label : ""}, 1);
        }
    }
    junit->report->meson_mark = rts_meson_mark((gconstpointer)labels->data, labels->len);
    junit->report->runner = "meson";
}

static Writer writer_of(const RtsElement *root, gboolean by_python)
{
    const RtsElement *suite = rts_element_child(root, "testsuite");
    if (g_str_equal(rts_element_attribute(root, "name"), "AllTests"))
        return GOOGLETEST;
    if (by_python && is(root, "testsuites") && rts_element_has_attributes(root, "tests errors failures"))
        return MESON;
    return suite != NULL && rts_element_has_attributes(root, "") &&
                   rts_element_has_attributes(suite, "name time tests failures errors skipped")
               ? CMOCKA
               : ANY_WRITER;
}

/* Check can run no less than a test case. */
static void read_check(RtsReport *report, const RtsElement *suite)
{
    for (const RtsElement *test = suite->first_child; test != NULL; test = test->next) {
        if (!is(test, "test"))
            continue;
        const char *group = rts_element_child_text(test, "description");
        g_autofree char *name = join(report->program != NULL ? "" : group, rts_element_child_text(test, "id"));
        const gboolean passed = g_str_equal(rts_element_attribute(test, "result"), "success");
        RtsReported *added =
            rts_report_add(report, test->line, report->program, name, passed ? RTS_STATUS_PASSED : RTS_STATUS_FAILED);
        added->duration = duration_of(rts_element_child_text(test, "duration"));
        added->filter = g_strconcat("CK_RUN_CASE=", group, NULL);
    }
}

gboolean rts_read_xml(RtsReport *report, const char *bytes, gsize size, GError **error)
{
    static const char pythons[] = "<?xml version='1.0' encoding='utf-8'?>";
    g_autoptr(RtsElement) document = rts_xml_parse(report->path, bytes, size, error);
    if (document == NULL || document->first_child == NULL)
        return document != NULL;
    const RtsElement *root = document->first_child;
    if (!is(root, "testsuites") && !is(root, "testsuite"))
        return rts_fail(error, RTS_ERROR_INPUT,
                        "%s: holds no test that can be read: its root is <%.40s>, not JUnit's or Check's", report->path,
                        root->tag);
    g_autoptr(GPtrArray) projects = g_ptr_array_new_with_free_func(g_free),
                         paths = g_ptr_array_new_with_free_func(g_free);
    const Junit junit = {report,
                         writer_of(root, size >= strlen(pythons) && memcmp(bytes, pythons, strlen(pythons)) == 0),
                         projects, paths};
    if (junit.writer == MESON)
        survey_meson(&junit, root);
    const gboolean of_one_program = junit.writer == GOOGLETEST || junit.writer == CMOCKA;
    read_suite(&junit, document, &(Suite){.path = "", .program = of_one_program ? report->program : NULL});
    part_namesakes(&junit);
    for (const RtsElement *suite = root->first_child; suite != NULL; suite = suite->next)
        if (is(suite, "suite"))
            read_check(report, suite);
    return TRUE;
}
