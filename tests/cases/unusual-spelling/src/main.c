#include <stdio.h>
#include <stdlib.h>

static int größe = 2, a$b = 3;
enum { ÉTÉ = 4 };
struct boîte { int côté; };
static int fois(int é) { int à = é; return à * größe; }
static int row<:2:> = <%5, 6%>;
static int digraph(void) <% return row<:1:>; %>

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", fois(n));
    if (n == 2)
        printf("%d\n", ÉTÉ + a$b);
    if (n == 3)
        printf("%d\n", (int)sizeof(struct boîte));
    if (n == 4)
        printf("%d\n", digraph());
    return 0;
}
