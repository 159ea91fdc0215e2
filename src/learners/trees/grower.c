#include "learners/trees/grower.h"

#include "base/error.h"
#include "base/memory.h"
#include "learners/trees/partition.h"

#define CACHE_LINE 64

/* The clock is read before splitting a bud of at least this many rows times groups. */
#define POLLED_WORK 2048

pautoml_status pa_grower_init(struct pa_grower *grower, pautoml_error *error)
{
    const struct pa_view *view = grower->scanner.view;
    grower->histogram_size = view->group_count * pa_view_group_bins(view->source, view->bin_limit) *
                             PA_GROUP * grower->scanner.width;
    const size_t bytes = grower->max_leaves * grower->histogram_size * sizeof(float);
    PA_ALLOCATED(grower->histograms = aligned_alloc(CACHE_LINE, bytes + CACHE_LINE));
    PA_ALLOCATED(grower->draft = PA_NEW(struct pa_node, 2 * grower->max_leaves));
    PA_ALLOCATED(grower->buds = PA_NEW(struct pa_bud, grower->max_leaves));
    PA_ALLOCATED(grower->spare = PA_NEW(uint32_t, view->source->training.rows));
    return PAUTOML_OK;
}

void pa_grower_clear(struct pa_grower *grower)
{
    free(grower->histograms);
    free(grower->draft);
    free(grower->buds);
    free(grower->spare);
}

static bool should_stop(const struct pa_grower *grower, const struct pa_bud *bud)
{
    return bud->count * grower->scanner.view->group_count >= POLLED_WORK &&
           pautoml_job_should_stop(grower->job);
}

/* Turns `bud` into its larger child and returns the smaller, or NULL if that would be too small. */
static struct pa_bud *divide(struct pa_grower *grower, struct pa_bud *bud, size_t least_rows)
{
    struct pa_node split = bud->split;
    const size_t left_count =
        pa_partition(bud->rows, bud->count, grower->spare, &split, grower->scanner.view->source);
    const size_t right_count = bud->count - left_count;
    bud->gain = 0;
    if (left_count < least_rows || right_count < least_rows) {
        return NULL;
    }
    split.left = (uint32_t)(2 * grower->bud_count - 1);
    grower->draft[bud->node] = split;
    const struct pa_bud left = {
        .node = split.left, .depth = bud->depth + 1, .rows = bud->rows, .count = left_count};
    const struct pa_bud right = {.node = split.left + 1,
                                 .depth = left.depth,
                                 .rows = bud->rows + left_count,
                                 .count = right_count};
    float *parent_histogram = bud->histogram;
    struct pa_bud *smaller = &grower->buds[grower->bud_count];
    *smaller = left_count < right_count ? left : right;
    *bud = left_count < right_count ? right : left;
    smaller->histogram = &grower->histograms[grower->bud_count++ * grower->histogram_size];
    bud->histogram = parent_histogram;
    return smaller;
}

static bool can_split(const struct pa_grower *grower, const struct pa_bud *bud)
{
    return grower->bud_count < grower->max_leaves && bud->depth < grower->max_depth &&
           (float)bud->count >= 2 * grower->scanner.min_leaf;
}

static struct pa_bud *best_bud(const struct pa_grower *grower)
{
    struct pa_bud *best = grower->buds;
    for (size_t i = 1; i < grower->bud_count; i++) {
        best = grower->buds[i].gain > best->gain ? &grower->buds[i] : best;
    }
    return best;
}

static void grow_best_first(struct pa_grower *grower)
{
    pa_histogram_choose(&grower->scanner, grower->buds, 1);
    while (grower->bud_count < grower->max_leaves) {
        struct pa_bud *bud = best_bud(grower);
        if (bud->gain == 0 || should_stop(grower, bud)) {
            return;
        }
        struct pa_bud *smaller = divide(grower, bud, 1);
        if (smaller != NULL && can_split(grower, bud)) {
            pa_histogram_build(&grower->scanner, smaller, bud->histogram);
            pa_histogram_choose(&grower->scanner, bud, 1);
            if (can_split(grower, smaller)) {
                pa_histogram_choose(&grower->scanner, smaller, 1);
            }
        }
    }
}

/* A bud that the level's split does not suit stays whole, and waits for the next level's. */
static void grow_by_levels(struct pa_grower *grower)
{
    for (size_t level = 1; level <= grower->max_depth; level++) {
        const size_t count = grower->bud_count;
        pa_histogram_choose(&grower->scanner, grower->buds, count);
        for (struct pa_bud *bud = grower->buds; bud < grower->buds + count; bud++) {
            if (bud->gain == 0 || grower->bud_count == grower->max_leaves ||
                should_stop(grower, bud)) {
                return;
            }
            const struct pa_bud *smaller = divide(grower, bud, (size_t)grower->scanner.min_leaf);
            if (smaller != NULL && level < grower->max_depth) {
                pa_histogram_build(&grower->scanner, smaller, bud->histogram);
            }
        }
    }
}

void pa_grower_grow(struct pa_grower *grower, uint32_t *rows, size_t count)
{
    grower->buds[0] =
        (struct pa_bud){.rows = rows, .count = count, .histogram = grower->histograms};
    grower->bud_count = 1;
    if (grower->scanner.view->group_count == 0 || count < 2) {
        return;
    }
    pa_histogram_build(&grower->scanner, grower->buds, NULL);
    if (grower->oblivious) {
        grow_by_levels(grower);
    } else {
        grow_best_first(grower);
    }
}
