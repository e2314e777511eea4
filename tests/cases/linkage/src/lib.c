int shared = 1;
int answer(void) { return 42; }
__attribute__((weak)) int fallback(void) { return 0; }
int other(void) { return 9; }
