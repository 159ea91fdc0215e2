/* The task that a column of a table sets. */
#include "base/error.h"
#include "learners/table_internal.h"

#include <pautoml/learners.h>

/* The levels that have rows, in their own order, are the classes. */
struct classes {
    int32_t *of_level;
    const char **names;
    size_t count;
    int32_t *labels;
};

static pautoml_status refuse_missing(const char *target, size_t row, pautoml_error *error)
{
    return PA_FAIL(error, PAUTOML_ERR_DATA,
                   "the target \"%s\" is missing or infinite in row %zu; leave such rows out",
                   target, row);
}

static pautoml_status classify(pautoml_task **out, struct classes *classes,
                               const struct pa_column *column, size_t rows, const char *target,
                               pautoml_error *error)
{
    PA_ALLOCATED(classes->of_level);
    PA_ALLOCATED(classes->names);
    PA_ALLOCATED(classes->labels);
    for (size_t row = 0; row < rows; row++) {
        if (column->codes[row] < 0) {
            return refuse_missing(target, row, error);
        }
        classes->of_level[column->codes[row]] = 1;
    }
    for (size_t level = 0; level < column->levels.count; level++) {
        if (classes->of_level[level] != 0) {
            classes->of_level[level] = (int32_t)classes->count;
            classes->names[classes->count++] = column->levels.items[level];
        }
    }
    if (classes->count == 1) {
        return PA_FAIL(error, PAUTOML_ERR_DATA,
                       "the target \"%s\" has only one class, \"%s\"; add rows of another", target,
                       classes->names[0]);
    }
    for (size_t row = 0; row < rows; row++) {
        classes->labels[row] = classes->of_level[column->codes[row]];
    }
    PA_TRY(pautoml_task_create_classification(out, classes->labels, rows, classes->count, error));
    return pautoml_task_set_class_names(*out, classes->names, classes->count, error);
}

static pautoml_status create_task(pautoml_task **out, const struct pa_column *column, size_t rows,
                                  const char *target, pautoml_error *error)
{
    if (column->type == PAUTOML_COLUMN_NUMBER) {
        for (size_t row = 0; row < rows; row++) {
            if (!isfinite(column->numbers[row])) {
                return refuse_missing(target, row, error);
            }
        }
        return pautoml_task_create_regression(out, column->numbers, rows, error);
    }
    PA_REQUIRE(column->type == PAUTOML_COLUMN_CATEGORY,
               "the target \"%s\" holds %s; add it as categories or as numbers", target,
               pa_column_type_name(column->type));
    struct classes classes = {.of_level = PA_NEW(int32_t, column->levels.count),
                              .names = PA_NEW(const char *, column->levels.count),
                              .labels = PA_NEW(int32_t, rows)};
    const pautoml_status status = classify(out, &classes, column, rows, target, error);
    free(classes.of_level);
    free((void *)classes.names);
    free(classes.labels);
    return status;
}

pautoml_status pautoml_table_task(pautoml_task **out, const pautoml_table *table,
                                  const char *target, pautoml_error *error)
{
    PA_CLEAR_OUT(out);
    PA_NOT_NULL(table);
    PA_NOT_NULL(target);
    const size_t index = pa_names_find(&table->names, target);
    PA_REQUIRE(index != SIZE_MAX, "the table has no column \"%s\" to be the target", target);
    if (table->rows == 0) {
        return PA_FAIL(error, PAUTOML_ERR_DATA, "the table has no rows to learn from");
    }
    pautoml_status status = create_task(out, &table->columns[index], table->rows, target, error);
    if (status == PAUTOML_OK) {
        status = pautoml_task_set_target_name(*out, target, error);
    }
    if (status == PAUTOML_OK) {
        status = pautoml_task_set_feature_count(*out, table->names.count - 1, error);
    }
    if (status != PAUTOML_OK) {
        pautoml_task_free(*out);
        *out = NULL;
    }
    return status;
}
