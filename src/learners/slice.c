/* Prediction for a run of a table's rows, through a view that copies no cell. */
#include "base/error.h"
#include "learners/table_internal.h"

#include <pautoml/learners.h>

pautoml_status pautoml_model_predict_rows(const pautoml_model *model, const pautoml_table *table,
                                          size_t first, size_t count, double *predictions,
                                          int32_t *decisions, pautoml_error *error)
{
    PA_NOT_NULL(table);
    PA_REQUIRE(first <= table->rows && count <= table->rows - first,
               "%zu rows from row %zu on are wanted, but the table has %zu", count, first,
               table->rows);
    pautoml_table view = *table;
    view.rows = count;
    view.columns = pa_duplicate(table->columns, table->names.count, sizeof *table->columns);
    PA_ALLOCATED(view.columns);
    for (size_t i = 0; i < table->names.count; i++) {
        struct pa_column *column = &view.columns[i];
        if (column->type == PAUTOML_COLUMN_CATEGORY) {
            column->codes += first;
        } else if (column->type == PAUTOML_COLUMN_TEXT) {
            column->word_starts += first;
        } else {
            column->numbers += first;
        }
    }
    const pautoml_status status =
        pautoml_model_predict(model, &view, count, predictions, decisions, error);
    free(view.columns);
    return status;
}
