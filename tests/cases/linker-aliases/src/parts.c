int quiet(void) { return 1; }
int table_en[] = {1};
