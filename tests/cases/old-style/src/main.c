#include <stdio.h>

double half();
int count = 1;

twice(count, s)
register count;
char *s;
{
    register i;
    for (i = 0; i < 2; i++)
        count += *s;
    return count;
}

main(argc, argv)
char **argv;
{
    if (argv[1][0] == '1')
        printf("%d\n", twice(1, "a"));
    if (argv[1][0] == '2')
        printf("%g\n", half(1 / 2.0f));
    exit(0);
}

double half(x)
double x;
{
    return x / 2;
}
