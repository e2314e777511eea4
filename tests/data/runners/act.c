/* `act A B` does A on the base and B on the version, where version.h has another number. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "version.h"

int main(int argc, char **argv)
{
    const char *deed = argv[1 + VERSION];
    if (strcmp(deed, "crash") == 0)
        abort();
    if (strcmp(deed, "good") == 0)
        return fputs("all {1} good.\n", stderr) >= 0;
    if (strcmp(deed, "bad") == 0)
        return puts("line\nbad") < 0;
    if (strcmp(deed, "ok") == 0)
        return puts("1..2\nok 1\nnot ok 2 # TODO") < 0;
    if (strcmp(deed, "notok") == 0)
        return puts("ok 1\nnot ok 2\n1..2") < 0;
    if (strcmp(deed, "short") == 0)
        return puts("1..2\nok 1") < 0;
    if (strcmp(deed, "skip") == 0)
        return puts("1..1\nok 1 # SKIP") < 0;
    if (strcmp(deed, "write") == 0)
        return fopen("left", "w") == NULL;
    if (strcmp(deed, "read") == 0)
        return fopen("left", "r") == NULL;
    if (strcmp(deed, "variable") == 0)
        return getenv("V") == NULL || strcmp(getenv("V"), "b:a c") != 0 || getenv("GONE") != NULL;
    return atoi(deed);
}
