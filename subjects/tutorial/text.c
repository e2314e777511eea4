#include <stdio.h>

#include "dates.h"

int parse_date(const char *text, Date *date)
{
    char rest;
    if (sscanf(text, "%d-%d-%d%c", &date->year, &date->month, &date->day, &rest) == 3)
        return is_valid(*date);
    if (sscanf(text, "%d.%d.%d%c", &date->day, &date->month, &date->year, &rest) == 3)
        return is_valid(*date);
    return 0;
}

void write_ordinal(int day, char *text, size_t size)
{
    const char *ending = "th";
    if (day / 10 != 1) {
        if (day % 10 == 1)
            ending = "st";
        else if (day % 10 == 2)
            ending = "nd";
        else if (day % 10 == 3)
            ending = "rd";
    }
    snprintf(text, size, "%d%s", day, ending);
}
