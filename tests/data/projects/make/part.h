#define PART 4
