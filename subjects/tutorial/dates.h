/* Dates of the Gregorian calendar. */
#ifndef DATES_H
#define DATES_H

#include <stddef.h>

typedef struct {
    int year, month, day;
} Date;

int is_leap_year(int year);
int days_in_month(int year, int month);
int is_valid(Date date);
Date next_day(Date date);
int day_of_year(Date date);
int weekday(Date date); /* 0 is Monday */

/* Reads 2024-02-29 or 29.2.2024, and returns whether that is a valid date. */
int parse_date(const char *text, Date *date);

/* Writes "29th". */
void write_ordinal(int day, char *text, size_t size);

#endif
