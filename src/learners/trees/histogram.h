/* Sums of the rows' statistics in every bin of a view, and the best split that they show. */
#ifndef PA_TREES_HISTOGRAM_H
#define PA_TREES_HISTOGRAM_H

#include "learners/trees/view.h"

/* A leaf of the tree that is growing. */
struct pa_bud {
    size_t node;
    size_t depth;
    uint32_t *rows;
    size_t count;
    int32_t *histogram; /* [view's bins][PA_GROUP][width] */
    float gain;
    struct pa_node split;

    /* While it is scanned. */
    float total[PA_SKETCH_WIDTH];
    float score;
    float least_hessian; /* Of a child. */
};

/* The rows' statistics as integers, which add faster than floats and subtract exactly. */
struct pa_units {
    int32_t *values; /* [rows][width]: the hessian, then the gradients. No sum overflows. */
    size_t width;    /* 2 or PA_SKETCH_WIDTH. */
    float per_hessian;
    float per_gradient;
};

struct pa_scanner {
    const struct pa_view *view;
    const struct pa_units *units;
    float l2;
    float min_leaf;
    float noise; /* Each feature's gain is cut by a random share of up to this. */
    bool random_thresholds;
    struct pa_random *random;
};

/* Fills the bud's histogram from its rows, and takes that away from `sibling` unless it is NULL. */
void pa_histogram_build(const struct pa_scanner *scanner, const struct pa_bud *bud,
                        int32_t *sibling);

/* Gives the buds the one split that gains most over all of them. A gain of 0 means none. */
void pa_histogram_choose(const struct pa_scanner *scanner, struct pa_bud *buds, size_t count);

#endif
