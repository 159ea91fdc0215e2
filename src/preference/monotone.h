/* The monotone network: a weighted sum of hidden units, each concave in one metric or two. */
#ifndef PA_MONOTONE_H
#define PA_MONOTONE_H

#include <stddef.h>
#include <stdint.h>

/* Of the metrics a and b and the parameter k. Files hold these numbers. */
enum pa_unit {
    PA_UNIT_LINEAR = 0,    /* a */
    PA_UNIT_FLOOR = 1,     /* min(a - k, 0) */
    PA_UNIT_CAP = 2,       /* min(k - a, 0) */
    PA_UNIT_HARMONIC = 3,  /* 1 / (k / a + (1 - k) / b), which is an F-beta score */
    PA_UNIT_QUADRATIC = 4, /* -sqrt(k a^2 + (1 - k) b^2), which is an asymmetric RMSE */
    PA_UNIT_LOG = 5,       /* log(max(a, 0) + k), for costs that span powers of ten */
    PA_UNITS
};

struct pa_term {
    enum pa_unit unit;
    uint32_t a;
    uint32_t b;
    double k;
    double weight;
};

double pa_terms_score(const struct pa_term *terms, size_t term_count, const double *values);

/* Scores `count` vectors at once. `columns` is `[metrics][count]`. */
void pa_terms_score_columns(const struct pa_term *terms, size_t term_count, const double *columns,
                            size_t count, double *scores);

/* Adds up the weights of terms that are otherwise equal, and returns how many are left. */
size_t pa_terms_merge(struct pa_term *terms, size_t count);

#endif
