/* Numbers as people write them. */
#ifndef CLI_TABLE_NUMBERS_H
#define CLI_TABLE_NUMBERS_H

#include <stdbool.h>
#include <string.h>

enum {
    NUMBER_PADDING = 8,
    UNIT_BYTES = 16,
    NUMBER_TEXT_BYTES = 32
};

struct written_number {
    double value;
    char unit[UNIT_BYTES]; /* "$", "%" or "kg"; empty for none. */
    bool grouped;          /* It has marks between thousands. */
};

/* A finite number as a program writes it, with `decimal` as its mark. The result is correctly
 * rounded. A `decimal` of 0 allows no fraction. */
bool parse_plain_number(const char *text, char decimal, double *value);

/* The same, faster, where NUMBER_PADDING bytes can be read from the text's end on. */
bool parse_padded_number(const char *text, char decimal, double *value);

/* A whole number from 1 to `largest`. */
bool parse_count(const char *text, size_t largest, size_t *count);

/* Also thousands marks, a unit, 14:30, and negatives such as (12) or 12-. `decimal` is '.' or ','.
 */
bool parse_written_number(const char *text, char decimal, struct written_number *number);

/* Whether it is a number under either decimal mark. */
bool looks_like_number(const char *text);

/* Digits that start with a zero which a number would lose, as in the postcode 01234. */
static inline bool has_leading_zero(const char *text)
{
    /* One branch, which is seldom taken, for the first two characters. */
    const unsigned start = (unsigned char)text[0] * 256U + (unsigned char)text[text[0] != '\0'];
    return start - '0' * 257U <= 9 && text[strspn(text, "0123456789")] == '\0';
}

bool is_currency(const char *unit);

/* The shortest of 15, 16 or 17 digits that reads back as `value`. */
void format_number(char text[NUMBER_TEXT_BYTES], double value);

#endif
