#include "cli/table/dates.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>
#include <time.h>

enum {
    MAX_FIELD_DIGITS = 4,
    FIRST_YEAR = 1000,
    CENTURY_PIVOT = 69, /* As POSIX has it: 68 is 2068, and 69 is 1969. */
    MINUTE = 60,
    HOUR = 3600
};

static const char *const ORDER_NAMES[ORDER_COUNT] = {"", "dmy", "mdy", "ymd"};

/* One of a date's three parts. A month's name has no digits. */
struct field {
    int value;
    int digits;
};

static bool take_number(const char **at, int max_digits, struct field *field)
{
    *field = (struct field){0};
    for (; field->digits < max_digits && isdigit((unsigned char)**at); (*at)++) {
        field->value = 10 * field->value + (**at - '0');
        field->digits++;
    }
    return field->digits > 0;
}

static bool take_character(const char **at, const char *choices)
{
    const bool found = **at != '\0' && strchr(choices, **at) != NULL;
    *at += found;
    return found;
}

static bool take_word(const char **at, const char *word)
{
    const bool found = strncasecmp(*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

static bool take_month_name(const char **at, struct field *field)
{
    static const char *const MONTHS[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    size_t length = 0;
    while (isalpha((unsigned char)(*at)[length])) {
        length++;
    }
    for (size_t month = 0; length >= 3 && month < PA_COUNT_OF(MONTHS); month++) {
        if (strncasecmp(*at, MONTHS[month], length) == 0) {
            *field = (struct field){.value = (int)month + 1};
            *at += length;
            return true;
        }
    }
    return false;
}

/* Returns how many of the three there are. Digits alone must be parted by one and the same mark. */
static int take_fields(const char **at, struct field fields[3], char *mark)
{
    int count = 0;
    bool named = false;
    bool regular = true;
    while (take_number(at, MAX_FIELD_DIGITS, &fields[count]) ||
           take_month_name(at, &fields[count])) {
        named |= fields[count].digits == 0;
        if (++count == 3 || **at == '\0') {
            return named || regular ? count : 0;
        }
        const size_t length = strspn(*at, "-/., ");
        if (length == 0) {
            return 0;
        }
        regular &= length == 1 && strchr("-/.", **at) != NULL && (count == 1 || **at == *mark);
        *mark = **at;
        *at += length;
    }
    return 0;
}

static bool seconds_of_day(struct field year, struct field month, struct field day, double *seconds)
{
    if (year.digits == 2) {
        year.value += year.value < CENTURY_PIVOT ? 2000 : 1900;
    }
    if (year.value < FIRST_YEAR || month.digits > 2 || day.digits == 0 || day.digits > 2) {
        return false;
    }
    struct tm date = {
        .tm_year = year.value - 1900, .tm_mon = month.value - 1, .tm_mday = day.value};
    *seconds = (double)timegm(&date);
    return date.tm_mon == month.value - 1 && date.tm_mday == day.value;
}

/* "2024-01" or "Jan 2024". */
static bool seconds_of_month(const struct field fields[2], char mark, double *seconds)
{
    const struct field first_day = {1, 1};
    if (fields[0].digits == 0) {
        return fields[1].digits == 4 && seconds_of_day(fields[1], fields[0], first_day, seconds);
    }
    return fields[0].digits == 4 && fields[1].digits == 2 && mark == '-' &&
           seconds_of_day(fields[0], fields[1], first_day, seconds);
}

static bool take_day(const char **at, enum date_order order, double *seconds)
{
    struct field fields[3];
    char mark = 0;
    const int count = take_fields(at, fields, &mark);
    if (count < 3) {
        return count == 2 && seconds_of_month(fields, mark, seconds);
    }
    if (fields[0].digits == 4 || (order == ORDER_YMD && fields[2].digits <= 2)) {
        return seconds_of_day(fields[0], fields[1], fields[2], seconds);
    }
    if (fields[0].digits == 0 || fields[1].digits == 0) {
        order = fields[0].digits == 0 ? ORDER_MDY : ORDER_DMY;
    } else if (mark == '.' && fields[0].digits + fields[1].digits < 4 && fields[2].digits < 4) {
        return false; /* A version, such as 1.2.10. */
    }
    return (order == ORDER_DMY && seconds_of_day(fields[2], fields[1], fields[0], seconds)) ||
           (order == ORDER_MDY && seconds_of_day(fields[2], fields[0], fields[1], seconds));
}

static double take_fraction(const char **at)
{
    double fraction = 0;
    double unit = 1;
    for (struct field digit; take_number(at, 1, &digit);) {
        unit /= 10;
        fraction += digit.value * unit;
    }
    return fraction;
}

static bool add_time(const char **at, double *seconds)
{
    struct field hour;
    struct field minute;
    struct field second = {0};
    if (!take_number(at, 2, &hour) || !take_character(at, ":") || !take_number(at, 2, &minute) ||
        (take_character(at, ":") && !take_number(at, 2, &second))) {
        return false;
    }
    const double fraction = take_character(at, ".,") ? take_fraction(at) : 0;
    take_character(at, " ");
    const bool afternoon = take_word(at, "pm");
    if (afternoon || take_word(at, "am")) {
        hour.value = hour.value % 12 + (afternoon ? 12 : 0);
    }
    *seconds += hour.value * HOUR + minute.value * MINUTE + second.value + fraction;
    return hour.value <= 24 && minute.value < 60 && second.value <= 60;
}

static bool subtract_offset(const char **at, double *seconds)
{
    take_character(at, " ");
    if (!take_word(at, "z") && !take_word(at, "utc")) {
        take_word(at, "gmt");
    }
    const int sign = **at == '-' ? -1 : 1;
    struct field hours = {0};
    struct field minutes = {0};
    if (take_character(at, "+-") && !take_number(at, 2, &hours)) {
        return false;
    }
    take_character(at, ":");
    take_number(at, 2, &minutes);
    *seconds -= sign * (hours.value * HOUR + minutes.value * MINUTE);
    return true;
}

bool parse_date(const char *text, enum date_order order, double *seconds)
{
    if (!take_day(&text, order, seconds)) {
        return false;
    }
    const size_t gap = strspn(text, "T ,");
    text += gap;
    if (gap > 0 && !(add_time(&text, seconds) && subtract_offset(&text, seconds))) {
        return false;
    }
    return *text == '\0';
}

bool parse_compact_date(const char *text, double *seconds)
{
    struct field year;
    struct field month;
    struct field day;
    return take_number(&text, 4, &year) && take_number(&text, 2, &month) &&
           take_number(&text, 2, &day) && day.digits == 2 && *text == '\0' &&
           seconds_of_day(year, month, day, seconds);
}

bool looks_like_date(const char *text)
{
    double seconds = 0;
    return parse_date(text, ORDER_DMY, &seconds) || parse_date(text, ORDER_MDY, &seconds) ||
           parse_date(text, ORDER_YMD, &seconds);
}

const char *date_order_name(enum date_order order)
{
    return ORDER_NAMES[order];
}

enum date_order date_order_named(const char *name)
{
    for (enum date_order order = ORDER_DMY; order < ORDER_COUNT; order++) {
        if (strcasecmp(name, ORDER_NAMES[order]) == 0) {
            return order;
        }
    }
    return ORDER_UNKNOWN;
}
