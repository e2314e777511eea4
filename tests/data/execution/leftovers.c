/* Writes to a file the addresses within the stack that the loader left below main's frame. */
#include <stdio.h>

int main(int argc, char **argv)
{
    static unsigned long words[1000];
    const unsigned long *frame = __builtin_frame_address(0);
    for (int i = 0; i < 1000; i++)
        words[i] = frame[-i];
    FILE *file = fopen(argv[argc - 1], "w");
    for (int i = 0; i < 1000; i++)
        if (words[i] - (unsigned long)argv < 1 << 20)
            fprintf(file, "%d %lx\n", i, words[i]);
    return 0;
}
