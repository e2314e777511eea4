#include "harness/experiment/contest_parts.h"
#include "harness/record/origin.h"

/* A program runs once, however many contenders are made of it. */
static void ask_programs(RtsContest *contest)
{
    g_autoptr(RtsScratch) input = NULL;
    for (guint i = 0; i < contest->work->contenders->len; i++) {
        RtsContender *contender = rts_contest_contender(contest, i);
        if (contender->program == NULL || !rts_contest_needs(contest, i) || contest->record->versions->len == 0)
            continue;
        GError *failure = NULL;
        for (guint j = 0; j < i && contest->answers[i] == NULL && failure == NULL; j++) {
            const RtsContender *other = rts_contest_contender(contest, j);
            if (g_strcmp0(other->program, contender->program) == 0) {
                contest->answers[i] = contest->answers[j];
                failure = rts_contender_failed(other) ? g_error_copy(other->failure) : NULL;
            }
        }
        if (input == NULL && failure == NULL)
            input = rts_program_input_new(contest->record, contest->sets, &failure);
        if (contest->answers[i] == NULL && failure == NULL) {
            contest->answers[i] = rts_program_ask(contender->program, contest->work->plan->program_seconds, input,
                                                  contest->record, contest->sets, &failure);
            if (failure == NULL)
                g_ptr_array_add(contest->asked, contest->answers[i]);
        }
        if (failure != NULL)
            rts_contender_fail(contender, failure);
    }
}

RtsContest *rts_contest_new(const RtsSubjectWork *work, const RtsRecord *record, const GPtrArray *sets,
                            const gboolean *needed, RtsJobs jobs)
{
    RtsContest *contest = g_new(RtsContest, 1);
    *contest = (RtsContest){work,
                            record,
                            sets,
                            needed,
                            .answers = g_new0(RtsAnswer *, work->contenders->len),
                            .asked = g_ptr_array_new_with_free_func((GDestroyNotify)rts_answer_free),
                            .machine = rts_machine_describe(),
                            .jobs = jobs};
    ask_programs(contest);
    rts_shared_work_do(contest);
    return contest;
}

void rts_contest_free(RtsContest *contest)
{
    rts_shared_work_clear(contest);
    g_free(contest->answers);
    g_ptr_array_unref(contest->asked);
    g_free(contest->machine);
    g_free(contest);
}
