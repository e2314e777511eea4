int factor = 2;

int scale(int n) { return n * factor; }
