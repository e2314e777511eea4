/* Edge coverage against gcov's line and branch counts, test by test. */
#include <stdlib.h>

#include "core/text.h"
#include "tests/support/generator.h"
#include "tests/support/selection.h"

#define LOOPS "tests/data/coverage"

typedef struct {
    gboolean has_code, ran;
    guint branches, taken;
} Line;

/* Reads "   5:  12:text" and "branch  0 taken 3". */
static GArray *gcov_lines(const char *folder, const char *arguments)
{
    g_autofree char *command =
        g_strdup_printf("rm -f *.gcda; ./counted %s >/dev/null; gcov -bct counted-main.gcda", arguments);
    g_autofree char *report = output_in(folder, RTS_WORDS("sh", "-c", command));
    g_auto(GStrv) rows = g_strsplit(report, "\n", -1);
    GArray *lines = g_array_new(FALSE, TRUE, sizeof(Line));
    Line *line = NULL;
    for (char **row = rows; *row != NULL; row++) {
        const char *colon = strchr(*row, ':'), *count = strstr(*row, "taken ");
        if (g_str_has_prefix(*row, "branch") && line != NULL) {
            line->branches++;
            line->taken += count != NULL && strtoul(count + strlen("taken "), NULL, 10) > 0;
        } else if (**row == ' ' && colon != NULL) {
            const guint number = (guint)strtoul(colon + 1, NULL, 10);
            line = &g_array_index(g_array_set_size(lines, MAX(lines->len, number + 1)), Line, number);
            *line = (Line){colon[-1] != '-', strtoul(*row, NULL, 10) > 0, 0, 0};
        }
    }
    return lines;
}

/* The same from the profile, for lines that start a node that computes. */
static GArray *profile_lines(const RtsRecord *record, guint test, guint count)
{
    GArray *lines = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Line)), count);
    for (guint i = 0; i < record->base->functions->len; i++) {
        const RtsFunction *function = RTS_FUNCTION(record->base, i);
        for (guint j = 0; j < function->graph->edges->len; j++) {
            const RtsEdge *edge = RTS_EDGE(function->graph, j);
            const RtsNode *from = RTS_NODE(function->graph, edge->from), *to = RTS_NODE(function->graph, edge->to);
            const gboolean took = rts_test_set_contains(rts_profile_took(record->profile, function, j), test);
            if (to->kind != RTS_NODE_INERT && to->kind != RTS_NODE_EXIT) {
                g_array_index(lines, Line, function->line + to->line).has_code = TRUE;
                g_array_index(lines, Line, function->line + to->line).ran |= took;
            }
            if (from->kind == RTS_NODE_BRANCH || from->kind == RTS_NODE_SWITCH) {
                g_array_index(lines, Line, function->line + from->line).branches++;
                g_array_index(lines, Line, function->line + from->line).taken += (guint)took;
            }
        }
    }
    return lines;
}

/* Returns how many lines were compared. */
static guint compare_with_gcov(const char *subject, gboolean branches)
{
    g_autoptr(RtsRecord) record = record_of(subject);
    g_autoptr(RtsScratch) folder = scratch_new();
    g_autofree char *source = read_file(subject, "src/main.c"),
                    *pool_path = g_build_filename(subject, "pool.txt", NULL);
    write_file(folder, "main.c", source);
    g_free(output_in(folder, RTS_WORDS("gcc", "-w", "-fwrapv", "--coverage", "-o", "counted", "main.c")));
    g_auto(GStrv) pool = rts_text_read_lines(pool_path, NULL);
    guint compared = 0;
    for (guint test = 0; pool[test] != NULL; test++) {
        g_autoptr(GArray) theirs = gcov_lines(folder, pool[test]), ours = profile_lines(record, test, theirs->len);
        for (guint number = 1; number < theirs->len; number++) {
            const Line *their = &g_array_index(theirs, Line, number), *our = &g_array_index(ours, Line, number);
            if (!our->has_code || !their->has_code)
                continue;
            compared++;
            if (our->ran != their->ran ||
                (branches && (our->branches != their->branches || our->taken != their->taken)))
                fail_msg("test %u, line %u: ran %d with %u of %u branches; gcov says %d with %u of %u", test + 1,
                         number, our->ran, our->taken, our->branches, their->ran, their->taken, their->branches);
        }
    }
    return compared;
}

/* Each condition of this program is one comparison on a line of its own, so gcov's branches are our edges. */
static void branches_agree(G_GNUC_UNUSED void **state)
{
    assert_true(compare_with_gcov(LOOPS, TRUE) > 200);
}

static void lines_agree_on_a_random_program(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) subject = scratch_new();
    generate_subject(subject, 3, 0, 24);
    assert_true(compare_with_gcov(subject, FALSE) > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branches_agree),
        cmocka_unit_test(lines_agree_on_a_random_program),
    };
    return cmocka_run_group_tests_name("coverage", tests, NULL, NULL);
}
