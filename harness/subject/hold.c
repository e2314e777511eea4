#include "harness/subject/hold.h"

#include "core/embed.h"

RTS_EMBED(rts_hold_script, "harness/subject/hold.sh");

/* make expands GPATH when it has read all makefiles, so the project's own shell and flags are known by then. */
static const char makefile[] =
    "rtslab-logs = $(subst .log ,.log:,$(filter %.log,$^))\n"
    "GPATH = $(eval override .SHELLFLAGS = $(RTSLAB_HELD)/hold.sh =$$(subst $$() ,_,$$(subst ',_,$$@)) =$$(rtslab-logs)"
    " $$(SHELL) $(or $(.SHELLFLAGS),-c))\n";

/* Automake builds test programs only for `make check`, in the folder that was configured. */
static const char make_check[] =
    " && for status in config.status */config.status; do [ ! -f \"$status\" ] || break; done"
    " && make -C \"$(dirname \"$status\")\" check";

char *rts_hold_tests(const char *runner, const char *build)
{
    g_autofree char *script = g_shell_quote(rts_hold_script), *rules = g_shell_quote(makefile);
    g_autofree char *command = g_shell_quote(build);
    return g_strdup_printf("export RTSLAB_RUNNER=%s RTSLAB_HELD=\"$PWD/" RTS_HELD_FOLDER "\";"
                           " export MAKEFILES=\"$RTSLAB_HELD/hold.mk\";"
                           " (mkdir -p \"$RTSLAB_HELD\" && cd \"$RTSLAB_HELD\" && printf %%s %s > hold.sh &&"
                           " printf %%s %s > hold.mk && : >> log && { [ -f start ] || env -0 > start; }) && sh -c %s%s",
                           runner, script, rules, command, g_str_equal(runner, "automake") ? make_check : "");
}
