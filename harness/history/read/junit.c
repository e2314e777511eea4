/* JUnit XML, as Surefire, pytest, GoogleTest, CTest and cmocka write it. The counts in its attributes are not used. */
#include <expat.h>

#include "core/error.h"
#include "harness/history/read/report.h"
#include "harness/history/read/words.h"

enum { MOST_DEPTH = 1000, CHUNK = 16 * 1024 };

typedef struct {
    RtsReport *report;
    XML_Parser parser;
    GError *error;
    guint lines_before; /* those of earlier root elements */
    guint depth;
    GPtrArray *suites; /* the names of the open ones */
    char *test;        /* the open <testcase>, or NULL */
    guint test_depth;
    RtsStatus status;
    float duration;
} Junit;

static guint line(const Junit *junit)
{
    return junit->lines_before + (guint)XML_GetCurrentLineNumber(junit->parser);
}

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes != NULL; attributes += 2)
        if (g_str_equal(attributes[0], name))
            return attributes[1];
    return "";
}

static void open_test(Junit *junit, const char **attributes)
{
    const char *name = attribute(attributes, "name"), *class = attribute(attributes, "classname");
    if (*class == '\0' && junit->suites->len > 0)
        class = junit->suites->pdata[junit->suites->len - 1];
    /* CTest repeats the name as the class, and takes it back only as it was. */
    const gboolean plain = *class == '\0' || *name == '\0' || g_str_equal(class, name);
    junit->test = plain ? g_strdup(name) : g_strconcat(class, ".", name, NULL);
    junit->test_depth = junit->depth;

    const RtsStatus status = rts_word_status(attribute(attributes, "status"));
    junit->status = status == RTS_STATUS_SKIPPED || status == RTS_STATUS_FAILED ? status : RTS_STATUS_PASSED;

    g_autoptr(GString) time = g_string_new(attribute(attributes, "time"));
    g_string_replace(time, ",", strchr(time->str, '.') != NULL ? "" : ".", 0); /* Surefire parts thousands */
    double seconds = 0;
    junit->duration = rts_word_duration(time->str, 1, &seconds) ? (float)seconds : RTS_NO_DURATION;
}

/* CTest calls these tests failed, yet writes them as skipped. */
static gboolean could_not_start(const char *message)
{
    return g_str_has_prefix(message, "Unable to find executable") ||
           g_str_has_prefix(message, "Required Files Missing") ||
           g_str_has_prefix(message, "Fixture dependency failed");
}

/* Surefire's <flakyFailure> and <flakyError> tell of attempts before a pass, and change nothing. */
static void note_outcome(Junit *junit, const char *element, const char **attributes)
{
    if (g_str_equal(element, "failure") || g_str_equal(element, "error"))
        junit->status = RTS_STATUS_FAILED;
    else if (g_str_equal(element, "skipped") && junit->status != RTS_STATUS_FAILED)
        junit->status = could_not_start(attribute(attributes, "message")) ? RTS_STATUS_FAILED : RTS_STATUS_SKIPPED;
}

static const char *without_prefix(const char *element)
{
    const char *colon = strrchr(element, ':');
    return colon != NULL ? colon + 1 : element;
}

static void XMLCALL open_element(void *data, const char *qualified, const char **attributes)
{
    Junit *junit = data;
    const char *element = without_prefix(qualified);
    if (++junit->depth == 1)
        junit->report->is_report |= g_str_equal(element, "testsuites") || g_str_equal(element, "testsuite");
    if (junit->depth > MOST_DEPTH && junit->error == NULL)
        rts_fail(&junit->error, RTS_ERROR_INPUT, "%s:%u: elements are nested more than %d deep", junit->report->path,
                 line(junit), MOST_DEPTH);
    if (!junit->report->is_report || junit->error != NULL)
        XML_StopParser(junit->parser, XML_FALSE);
    else if (junit->test != NULL && junit->depth == junit->test_depth + 1)
        note_outcome(junit, element, attributes);
    else if (junit->test == NULL && g_str_equal(element, "testsuite"))
        g_ptr_array_add(junit->suites, g_strdup(attribute(attributes, "name")));
    else if (junit->test == NULL && g_str_equal(element, "testcase"))
        open_test(junit, attributes);
}

static void XMLCALL close_element(void *data, const char *qualified)
{
    Junit *junit = data;
    if (junit->error != NULL)
        return;
    if (junit->test != NULL && junit->depth == junit->test_depth) {
        if (!rts_report_note(junit->report, line(junit), junit->test, junit->status, junit->duration, &junit->error))
            XML_StopParser(junit->parser, XML_FALSE);
        g_clear_pointer(&junit->test, g_free);
    } else if (junit->test == NULL && g_str_equal(without_prefix(qualified), "testsuite")) {
        g_ptr_array_set_size(junit->suites, (gint)junit->suites->len - 1);
    }
    junit->depth--;
}

/* Returns how many bytes it read, which is fewer than all where another root element follows, as with cmocka. */
static gsize read_document(Junit *junit, const char *bytes, gsize size)
{
    XML_ParserReset(junit->parser, NULL);
    XML_SetUserData(junit->parser, junit);
    XML_SetElementHandler(junit->parser, open_element, close_element);
    enum XML_Status status = XML_STATUS_OK;
    gsize done = 0;
    do { /* Expat copies what it is given; growing chunks keep both many roots and long tokens linear */
        const gsize length = MIN(size - done, CLAMP(done, CHUNK, G_MAXINT / 4));
        status = XML_Parse(junit->parser, bytes + done, (int)length, done + length == size);
        done += length;
    } while (status == XML_STATUS_OK && done < size);

    const enum XML_Error code = XML_GetErrorCode(junit->parser);
    if (code == XML_ERROR_JUNK_AFTER_DOC_ELEMENT) {
        junit->lines_before = line(junit) - 1;
        return (gsize)XML_GetCurrentByteIndex(junit->parser);
    }
    if (code != XML_ERROR_NONE && code != XML_ERROR_ABORTED)
        rts_fail(&junit->error, RTS_ERROR_INPUT, "%s:%u: faulty XML, perhaps cut short: %s", junit->report->path,
                 line(junit), XML_ErrorString(code));
    return size;
}

gboolean rts_read_junit(RtsReport *report, const char *bytes, gsize size, GError **error)
{
    g_autoptr(GPtrArray) suites = g_ptr_array_new_with_free_func(g_free);
    Junit junit = {.report = report, .parser = XML_ParserCreate(NULL), .suites = suites};
    gsize done = 0;
    for (; done < size && g_ascii_isspace(bytes[done]); done++)
        junit.lines_before += bytes[done] == '\n';
    do
        done += read_document(&junit, bytes + done, size - done);
    while (done < size);
    XML_ParserFree(junit.parser);
    g_free(junit.test);
    if (junit.error != NULL)
        g_propagate_error(error, junit.error);
    return junit.error == NULL;
}
