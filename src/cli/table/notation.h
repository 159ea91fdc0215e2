/* How a column writes its numbers or dates, and reading them so. */
#ifndef CLI_TABLE_NOTATION_H
#define CLI_TABLE_NOTATION_H

#include "cli/table/survey.h"

struct notation {
    char decimal;          /* 0 until a number needs one. */
    enum date_order order; /* ORDER_UNKNOWN until a date needs one. */
    char unit[UNIT_BYTES];
    bool unit_is_optional;
    bool allows_strays; /* Other text is missing, and no fault. */
};

/*
 * The decimal mark that the column itself shows; or else --decimal, the file's other columns, the
 * `usual` mark (which may be 0) or the custom of such files. 0 if none of them tells.
 */
char likeliest_decimal(const struct sheet *sheet, const struct survey *survey,
                       const struct evidence *file, char usual);

/* Fills in what the column's values need and `notation` lacks, or refuses an ambiguous one. */
pautoml_status notation_settle(struct notation *notation, pautoml_column_type type,
                               const struct grid *grid, const struct column *column,
                               const struct survey *survey, const struct evidence *file,
                               char usual_decimal, pautoml_error *error);

/* Has the column store plain numbers by value from now on, if they mean what they say there. */
void store_by_value(const struct sheet *sheet, struct column *column,
                    const struct notation *notation);

/* Cells that were read in a way worth telling, and the first of them. */
struct oddity {
    size_t count;
    size_t line;
    char text[48];
};

void oddity_add(struct oddity *oddity, const struct grid *grid, const struct column *column,
                size_t text);

struct value_findings {
    struct oddity strays;
    struct oddity infinities;
    bool grouped;
};

/* Turns the column's cells into numbers, or seconds for dates, with NaN for a missing one. */
pautoml_status column_to_values(const struct grid *grid, struct column *column,
                                pautoml_column_type type, const struct notation *notation,
                                struct value_findings *findings, pautoml_error *error);

/* Refuses a value that is missing or below `least`. `role` is as in "a weight". */
pautoml_status require_values(const struct grid *grid, const struct column *column, double least,
                              const char *role, pautoml_error *error);

#endif
