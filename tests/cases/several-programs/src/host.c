#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *plugin = dlopen(argv[1], RTLD_NOW);
    printf("%d %d\n", plugin != NULL, plugin != NULL && dlsym(plugin, "extra") != NULL);
    return 0;
}
