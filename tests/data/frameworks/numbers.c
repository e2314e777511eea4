int add(int a, int b) { return a + b; }
int half(int n) { return n / 2; }
