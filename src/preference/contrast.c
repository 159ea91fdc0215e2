#include "preference/contrast.h"

/* Counts, errors and costs are told apart by their ratio; other metrics by their usual spread. */
static const double PLAIN_RATIO = 0.2;
static const double PLAIN_DEVIATIONS = 0.1;
static const double STANDARD_ERRORS = 2;

static pautoml_direction direction_of(const pautoml_segments *segments,
                                      const struct pa_aspect *aspect)
{
    return aspect->kind == PA_ASPECT_OTHER ? segments->frame.axes[aspect->position].direction
                                           : PAUTOML_LOWER_IS_BETTER;
}

/*
 * A difference of counts varies as the number of rows on which the sides disagree. Moving one
 * forecast's rule changes rows one way only; two forecasts may disagree on every row counted.
 */
static double standard_error(const struct pa_aspect *aspect, double a, double b, bool one_forecast)
{
    if (aspect->grain > 0) {
        return sqrt((one_forecast ? fabs(a - b) : a + b) * aspect->grain);
    }
    return one_forecast ? aspect->noise / 2 : aspect->noise;
}

double pa_aspect_contrast(const pautoml_segments *segments, const struct pa_aspect *aspect,
                          size_t left, size_t right)
{
    const double a = pa_segment(segments, left)[aspect->position];
    const double b = pa_segment(segments, right)[aspect->position];
    const double larger = fabs(a) > fabs(b) ? fabs(a) : fabs(b);
    /* Sums kept up row by row leave rounding error, which is no difference. */
    if (!(fabs(a - b) > 1e-9 * (larger + aspect->grain))) {
        return 0;
    }
    /* Missing 103 of 103 and 91 of 103 are plainly not alike: one finds none, and the other 12. */
    const double compared = aspect->grain > 0 ? fmin(larger, aspect->whole - fmin(a, b)) : larger;
    const double plain = aspect->kind == PA_ASPECT_OTHER
                             ? PLAIN_DEVIATIONS * segments->frame.axes[aspect->position].deviation
                             : PLAIN_RATIO * compared;
    const bool one_forecast = segments->origins != NULL &&
                              segments->origins[left].forecast == segments->origins[right].forecast;
    const double sure = STANDARD_ERRORS * standard_error(aspect, a, b, one_forecast);
    const double contrast = (a - b) / (sure > plain ? sure : plain);
    return direction_of(segments, aspect) == PAUTOML_LOWER_IS_BETTER ? -contrast : contrast;
}

struct pa_contrast pa_contrast_of(const pautoml_segments *segments, size_t left, size_t right)
{
    struct pa_contrast best = {0, 0};
    for (size_t i = 0; i < segments->aspect_count; i++) {
        const struct pa_aspect *aspect = &segments->aspects[i];
        const double contrast = pa_aspect_contrast(segments, aspect, left, right);
        const bool either = direction_of(segments, aspect) == PAUTOML_DIRECTION_UNKNOWN;
        if ((contrast > 0 || either) && fabs(contrast) > best.left) {
            best.left = fabs(contrast);
        }
        if ((contrast < 0 || either) && fabs(contrast) > best.right) {
            best.right = fabs(contrast);
        }
    }
    return best;
}
