#include "tests/support/rig.h"

static RtsBuild build(const Rig *rig, const RigPlan *plan, const char *name, const char *flags)
{
    RtsBuild made = {.folder = g_build_filename(rig->folder, name, NULL), .dependencies = rts_dependencies_new()};
    made.program = g_build_filename(made.folder, "program", NULL);
    assert_true(rts_folder_make(made.folder, NULL));
    g_autofree char *top = g_get_current_dir();
    const char *script = plan->script != NULL ? plan->script : "cc $FLAGS \"$DATA/$3\" -o program -lm";
    g_autofree char *command = g_strconcat("DATA=$1/tests/data/execution FLAGS=$2; export CPATH=$1; ", script, NULL);
    g_free(output_in(made.folder, RTS_WORDS("sh", "-ec", command, "sh", top, flags, plan->source)));
    return made;
}

static RtsSubject *make_subject(const char *scratch, const RigPlan *plan)
{
    g_autofree char *folder = g_build_filename(scratch, "subject", NULL);
    g_autofree char *inputs = g_build_filename(folder, "inputs", NULL);
    g_autofree char *settings = g_strconcat("[subject]\n", plan->settings, NULL);
    write_file(folder, "subject.conf", settings);
    write_file(folder, "src/main.c", "int main(void) { return 0; }\n");
    write_file(folder, "pool.txt", plan->listed != NULL ? "0\n" : plan->pool);
    write_file(inputs, "words", "one two three\n");
    if (plan->prepare != NULL)
        g_free(output_in(inputs, RTS_WORDS("sh", "-ec", plan->prepare)));
    g_autoptr(GError) error = NULL;
    RtsSubject *subject = rts_subject_open(folder, &error);
    assert_no_error(error);
    if (plan->listed != NULL) {
        rts_pool_free(subject->pool);
        subject->pool = plan->listed;
    }
    return subject;
}

Rig *rig_new(const RigPlan *plan)
{
    Rig *rig = g_new0(Rig, 1);
    rig->folder = scratch_new();
    rig->subject = make_subject(rig->folder, plan);
    rig->base = build(rig, plan, "base", "-w");
    rig->version = build(rig, plan, "next", "-w -DVERSION");
    g_autoptr(GError) error = NULL;
    g_setenv(RTS_LAUNCH_VARIABLE, plan->mode != NULL ? plan->mode : "", TRUE);
    rig->runner = rts_runner_new(rig->subject, rig->subject->pool, &rig->base, RTS_JOBS(2), &error);
    assert_no_error(error);
    rig->baseline = rts_runner_run_base(rig->runner, &error);
    assert_no_error(error);
    return rig;
}

void rig_free(Rig *rig)
{
    rts_runner_free(rig->runner);
    rts_subject_free(rig->subject);
    rts_dependencies_free(rig->base.dependencies);
    rts_dependencies_free(rig->version.dependencies);
    g_free(rig->base.folder);
    g_free(rig->base.program);
    g_free(rig->version.folder);
    g_free(rig->version.program);
    rts_scratch_free(rig->folder);
    g_free(rig);
}

void assert_tests(const RtsTestSet *tests, const char *expected)
{
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint test = 0; test < tests->pool_size; test++)
        if (rts_test_set_contains(tests, test))
            g_string_append_printf(found, found->len > 0 ? " %u" : "%u", test + 1);
    assert_string_equal(found->str, expected);
}

void assert_reveals(const Rig *rig, const RtsBuild *build, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsTestSet) revealing = rts_runner_judge(rig->runner, build, NULL, NULL, &error);
    assert_no_error(error);
    assert_tests(revealing, expected);
}

char *repeat_lines(const char *lines, guint times)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < times; i++)
        g_string_append(text, lines);
    return g_string_free(text, FALSE);
}
