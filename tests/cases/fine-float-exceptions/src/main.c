#include <fenv.h>
#include <stdlib.h>

void work(double n);

int main(int argc, char **argv)
{
    work(atoi(argv[1]));
    return fetestexcept(FE_DIVBYZERO) != 0;
}
