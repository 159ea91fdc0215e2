/*
 * Early stopping that costs no training rows and does not flatter the validation score.
 *
 * No single round is picked, since a small validation set picks badly. The model is the average of
 * all rounds, each weighted by the likelihood that it gives the validation rows, so its last trees
 * fade out. The validation rows themselves are dealt into parts, and each part is predicted with
 * the weights that the other parts give.
 */
#ifndef PA_TREES_STOPPING_H
#define PA_TREES_STOPPING_H

#include "learners/trees/trees.h"

#define PA_PARTS 8

struct pa_checkpoint {
    size_t round;
    double surprise; /* Minus the log likelihood. */
};

struct pa_stopping {
    struct pa_fit *fit;
    float *current; /* [validation rows][outputs], for the caller to fill before each check. */

    size_t patience;
    size_t last_progress;
    double progress_loss;
    double tolerance;

    /* For each part: the least surprise of the others, and their weights so far relative to it. */
    double least[PA_PARTS];
    double weight[PA_PARTS];

    struct pa_checkpoint *checkpoints;
    size_t count;
};

/* `stopping` must be cleared even after a failure. */
pautoml_status pa_stopping_init(struct pa_stopping *stopping, struct pa_fit *fit, double rate,
                                size_t max_rounds, pautoml_error *error);
void pa_stopping_clear(struct pa_stopping *stopping);

/* Looks at the predictions after `round` rounds, rising from 0. Returns whether to go on. */
bool pa_stopping_check(struct pa_stopping *stopping, size_t round);

/* Scales the trees of every round down to their share, and returns how many are worth keeping. */
size_t pa_stopping_fade(const struct pa_stopping *stopping, struct pa_trees *trees,
                        size_t trees_a_round);

#endif
