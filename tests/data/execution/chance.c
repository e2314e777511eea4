/* Prints what its argument names. With -DVERSION, "fault" prints something else. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const char *what = argv[argc - 1];
    unsigned value = 0;
    if (strcmp(what, "pid") == 0)
        value = (unsigned)getpid();
    if (strcmp(what, "time") == 0)
        value = (unsigned)time(NULL);
    if (strcmp(what, "device") == 0)
        value = getc(fopen("/dev/urandom", "r")) % 256;
    if (strcmp(what, "coin") == 0 && getrandom(&value, sizeof value, 0) > 0)
        value %= 2;
    if (strcmp(what, "seldom") == 0 && getrandom(&value, sizeof value, 0) > 0)
        value = value % 200 == 0;
    struct stat status;
    if (strcmp(what, "inode") == 0 && stat("words", &status) == 0)
        value = (unsigned)status.st_ino;
    if (strcmp(what, "fault") == 0)
        value = getpid() > 0;
#ifdef VERSION
    value += strcmp(what, "fault") == 0;
#endif
    printf("%u\n", value);
    return 0;
}
