#include "harness/history/read/words.h"

char *rts_word_fold(const char *word)
{
    char *folded = g_malloc(strlen(word) + 1), *end = folded;
    for (; *word != '\0'; word++)
        if (!g_ascii_isspace(*word) && !g_ascii_ispunct(*word))
            *end++ = g_ascii_tolower(*word);
    *end = '\0';
    return folded;
}

gboolean rts_word_is_among(const char *folded, const char *list)
{
    g_autofree char *spaced = g_strconcat(" ", folded, " ", NULL);
    return strstr(list, spaced) != NULL;
}

RtsStatus rts_word_status(const char *word)
{
    static const char *const spellings[RTS_STATUS_COUNT] = {
        [RTS_STATUS_UNKNOWN] = "",
        [RTS_STATUS_NOT_ALIVE] = " x notalive ",
        [RTS_STATUS_NOT_APPLICABLE] = " n na notapplicable ",
        [RTS_STATUS_NULL] = " null none nan ",
        [RTS_STATUS_SKIPPED] =
            " skip skipped ignored disabled notrun notexecuted untested blocked pending xfail xfailed "
            "inconclusive ",
        [RTS_STATUS_PASSED] = " p pass passed passing ok success successful succeeded green fixed ",
        [RTS_STATUS_FAILED] = " f fail failed failing failure notok nok error errored broken crash crashed timeout "
                              "timedout red regression xpass ",
    };
    g_autofree char *folded = rts_word_fold(word);
    for (RtsStatus status = 0; status < RTS_STATUS_COUNT; status++)
        if (rts_word_is_among(folded, spellings[status]))
            return status;
    return RTS_STATUS_UNKNOWN;
}

double rts_word_unit(const char *folded)
{
    static const struct {
        const char *spellings;
        double seconds;
    } units[] = {
        {" us µs ", 1e-6},
        {" ms msec millis milliseconds ", 1e-3},
        {" s sec secs second seconds ", 1},
        {" m min mins minute minutes ", 60},
        {" h hour hours ", 3600},
    };
    for (guint i = 0; i < G_N_ELEMENTS(units); i++)
        if (rts_word_is_among(folded, units[i].spellings))
            return units[i].seconds;
    return 0;
}

static gboolean read_number(const char **word, double *number)
{
    const char *start = *word;
    char *end = NULL;
    *number = g_ascii_strtod(start, &end);
    *word = end;
    return end != start && (g_ascii_isdigit(*start) || *start == '.');
}

gboolean rts_word_duration(const char *word, double unit, double *seconds)
{
    const double longest = 1e15;
    if (!read_number(&word, seconds))
        return FALSE;
    if (*word == ':') {
        for (guint i = 0; i < 2; i++) {
            double part = 0;
            if (*word++ != ':' || !read_number(&word, &part))
                return FALSE;
            *seconds = *seconds * 60 + part;
        }
        return *word == '\0' && *seconds <= longest;
    }
    if (*word != '\0') {
        g_autofree char *folded = rts_word_fold(word);
        unit = rts_word_unit(folded);
    }
    *seconds *= unit;
    return unit > 0 && *seconds <= longest;
}
