/* The run-time model: seconds from a table's shape, corrected by the timings so far. */
#ifndef PA_RUNTIME_H
#define PA_RUNTIME_H

#include "meta/gaussian.h"
#include "meta/shapes.h"

struct pa_runtime {
    size_t columns; /* 0 if the matrix has no seconds. */
    struct pa_shape_scale scale;
    double *coefficients;      /* Each column's polynomial for log seconds. */
    struct pa_factors factors; /* Of what the polynomials miss. */
    struct pa_gaussian misses;
};

/* The caller clears `runtime`, also after a failure. */
pautoml_status pa_runtime_fit(struct pa_runtime *runtime, const struct pa_selection *selection,
                              pautoml_error *error);
void pa_runtime_clear(struct pa_runtime *runtime);

/* Predicts the seconds of each of the model's columns. `timings` is NULL, or has NaN where unknown;
 * a column that has one keeps it. */
pautoml_status pa_runtime_predict(const struct pa_runtime *runtime, struct pa_shape shape,
                                  const double *timings, double *seconds, pautoml_error *error);

#endif
