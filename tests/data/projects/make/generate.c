#include <stdio.h>

int main(void)
{
    return puts("#define TABLE 3") < 0;
}
