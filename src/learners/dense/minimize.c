#include "learners/dense/minimize.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"

#define HISTORY 8
#define MAX_BACKTRACKS 12
#define SUFFICIENT_DECREASE 1e-4

struct descent {
    const struct pa_problem *problem;
    double value;
    float *point;
    float *gradient;
    float *direction;
    float *next_point;
    float *next_gradient;
    float *moves;   /* [HISTORY][size], a ring. */
    float *changes; /* Of the gradient, over each move. */
    double curvatures[HISTORY];
    size_t pairs;
    double scale; /* Of the preconditioner, to match the latest curvature. */
};

PA_VECTORIZED static double dot(const float *a, const float *b, size_t size)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < size; i++) {
        sum += (double)a[i] * b[i];
    }
    return sum;
}

/* out = a + factor * b */
PA_VECTORIZED static void add_scaled(float *out, const float *a, double factor, const float *b,
                                     size_t size)
{
#pragma omp simd
    for (size_t i = 0; i < size; i++) {
        out[i] = a[i] + (float)factor * b[i];
    }
}

static void precondition(const struct pa_problem *problem, float *vector)
{
    if (problem->precondition != NULL) {
        problem->precondition(problem->data, vector);
    }
}

/* The two-loop recursion. The direction points uphill. */
static void choose_direction(struct descent *d)
{
    const size_t size = d->problem->size;
    const size_t oldest = d->pairs > HISTORY ? d->pairs - HISTORY : 0;
    double shares[HISTORY] = {0};
    memcpy(d->direction, d->gradient, size * sizeof(float));
    for (size_t pair = d->pairs; pair-- > oldest;) {
        const size_t i = pair % HISTORY;
        shares[i] = dot(d->moves + i * size, d->direction, size) / d->curvatures[i];
        add_scaled(d->direction, d->direction, -shares[i], d->changes + i * size, size);
    }
    precondition(d->problem, d->direction);
    for (size_t i = 0; i < size; i++) {
        d->direction[i] *= (float)d->scale;
    }
    for (size_t pair = oldest; pair < d->pairs; pair++) {
        const size_t i = pair % HISTORY;
        const double back = dot(d->changes + i * size, d->direction, size) / d->curvatures[i];
        add_scaled(d->direction, d->direction, shares[i] - back, d->moves + i * size, size);
    }
}

/* The value at `next_point`: NaN if `evaluate` gave up, and `d->value` if no step helps. */
static double search_line(struct descent *d)
{
    const struct pa_problem *problem = d->problem;
    const double slope = dot(d->gradient, d->direction, problem->size);
    /* The loss is never negative, which bounds a useful step. */
    double step = fmin(1, 2 * d->value / slope);
    for (int tries = 0; tries < MAX_BACKTRACKS && slope > 0; tries++) {
        add_scaled(d->next_point, d->point, -step, d->direction, problem->size);
        const double value = problem->evaluate(problem->data, d->next_point, d->next_gradient);
        if (isnan(value) || value <= d->value - SUFFICIENT_DECREASE * step * slope) {
            return value;
        }
        if (step * slope < problem->tolerance * d->value) {
            break;
        }
        const double parabolas_minimum = step * slope / (2 * (value - d->value + step * slope));
        step *= pa_clamp(parabolas_minimum, 0.05, 0.5);
    }
    return d->value;
}

static void accept_step(struct descent *d, double value)
{
    const size_t size = d->problem->size;
    const size_t i = d->pairs % HISTORY;
    float *move = d->moves + i * size;
    float *change = d->changes + i * size;
    add_scaled(move, d->next_point, -1, d->point, size);
    add_scaled(change, d->next_gradient, -1, d->gradient, size);
    d->curvatures[i] = dot(move, change, size);
    if (d->curvatures[i] > 0) {
        memcpy(d->direction, change, size * sizeof(float));
        precondition(d->problem, d->direction);
        d->scale = d->curvatures[i] / dot(change, d->direction, size);
        d->pairs++;
    } else {
        d->pairs = 0;
    }
    memcpy(d->point, d->next_point, size * sizeof(float));
    memcpy(d->gradient, d->next_gradient, size * sizeof(float));
    d->value = value;
}

/* Returns false if `evaluate` gave up before any step was taken. */
static bool descend(struct descent *d)
{
    const struct pa_problem *problem = d->problem;
    d->value = problem->evaluate(problem->data, d->point, d->gradient);
    for (size_t step = 0; step < problem->most_steps && !isnan(d->value); step++) {
        choose_direction(d);
        const double value = search_line(d);
        const double gain = d->value - value;
        if (!(gain > 0)) {
            return step > 0 || !isnan(value);
        }
        accept_step(d, value);
        if (gain < problem->tolerance * value) {
            break;
        }
    }
    return !isnan(d->value);
}

pautoml_status pa_minimize(const struct pa_problem *problem, float *point, pautoml_error *error)
{
    const size_t size = problem->size;
    float *vectors = PA_NEW(float, (4 + 2 * HISTORY) * size);
    PA_ALLOCATED(vectors);
    struct descent descent = {.problem = problem,
                              .point = point,
                              .gradient = vectors,
                              .direction = vectors + size,
                              .next_point = vectors + 2 * size,
                              .next_gradient = vectors + 3 * size,
                              .moves = vectors + 4 * size,
                              .changes = vectors + (4 + HISTORY) * size,
                              .scale = 1};
    const bool usable = descend(&descent);
    free(vectors);
    return usable ? PAUTOML_OK : PA_FAIL(error, PAUTOML_ERR_CANCELLED, "ran out of time");
}
