/*
 * Matrix products for thin layers and small batches.
 *
 * Not `sgemm`, for two reasons. Here each result is summed in one fixed order, so a row's answer is
 * the same alone as in a batch. And at these sizes a BLAS spends much of its time packing.
 */
#ifndef PA_PRODUCT_H
#define PA_PRODUCT_H

#include <stddef.h>
#include <string.h>

/* Rows of the right factor and of the result are padded to a multiple of this. */
#define PA_LANES 16

static inline size_t pa_padded(size_t count)
{
    return (count + PA_LANES - 1) / PA_LANES * PA_LANES;
}

/* `count` is a multiple of PA_LANES. An OpenMP reduction would add up its lanes one at a time,
 * which is most of the cost of a short product. */
static inline float pa_padded_dot(const float *a, const float *b, size_t count)
{
    typedef float lanes __attribute__((vector_size(PA_LANES / 2 * sizeof(float))));
    lanes sums = {0};
    for (size_t first = 0; first < count; first += PA_LANES) {
        lanes left[2];
        lanes right[2];
        for (size_t half = 0; half < 2; half++) {
            memcpy(&left[half], a + first + half * PA_LANES / 2, sizeof(lanes));
            memcpy(&right[half], b + first + half * PA_LANES / 2, sizeof(lanes));
        }
        sums += left[0] * right[0] + left[1] * right[1];
    }
    return ((sums[0] + sums[4]) + (sums[1] + sums[5])) +
           ((sums[2] + sums[6]) + (sums[3] + sums[7]));
}

/* out[rows][columns] = start + left[rows][depth] * right[depth][columns] */
struct pa_product {
    size_t rows;
    size_t depth;
    size_t columns; /* A multiple of PA_LANES. */
    const float *left;
    size_t left_row_stride;
    size_t left_depth_stride; /* Swap the two strides to use a matrix transposed. */
    const float *right;
    size_t right_stride;
    const float *start;  /* NULL for zeros, and `out` to accumulate. */
    size_t start_stride; /* 0 starts every row from the same one. */
    float *out;
    size_t out_stride;
};

void pa_multiply(const struct pa_product *product);

#endif
