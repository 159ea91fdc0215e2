/* The step that both growers take once they have chosen a split. */
#ifndef PA_TREES_PARTITION_H
#define PA_TREES_PARTITION_H

#include "learners/trees/bins.h"
#include "learners/trees/trees.h"

/*
 * Moves the rows that `split` sends left to the front, keeping their order, and returns how many
 * they are. If training has no missing values to learn from, points them to the larger side.
 */
static inline size_t pa_partition(uint32_t *restrict rows, size_t count, uint32_t *restrict spare,
                                  struct pa_node *split, const struct pa_bins *bins)
{
    const struct pa_node node = *split;
    const uint8_t *column = pa_bins_column(bins, node.feature);
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = rows[i];
        rows[left] = row;
        spare[i - left] = row;
        left += !pa_goes_right(node, column[row]);
    }
    memcpy(&rows[left], spare, (count - left) * sizeof *rows);
    if (node.low == 0 && node.span > 0 && 2 * left < count &&
        !bins->features[node.feature].has_missing) {
        *split = pa_split_on(node.feature, 1, node.span);
    }
    return left;
}

#endif
