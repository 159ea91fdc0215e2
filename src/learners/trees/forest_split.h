/* Chooses the split of one node of a forest, from a few features drawn at random. */
#ifndef PA_TREES_FOREST_SPLIT_H
#define PA_TREES_FOREST_SPLIT_H

#include "learners/trees/bins.h"
#include "learners/trees/trees.h"

/* A node's values fall in this many slots, so that one word can say which are occupied. */
#define PA_SLOTS 64

struct pa_splitter {
    const struct pa_bins *bins;
    size_t tries; /* Features to compare at each node. */
    bool random_thresholds;

    struct pa_random random;
    uint32_t *features;                   /* All of them, in any order. */
    uint8_t *codes;                       /* Room for a node's rows. */
    float slots[PA_SLOTS * PA_MAX_WIDTH]; /* Zero between uses. */
};

struct pa_sample {
    const uint32_t *rows;
    size_t count;
    const float *stats; /* [count][width]: weight, then weighted targets less their mean. */
    size_t width;
    float weight;
    float least_weight; /* Of a child. */
};

/*
 * Returns a leaf if nothing can split the rows. The first `*constant_count` of `features` are known
 * not to vary here; others that are found so join them, and stay put for the node's descendants.
 */
struct pa_node pa_splitter_choose(struct pa_splitter *splitter, const struct pa_sample *sample,
                                  size_t *constant_count);

#endif
