/*
 * The past datasets as the default and portfolio policies see them.
 *
 * A score is sqrt(loss - floor) / unit. How far a row's scores lie apart is close to a power of its
 * level, so a row that is mostly unknown can still be put on the scale of the others.
 */
#ifndef PA_PAST_H
#define PA_PAST_H

#include "meta/likeness.h"
#include "meta/losses.h"
#include "meta/shapes.h"

#include <math.h>

enum {
    /* A taller matrix is thinned to this many rows, which bounds the cost of a choice. */
    PA_MOST_SCENARIOS = 2048,
    /* Arrays over scenarios are padded to a multiple of this, with at least one place to spare. */
    PA_LANES = 16,
    PA_LONGEST_STRIDE = PA_MOST_SCENARIOS + PA_LANES
};

struct pa_past {
    size_t count;
    size_t stride;
    size_t columns;
    double floor;
    double unit;
    float *scores;   /* columns x stride */
    float *profiles; /* columns x PA_PROFILE */

    /* spread = spread_factor (level + level_offset)^spread_power */
    double spread_factor;
    double spread_power;
    double level_offset;

    /* For each scenario. A level is a lower quartile, and a spread is the law's at that level. */
    float *lowest;
    float *levels;
    float *spreads;
    size_t *winners;
    float *shapes; /* PA_SIDES x stride */
    struct pa_shape_scale shape_scale;

    /* The columns, most often best first. A choice examines at most `shortlist` of them. */
    size_t *promising;
    size_t shortlist;
};

/* The caller clears `past`, also after a failure. */
pautoml_status pa_past_fit(struct pa_past *past, const struct pa_losses *losses,
                           const pautoml_matrix *matrix, pautoml_error *error);
void pa_past_clear(struct pa_past *past);

double pa_past_score(const struct pa_past *past, double loss);
double pa_past_loss(const struct pa_past *past, double score);
float pa_past_spread(const struct pa_past *past, float level);

static inline const float *pa_past_profile(const struct pa_past *past, size_t column)
{
    return past->profiles + column * PA_PROFILE;
}

typedef double (*pa_merit_fn)(const void *judge, size_t column);

struct pa_choice {
    size_t column; /* PAUTOML_NOT_FOUND if every weight was 0. */
    double value;
};

/* The shortlisted column with the highest merit times weight. */
struct pa_choice pa_past_choose(const struct pa_past *past, const double *weights,
                                pa_merit_fn merit, const void *judge);

/* Where `pa_compress` starts to bend, and the most that it gives. */
#define PA_BEND 0.3F
#define PA_HIGHEST 10.0F

/* max(0, x), in a form that leaves loops free of branches, so that they vectorise. */
static inline float pa_positive(float x)
{
    return 0.5F * (x + fabsf(x));
}

/*
 * A distance above a reference, in spreads: linear near and below it, and a square root far above.
 * How bad a bad configuration is would otherwise drown the differences among the good ones.
 */
static inline float pa_compress(float distance)
{
    const float above = pa_positive(distance);
    const float bent = 2 * PA_BEND * (sqrtf(1 + above / PA_BEND) - 1);
    return (distance - above) + (bent < PA_HIGHEST ? bent : PA_HIGHEST);
}

static inline double pa_expand(double compressed)
{
    return compressed > 0 ? compressed * (1 + compressed / (4 * PA_BEND)) : compressed;
}

#endif
