/* Grows the shape of one boosted tree from histograms. */
#ifndef PA_TREES_GROWER_H
#define PA_TREES_GROWER_H

#include "learners/trees/histogram.h"

struct pa_grower {
    /* Set by the caller. */
    struct pa_scanner scanner;
    const pautoml_job *job;
    size_t max_leaves;
    size_t max_depth;
    bool oblivious; /* Whether a whole level shares one split. */

    /* The last tree. Its leaves are the buds' nodes, and have no values yet. */
    struct pa_node *draft;
    struct pa_bud *buds;
    size_t bud_count;

    /* If it is oblivious: the split of each level, and the node that each way through them ends in.
     */
    size_t depth;
    struct pa_node levels[PA_MAX_LEVEL_COUNT];
    uint16_t cells[1U << PA_MAX_LEVEL_COUNT];

    int32_t *histograms;
    size_t histogram_size;
    uint32_t *spare;
};

/* The grower must be cleared even after a failure. */
pautoml_status pa_grower_init(struct pa_grower *grower, pautoml_error *error);
void pa_grower_clear(struct pa_grower *grower);

/* Reorders `rows`. Out of time, it leaves the tree as far as it got. */
void pa_grower_grow(struct pa_grower *grower, uint32_t *rows, size_t count);

#endif
