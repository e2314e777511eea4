/* The forms of C that schemata must hold. No mutant of it reads memory that it should not. */
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "forms.h"

#define LIMIT 4
#define third(pair) (pair).third
#define TWICE(x) ((x) + (x))

struct pair {
    long first, second, third;
};

static struct pair pair_of(n)
char n;
{
    struct pair made = {n, LIMIT - n};
    made.third = third(made) + n;
    return made;
}

double half_sum(int count, ...)
{
    va_list values;
    va_start(values, count);
    const double first = va_arg(values, double);
    va_end(values);
    return first / 2;
}

static void show(double value)
{
    printf("%g\n", value); /* needs an aligned stack */
}

static void show_on(double value)
{
    show(value);
}

static int count_calls(void)
{
    static int calls = 1;
    return calls++;
}

static int steps_to(unsigned n)
{
    int steps = 0;
    if (n == LIMIT)
        goto inside;
    while (n > 2 && steps != TWICE(LIMIT)) {
    inside:
        steps += 2;
    }
    return steps;
}

int never(int n)
{
    return !n;
}

int main(int argc, char **argv)
{
    int n = atoi(*++argv);
    assert(argc > 1);
#ifdef NOT_DEFINED
    n = n * 7;
#endif
    switch (n) {
    case 1:
        printf("%s %ld\n", __func__, pair_of(n).second);
        break;
    case 2:
        show_on(half_sum(1, 5.0) + count_calls());
    default:
        printf("%d\n", is_odd(n) ? steps_to(n) : other(n));
    }
}
