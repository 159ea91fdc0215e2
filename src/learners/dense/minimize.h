/* L-BFGS (Liu and Nocedal, 1989) with backtracking, for smooth convex losses. */
#ifndef PA_MINIMIZE_H
#define PA_MINIMIZE_H

#include "learners/learner.h"

struct pa_problem {
    size_t size;
    /* Returns the value at `point` and fills `gradient`. NaN gives up, keeping the best so far. */
    double (*evaluate)(void *data, const float *point, float *gradient);
    /* Multiplies by an estimate of the inverse Hessian. NULL is the identity. */
    void (*precondition)(void *data, float *vector);
    void *data;
    size_t most_steps;
    double tolerance; /* It ends when a step lowers the value by less than this share. */
};

/* Moves `point` downhill. PAUTOML_ERR_CANCELLED if `evaluate` gave up before the first step. */
pautoml_status pa_minimize(const struct pa_problem *problem, float *point, pautoml_error *error);

#endif
