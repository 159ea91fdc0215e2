#include "learners/dense/symmetric.h"

#include "base/numeric.h"

#include <cblas.h>
#include <lapacke.h>
#include <pautoml/support.h>

#define PANEL (4 * PA_LANES)

void pa_add_gram(float *matrix, size_t size, const float *block, size_t rows)
{
    const size_t stride = pa_padded(size);
    for (size_t column = 0; column < stride; column += PANEL) {
        pa_multiply(&(struct pa_product){.rows = pa_min_size(column + PANEL, size),
                                         .depth = rows,
                                         .columns = pa_min_size(PANEL, stride - column),
                                         .left = block,
                                         .left_row_stride = 1,
                                         .left_depth_stride = stride,
                                         .right = block + column,
                                         .right_stride = stride,
                                         .start = matrix + column,
                                         .start_stride = stride,
                                         .out = matrix + column,
                                         .out_stride = stride});
    }
}

/* A row-major upper triangle is a column-major lower one, which LAPACK takes without a copy. */
bool pa_factorize_symmetric(float *matrix, size_t size)
{
    pautoml_blas_enter();
    const lapack_int failure = LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'L', (lapack_int)size, matrix,
                                                   (lapack_int)pa_padded(size));
    pautoml_blas_leave();
    return failure == 0;
}

void pa_solve_factored(const float *factor, size_t size, float *right, size_t count, size_t stride)
{
    const enum CBLAS_TRANSPOSE passes[] = {CblasTrans, CblasNoTrans};
    const int n = (int)size;
    const int factor_stride = (int)pa_padded(size);
    pautoml_blas_enter();
    for (size_t i = 0; i < 2; i++) {
        if (count == 1) {
            cblas_strsv(CblasRowMajor, CblasUpper, passes[i], CblasNonUnit, n, factor,
                        factor_stride, right, (int)stride);
        } else {
            cblas_strsm(CblasRowMajor, CblasLeft, CblasUpper, passes[i], CblasNonUnit, n,
                        (int)count, 1, factor, factor_stride, right, (int)stride);
        }
    }
    pautoml_blas_leave();
}

void pa_invert_factor(float *factor, size_t size)
{
    pautoml_blas_enter();
    LAPACKE_strtri_work(LAPACK_COL_MAJOR, 'L', 'N', (lapack_int)size, factor,
                        (lapack_int)pa_padded(size));
    pautoml_blas_leave();
}

void pa_multiply_by_upper(float *out, const float *left, size_t rows, const float *upper,
                          size_t size)
{
    const size_t stride = pa_padded(size);
    for (size_t column = 0; column < stride; column += PANEL) {
        pa_multiply(&(struct pa_product){.rows = rows,
                                         .depth = pa_min_size(column + PANEL, size),
                                         .columns = pa_min_size(PANEL, stride - column),
                                         .left = left,
                                         .left_row_stride = stride,
                                         .left_depth_stride = 1,
                                         .right = upper + column,
                                         .right_stride = stride,
                                         .out = out + column,
                                         .out_stride = stride});
    }
}
