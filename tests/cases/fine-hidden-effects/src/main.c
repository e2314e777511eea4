#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int row[4];
static int bonus;
static int calls;

static int in_parameter(int (*a)[++calls]) { return 0; }
static int in_literal(void) { return (int (*)[++calls]){0} == 0; }
static int in_neither(int (*a)[4]) { return 0; }

int main(int argc, char **argv)
{
    int i = atoi(argv[1]);
    bonus = 10;
    memmove(&row[i + 1], &row[i], (3 - i) * sizeof *row);
    in_parameter(0);
    in_literal();
    in_neither(0);
    if (i > 1)
        printf("%d %d\n", bonus, calls);
    return 0;
}
