#include <stdio.h>

#include "table.h"

extern const int seven;
int plus(void), minus(void), part(void), shared(void);

int main(int argc, char **argv)
{
    char word[16] = "";
    FILE *file = fopen(HOME "/word.txt", "r");
    if (file == NULL || fscanf(file, "%15s", word) != 1)
        return 1;
    if (argc == 1)
        printf("%d %d %d %d %d %d %s\n", TABLE, plus(), minus(), seven, part(), shared(), word);
    else
        printf("%d\n", argv[1][0] == 'p' ? part() : argv[1][0] == 's' ? shared() : 0);
    return 0;
}
