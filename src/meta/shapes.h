/* A table's shape as numbers to regress on: logarithms, standardised over the past datasets. */
#ifndef PA_SHAPES_H
#define PA_SHAPES_H

#include "meta/matrix_rows.h"

enum pa_side {
    PA_ROWS,
    PA_FEATURES,
    PA_CLASSES,
    PA_SIDES
};

struct pa_shape_scale {
    double mean[PA_SIDES];
    double deviation[PA_SIDES]; /* 0 where the past datasets do not differ, or are unknown. */
    double lowest[PA_SIDES];
    double highest[PA_SIDES];
};

struct pa_shape_scale pa_shape_scale_fit(const struct pa_selection *selection);

/* An unknown side counts as average, and one outside the past range as the end of that range. */
double pa_shape_standard(const struct pa_shape_scale *scale, struct pa_shape shape,
                         enum pa_side side);

/* The logarithm of how many times a side exceeds every past dataset's, or 0. */
double pa_shape_excess(const struct pa_shape_scale *scale, struct pa_shape shape,
                       enum pa_side side);

#endif
