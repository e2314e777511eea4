/* How the library that filters a program's cases is told what to do. It includes this too. */
#pragma once

/* The value's first letter is one of the modes, and the rest is for that mode. */
#define RTS_FILTER_VARIABLE "RTSLAB_CASES"

enum {
    RTS_FILTER_ONLY = '=', /* run the case of this name */
    RTS_FILTER_BUT = '-',  /* run all but these, each of which has a newline before and after it */
    RTS_FILTER_LIST = '>', /* run none, and append a line for each to this file */
};

/*
 * Such a line has this mark before each of: the program's path, the case's name, and Check's name for the case's group
 * or nothing. For GoogleTest there is one line with no name, and then what --gtest_list_tests prints.
 */
#define RTS_FILTER_MARK "\002"
