#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    switch (n) {
    case 1:
        int one = 1;
        printf("%d\n", one);
        break;
    default:
    }
    return 0;
}
