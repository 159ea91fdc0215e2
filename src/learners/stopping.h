/*
 * Early stopping that costs no training rows and does not flatter the validation score.
 *
 * A small validation set picks a single round badly, so all rounds are averaged, each weighted by
 * the likelihood that it gives the validation rows. Those rows are dealt into parts, and each part
 * is predicted with the weights that the other parts give.
 */
#ifndef PA_STOPPING_H
#define PA_STOPPING_H

#include "learners/learner.h"

#define PA_PARTS 8

struct pa_checkpoint {
    size_t round;
    double surprise; /* Minus the log likelihood. */
    double share;    /* Of the average, that this and all later checkpoints have. */
};

struct pa_stopping {
    struct pa_fit *fit;
    float *current; /* [validation rows][outputs], for the caller to fill before each check. */

    size_t patience;
    size_t last_progress;
    double progress_loss;
    double first_loss;

    /* Without each part, and last with all: the least surprise, and the weights relative to it. */
    double least[PA_PARTS + 1];
    double weight[PA_PARTS + 1];

    struct pa_checkpoint *checkpoints;
    size_t count;
    float latest_share; /* Of the last checkpoint, in the average so far. */
};

/* `stopping` must be cleared even after a failure. */
pautoml_status pa_stopping_init(struct pa_stopping *stopping, struct pa_fit *fit, double rate,
                                size_t max_rounds, pautoml_error *error);
void pa_stopping_clear(struct pa_stopping *stopping);

/* Looks at the predictions after `round` rounds, rising from 0. Returns whether to go on. */
bool pa_stopping_check(struct pa_stopping *stopping, size_t round);

/* Sets each checkpoint's `share`, once the last has been made. */
void pa_stopping_share_out(struct pa_stopping *stopping);

#endif
