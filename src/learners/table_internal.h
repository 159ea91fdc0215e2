/* The table's layout, for the code that turns its columns into features. */
#ifndef PA_TABLE_INTERNAL_H
#define PA_TABLE_INTERNAL_H

#include "base/names.h"

#include <pautoml/table.h>

struct pa_column {
    pautoml_column_type type;
    double *numbers;                    /* Numbers and dates. NaN is missing. */
    pautoml_destroy_fn destroy_numbers; /* NULL if they are the table's own copy. */
    int32_t *codes;                     /* Categories. -1 is missing. */
    struct pa_names levels;             /* Categories. */
    uint32_t *words;                    /* Text: the hash of each word, one row after another. */
    size_t *word_starts; /* Text: where each row begins in `words`, and where the last ends. */
};

struct pautoml_table {
    size_t rows;
    struct pa_names names;
    struct pa_column *columns; /* One for each name. */
    size_t capacity;
};

const char *pa_column_type_name(pautoml_column_type type);

#endif
