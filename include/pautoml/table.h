/** A table of named, typed columns, for the default learners. Part of libpautoml_learners. */
#ifndef PAUTOML_TABLE_H
#define PAUTOML_TABLE_H

#include <pautoml/common.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pautoml_table pautoml_table;

typedef enum pautoml_column_type {
    PAUTOML_COLUMN_NUMBER = 0,
    PAUTOML_COLUMN_CATEGORY = 1,
    PAUTOML_COLUMN_DATE = 2,
    PAUTOML_COLUMN_TEXT = 3
} pautoml_column_type;

PAUTOML_API pautoml_status pautoml_table_create(pautoml_table **out, size_t rows,
                                                pautoml_error *error);
PAUTOML_API void pautoml_table_free(pautoml_table *table);

/** NaN or infinity is missing. Values are `stride` apart, so 1 for a plain array. */
PAUTOML_API pautoml_status pautoml_table_add_numbers(pautoml_table *table, const char *name,
                                                     const double *values, size_t rows,
                                                     size_t stride, pautoml_error *error);

/** The same with no copy. On success the table owns `values`, and calls `destroy` on them. */
PAUTOML_API pautoml_status pautoml_table_adopt_numbers(pautoml_table *table, const char *name,
                                                       double *values, size_t rows,
                                                       pautoml_destroy_fn destroy,
                                                       pautoml_error *error);

/** `codes` index `levels`; a negative one is missing. Levels are matched by their text, never by
 * their code. */
PAUTOML_API pautoml_status pautoml_table_add_categories(pautoml_table *table, const char *name,
                                                        const int32_t *codes, size_t rows,
                                                        const char *const *levels,
                                                        size_t level_count, pautoml_error *error);

/** Categories given one string a row; NULL is missing. */
PAUTOML_API pautoml_status pautoml_table_add_strings(pautoml_table *table, const char *name,
                                                     const char *const *values, size_t rows,
                                                     pautoml_error *error);

/** Seconds since 1970; NaN or infinity is missing. */
PAUTOML_API pautoml_status pautoml_table_add_dates(pautoml_table *table, const char *name,
                                                   const double *seconds, size_t rows,
                                                   pautoml_error *error);

/** Free text, which is split into words; NULL is missing. */
PAUTOML_API pautoml_status pautoml_table_add_text(pautoml_table *table, const char *name,
                                                  const char *const *values, size_t rows,
                                                  pautoml_error *error);

PAUTOML_API size_t pautoml_table_row_count(const pautoml_table *table);
PAUTOML_API size_t pautoml_table_column_count(const pautoml_table *table);
PAUTOML_API const char *pautoml_table_column_name(const pautoml_table *table, size_t column);
PAUTOML_API pautoml_column_type pautoml_table_column_type(const pautoml_table *table,
                                                          size_t column);

#ifdef __cplusplus
}
#endif

#endif
