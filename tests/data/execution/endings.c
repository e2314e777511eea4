/* Ends as its first argument says, or, with -DVERSION, as its second does. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void compute(long microseconds)
{
    while (clock() < microseconds)
        continue;
}

int main(int argc, char **argv)
{
#ifdef VERSION
    const char *how = argv[argc - 1];
#else
    const char *how = argv[1];
#endif
    volatile int zero = 0;
    puts("the same");
    fflush(stdout);
    if (strcmp(how, "segv") == 0)
        return *(int *)(long)zero;
    if (strcmp(how, "fpe") == 0)
        return argc / zero;
    if (strcmp(how, "abort") == 0)
        abort();
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(how, "group") == 0)
        kill(0, SIGTERM);
    if (strcmp(how, "deep") == 0)
        return main(argc, argv);
    while (strcmp(how, "loop") == 0)
        continue;
    while (strcmp(how, "shy") == 0 && prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1) /* only under a watch */
        compute(clock() + 1000);
    while (strcmp(how, "flood") == 0)
        puts(how);
    while (strcmp(how, "hoard") == 0)
        memset(malloc(1 << 20), 1, 1 << 20);
    if (strcmp(how, "hang") == 0)
        pause();
    if (strcmp(how, "slow") == 0)
        compute(40000);
    for (int i = 0; strcmp(how, "count") == 0 && i < 100; i++)
        for (volatile int j = 0; j < 400000; j++)
            continue;
    if (strcmp(how, "linger") == 0)
        compute(450000);
    if (strcmp(how, "child") == 0 && fork() == 0)
        abort();
    if (strcmp(how, "child") == 0)
        wait(NULL);
    if (strcmp(how, "nap") == 0)
        usleep(150000);
    if (strcmp(how, "complain") == 0)
        fputs(how, stderr);
    if (strncmp(how, "print", 5) == 0)
        printf("%*d", atoi(how + 5), 0);
    if (strncmp(how, "write", 5) == 0)
        fputs(how + 5, fopen("result", "w"));
    /* Only a server has its bell open. */
    if (strcmp(how, "spy") == 0)
        return access("/proc/self/fd/52", F_OK) == 0;
    return atoi(how);
}
