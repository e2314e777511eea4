#define MOST 10
#define SQUARE(x) ((x) * (x))
#define VERBOSE 1
