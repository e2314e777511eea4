#include <stdio.h>
#include <stdlib.h>

__asm__(".section .rodata\nwords: .incbin \"words.txt\"\n.byte 0\n.text");
extern const char words[];

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        puts(words);
    return 0;
}
