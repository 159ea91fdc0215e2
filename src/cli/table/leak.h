/* Spots a column that gives the target away. */
#ifndef CLI_TABLE_LEAK_H
#define CLI_TABLE_LEAK_H

#include <pautoml/common.h>

#include <stdbool.h>

/* A value a row: numbers with NaN for a missing one, or else the codes of categories. */
struct series {
    const double *numbers;
    const int32_t *codes;
};

/* `classes` is the number of the target's codes. */
pautoml_status gives_target_away(struct series feature, struct series target, size_t classes,
                                 size_t rows, bool *leaks, pautoml_error *error);

#endif
