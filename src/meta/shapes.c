#include "meta/shapes.h"

#include "base/numeric.h"

/* Keeps a side that barely varies from being blown up into noise. */
static const double SMALLEST_DEVIATION = 0.3;

/* NaN if unknown. Regression costs about what two classes do. */
static double log_side(struct pa_shape shape, enum pa_side side)
{
    if (side == PA_CLASSES) {
        return shape.rows > 0 ? log((double)pa_max_size(shape.classes, 2)) : NAN;
    }
    const size_t size = side == PA_ROWS ? shape.rows : shape.features;
    return size > 0 ? log((double)size) : NAN;
}

struct pa_shape_scale pa_shape_scale_fit(const struct pa_selection *selection)
{
    struct pa_shape_scale scale = {0};
    for (enum pa_side side = PA_ROWS; side < PA_SIDES; side++) {
        double count = 0;
        double sum = 0;
        double squares = 0;
        scale.lowest[side] = scale.highest[side] = NAN;
        for (size_t i = 0; i < selection->count; i++) {
            const double value =
                log_side(pa_matrix_shape(selection->matrix, selection->datasets[i]), side);
            if (!isnan(value)) {
                count++;
                sum += value;
                squares += value * value;
                scale.lowest[side] = fmin(scale.lowest[side], value);
                scale.highest[side] = fmax(scale.highest[side], value);
            }
        }
        if (scale.highest[side] > scale.lowest[side]) {
            scale.mean[side] = sum / count;
            const double variance = squares / count - scale.mean[side] * scale.mean[side];
            scale.deviation[side] = fmax(sqrt(variance), SMALLEST_DEVIATION);
        }
    }
    return scale;
}

double pa_shape_standard(const struct pa_shape_scale *scale, struct pa_shape shape,
                         enum pa_side side)
{
    const double value = log_side(shape, side);
    if (isnan(value) || scale->deviation[side] == 0) {
        return 0;
    }
    return (pa_clamp(value, scale->lowest[side], scale->highest[side]) - scale->mean[side]) /
           scale->deviation[side];
}

double pa_shape_excess(const struct pa_shape_scale *scale, struct pa_shape shape, enum pa_side side)
{
    return fmax(log_side(shape, side) - scale->highest[side], 0);
}
