#include <stdio.h>

const char *version(void);
int twice(int n);

int main(int argc, char **argv)
{
    if (argc > 1)
        puts(version());
    else
        printf("%d\n", twice(argc));
    return 0;
}
