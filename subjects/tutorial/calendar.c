#include "dates.h"

int is_leap_year(int year)
{
    if (year % 100 == 0)
        return year % 400 == 0;
    return year % 4 == 0;
}

int days_in_month(int year, int month)
{
    if (month == 2)
        return is_leap_year(year) ? 29 : 28;
    if (month == 4 || month == 6 || month == 9 || month == 11)
        return 30;
    return 31;
}

int is_valid(Date date)
{
    if (date.year < 1 || date.month < 1 || date.month > 12)
        return 0;
    return date.day >= 1 && date.day <= days_in_month(date.year, date.month);
}

Date next_day(Date date)
{
    if (date.day < days_in_month(date.year, date.month))
        return (Date){date.year, date.month, date.day + 1};
    if (date.month < 12)
        return (Date){date.year, date.month + 1, 1};
    return (Date){date.year + 1, 1, 1};
}

int day_of_year(Date date)
{
    int day = date.day;
    for (int month = 1; month < date.month; month++)
        day += days_in_month(date.year, month);
    return day;
}

int weekday(Date date)
{
    int years = date.year - 1;
    return (years + years / 4 - years / 100 + years / 400 + day_of_year(date) - 1) % 7;
}
