/* Marks the place that its argument names. Place 3 then crashes, and place 4 has a child mark place 5. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

void mark(int place);
int answer(int question);

int main(int argc, char **argv)
{
    const int place = atoi(argv[argc - 1]);
    mark(place);
    /* As probes do for their shadow memory, which must be empty in every test. */
    char *shadow = mmap(NULL, 1 << 26, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (shadow[place << 20]++ != 0)
        mark(7);
    if (place == 3)
        return *(volatile int *)8;
    if (place == 4 && fork() == 0)
        mark(5);
    if (place == 4)
        wait(NULL);
    printf("%d\n", answer(place));
    return 0;
}
