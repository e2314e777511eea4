#include <stdio.h>
#include <stdlib.h>

int bump(void), double_of(int n);
const char *name(void);
static int count;

static int first(void) { return 1; }
static int second(void) { return 2; }

int main(int argc, char **argv)
{
    switch (atoi(argv[1])) {
    case 1:
        return double_of(4);
    case 2:
        count = 5;
        return bump();
    case 3:
        return puts(name());
    case 4:
        return first();
    }
    return second();
}
