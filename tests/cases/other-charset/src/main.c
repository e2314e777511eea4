#include <stdlib.h>

enum { LETTER = 'a', NEXT };

int main(int argc, char **argv)
{
    if (argc > 2)
        return NEXT;
    switch (atoi(argv[1])) {
    case 'a':
        return 1;
    }
    return 0;
}
