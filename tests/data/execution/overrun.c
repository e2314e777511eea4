/* With -DVERSION, reads past its variables, where there is no heap yet. */
#include <stdio.h>
#include <stdlib.h>

static char table[16];

int main(int argc, char **argv)
{
    int value = 0;
#ifdef VERSION
    value = table[atoi(argv[1])];
#endif
    printf("%d\n", value + table[argc]);
    return 0;
}
