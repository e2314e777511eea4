#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    int *nowhere = NULL;
    if (n == 1)
        if (*nowhere > 0)
            puts("odd");
    if (n == 2) {
        puts("leaving");
        fflush(stdout);
        _exit(3);
    }
    if (n == 3)
        raise(SIGKILL);
    puts("end");
    return 0;
}
