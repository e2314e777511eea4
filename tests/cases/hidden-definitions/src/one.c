const char *where(void) { return __builtin_FILE(); }
