#include "harness/history/order.h"

#define DIGITS "0123456789"

static const char *name_at(const GPtrArray *sessions, guint index)
{
    return ((const RtsSession *)sessions->pdata[index])->name;
}

static gboolean differ_only_in_numbers(const char *a, const char *b)
{
    while (*a != '\0') {
        if (g_ascii_isdigit(*a) && g_ascii_isdigit(*b)) {
            a += strspn(a, DIGITS);
            b += strspn(b, DIGITS);
        } else if (*a++ != *b++) {
            return FALSE;
        }
    }
    return *b == '\0';
}

RtsOrder rts_sessions_order(const GPtrArray *sessions, const char **odd)
{
    g_autoptr(GRegex) year_last = g_regex_new("^\\D*(\\d\\d?/\\d\\d?/\\d\\d|\\d\\d?[-._ ]\\d\\d?[-._ ]\\d{4}|"
                                              "\\d\\d[-.]\\d\\d[-.]\\d\\d(?!\\d))",
                                              0, 0, NULL);
    gboolean has_letters = FALSE;
    *odd = NULL;
    for (guint i = 0; sessions->len > 1 && i < sessions->len; i++) {
        const char *name = name_at(sessions, i);
        if (g_regex_match(year_last, name, 0, NULL)) {
            *odd = name;
            return RTS_ORDER_AMBIGUOUS;
        }
        if (*odd == NULL && !differ_only_in_numbers(name, name_at(sessions, 0)))
            *odd = name;
        for (; *name != '\0'; name++)
            has_letters |= g_ascii_isalpha(*name);
    }
    return *odd == NULL ? RTS_ORDER_NUMBERED : has_letters ? RTS_ORDER_UNTOLD : RTS_ORDER_AMBIGUOUS;
}

/* Not strverscmp, which takes a number with a leading zero for a fraction, and so puts 010 before 09. */
int rts_sessions_compare(gconstpointer a, gconstpointer b)
{
    const char *x = (*(const RtsSession *const *)a)->name, *y = (*(const RtsSession *const *)b)->name;
    while (*x != '\0') {
        x += strcspn(x, DIGITS);
        y += strcspn(y, DIGITS);
        x += strspn(x, "0");
        y += strspn(y, "0");
        const gsize x_length = strspn(x, DIGITS), y_length = strspn(y, DIGITS);
        const int order = x_length != y_length ? (x_length < y_length ? -1 : 1) : memcmp(x, y, x_length);
        if (order != 0)
            return order;
        x += x_length;
        y += y_length;
    }
    return 0;
}
