#include "cli/table/dates.h"

#include "base/memory.h"
#include "cli/table/words.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>
#include <time.h>

enum {
    MAX_FIELD_DIGITS = 4,
    FIRST_YEAR = 1000,
    CENTURY_PIVOT = 69, /* As POSIX has it: 68 is 2068, and 69 is 1969. */
    MINUTE = 60,
    HOUR = 3600,
    DAY = 86400,
    MAX_NAME_BYTES = 12,
    MAX_ZONE_LETTERS = 4,
    SERIAL_DIGITS = 5,
    SERIAL_OF_1970 = 25569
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

static size_t count_letters(const char *at)
{
    size_t length = 0;
    while (isalpha((unsigned char)at[length]) || !isascii(at[length])) {
        length++;
    }
    return length;
}

/* Takes a word of three letters or more that one of `names` starts with. A bar leads each name. */
static bool take_name(const char **at, const char *names)
{
    const size_t length = count_letters(*at);
    char start[MAX_NAME_BYTES + 2] = "|";
    if (length < 3 || length > MAX_NAME_BYTES) {
        return false;
    }
    for (size_t i = 0; i < length; i++) {
        start[i + 1] = (char)tolower((unsigned char)(*at)[i]);
    }
    const bool found = strstr(names, start) != NULL;
    *at += found ? length : 0;
    return found;
}

/* In English, German, French, Spanish, Italian, Portuguese, Dutch and Scandinavian. */
static bool take_month_name(const char **at, struct field *field)
{
    static const char *const MONTHS[] = {
        "|january|januari|jänner|janvier|enero|gennaio|janeiro",
        "|february|februari|février|febrero|febbraio|fevereiro",
        "|march|märz|mrz|mars|marzo|março|maart|mrt|marts",
        "|aprile|avril|abril",
        "|mayo|maio|maggio|mei|maj",
        "|june|junio|juin|giugno|junho",
        "|july|julio|juillet|luglio|julho",
        "|augustus|augusti|août|agosto",
        "|september|septembre|septiembre|settembre|setembro",
        "|october|oktober|octobre|octubre|ottobre|outubro",
        "|november|novembre|noviembre|novembro",
        "|december|dezember|décembre|diciembre|dicembre|dezembro|desember"};
    for (size_t month = 0; month < PA_COUNT_OF(MONTHS); month++) {
        if (take_name(at, MONTHS[month])) {
            *field = (struct field){.value = (int)month + 1};
            return true;
        }
    }
    return false;
}

static bool take_any_word(const char **at, const char *const *words)
{
    while (*words != NULL && !take_word(at, *words)) {
        words++;
    }
    return *words != NULL;
}

/* "31st", or the year, month and day of Chinese, Japanese and Korean. */
static bool take_suffix(const char **at)
{
    static const char *const SUFFIXES[] = {"st", "nd", "rd", "th", "年", "月",
                                           "日", "년", "월", "일", NULL};
    return count_letters(*at) > 0 && take_any_word(at, SUFFIXES);
}

/* Returns how many of the three there are. Digits alone must be parted by one and the same mark. */
static int take_fields(const char **at, struct field fields[3], char *mark)
{
    int count = 0;
    bool worded = false;
    bool regular = true;
    while (take_number(at, MAX_FIELD_DIGITS, &fields[count]) ||
           take_month_name(at, &fields[count])) {
        worded |= fields[count].digits == 0 || take_suffix(at);
        if (++count == 3 || **at == '\0') {
            return worded || regular ? count : 0;
        }
        if (isdigit((unsigned char)**at) && isdigit((unsigned char)(*at)[-1])) {
            return 0;
        }
        const size_t length = strspn(*at, "-/., ");
        regular &= (length == 1 || strncmp(*at, ". ", length) == 0) &&
                   strchr("-/.", **at) != NULL && (count == 1 || **at == *mark);
        *mark = **at;
        *at += length;
        take_any_word(at, (const char *const[]){"de ", "of ", NULL});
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

/* "2024-01", "01/2024", "Jan 2024" or a spreadsheet's "Jan-24". With a point it is a number. */
static bool seconds_of_month(const struct field fields[2], char mark, double *seconds)
{
    const struct field first_day = {1, 1};
    if (fields[0].digits == 0) {
        return (fields[1].digits == 4 || (fields[1].digits == 2 && mark == '-')) &&
               seconds_of_day(fields[1], fields[0], first_day, seconds);
    }
    if (fields[0].digits == 4) {
        return mark != '.' && (fields[1].digits != 1 || mark != '-') &&
               seconds_of_day(fields[0], fields[1], first_day, seconds);
    }
    return mark == '/' && fields[0].digits == 2 && fields[1].digits == 4 &&
           seconds_of_day(fields[1], fields[0], first_day, seconds);
}

static bool take_day(const char **at, enum date_order order, double *seconds)
{
    struct field fields[3];
    char mark = 0;
    if (take_name(at, "|monday|tuesday|wednesday|thursday|friday|saturday|sunday")) {
        *at += strspn(*at, "., ");
    }
    const int count = take_fields(at, fields, &mark);
    if (count < 3) {
        return count == 2 && seconds_of_month(fields, mark, seconds);
    }
    if (mark == '.') {
        take_character(at, ".");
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

/* Returns how many parts it has: 2 for 14:30, 3 for 14:30:15, and 0 if it is no time. */
static int add_time(const char **at, double *seconds)
{
    struct field hour;
    struct field minute;
    struct field second = {0};
    if (!take_number(at, 3, &hour) || !take_character(at, ":") || !take_number(at, 2, &minute) ||
        (take_character(at, ":") && !take_number(at, 2, &second))) {
        return 0;
    }
    const double fraction = take_character(at, ".,") ? take_fraction(at) : 0;
    take_character(at, " ");
    const bool afternoon = take_any_word(at, (const char *const[]){"pm", "p.m.", "p.m", NULL});
    if (afternoon || take_any_word(at, (const char *const[]){"am", "a.m.", "a.m", NULL})) {
        hour.value = hour.value % 12 + (afternoon ? 12 : 0);
    }
    *seconds += hour.value * HOUR + minute.value * MINUTE +
                (second.digits > 0 ? second.value + fraction : fraction * MINUTE);
    const bool sound = minute.digits == 2 && minute.value < 60 && second.value <= 60;
    return sound ? 2 + (second.digits > 0) : 0;
}

int parse_time(const char *text, double *seconds)
{
    *seconds = 0;
    const int parts = add_time(&text, seconds);
    return *text == '\0' ? parts : 0;
}

/* A zone's name is passed over, since names such as CST stand for several. */
static bool subtract_offset(const char **at, double *seconds)
{
    take_character(at, " ");
    const size_t letters = count_letters(*at);
    *at += letters <= MAX_ZONE_LETTERS ? letters : 0;
    const int sign = **at == '-' ? -1 : 1;
    struct field hours = {0};
    struct field minutes = {0};
    if (take_character(at, "+-")) {
        if (!take_number(at, 2, &hours)) {
            return false;
        }
        take_character(at, ":");
        take_number(at, 2, &minutes);
    }
    *seconds -= sign * (hours.value * HOUR + minutes.value * MINUTE);
    return true;
}

static bool parse_folded_date(const char *text, enum date_order order, double *seconds)
{
    if (!take_day(&text, order, seconds)) {
        return false;
    }
    const size_t gap = strspn(text, "Tt ,:");
    text += gap;
    if (gap > 0 && !(add_time(&text, seconds) > 0 && subtract_offset(&text, seconds))) {
        return false;
    }
    return *text == '\0';
}

bool parse_date(const char *text, enum date_order order, double *seconds)
{
    if (is_ascii(text, strlen(text))) {
        return parse_folded_date(text, order, seconds);
    }
    char *folded = fold(text, FOLD_LABEL);
    const bool parsed = folded != NULL && parse_folded_date(folded, order, seconds);
    free(folded);
    return parsed;
}

bool parse_numbered_date(const char *text, double *seconds)
{
    struct field year;
    struct field month;
    struct field day;
    if (strspn(text, "0123456789") == SERIAL_DIGITS) {
        take_number(&text, SERIAL_DIGITS, &day);
        const double fraction = take_character(&text, ".,") ? take_fraction(&text) : 0;
        *seconds = (double)(day.value - SERIAL_OF_1970) * DAY + round(fraction * DAY);
        return *text == '\0';
    }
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
