/* The step that both growers take once they have chosen a split. */
#ifndef PA_TREES_PARTITION_H
#define PA_TREES_PARTITION_H

#include "learners/trees/bins.h"
#include "learners/trees/trees.h"

/* Moves the rows that `split` sends left to the front, keeping their order, and returns how many
 * they are. */
static inline size_t pa_partition(uint32_t *restrict rows, size_t count, uint32_t *restrict spare,
                                  struct pa_node split, const struct pa_bins *bins)
{
    const uint8_t *column = pa_bins_column(bins, split.feature);
    size_t left = 0;
    size_t right = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = rows[i];
        const size_t goes_right = pa_goes_right(split, column[row]);
        rows[left] = row;
        spare[right] = row;
        left += 1 - goes_right;
        right += goes_right;
    }
    memcpy(&rows[left], spare, right * sizeof *rows);
    return left;
}

/* If training has no missing values to learn from, points them to the larger side. */
static inline struct pa_node pa_direct_missing(struct pa_node split, size_t left, size_t count,
                                               const struct pa_bins *bins)
{
    const bool turns = split.low == 0 && split.span > 0 && 2 * left < count &&
                       !bins->features[split.feature].has_missing;
    return turns ? pa_split_on(split.feature, 1, split.span) : split;
}

#endif
