#include "preference/monotone.h"

#include "base/numeric.h"

#include <float.h>
#include <stdlib.h>

/* NaN stays NaN, so that a model with an unknown metric has no score. */
static inline double activation(enum pa_unit unit, double a, double b, double k)
{
    switch (unit) {
    case PA_UNIT_FLOOR:
        return a > k ? 0 : a - k;
    case PA_UNIT_CAP:
        return a < k ? 0 : k - a;
    case PA_UNIT_HARMONIC:
        return a * b / (k * b + (1 - k) * a + DBL_MIN);
    case PA_UNIT_QUADRATIC:
        return -sqrt(k * a * a + (1 - k) * b * b);
    case PA_UNIT_LOG:
        return log((a < 0 ? 0 : a) + k);
    default:
        return a;
    }
}

double pa_terms_score(const struct pa_term *terms, size_t term_count, const double *values)
{
    double score = 0;
    for (const struct pa_term *term = terms; term < terms + term_count; term++) {
        score += term->weight * activation(term->unit, values[term->a], values[term->b], term->k);
    }
    return score;
}

/* Called with a constant `unit`, so that each call becomes a loop with no branch. */
static inline __attribute__((always_inline)) void add_term(enum pa_unit unit,
                                                           const struct pa_term *term,
                                                           const double *columns, size_t count,
                                                           double *scores)
{
    const double *a = columns + term->a * count;
    const double *b = columns + term->b * count;
    const double k = term->k;
    const double weight = term->weight;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        scores[i] += weight * activation(unit, a[i], b[i], k);
    }
}

PA_VECTORIZED void pa_terms_score_columns(const struct pa_term *terms, size_t term_count,
                                          const double *columns, size_t count, double *scores)
{
    for (size_t i = 0; i < count; i++) {
        scores[i] = 0;
    }
    for (const struct pa_term *term = terms; term < terms + term_count; term++) {
        switch (term->unit) {
        case PA_UNIT_FLOOR:
            add_term(PA_UNIT_FLOOR, term, columns, count, scores);
            break;
        case PA_UNIT_CAP:
            add_term(PA_UNIT_CAP, term, columns, count, scores);
            break;
        case PA_UNIT_HARMONIC:
            add_term(PA_UNIT_HARMONIC, term, columns, count, scores);
            break;
        case PA_UNIT_QUADRATIC:
            add_term(PA_UNIT_QUADRATIC, term, columns, count, scores);
            break;
        case PA_UNIT_LOG:
            add_term(PA_UNIT_LOG, term, columns, count, scores);
            break;
        default:
            add_term(PA_UNIT_LINEAR, term, columns, count, scores);
        }
    }
}

/* Weights break ties, so that they are summed in one order on every platform. */
static int compare_terms(const void *left, const void *right)
{
    const struct pa_term *x = left;
    const struct pa_term *y = right;
    const double keys[][2] = {
        {x->unit, y->unit}, {x->a, y->a}, {x->b, y->b}, {x->k, y->k}, {x->weight, y->weight}};
    size_t key = 0;
    while (key < 4 && keys[key][0] == keys[key][1]) {
        key++;
    }
    return pa_compare_doubles(&keys[key][0], &keys[key][1]);
}

size_t pa_terms_merge(struct pa_term *terms, size_t count)
{
    qsort(terms, count, sizeof *terms, compare_terms);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct pa_term *last = &terms[kept > 0 ? kept - 1 : 0];
        if (kept > 0 && last->unit == terms[i].unit && last->a == terms[i].a &&
            last->b == terms[i].b && last->k == terms[i].k) {
            last->weight += terms[i].weight;
        } else {
            terms[kept++] = terms[i];
        }
    }
    return kept;
}
