#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static int order(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static void bye(void) { puts("bye"); }
static void caught(int number) { printf("signal %d\n", number); }

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    int values[] = {2, 1};
    if (n == 1)
        qsort(values, 2, sizeof values[0], order);
    if (n == 2)
        atexit(bye);
    if (n == 3) {
        signal(SIGUSR1, caught);
        raise(SIGUSR1);
    }
    printf("%d\n", values[0]);
    return 0;
}
