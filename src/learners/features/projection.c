/* PCA by orthogonal iteration on a sample of the rows, which never forms the covariance. */
#include "learners/features/projection.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"
#include "base/random.h"

#define ROUNDS 6
#define MAX_ROWS 2048

/* A component with less than this share of its length left is rounding error. */
#define NEGLIGIBLE 1e-5

/* Whitening adds this share of the first component's variance to each, so as to leave noise small.
 */
#define WHITENING_FLOOR 1e-5

struct iteration {
    const float *values; /* Every few rows of the features. */
    size_t stride;
    size_t rows;
    float *means;
    float *scores; /* [rows][the layer's stride] */
    float *overlaps;
};

/* Fills `overlaps` with the products of one component and each up to it. */
static void find_overlaps(const struct pa_layer *layer, size_t k, float *overlaps)
{
    pa_multiply(&(struct pa_product){.rows = 1,
                                     .depth = layer->inputs,
                                     .columns = pa_padded(k + 1),
                                     .left = layer->weights + k,
                                     .left_depth_stride = layer->stride,
                                     .right = layer->weights,
                                     .right_stride = layer->stride,
                                     .out = overlaps});
}

/* Returns the squared length that is left. */
PA_VECTORIZED static double subtract_overlaps(const struct pa_layer *layer, size_t k,
                                              const float *overlaps)
{
    double length = 0;
    for (size_t j = 0; j < layer->inputs; j++) {
        float *row = layer->weights + j * layer->stride;
        float shared = 0;
#pragma omp simd reduction(+ : shared)
        for (size_t earlier = 0; earlier < k; earlier++) {
            shared += overlaps[earlier] * row[earlier];
        }
        row[k] -= shared;
        length += row[k] * row[k];
    }
    return length;
}

/* Gram-Schmidt, twice over so that it holds in single precision. */
static void orthonormalise(const struct pa_layer *layer, size_t k, float *overlaps)
{
    find_overlaps(layer, k, overlaps);
    const double before = sqrtf(overlaps[k]);
    subtract_overlaps(layer, k, overlaps);
    find_overlaps(layer, k, overlaps);
    const double after = sqrt(subtract_overlaps(layer, k, overlaps));
    const float factor = after > NEGLIGIBLE * before ? (float)(1 / after) : 0;
    for (size_t j = 0; j < layer->inputs; j++) {
        layer->weights[j * layer->stride + k] *= factor;
    }
}

static void centre(const struct pa_layer *layer, const struct iteration *it)
{
    float *bias = pa_layer_bias(layer);
    memset(bias, 0, layer->stride * sizeof *bias);
    pa_layer_apply(layer, it->means, 0, 1, it->overlaps);
    for (size_t k = 0; k < layer->outputs; k++) {
        bias[k] = -it->overlaps[k];
    }
}

static pautoml_status iterate(const struct pa_layer *layer, const struct iteration *it,
                              const pautoml_job *job, pautoml_error *error)
{
    struct pa_random random = {0};
    for (size_t j = 0; j < layer->inputs; j++) {
        for (size_t k = 0; k < layer->outputs; k++) {
            layer->weights[j * layer->stride + k] = (float)(pa_random_uniform(&random) - 0.5);
        }
    }
    for (size_t i = 0; i < it->rows; i++) {
        for (size_t j = 0; j < layer->inputs; j++) {
            it->means[j] += it->values[i * it->stride + j] / (float)it->rows;
        }
    }
    for (int round = 0; round < ROUNDS; round++) {
        centre(layer, it);
        pa_layer_apply(layer, it->values, it->stride, it->rows, it->scores);
        memset(layer->weights, 0, pa_layer_size(layer) * sizeof(float));
        pa_layer_accumulate(layer, it->values, it->stride, it->rows, it->scores);
        for (size_t k = 0; k < layer->outputs; k++) {
            PA_TRY(pa_check_time(job, error));
            orthonormalise(layer, k, it->overlaps);
        }
    }
    centre(layer, it);
    return PAUTOML_OK;
}

static void equalise_spreads(const struct pa_layer *layer, const struct iteration *it)
{
    pa_layer_apply(layer, it->values, it->stride, it->rows, it->scores);
    double least = 1e-20;
    for (size_t k = 0; k < layer->outputs; k++) {
        double variance = 0;
        for (size_t at = k; at < it->rows * layer->stride; at += layer->stride) {
            variance += it->scores[at] * it->scores[at] / (double)it->rows;
        }
        least = fmax(least, WHITENING_FLOOR * variance);
        const float factor = (float)(1 / sqrt(variance + least));
        for (size_t j = 0; j <= layer->inputs; j++) {
            layer->weights[j * layer->stride + k] *= factor;
        }
    }
}

pautoml_status pa_projection_fit(struct pa_layer *layer, const struct pa_features *training,
                                 size_t count, bool whiten, const pautoml_job *job,
                                 pautoml_error *error)
{
    count = pa_min_size(count, pa_min_size(training->columns, training->rows - 1));
    PA_TRY(pa_layer_init(layer, training->columns, count, error));
    const size_t skip = (training->rows + MAX_ROWS - 1) / MAX_ROWS;
    const size_t rows = (training->rows + skip - 1) / skip;
    float *buffer = PA_NEW(float, (rows + 1) * layer->stride + training->columns);
    PA_ALLOCATED(buffer);
    const struct iteration iteration = {.values = training->values,
                                        .stride = skip * training->columns,
                                        .rows = rows,
                                        .scores = buffer,
                                        .overlaps = buffer + rows * layer->stride,
                                        .means = buffer + (rows + 1) * layer->stride};
    const pautoml_status status = iterate(layer, &iteration, job, error);
    if (status == PAUTOML_OK && whiten) {
        equalise_spreads(layer, &iteration);
    }
    free(buffer);
    return status;
}

pautoml_status pa_projection_apply(const struct pa_layer *layer, const struct pa_features *input,
                                   float *values, pautoml_error *error)
{
    float *padded = PA_NEW(float, input->rows * layer->stride);
    PA_ALLOCATED(padded);
    pa_layer_apply(layer, input->values, input->columns, input->rows, padded);
    for (size_t row = 0; row < input->rows; row++) {
        memcpy(values + row * layer->outputs, padded + row * layer->stride,
               layer->outputs * sizeof(float));
    }
    free(padded);
    return PAUTOML_OK;
}
