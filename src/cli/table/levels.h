/* A column's texts as categories. */
#ifndef CLI_TABLE_LEVELS_H
#define CLI_TABLE_LEVELS_H

#include "cli/table/notation.h"

struct levels {
    struct pa_names names;
    int32_t *codes; /* Of each row; -1 is missing. */
};

/*
 * Finds the column's own categories. Spellings of one label become its commonest, and are counted
 * in `respelled`. With `literal`, every text is a label as it stands, and only an empty cell or a
 * marker of --missing is missing.
 */
pautoml_status levels_find(struct levels *levels, struct grid *grid, struct column *column,
                           bool literal, struct oddity *respelled, pautoml_error *error);

/* By value if every label is a number, or else by text, so that the order of rows has no say. */
pautoml_status levels_sort(struct levels *levels, size_t rows, pautoml_error *error);
void levels_clear(struct levels *levels);

/* Labels from training. They are found in any spelling, and as numbers: 1234.0 is 01234. */
struct vocabulary {
    struct lexicon spellings;
    struct pa_names values;
    size_t *label_of_value; /* SIZE_MAX where several share the value. */
    size_t value_capacity;
};

pautoml_status vocabulary_add(struct vocabulary *vocabulary, const char *label,
                              pautoml_error *error);

/* The label's index, or SIZE_MAX. */
size_t vocabulary_find(const struct vocabulary *vocabulary, const char *text);
void vocabulary_clear(struct vocabulary *vocabulary);

/* Reads the column's texts as labels of `vocabulary`. Others stay, and are counted in `unknown`. */
pautoml_status levels_match(struct levels *levels, const struct grid *grid,
                            const struct column *column, const struct vocabulary *vocabulary,
                            struct oddity *unknown, pautoml_error *error);

/* Adds `levels` to `table` as categories or as free text. */
pautoml_status levels_add_to(pautoml_table *table, const char *name, pautoml_column_type type,
                             const struct levels *levels, pautoml_error *error);

#endif
