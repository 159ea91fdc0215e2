/*
 * Early stopping that costs no training rows and does not flatter the validation score. The
 * validation rows are dealt into parts, and each part is predicted at the round that was best for
 * the other parts. The model keeps the round that was best for all of them.
 */
#ifndef PA_TREES_STOPPING_H
#define PA_TREES_STOPPING_H

#include "learners/trees/trees.h"

#define PA_PARTS 8

struct pa_stopping {
    struct pa_fit *fit;
    size_t patience;
    size_t last_progress;
    double progress_loss;
    double tolerance;
    double best_without[PA_PARTS];
    double best_loss;
    size_t best_round;
    float *current; /* [validation rows][outputs], for the caller to fill before each check. */
};

/* The caller frees `current`. */
pautoml_status pa_stopping_init(struct pa_stopping *stopping, struct pa_fit *fit, double rate,
                                pautoml_error *error);

/* Looks at the predictions after `round` rounds, starting with 0. Returns whether to go on. */
bool pa_stopping_check(struct pa_stopping *stopping, size_t round);

#endif
