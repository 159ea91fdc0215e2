#ifndef PA_PROJECTION_H
#define PA_PROJECTION_H

#include "learners/dense/layer.h"

/* The leading principal components, at most `count` of them. */
pautoml_status pa_projection_fit(struct pa_layer *layer, const struct pa_features *training,
                                 size_t count, bool whiten, const pautoml_job *job,
                                 pautoml_error *error);

/* Fills [rows][outputs]. */
pautoml_status pa_projection_apply(const struct pa_layer *layer, const struct pa_features *input,
                                   float *values, pautoml_error *error);

#endif
