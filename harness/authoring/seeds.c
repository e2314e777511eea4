#include "harness/authoring/seeds.h"

#include <string.h>

GStrv rts_seeds_list(const char *header)
{
    g_autoptr(GRegex) definition = g_regex_new("#\\s*define\\s+(\\w+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GStrvBuilder) seeds = g_strv_builder_new();
    for (g_regex_match(definition, header, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *seed = g_match_info_fetch(match, 1);
        g_strv_builder_add(seeds, seed);
    }
    return g_strv_builder_end(seeds);
}

/* An open conditional is one of these. */
enum { OTHER = 'o', SEED_KEPT = 'k', SEED_DROPPED = 'd' };

/* Follows a directive. Returns whether it belongs to a conditional on a seed. */
static gboolean follow(GString *open, const char *directive, const char *macro, char *const *seeds, const char *chosen)
{
    if (g_str_has_prefix(directive, "if")) {
        const gboolean on_seed =
            g_str_has_suffix(directive, "def") && g_strv_contains((const char *const *)seeds, macro);
        const gboolean holds = (g_strcmp0(macro, chosen) == 0) == g_str_equal(directive, "ifdef");
        g_string_append_c(open, !on_seed ? OTHER : holds ? SEED_KEPT : SEED_DROPPED);
        return on_seed;
    }
    if (open->len == 0)
        return FALSE;
    const char innermost = open->str[open->len - 1];
    if (g_str_equal(directive, "endif"))
        g_string_truncate(open, open->len - 1);
    else if (innermost != OTHER)
        open->str[open->len - 1] = innermost == SEED_KEPT ? SEED_DROPPED : SEED_KEPT;
    return innermost != OTHER;
}

char *rts_seeds_resolve(const char *source, char *const *seeds, const char *chosen)
{
    g_autoptr(GRegex) conditional =
        g_regex_new("^\\s*#\\s*(ifdef|ifndef|if|else|endif)\\b\\s*(\\w*)", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    g_autoptr(GString) open = g_string_new(NULL);
    for (char **line = lines; *line != NULL; line++) {
        g_autoptr(GMatchInfo) match = NULL;
        gboolean drop = FALSE;
        if (strchr(*line, '#') != NULL && g_regex_match(conditional, *line, 0, &match)) {
            g_autofree char *directive = g_match_info_fetch(match, 1), *macro = g_match_info_fetch(match, 2);
            drop = follow(open, directive, macro, seeds, chosen);
        }
        if (drop || strchr(open->str, SEED_DROPPED) != NULL)
            **line = '\0';
    }
    return g_strjoinv("\n", lines);
}
