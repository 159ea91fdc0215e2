/* What a column's texts could be, and the evidence they give of how the file writes its values. */
#ifndef CLI_TABLE_SURVEY_H
#define CLI_TABLE_SURVEY_H

#include "cli/table/grid.h"
#include "cli/table/numbers.h"

#define NO_TEXT SIZE_MAX

/* Counts of cells that can be read in only one way. */
struct evidence {
    size_t points;
    size_t commas;
    size_t orders[ORDER_COUNT];
};

struct survey {
    size_t present; /* Cells that are not missing, if the column holds numbers or dates. */
    size_t texts;   /* The distinct ones among them. */
    size_t numbers; /* Cells that are numbers in the commonest unit, */
    size_t number_texts;
    size_t dates;
    size_t date_texts;
    char unit[UNIT_BYTES];
    bool has_whole;
    bool has_fraction;
    size_t padded_digits; /* Of the longest number with a leading zero, or 0. */
    struct evidence evidence;
    size_t unclear_number; /* The first text such as 1,234, or NO_TEXT. */
    size_t unclear_date;   /* The first such as 01/02/2024. */
    size_t unclear_year;   /* The first such as 24/01/31, if the year seems to come first. */
};

/* The grid's texts must have been counted. */
struct survey survey_column(const struct grid *grid, const struct column *column);

/* Adds a column's evidence to the file's, if it holds mostly numbers or dates. */
void evidence_add(struct evidence *file, const struct survey *survey);

/* Whether a number in `unit` belongs in a column in `column_unit`. */
bool unit_agrees(const char *unit, const char *column_unit);

/* Whether `text` is missing in a column of numbers or dates. */
bool is_missing_value(const struct sheet *sheet, const char *text);

#endif
