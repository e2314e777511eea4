#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *work(void *data) { puts("thread"); return data; }

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 9)
        puts("again");
    if (n == 1 && fork() == 0) {
        puts("child");
        exit(0);
    }
    if (n == 2 && fork() == 0)
        execve("/proc/self/exe", (char *[]){"x", "9", NULL}, (char *[]){NULL});
    pthread_t thread;
    if (n == 3 && pthread_create(&thread, NULL, work, NULL) == 0)
        pthread_join(thread, NULL);
    wait(NULL);
    return 0;
}
