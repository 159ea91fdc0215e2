/* Symmetric matrices, of which only the upper triangle is kept. Rows are `pa_padded(size)` long. */
#ifndef PA_SYMMETRIC_H
#define PA_SYMMETRIC_H

#include "learners/dense/product.h"

#include <stdbool.h>

/* Adds B'B for the [rows][padded size] block B. */
void pa_add_gram(float *matrix, size_t size, const float *block, size_t rows);

/* Replaces A by the upper triangular U with A = U'U. False if A is not positive definite. */
bool pa_factorize_symmetric(float *matrix, size_t size);

/* Replaces the [size][count] matrix B by the solution of U'U X = B. */
void pa_solve_factored(const float *factor, size_t size, float *right, size_t count, size_t stride);

/* Replaces U by its inverse. */
void pa_invert_factor(float *factor, size_t size);

/* Fills [rows][padded size] with `left` times a matrix that is 0 below its diagonal. */
void pa_multiply_by_upper(float *out, const float *left, size_t rows, const float *upper,
                          size_t size);

#endif
