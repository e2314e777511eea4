#include "seven.h"
	.data
	.globl seven
seven:	.long SEVEN
	.section .note.GNU-stack,"",%progbits
