#include <stdio.h>

int quiet(void);
extern int table[];

int __wrap_quiet(void) { return puts("called"); }

int main(int argc, char **argv)
{
    if (argc == 2)
        quiet();
    if (argc == 3)
        printf("%d\n", table[0]);
    return 0;
}
