/** Prediction for a run of rows, so that threads can share a table. Part of libpautoml_learners. */
#ifndef PAUTOML_SLICE_H
#define PAUTOML_SLICE_H

#include <pautoml/learners.h>

#ifdef __cplusplus
extern "C" {
#endif

/** As `pautoml_model_predict`, for `count` of the table's rows from `first` on. */
PAUTOML_API pautoml_status pautoml_model_predict_rows(const pautoml_model *model,
                                                      const pautoml_table *table, size_t first,
                                                      size_t count, double *predictions,
                                                      int32_t *decisions, pautoml_error *error);

#ifdef __cplusplus
}
#endif

#endif
