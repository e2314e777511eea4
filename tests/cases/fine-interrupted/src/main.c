#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

static sigjmp_buf escape;

static void jump_out(int number) { siglongjmp(escape, number); }

static int spin(int n)
{
    while (n == 7)
        ;
    return n;
}

static int checked(int n)
{
    if (n == 8)
        exit(0);
    return 3;
}

static void work(int n)
{
    int *p = n == 1 ? NULL : &n;
    int *q = n == 2 ? NULL : &n;
    int unread;
    if (*p > 100)
        puts("big");
    unread = *q;
    while (n == 6)
        ;
    spin(n);
    puts("done");
}

static void compare(int n)
{
    int twice = 2 * n;
    if (twice > checked(n))
        puts("over");
}

int main(int argc, char **argv)
{
    const int n = atoi(argv[1]);
    signal(SIGSEGV, jump_out);
    signal(SIGALRM, jump_out);
    if (n == 6 || n == 7)
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 250000}, NULL);
    if (sigsetjmp(escape, 1) == 0)
        work(n);
    compare(n);
    return 0;
}
