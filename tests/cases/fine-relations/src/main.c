#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    double half = n / 2.0;
    if (n < 3)
        puts("small");
    printf("%d\n", half >= 1.5);
    double odd = n == 4 ? NAN : 1;
    if (odd < 2)
        puts("less");
    return 0;
}
