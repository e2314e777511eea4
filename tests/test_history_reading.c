/* Tables, matrices and test reports, as people and tools write them. */
#include "harness/history/read/words.h"
#include "tests/support/histories.h"

#define DATA "tests/data/history"
#define SIMPLE "1 2|a PF|b FP"

static void expect(const char *name, const char *text, const RtsReadOptions *reading, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsHistory) history = history_from(name, text, reading, &error);
    assert_no_error(error);
    g_autofree char *read = history_text(history);
    assert_string_equal(read, expected);
}

static void expect_refusal(const char *name, const char *text, const char *message)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsHistory) history = history_from(name, text, NULL, &error);
    if (history != NULL)
        fail_msg("read, though '%s' was to be said of: %s", message, text);
    assert_contains(error->message, message);
}

static void expect_sample(const char *name, const char *expected)
{
    g_autofree char *text = read_file(DATA, name);
    expect(name, text, NULL, expected);
}

static void forms_of_one_history_read_alike(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "Name;Cycle;Verdict\na;1;0\nb;1;1\na;2;1\nb;2;0\n",
        "\xef\xbb\xbf Verdict ,CYCLE,name\r\n1,2,a\r\n0,2,b\r\n0,1,a\r\n1,1,b",
        "Test case\tBuild\tResult\ra\t1\tPassed\rb\t1\tFAIL\ra\t2\terror\rb\t2\tok\r",
        "Our results, 2024\n\n\"Name\"|\"Cycle\"|\"Verdict\"|\n\"a\"|1|0.0|\n|||\nb|1|1.0|\n# later\na|2|1\nb|2|0\n",
        "sep=;\nName;Cycle;Verdict\na;1;0\nb;1;1\nName;Cycle;Verdict\na;2;0\na;2;1\na;2;0\nb;2;0\n",
        "Name Cycle  Verdict\na    1      P\nb 1 F\na 2 F\nb 2 P\n",
        "test,1,2\na,P,F\nb,F,P\n",
        "Exported;today;\n;;\n;2;1\nb;pass;fail\na;f;p\n",
        "Id\tName\t1\t2\n7\ta\tP\tF\n8\tb\tF\tP\n",
        "2,1,Name\nF,P,a\nP,F,b\n",
        "a P F\nb F P\n",
    };
    for (guint i = 0; i < G_N_ELEMENTS(forms); i++)
        expect("h.csv", forms[i], NULL, SIMPLE);
    expect("h.csv", "P,F\nF,0\n", NULL, "1 2|1 PF|2 F0");
    expect_sample("table.csv", "1 2 9 10|parse PF0P|print FP0F|sort XFPX");
    expect_sample("matrix.csv", "1 2 9 10|parse PF0P|print FP0F|sort XFPN");
}

static void options_name_columns_and_verdicts(void **state)
{
    (void)state;
    RtsReadOptions reading = {.columns = {"TC", "when", "how went"}};
    expect("h", "tc,Name,When,How_Went\na,x,1,0\nb,x,1,1\na,x,2,1\nb,x,2,0\n", &reading, SIMPLE);
    reading = (RtsReadOptions){.passed = "1, gut", .failed = "0"};
    expect("h", "Name,Cycle,Result\na,1,Gut\nb,1,0\na,2,0\nb,2,1\n", &reading, SIMPLE);
    expect("h", "test,1,2\na,1,0\nb,0,1\n", &reading, SIMPLE);
}

static void ambiguous_files_are_refused_with_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"Name,Cycle,Result\na,1,1\n", "h.csv:2: cannot tell which verdict '1' is"},
        {"Name,Cycle,Verdict\na,1,0\n\na,2,TRUE\n", "h.csv:4: cannot tell which verdict 'TRUE' is"},
        {"Name,Cycle,Verdict\n\"a\nb\",1,0\na,2,-1\n", "h.csv:4: cannot tell which verdict '-1' is"},
        {"Name,Cycle,Verdict\na,1,P\na,2,0\n", "h.csv:3: the verdicts mix words with numbers"},
        {"Name,Build,Date,Verdict\na,1,2,0\n", "h.csv:1: the session could be in 'Build' or in 'Date'"},
        {"Name,Verdict\na,P\n", "h.csv:1: no column 'cycle'"},
        {"Name,Cycle,Verdict\nf(1,2),1,0\n", "h.csv:2: 4 fields under a header of 3"},
        {"Name,Cycle,Verdict\na,1,0\nb,,1\n", "h.csv:3: this row has nothing under 'Cycle'"},
        {"Name,Cycle,Verdict\na,1,0\n\"b,1,0\nc,1,0\n", "h.csv:3: a quote is never closed"},
        {"Name,Cycle,Verdict\ncaf\xe9,1,0\n", "h.csv:2: the name of a test is not in UTF-8"},
        {"Name,Cycle,Verdict\na,01/02/2024,0\na,02/01/2024,0\n", "where the session '01/02/2024' belongs"},
        {"Name;Cycle;Verdict\na;999;0\na;1,000;0\n", "where the session '1,000' belongs"},
        {"Name;Cycle;Verdict;Duration\na;1;0;1,500\n", "h.csv:2: the durations leave open"},
        {"Name;Cycle;Verdict;Duration\na;1;0;1.5\na;2;0;1,5\n", "h.csv:3: the durations leave open"},
        {"Name;Cycle;Verdict;Duration\na;1;0;soon\n", "h.csv:2: 'soon' is no duration"},
        {"Name,Cycle,Verdict\n", "holds no test result"},
        {"", "neither a table"},
        {"test,1,2\na,1,0\n", "neither a table"},
        {"test,1,2\na,P,F\nb,P,Q\n", "h.csv:3: cannot tell which verdict 'Q' is"},
        {"test,1,2\na,P,Q\nb,P,P\n", "h.csv:2: cannot tell which verdict 'Q' is"},
        {"test,1,2\na,P,F\na,P,P\n", "h.csv:3: a second row for the test 'a'"},
        {"test,1,1\na,P,F\n", "h.csv:1: taken as the header, this row has the session '1' twice"},
        {"session,a,b\n1,P,F\n", "h.csv:1: the rows seem to be sessions"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_refusal("h.csv", cases[i][0], cases[i][1]);
}

static void sessions_go_by_their_numbers(void **state)
{
    (void)state;
    expect("h", "Name,Cycle,Verdict\na,n010,0\na,n09,1\na,n100,0\n", NULL, "n09 n010 n100|a FPP");
    expect("h", "Name,Cycle,Verdict\na,2025-01-02,0\na,2024-12-31,1\n", NULL, "2024-12-31 2025-01-02|a FP");
    expect("h", "Name,Cycle,Verdict\na,f3c9,0\na,09ab,1\n", NULL, "f3c9 09ab|a PF");
    expect("h", "Name,Cycle,Verdict\na,2,0\na,1,1\n", &(RtsReadOptions){.keep_order = TRUE}, "2 1|a PF");
}

static void names_stay_text_and_have_one_spelling(void **state)
{
    (void)state;
    expect("h", "Name,Cycle,Verdict\ncaf\u00e9,1,0\ncafe\u0301,2,1\n\033[32mcaf\u00e9\033[0m,3,0\n", NULL,
           "1 2 3|caf\u00e9 PFP");
    expect("h", "Name\tCycle\tVerdict\nt[\"a\"]\t1\t0\n\"x\ty\"\t1\t1\n", NULL, "1|t[\"a\"] P|x y F");
}

static void durations_are_seconds(void **state)
{
    (void)state;
    static const struct {
        const char *heading, *first, *second;
        double seconds;
    } cases[] = {
        {"Duration", "1,002.5", "2", 1002.5}, {"Duration", "1,002", "2.5", 1002}, {"Duration", "1,002", "2,5", 1.002},
        {"Duration", "1.002", "2,5", 1002},   {"Duration", "1.002", "2", 1.002},  {"Duration (ms)", "250", "n/a", 0.25},
        {"Duration", "1:01:30", "", 3690},    {"Elapsed", "1.5 min", "1e3", 90},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("Name;Cycle;Verdict;%s\na;1;0;%s\nb;1;0;%s\n", cases[i].heading,
                                                cases[i].first, cases[i].second);
        g_autoptr(GError) error = NULL;
        g_autoptr(RtsHistory) history = history_from("h", text, NULL, &error);
        assert_no_error(error);
        assert_near(rts_session_duration(rts_history_session(history, 0), 0), cases[i].seconds, 1e-6);
    }
    double seconds = 0;
    static const char *const faulty[] = {"-1", "inf", "1:30", "5 days", "1e99", ""};
    for (guint i = 0; i < G_N_ELEMENTS(faulty); i++)
        assert_false(rts_word_duration(faulty[i], 1, &seconds));
}

static void junit_goes_by_what_the_tools_mean(void **state)
{
    (void)state;
    expect_sample("suites.xml", "suites|Circle.area P|Square.DISABLED_side 0|Square.area F|Square.known[a<b;\"c\"] 0"
                                "|Square.shaky P|Square.twice F|inner.deep P|lost F|off 0|ran P|shapes.shallow P");
    expect("r.log",
           "<?xml version='1.0'?><testsuite name='s'><testcase name='a'/></testsuite>\n"
           "<?xml version='1.0' encoding='ISO-8859-1'?><testsuite><testcase name='\xe9'/></testsuite>",
           NULL, "r.log|s.a P|\u00e9 P");
    expect_refusal("r.xml", "<testsuite/>\n<testsuite>\n<testcase name='a'/>\n<testc", "r.xml:4: faulty XML");
    expect_refusal("pom.xml", "<project><testcase name='a'/></project>", "holds no test");
}

static void tap_and_trs(void **state)
{
    (void)state;
    expect_sample("plan-last.tap", "plan-last|4 P|5 0|bug #7 P|closes F|nested F|opens P|rounds 0");
    expect_sample("groups.tap", "groups|list.test_free 0|list.test_new P|table.test_new F");
    expect("t.tap", "ok 1 a\r\n1..1\r\n\033[31mnot ok\033[0m 1 a # time=3ms\r\n1..1\r\n", NULL, "t|2.a F|a P");
    expect_refusal("t.tap", "okay then\n", "t.tap: holds no test result");
    expect_sample("global.trs", "global|global P");
    expect("t.trs", ":test-result: PASS\n:test-result: XPASS\n", NULL, "t|t F");
    expect("t.trs", ":test-result: XFAIL\n:global-test-result: XFAIL\n", NULL, "t|t 0");
    expect_refusal("t.trs", ":test-result: MAYBE\n", "'MAYBE' is no result");
}

static void limits_are_refused(void **state)
{
    (void)state;
    g_autoptr(GString) text = g_string_new("Name,Cycle,Verdict\n");
    for (guint i = 0; i <= RTS_MOST_SESSIONS; i++)
        g_string_append_printf(text, "a,%u,0\n", i);
    expect_refusal("h.csv", text->str, "h.csv:100002: 1 tests in 100001 sessions: a history holds at most");
    g_autofree char *name = g_strnfill(RTS_LONGEST_NAME + 1, 'n');
    g_string_printf(text, "Name,Cycle,Verdict\n%s,1,0\n", name);
    expect_refusal("h.csv", text->str, "h.csv:2: the name of a test is longer than");
    g_string_truncate(text, 0);
    for (guint i = 0; i < 2000; i++)
        g_string_append(text, "<testsuite>");
    expect_refusal("r.xml", text->str, "nested more than 1000 deep");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forms_of_one_history_read_alike),
        cmocka_unit_test(options_name_columns_and_verdicts),
        cmocka_unit_test(ambiguous_files_are_refused_with_the_cause),
        cmocka_unit_test(sessions_go_by_their_numbers),
        cmocka_unit_test(names_stay_text_and_have_one_spelling),
        cmocka_unit_test(durations_are_seconds),
        cmocka_unit_test(junit_goes_by_what_the_tools_mean),
        cmocka_unit_test(tap_and_trs),
        cmocka_unit_test(limits_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
