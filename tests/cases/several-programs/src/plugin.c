int missing(void);
int unused(void) { return 0; }
int get(void) { return 1; }
