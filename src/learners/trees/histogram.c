#include "learners/trees/histogram.h"

#include "base/numeric.h"

/* Rows that each group of a band takes in turn, while their bins are in the cache. */
#define CHUNK 32
#define PREFETCH_ROWS 32

#define MIN_HESSIAN 1e-3F
#define MIN_GAIN 1e-9F

/* A hessian is never negative, so one 64-bit addition serves it and its gradient. */
typedef uint64_t two_sums __attribute__((aligned(4), may_alias));
typedef int32_t four_sums __attribute__((vector_size(16), aligned(4), may_alias));

PA_INLINE void add_row(int32_t *histogram, const uint8_t *bins, const int32_t *values, size_t lanes,
                       size_t width)
{
    const two_sums two = *(const two_sums *)values;
    const four_sums four = width == 2 ? (four_sums){0} : *(const four_sums *)values;
#pragma GCC unroll 16
    for (size_t lane = 0; lane < lanes; lane++) {
        int32_t *sums = &histogram[((size_t)bins[lane] * PA_GROUP + lane) * width];
        if (width == 2) {
            *(two_sums *)sums += two;
        } else {
            *(four_sums *)sums += four;
        }
    }
}

/* The next `count` of the `left` rows that a bud still has. */
struct chunk {
    const uint32_t *rows;
    size_t count;
    size_t left;
};

PA_INLINE void add_rows(int32_t *histogram, const struct pa_group *group, const int32_t *values,
                        struct chunk chunk, size_t lanes, size_t width)
{
    const uint8_t *bins = group->bins;
    const size_t stride = group->stride;
    const uint32_t *rows = chunk.rows;
    for (size_t i = 0; i < chunk.count; i++) {
        if (i + PREFETCH_ROWS < chunk.left) {
            __builtin_prefetch(&bins[rows[i + PREFETCH_ROWS] * stride]);
            __builtin_prefetch(&values[rows[i + PREFETCH_ROWS] * width]);
        }
        add_row(histogram, &bins[rows[i] * stride], &values[rows[i] * width], lanes, width);
    }
}

PA_INLINE void add_group(int32_t *histogram, const struct pa_group *group, const int32_t *values,
                         struct chunk chunk, size_t width)
{
    histogram += group->first_bin * PA_GROUP * width;
    if (group->lane_count <= 4) {
        add_rows(histogram, group, values, chunk, 4, width);
    } else if (group->lane_count <= 8) {
        add_rows(histogram, group, values, chunk, 8, width);
    } else if (group->lane_count <= 12) {
        add_rows(histogram, group, values, chunk, 12, width);
    } else {
        add_rows(histogram, group, values, chunk, PA_GROUP, width);
    }
}

PA_INLINE void add_band(const struct pa_bud *bud, const struct pa_group *groups, size_t count,
                        const int32_t *values, size_t width)
{
    for (size_t first = 0; first < bud->count; first += CHUNK) {
        const size_t size = pa_min_size(CHUNK, bud->count - first);
        for (size_t i = 0; i < count; i++) {
            const struct chunk chunk = {&bud->rows[first], size, bud->count - first};
            add_group(bud->histogram, &groups[i], values, chunk, width);
        }
    }
}

PA_VECTORIZED static void build(const struct pa_scanner *scanner, const struct pa_bud *bud,
                                int32_t *sibling)
{
    const struct pa_units *units = scanner->units;
    int32_t *histogram = bud->histogram;
    for (size_t band = 0; band < scanner->view->group_count; band += PA_BAND) {
        const struct pa_group *groups = &scanner->view->groups[band];
        const size_t count = pa_min_size(PA_BAND, scanner->view->group_count - band);
        const struct pa_group *last = &groups[count - 1];
        const size_t first = groups->first_bin * PA_GROUP * units->width;
        const size_t end = (last->first_bin + last->bin_count) * PA_GROUP * units->width;
        memset(&histogram[first], 0, (end - first) * sizeof *histogram);
        if (units->width == 2) {
            add_band(bud, groups, count, units->values, 2);
        } else {
            add_band(bud, groups, count, units->values, PA_SKETCH_WIDTH);
        }
        if (sibling != NULL) {
#pragma omp simd
            for (size_t k = first; k < end; k++) {
                sibling[k] -= histogram[k];
            }
        }
    }
}

void pa_histogram_build(const struct pa_scanner *scanner, const struct pa_bud *bud,
                        int32_t *sibling)
{
    build(scanner, bud, sibling);
}

/* ---- Choosing a split ---- */

enum way {
    MISSING_LEFT,
    MISSING_RIGHT,
    ONE_CATEGORY,
    WAY_COUNT
};

/* The best split that each lane has seen, in any group. */
struct leaders {
    float gains[PA_GROUP];
    int32_t choices[PA_GROUP]; /* (group * WAY_COUNT + way) * PA_CODE_COUNT + bin */
};

/* The splits of one group that are made one way. */
struct scan {
    const struct pa_group *group;
    enum way way;
    const struct pa_bud *buds;
    size_t count;
    float l2;
    float gains[PA_GROUP]; /* The results: each lane's gain, and its bin. */
    int32_t bins[PA_GROUP];
};

/* Every feature has every row, so the first gives the totals. */
PA_INLINE void sum_bud(struct pa_bud *bud, const struct pa_scanner *scanner, float l2, size_t width)
{
    int32_t total[PA_SKETCH_WIDTH] = {0};
    for (size_t bin = 0; bin < scanner->view->groups[0].lanes[0].bin_count; bin++) {
#pragma GCC unroll 4
        for (size_t k = 0; k < width; k++) {
            total[k] += bud->histogram[bin * PA_GROUP * width + k];
        }
    }
    float squares = 0;
    for (size_t k = 0; k < width; k++) {
        bud->total[k] = (float)total[k];
        squares += k > 0 ? bud->total[k] * bud->total[k] : 0;
    }
    bud->score = squares / (bud->total[0] + l2);
    /* Rows are counted by their mean hessian. */
    bud->least_hessian = MIN_HESSIAN * scanner->units->per_hessian +
                         (scanner->min_leaf - 0.5F) * bud->total[0] / (float)bud->count;
}

/* Adds |G_left|^2 / (H_left + l2) + |G_right|^2 / (H_right + l2) - |G|^2 / (H + l2) to `gains`, for
 * each bin. The left side is that bin, and if `cumulative` those before it. */
PA_INLINE void add_gains(float *restrict gains, const int32_t *restrict histogram, size_t bins,
                         bool cumulative, const struct pa_bud *restrict bud, float l2, size_t width)
{
    const float *total = bud->total;
    const float least = bud->least_hessian;
    const float score = bud->score;
    int32_t left[PA_SKETCH_WIDTH][PA_GROUP] = {0};
    for (size_t bin = 0; bin < bins; bin++) {
#pragma omp simd simdlen(PA_GROUP)
        for (size_t lane = 0; lane < PA_GROUP; lane++) {
            const int32_t *sums = &histogram[(bin * PA_GROUP + lane) * width];
            left[0][lane] = (cumulative ? left[0][lane] : 0) + sums[0];
            float left_squares = -0.0F; /* Adding to this costs nothing, unlike adding to 0. */
            float right_squares = -0.0F;
#pragma GCC unroll 4
            for (size_t k = 1; k < width; k++) {
                left[k][lane] = (cumulative ? left[k][lane] : 0) + sums[k];
                const float sum = (float)left[k][lane];
                left_squares += sum * sum;
                right_squares += (total[k] - sum) * (total[k] - sum);
            }
            const float a = (float)left[0][lane];
            const float b = total[0] - a;
            const float both =
                (left_squares * (b + l2) + right_squares * (a + l2)) / ((a + l2) * (b + l2));
            gains[bin * PA_GROUP + lane] += (a < b ? a : b) >= least ? both - score : 0;
        }
    }
}

PA_INLINE const int32_t *histogram_of(const struct scan *scan, size_t bud, size_t bin, size_t width)
{
    return &scan->buds[bud].histogram[(scan->group->first_bin + bin) * PA_GROUP * width];
}

PA_INLINE void scan_every_bin(struct scan *scan, size_t width)
{
    _Alignas(64) float gains[PA_CODE_COUNT * PA_GROUP];
    const size_t first = scan->way != MISSING_LEFT;
    const size_t bins = scan->group->bin_count - first;
    memset(gains, 0, bins * PA_GROUP * sizeof *gains);
    for (size_t i = 0; i < scan->count; i++) {
        const int32_t *histogram = histogram_of(scan, i, first, width);
        if (scan->buds[i].count > 1 && scan->way == ONE_CATEGORY) {
            add_gains(gains, histogram, bins, false, &scan->buds[i], scan->l2, width);
        } else if (scan->buds[i].count > 1) {
            add_gains(gains, histogram, bins, true, &scan->buds[i], scan->l2, width);
        }
    }
    /* Gains that are not negative order as their bits do, and the bin takes the lowest byte. */
    int32_t best[PA_GROUP] = {0};
    for (size_t bin = 0; bin < bins; bin++) {
#pragma omp simd simdlen(PA_GROUP)
        for (size_t lane = 0; lane < PA_GROUP; lane++) {
            int32_t bits = 0;
            memcpy(&bits, &gains[bin * PA_GROUP + lane], sizeof bits);
            bits = (bits | UINT8_MAX) - (int32_t)(first + bin);
            best[lane] = bits > best[lane] ? bits : best[lane];
        }
    }
    for (size_t lane = 0; lane < PA_GROUP; lane++) {
        scan->bins[lane] = UINT8_MAX - (best[lane] & UINT8_MAX);
        best[lane] &= ~UINT8_MAX;
    }
    memcpy(scan->gains, best, sizeof best);
}

/* Sixteen random bits for each lane, from one word. */
PA_INLINE uint32_t lane_bits(uint32_t word, size_t lane)
{
    uint32_t bits = word + (uint32_t)lane * 0x9E3779B9U;
    bits = (bits ^ bits >> 16U) * 0x85EBCA6BU;
    return ((bits ^ bits >> 13U) * 0xC2B2AE35U) >> 16U;
}

PA_INLINE void scan_random_bin(struct scan *scan, uint32_t random, size_t width)
{
    int32_t lows[PA_GROUP * PA_SKETCH_WIDTH];
    int32_t highs[PA_GROUP * PA_SKETCH_WIDTH];
#pragma omp simd
    for (size_t lane = 0; lane < PA_GROUP; lane++) {
        const int32_t bin =
            1 + (int32_t)(lane_bits(random, lane) * scan->group->thresholds[lane] >> 16U);
        scan->bins[lane] = bin;
        scan->gains[lane] = 0;
#pragma GCC unroll 4
        for (size_t k = 0; k < width; k++) {
            highs[lane * width + k] = bin;
            lows[lane * width + k] = scan->way == ONE_CATEGORY ? bin : scan->way == MISSING_RIGHT;
        }
    }
    for (size_t i = 0; i < scan->count; i++) {
        int32_t left[PA_GROUP * PA_SKETCH_WIDTH] = {0};
        const int32_t bins = scan->buds[i].count > 1 ? (int32_t)scan->group->bin_count : 0;
        for (int32_t bin = 0; bin < bins; bin++) {
            const int32_t *sums = histogram_of(scan, i, (size_t)bin, width);
#pragma omp simd simdlen(PA_GROUP *PA_SKETCH_WIDTH)
            for (size_t k = 0; k < PA_GROUP * width; k++) {
                left[k] += sums[k] & -(int32_t)((bin >= lows[k]) & (bin <= highs[k]));
            }
        }
        add_gains(scan->gains, left, 1, false, &scan->buds[i], scan->l2, width);
    }
}

PA_INLINE void challenge(struct leaders *restrict leaders, const struct scan *scan, size_t group,
                         float noise, uint32_t random)
{
    const int32_t choice = (int32_t)((group * WAY_COUNT + scan->way) * PA_CODE_COUNT);
    const uint32_t lanes = scan->way == ONE_CATEGORY ? scan->group->categorical_lanes : UINT32_MAX;
#pragma omp simd simdlen(PA_GROUP)
    for (uint32_t lane = 0; lane < PA_GROUP; lane++) {
        const float kept = 1 - noise * 0x1p-16F * (float)(int32_t)lane_bits(random, lane);
        const float gain = scan->gains[lane] * kept * (float)(int32_t)(lanes >> lane & 1U);
        const int32_t higher = -(int32_t)(gain > leaders->gains[lane]);
        leaders->choices[lane] =
            ((choice + scan->bins[lane]) & higher) | (leaders->choices[lane] & ~higher);
        leaders->gains[lane] = gain > leaders->gains[lane] ? gain : leaders->gains[lane];
    }
}

PA_INLINE void scan_groups(struct leaders *leaders, const struct pa_scanner *scanner,
                           struct pa_bud *buds, size_t count, size_t width)
{
    struct scan scan = {
        .buds = buds, .count = count, .l2 = scanner->l2 * scanner->units->per_hessian};
    for (size_t i = 0; i < count; i++) {
        sum_bud(&buds[i], scanner, scan.l2, width);
    }
    for (size_t g = 0; g < scanner->view->group_count; g++) {
        scan.group = &scanner->view->groups[g];
        const uint64_t random = pa_random_bits(scanner->random);
        const bool possible[WAY_COUNT] = {true, scan.group->has_missing,
                                          scan.group->categorical_lanes != 0};
        for (scan.way = MISSING_LEFT; scan.way < WAY_COUNT; scan.way++) {
            if (!possible[scan.way]) {
                continue;
            }
            if (scanner->random_thresholds) {
                scan_random_bin(&scan, (uint32_t)(random >> 32U) + scan.way, width);
            } else {
                scan_every_bin(&scan, width);
            }
            challenge(leaders, &scan, g, scanner->noise, (uint32_t)random);
        }
    }
}

PA_VECTORIZED static void find_leaders(struct leaders *leaders, const struct pa_scanner *scanner,
                                       struct pa_bud *buds, size_t count)
{
    if (scanner->units->width == 2) {
        scan_groups(leaders, scanner, buds, count, 2);
    } else {
        scan_groups(leaders, scanner, buds, count, PA_SKETCH_WIDTH);
    }
}

void pa_histogram_choose(const struct pa_scanner *scanner, struct pa_bud *buds, size_t count)
{
    struct leaders leaders = {0};
    find_leaders(&leaders, scanner, buds, count);
    float most = 0;
    for (size_t i = 0; i < PA_GROUP; i++) {
        most = leaders.gains[i] > most ? leaders.gains[i] : most;
    }
    const struct pa_units *units = scanner->units;
    const float gain = most / units->per_gradient * units->per_hessian / units->per_gradient;
    struct pa_node split = {.span = PA_LEAF};
    if (gain > MIN_GAIN) {
        size_t lane = 0;
        while (leaders.gains[lane] < most) {
            lane++;
        }
        const size_t choice = (size_t)leaders.choices[lane];
        const size_t bin = choice % PA_CODE_COUNT;
        const size_t way = choice / PA_CODE_COUNT % WAY_COUNT;
        const struct pa_group *group = &scanner->view->groups[choice / PA_CODE_COUNT / WAY_COUNT];
        split = pa_view_split(scanner->view, &group->lanes[lane],
                              way == ONE_CATEGORY ? bin : way == MISSING_RIGHT, bin);
    }
    for (size_t i = 0; i < count; i++) {
        buds[i].split = split;
        buds[i].gain = split.span != PA_LEAF ? gain : 0;
    }
}
