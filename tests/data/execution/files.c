/* Uses the file that its second argument names as its first says. With -DVERSION it reads the third too. */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const char *how = argv[1], *path = argv[2];
    if (strstr(how, "clock") != NULL) /* takes a process of its own */
        clock();
    if (strstr(how, "read") != NULL)
        fopen(path, "r");
    char line[100];
    if (strstr(how, "show") != NULL)
        printf("%s %s", getenv("TZ") != NULL ? getenv("TZ") : "unset", fgets(line, sizeof line, fopen(path, "r")));
    if (strstr(how, "look") != NULL)
        access(path, R_OK);
    if (strstr(how, "list") != NULL)
        readdir(opendir(path));
    if (strstr(how, "load") != NULL)
        dlopen(path, RTLD_NOW);
    if (strstr(how, "hide") != NULL)
        syscall(SYS_io_uring_setup, 0, NULL);
    if (strstr(how, "shy") != NULL) /* tells a watched run from a plain one, if we are not watched ourselves */
        printf("%d\n", prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0));
#ifdef VERSION
    if (argc > 3)
        fopen(argv[3], "r");
    if (argc > 3 && strcmp(argv[3], "shy") == 0)
        return prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0);
#endif
    return 0;
}
