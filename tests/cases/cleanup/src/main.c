#include <stdio.h>
#include <stdlib.h>

static void done(int *x) { printf("done %d\n", *x); }
static void quiet(int *x) {}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1) {
        {
            int x __attribute__((cleanup(done))) = 1;
        }
        puts("after");
    }
    if (n == 2) {
        int y __attribute__((cleanup(done))) = 2;
        y = 3;
    }
    return 0;
}
