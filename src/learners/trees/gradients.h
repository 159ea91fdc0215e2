/* The booster's losses, squared error and log loss: what to split on, and a leaf's Newton step. */
#ifndef PA_TREES_GRADIENTS_H
#define PA_TREES_GRADIENTS_H

#include "learners/trees/histogram.h"

/* No leaf moves a logit by more than this times the learning rate. */
#define PA_MAX_STEP 10.0F

struct pa_gradients {
    const struct pa_examples *training;
    struct pa_trees *trees;
    size_t width;
    float haste;  /* Multiplies every step. */
    float *sums;  /* [rows][trees->width], of the trees so far. */
    float *stats; /* [rows][width]: the hessian, then the residuals. */
    struct pa_units units;

    /* With more than two classes. */
    float *probabilities; /* [rows][trees->width] */
    uint32_t *classes;
    float *signs;      /* [classes][PA_MAX_WIDTH] */
    float *directions; /* The same, as [PA_SKETCH_WIDTH][trees->width]. */
    float *leaf;       /* Room for a leaf's residuals and hessians. */
};

/* `gradients` starts zeroed, and must be cleared even after a failure. */
pautoml_status pa_gradients_init(struct pa_gradients *gradients, struct pa_trees *trees,
                                 const struct pa_examples *training, pautoml_error *error);
void pa_gradients_clear(struct pa_gradients *gradients);

/* Brings `stats` and `units` up to date with `sums`, at least for `rows`, which rise. */
void pa_gradients_update(struct pa_gradients *gradients, const uint32_t *rows, size_t count,
                         struct pa_random *random);

pautoml_status pa_gradients_make_leaf(struct pa_gradients *gradients, struct pa_node *leaf,
                                      const uint32_t *rows, size_t count, float l2,
                                      pautoml_error *error);

#endif
