/*
 * A heap or an insertion sort would spend its time on mispredicted branches. So this finds a bound
 * that little more than the wanted rows are within, and sorts those by counting.
 */
#include "learners/dense/nearest.h"

#include "base/numeric.h"
#include "learners/dense/product.h"

#define GROUPS 256
#define BISECTIONS 20
#define SPARE_GROUPS 4
#define STRETCH 64
#define MAX_CANDIDATES 192

struct candidates {
    float distances[MAX_CANDIDATES + PA_LANES];
    uint32_t rows[MAX_CANDIDATES + PA_LANES];
    size_t count;
};

/* Cuts the rows into groups. A bound that the minima of `count` groups are below has at least that
 * many rows below it. */
static inline float find_bound(const float *distances, size_t rows, size_t count)
{
    float minima[GROUPS];
    for (size_t g = 0; g < GROUPS; g++) {
        minima[g] = INFINITY;
    }
    for (size_t first = 0; first < rows; first += GROUPS) {
        const size_t groups = pa_min_size(GROUPS, rows - first);
#pragma omp simd
        for (size_t g = 0; g < groups; g++) {
            minima[g] = distances[first + g] < minima[g] ? distances[first + g] : minima[g];
        }
    }
    /* Any `count` of the groups give a first bound. */
    float high = 0;
#pragma omp simd reduction(max : high)
    for (size_t g = 0; g < count; g++) {
        high = minima[g] > high ? minima[g] : high;
    }
    high = nextafterf(high, INFINITY);
    float low = 0;
    for (int round = 0; round < BISECTIONS; round++) {
        const float middle = (low + high) / 2;
        uint32_t below = 0;
        for (size_t g = 0; g < GROUPS; g++) {
            below += minima[g] < middle;
        }
        high = below >= count ? middle : high;
        low = below >= count ? low : middle;
        if (below - count <= SPARE_GROUPS) {
            break;
        }
    }
    return high;
}

/* A candidate's place is the number that come before it. */
static inline void sort_into(struct pa_neighbour *nearest, size_t count, struct candidates *found)
{
    for (size_t i = found->count; i < pa_padded(found->count); i++) {
        found->distances[i] = INFINITY;
    }
    struct pa_neighbour sorted[MAX_CANDIDATES + PA_LANES];
    for (uint32_t first = 0; first < found->count; first += PA_LANES) {
        const float *own = found->distances + first;
        uint32_t places[PA_LANES] = {0};
        for (uint32_t j = 0; j < found->count; j++) {
            const float other = found->distances[j];
#pragma omp simd
            for (uint32_t lane = 0; lane < PA_LANES; lane++) {
                places[lane] += (other < own[lane]) | ((other == own[lane]) & (j < first + lane));
            }
        }
        for (size_t lane = 0; lane < pa_min_size(PA_LANES, found->count - first); lane++) {
            sorted[places[lane]] = (struct pa_neighbour){own[lane], found->rows[first + lane]};
        }
    }
    /* Only distances that are not numbers leave too few. */
    for (size_t i = 0; i < count; i++) {
        nearest[i] = i < found->count ? sorted[i] : (struct pa_neighbour){0, 0};
    }
}

/* A bit for each of up to 64 values. Multiplying gathers the low bits of eight bytes into one. */
static inline uint64_t lanes_below(const float *values, size_t count, float bound)
{
    uint8_t flags[STRETCH] = {0};
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        flags[i] = values[i] < bound;
    }
    uint64_t bits = 0;
    for (size_t first = 0; first < STRETCH; first += 8) {
        uint64_t word = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++) {
            word |= (uint64_t)flags[first + i] << 8 * i;
        }
        bits |= (word * 0x0102040810204080U >> 56U) << first;
    }
    return bits;
}

PA_VECTORIZED void pa_find_nearest(struct pa_neighbour *nearest, size_t count, float *distances,
                                   size_t rows)
{
    for (size_t row = rows; row < pa_padded(rows); row++) {
        distances[row] = INFINITY;
    }
    float bound = find_bound(distances, pa_padded(rows), count);
    struct candidates found;
    found.count = 0;
    for (size_t first = 0; first < rows; first += STRETCH) {
        const size_t lanes = pa_min_size(STRETCH, pa_padded(rows) - first);
        for (uint64_t closer = lanes_below(distances + first, lanes, bound); closer != 0;
             closer &= closer - 1) {
            const size_t row = first + (size_t)__builtin_ctzll(closer);
            found.distances[found.count] = distances[row];
            found.rows[found.count++] = (uint32_t)row;
        }
        if (found.count + STRETCH > MAX_CANDIDATES) {
            sort_into(nearest, count, &found);
            for (found.count = 0; found.count < count; found.count++) {
                found.distances[found.count] = nearest[found.count].distance;
                found.rows[found.count] = nearest[found.count].row;
            }
            bound = nearest[count - 1].distance;
        }
    }
    sort_into(nearest, count, &found);
}
