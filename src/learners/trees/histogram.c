#include "learners/trees/histogram.h"

#include "base/numeric.h"

#define PREFETCH_ROWS 16
#define MIN_HESSIAN 1e-3F

enum way {
    MISSING_LEFT,
    MISSING_RIGHT,
    ONE_CATEGORY,
    WAY_COUNT
};

struct choice {
    float gain;
    const struct pa_lane *lane;
    enum way way;
    size_t bin;
};

PA_INLINE void add_four_lanes(float *histogram, const uint8_t *bins, size_t first,
                              const float *stats, size_t width)
{
#pragma GCC unroll 4
    for (size_t lane = first; lane < first + 4; lane++) {
        pa_add_scaled(&histogram[((size_t)bins[lane] * PA_GROUP + lane) * width], stats, 1, width);
    }
}

PA_INLINE void add_rows(float *histogram, const struct pa_group *group, const float *all_stats,
                        const struct pa_bud *bud, size_t width)
{
    const size_t lanes = group->lane_count;
    const uint8_t *all_bins = group->bins;
    const uint32_t *rows = bud->rows;
    const size_t count = bud->count;
    for (size_t i = 0; i < count; i++) {
        const size_t ahead = rows[pa_min_size(i + PREFETCH_ROWS, count - 1)];
        __builtin_prefetch(&all_bins[ahead * PA_GROUP]);
        __builtin_prefetch(&all_stats[ahead * width]);
        const uint8_t *bins = &all_bins[(size_t)rows[i] * PA_GROUP];
        float stats[PA_MAX_WIDTH];
        pa_copy(stats, &all_stats[rows[i] * width], width);
#pragma GCC unroll 4
        for (size_t first = 0; first < PA_GROUP; first += 4) {
            if (first < lanes) {
                add_four_lanes(histogram, bins, first, stats, width);
            }
        }
    }
}

PA_INLINE void build(const struct pa_scanner *scanner, const struct pa_bud *bud, float *sibling,
                     size_t width)
{
    for (size_t i = 0; i < scanner->view->group_count; i++) {
        const struct pa_group *group = &scanner->view->groups[i];
        const size_t first = group->first_bin * PA_GROUP * width;
        const size_t end = first + group->bin_count * PA_GROUP * width;
        float *histogram = bud->histogram;
        memset(&histogram[first], 0, (end - first) * sizeof *histogram);
        add_rows(&histogram[first], group, scanner->stats, bud, width);
        if (sibling != NULL) {
#pragma omp simd
            for (size_t k = first; k < end; k++) {
                sibling[k] -= histogram[k];
            }
        }
    }
}

PA_VECTORIZED static void build_at_width(const struct pa_scanner *scanner, const struct pa_bud *bud,
                                         float *sibling)
{
    switch (scanner->width) {
    case 2:
        build(scanner, bud, sibling, 2);
        break;
    case 4:
        build(scanner, bud, sibling, 4);
        break;
    default:
        build(scanner, bud, sibling, PA_MAX_WIDTH);
    }
}

void pa_histogram_build(const struct pa_scanner *scanner, const struct pa_bud *bud, float *sibling)
{
    build_at_width(scanner, bud, sibling);
}

/* Sets the bud's `total` from its first feature, since every feature has every row. */
PA_INLINE void sum_bud(struct pa_bud *bud, const struct pa_view *view, size_t width)
{
    float total[PA_MAX_WIDTH] = {0};
    for (size_t bin = 0; bin < view->groups[0].lanes[0].bin_count; bin++) {
        pa_add_scaled(total, &bud->histogram[bin * PA_GROUP * width], 1, width);
    }
    pa_copy(bud->total, total, width);
}

/* Adds |G_left|^2 / (H_left + l2) + |G_right|^2 / (H_right + l2) - |G|^2 / (H + l2) to `gains`. */
PA_INLINE void add_gains(float *restrict gains, const struct pa_scanner *scanner,
                         const struct pa_group *group, const struct pa_bud *bud, enum way way,
                         size_t width)
{
    const float *restrict histogram = &bud->histogram[group->first_bin * PA_GROUP * width];
    const float *total = bud->total;
    const float l2 = scanner->l2;
    const float kept = way == ONE_CATEGORY ? 0 : 1;
    /* Rows are counted by their mean hessian. */
    const float least = MIN_HESSIAN + (scanner->min_leaf - 0.5F) * total[0] / (float)bud->count;
    float parent = 0;
    for (size_t k = 1; k < width; k++) {
        parent += total[k] * total[k] / (total[0] + l2);
    }
    float left[PA_MAX_WIDTH][PA_GROUP];
    memset(left, 0, width * sizeof *left);
    for (size_t bin = way != MISSING_LEFT; bin < group->bin_count; bin++) {
#pragma omp simd
        for (size_t lane = 0; lane < PA_GROUP; lane++) {
            const float *sums = &histogram[(bin * PA_GROUP + lane) * width];
            float left_squares = 0;
            float right_squares = 0;
#pragma GCC unroll 8
            for (size_t k = 1; k < width; k++) {
                const float sum = left[k][lane] = left[k][lane] * kept + sums[k];
                left_squares += sum * sum;
                right_squares += (total[k] - sum) * (total[k] - sum);
            }
            const float a = left[0][lane] = left[0][lane] * kept + sums[0];
            const float b = total[0] - a;
            const float both =
                (left_squares * (b + l2) + right_squares * (a + l2)) / ((a + l2) * (b + l2));
            gains[bin * PA_GROUP + lane] += (a < b ? a : b) >= least ? both - parent : 0;
        }
    }
}

/* These two give each lane a bin and its gain. */
PA_INLINE void best_bins(float *restrict best, int32_t *restrict bins, const float *gains,
                         const struct pa_group *group)
{
    for (size_t bin = 0; bin < group->bin_count; bin++) {
#pragma omp simd
        for (size_t lane = 0; lane < PA_GROUP; lane++) {
            const float gain = gains[bin * PA_GROUP + lane];
            const int32_t higher = -(int32_t)(gain > best[lane]);
            bins[lane] = ((int32_t)bin & higher) | (bins[lane] & ~higher);
            best[lane] = gain > best[lane] ? gain : best[lane];
        }
    }
}

PA_INLINE void random_bins(float *best, int32_t *bins, const float *gains,
                           const struct pa_group *group, struct pa_random *random)
{
    for (size_t lane = 0; lane < group->lane_count; lane++) {
        const size_t bin = 1 + pa_random_below(random, group->lanes[lane].bin_count - 2);
        bins[lane] = (int32_t)bin;
        best[lane] = gains[bin * PA_GROUP + lane];
    }
}

PA_INLINE void improve(struct choice *choice, const struct pa_scanner *scanner,
                       const struct pa_group *group, const float *gains, enum way way,
                       uint64_t noise)
{
    float best[PA_GROUP] = {0};
    int32_t bins[PA_GROUP] = {0};
    if (scanner->random_thresholds) {
        random_bins(best, bins, gains, group, scanner->random);
    } else {
        best_bins(best, bins, gains, group);
    }
    for (size_t lane = 0; lane < group->lane_count; lane++, noise /= 16) {
        const float gain = best[lane] * (1 - scanner->noise * (float)(int)(noise % 16) / 16);
        if (gain > choice->gain && (way != ONE_CATEGORY || group->lanes[lane].categorical)) {
            *choice = (struct choice){gain, &group->lanes[lane], way, (size_t)bins[lane]};
        }
    }
}

PA_INLINE struct choice choose(const struct pa_scanner *scanner, struct pa_bud *buds, size_t count,
                               size_t width)
{
    struct choice choice = {.gain = 1e-9F};
    _Alignas(64) float gains[PA_CODE_COUNT * PA_GROUP];
    for (size_t i = 0; i < count; i++) {
        sum_bud(&buds[i], scanner->view, width);
    }
    for (size_t g = 0; g < scanner->view->group_count; g++) {
        const struct pa_group *group = &scanner->view->groups[g];
        const uint64_t noise = pa_random_bits(scanner->random); /* Four bits a lane. */
        const bool possible[WAY_COUNT] = {true, group->has_missing, group->has_categories};
        for (enum way way = MISSING_LEFT; way < WAY_COUNT; way++) {
            if (!possible[way]) {
                continue;
            }
            memset(gains, 0, group->bin_count * PA_GROUP * sizeof *gains);
            for (size_t i = 0; i < count; i++) {
                add_gains(gains, scanner, group, &buds[i], way, width);
            }
            improve(&choice, scanner, group, gains, way, noise);
        }
    }
    return choice;
}

PA_VECTORIZED static struct choice choose_at_width(const struct pa_scanner *scanner,
                                                   struct pa_bud *buds, size_t count)
{
    switch (scanner->width) {
    case 2:
        return choose(scanner, buds, count, 2);
    case 4:
        return choose(scanner, buds, count, 4);
    default:
        return choose(scanner, buds, count, PA_MAX_WIDTH);
    }
}

void pa_histogram_choose(const struct pa_scanner *scanner, struct pa_bud *buds, size_t count)
{
    const struct choice choice = choose_at_width(scanner, buds, count);
    struct pa_node split = {.span = PA_LEAF};
    if (choice.lane != NULL) {
        const size_t low = choice.way == ONE_CATEGORY ? choice.bin : choice.way == MISSING_RIGHT;
        split = pa_view_split(scanner->view, choice.lane, low, choice.bin);
    }
    for (size_t i = 0; i < count; i++) {
        buds[i].split = split;
        buds[i].gain = split.span != PA_LEAF ? choice.gain : 0;
    }
}
