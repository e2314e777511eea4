/* A pipeline keeps its order and its number of cores, whatever its steps' own loops do. */
#include <stdatomic.h>

#include "core/error.h"
#include "core/parallel.h"
#include "tests/support/support.h"

enum { ITEMS = 30, MOST_TURNS = 12 };

typedef struct {
    atomic_uint working, most_working, turns;
    gboolean is_prepared[ITEMS];
    guint finished, out_of_order;
    guint failing; /* the item whose last step fails */
    RtsJobs jobs;
} Log;

static gboolean work(guint index, G_GNUC_UNUSED guint worker, gpointer data, G_GNUC_UNUSED GError **error)
{
    Log *log = data;
    const guint working = ++log->working;
    for (guint most = log->most_working;
         most < working && !atomic_compare_exchange_weak(&log->most_working, &most, working);)
        continue;
    g_usleep(100 + index * 37 % 300);
    log->turns++;
    log->working--;
    return TRUE;
}

static void prepare(guint index, RtsJobs jobs, gpointer data)
{
    rts_parallel_for(jobs, index * 7 % MOST_TURNS, work, data, NULL);
    ((Log *)data)->is_prepared[index] = TRUE;
}

static gboolean finish(guint index, RtsJobs jobs, gpointer data, GError **error)
{
    Log *log = data;
    log->out_of_order += index != log->finished++ || !log->is_prepared[index];
    return index != log->failing ? rts_parallel_for(jobs, 3, work, data, error)
                                 : rts_fail(error, RTS_ERROR_INPUT, "item %u", index);
}

static void steps_keep_their_order_and_share_the_cores(G_GNUC_UNUSED void **state)
{
    guint turns = 0;
    for (guint i = 0; i < ITEMS; i++)
        turns += i * 7 % MOST_TURNS + 3;
    for (guint jobs = 1; jobs <= 16; jobs *= 2) {
        Log log = {.failing = ITEMS};
        assert_true(rts_parallel_pipeline(jobs, ITEMS, &(RtsPipeline){prepare, finish, 8}, &log, NULL));
        assert_int_equal(log.finished, ITEMS);
        assert_int_equal(log.out_of_order, 0);
        assert_int_equal(log.turns, turns);
        assert_in_range(log.most_working, MIN(jobs, 2), jobs);
    }
}

static gboolean run_inner_loop(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    Log *log = data;
    return rts_parallel_for(log->jobs, index == 0 ? 200 : 0, work, log, error);
}

/* Only one turn of the outer loop has work, so more than one core is busy only if the others pass theirs on. */
static void inner_loop_gets_the_cores_that_the_outer_leaves(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsCores) cores = rts_cores_new(3);
    for (guint i = 0; i < 5; i++) {
        Log log = {.jobs = {3, cores}};
        assert_true(rts_parallel_for(log.jobs, 6, run_inner_loop, &log, NULL));
        assert_int_equal(log.turns, 200);
        assert_in_range(log.most_working, 2, 3);
    }
}

static void failure_ends_the_pipeline(G_GNUC_UNUSED void **state)
{
    Log log = {.failing = 4};
    g_autoptr(GError) error = NULL;
    assert_false(rts_parallel_pipeline(3, ITEMS, &(RtsPipeline){prepare, finish, 8}, &log, &error));
    assert_string_equal(error->message, "item 4");
    assert_int_equal(log.finished, 5);
    assert_false(log.is_prepared[ITEMS - 1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_keep_their_order_and_share_the_cores),
        cmocka_unit_test(inner_loop_gets_the_cores_that_the_outer_leaves),
        cmocka_unit_test(failure_ends_the_pipeline),
    };
    return cmocka_run_group_tests_name("parallel", tests, NULL, NULL);
}
