int scale(int n) { return -n; }
