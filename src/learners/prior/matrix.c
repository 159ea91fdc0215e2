/* The embedded prior as an error matrix. */
#include "base/error.h"
#include "learners/prior/sheets.h"

#include <pautoml/learners.h>

static pautoml_cell_state state_of(float loss)
{
    if (loss == PA_FAILED_CELL) {
        return PAUTOML_CELL_FAILED;
    }
    if (loss == PA_TIMED_OUT_CELL) {
        return PAUTOML_CELL_TIMED_OUT;
    }
    return isnan(loss) ? PAUTOML_CELL_MISSING : PAUTOML_CELL_MEASURED;
}

static pautoml_status add_row(pautoml_matrix *matrix, const struct pa_prior_sheets *sheets,
                              size_t row, pautoml_error *error)
{
    const struct pa_prior_dataset *dataset = &sheets->datasets[row];
    PA_TRY(pautoml_matrix_add_dataset(matrix, dataset->name, dataset->rows, dataset->features,
                                      dataset->classes, error));
    for (size_t column = 0; column < sheets->config_count; column++) {
        const size_t cell = row * sheets->config_count + column;
        double losses[PA_MAX_PRIOR_LAYERS];
        for (size_t layer = 0; layer < sheets->layer_count; layer++) {
            losses[layer] = sheets->layers[layer].losses[cell];
        }
        PA_TRY(pautoml_matrix_set_cell(matrix, row, column,
                                       state_of(sheets->layers[0].losses[cell]), losses,
                                       sheets->layer_count, sheets->seconds[cell], error));
    }
    return PAUTOML_OK;
}

static pautoml_status fill(pautoml_matrix *matrix, const struct pa_prior_sheets *sheets,
                           pautoml_error *error)
{
    for (size_t layer = 0; layer < sheets->layer_count; layer++) {
        PA_TRY(pautoml_matrix_add_layer(matrix, sheets->layers[layer].metric, error));
    }
    for (size_t column = 0; column < sheets->config_count; column++) {
        PA_TRY(pautoml_matrix_add_config(matrix, sheets->configs[column], error));
    }
    for (size_t row = 0; row < sheets->dataset_count; row++) {
        PA_TRY(add_row(matrix, sheets, row, error));
    }
    return PAUTOML_OK;
}

pautoml_status pautoml_learners_prior(pautoml_matrix **out, int classification,
                                      pautoml_error *error)
{
    PA_TRY(pautoml_matrix_create(out, error));
    const pautoml_status status =
        fill(*out, classification ? &pa_classification_prior : &pa_regression_prior, error);
    if (status != PAUTOML_OK) {
        pautoml_matrix_free(*out);
        *out = NULL;
    }
    return status;
}
