#include <stdlib.h>

int main(int argc, char **argv)
{
    if (atoi(argv[1]) == 5)
        return 1;
    return 0;
}
