/* Ran: random selection. It ranks nothing, so all tests tie, and ties are broken at random. */
#include "techniques/history/technique.h"

const RtsHistoryMethod rts_ran = {.name = "ran"};
