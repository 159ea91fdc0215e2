#include "learners/trees/gradients.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"

/* Rows whose odds are worked out together, while they are in the cache. */
#define BATCH 32

pautoml_status pa_gradients_init(struct pa_gradients *gradients, struct pa_trees *trees,
                                 const struct pa_examples *training, pautoml_error *error)
{
    const size_t rows = training->features.rows;
    gradients->training = training;
    gradients->trees = trees;
    gradients->haste = 1;
    gradients->width = pa_min_size(pa_width_for(trees->outputs), PA_SKETCH_WIDTH);
    PA_ALLOCATED(gradients->sums = pa_trees_new_sums(trees, rows));
    PA_ALLOCATED(gradients->stats = PA_NEW(float, rows * gradients->width));
    if (trees->vector_leaves) {
        PA_ALLOCATED(gradients->probabilities = PA_NEW(float, rows * trees->width));
        PA_ALLOCATED(gradients->classes = PA_NEW(uint32_t, trees->outputs));
        PA_ALLOCATED(gradients->signs = PA_NEW(float, trees->width *PA_MAX_WIDTH));
        PA_ALLOCATED(gradients->leaf = PA_NEW(float, 2 * trees->width));
        for (size_t k = 0; k < trees->outputs; k++) {
            gradients->classes[k] = (uint32_t)k;
        }
    }
    return PAUTOML_OK;
}

void pa_gradients_clear(struct pa_gradients *gradients)
{
    free(gradients->sums);
    free(gradients->stats);
    free(gradients->probabilities);
    free(gradients->classes);
    free(gradients->signs);
    free(gradients->leaf);
}

PA_VECTORIZED static void update_scalar(const struct pa_gradients *gradients)
{
    const struct pa_examples *training = gradients->training;
    const size_t rows = training->features.rows;
    const float scale = gradients->trees->scale;
    const float *weights = training->weights;
    const float *targets = training->targets;
    const int32_t *labels = training->labels;
    const float *sums = gradients->sums;
    float *stats = gradients->stats;
    if (training->classes == 0) {
#pragma omp simd
        for (size_t row = 0; row < rows; row++) {
            stats[2 * row] = weights[row];
            stats[2 * row + 1] = weights[row] * (targets[row] - scale * sums[row]);
        }
        return;
    }
#pragma omp simd
    for (size_t row = 0; row < rows; row++) {
        const float p = 1 / (1 + pa_bounded_exp(-scale * sums[row]));
        stats[2 * row] = weights[row] * p * (1 - p);
        stats[2 * row + 1] = weights[row] * ((float)labels[row] - p);
    }
}

PA_INLINE float sum_of(const pa_octet *v)
{
    return (((*v)[0] + (*v)[4]) + ((*v)[2] + (*v)[6])) +
           (((*v)[1] + (*v)[5]) + ((*v)[3] + (*v)[7]));
}

PA_INLINE void set_odds(float *restrict odds, const float *restrict sums, size_t width, float scale)
{
    for (size_t first = 0; first < width; first += PA_MAX_WIDTH) {
#pragma omp simd
        for (size_t k = 0; k < PA_MAX_WIDTH; k++) {
            odds[first + k] = pa_bounded_exp(scale * sums[first + k]);
        }
    }
}

/* Normalises the row's odds, and projects its residuals onto the classes' signs. */
PA_INLINE void set_stats(const struct pa_gradients *gradients, size_t row)
{
    const size_t width = gradients->trees->width;
    const float *signs = gradients->signs;
    float *p = &gradients->probabilities[row * width];
    pa_octet total = {0};
    for (size_t k = 0; k < width; k += PA_MAX_WIDTH) {
        total += *(pa_octet *)&p[k];
    }
    const float normaliser = 1 / sum_of(&total);
    pa_octet hessians = {0};
    pa_octet residual = *(const pa_octet *)&signs[gradients->training->labels[row] * PA_MAX_WIDTH];
    for (size_t k = 0; k < width; k += PA_MAX_WIDTH) {
        const pa_octet *s = (const pa_octet *)&signs[k * PA_MAX_WIDTH];
        const float *q = &p[k];
        residual -= normaliser * (((s[0] * q[0] + s[1] * q[1]) + (s[2] * q[2] + s[3] * q[3])) +
                                  ((s[4] * q[4] + s[5] * q[5]) + (s[6] * q[6] + s[7] * q[7])));
        const pa_octet shares = *(pa_octet *)&p[k] *= normaliser;
        hessians += shares * (1 - shares);
    }
    const float weight = gradients->training->weights[row];
    float *stats = &gradients->stats[row * gradients->width];
    residual *= weight;
    pa_copy(stats, (const float *)&residual, gradients->width);
    stats[0] = weight * sum_of(&hessians);
}

PA_VECTORIZED static void update_classes(const struct pa_gradients *gradients, const uint32_t *rows,
                                         size_t count)
{
    const size_t width = gradients->trees->width;
    for (size_t first = 0; first < count; first += BATCH) {
        const size_t end = pa_min_size(first + BATCH, count);
        for (size_t i = first; i < end; i++) {
            set_odds(&gradients->probabilities[rows[i] * width], &gradients->sums[rows[i] * width],
                     width, gradients->trees->scale);
        }
        for (size_t i = first; i < end; i++) {
            set_stats(gradients, rows[i]);
        }
    }
}

void pa_gradients_update(struct pa_gradients *gradients, const uint32_t *rows, size_t count,
                         struct pa_random *random)
{
    if (gradients->trees->vector_leaves) {
        pa_deal_signs(gradients->signs, gradients->classes, gradients->trees->outputs,
                      gradients->width, random);
        update_classes(gradients, rows, count);
    } else {
        update_scalar(gradients);
    }
}

PA_INLINE float bounded_step(float step)
{
    step = step < -PA_MAX_STEP ? -PA_MAX_STEP : step;
    return step > PA_MAX_STEP ? PA_MAX_STEP : step;
}

/* Each class takes its own step, whichever projection chose the splits. Leaves them in `leaf`. */
PA_VECTORIZED static void step_classes(const struct pa_gradients *gradients, const uint32_t *rows,
                                       size_t count, float l2)
{
    const size_t width = gradients->trees->width;
    const float *weights = gradients->training->weights;
    float *residuals = gradients->leaf;
    float *hessians = residuals + width;
    for (size_t k = 0; k < width; k += PA_MAX_WIDTH) {
        pa_octet residual = {0};
        pa_octet hessian = {0};
        for (size_t i = 0; i < count; i++) {
            const pa_octet p = *(const pa_octet *)&gradients->probabilities[rows[i] * width + k];
            residual -= weights[rows[i]] * p;
            hessian += weights[rows[i]] * p * (1 - p);
        }
        *(pa_octet *)&residuals[k] = residual;
        *(pa_octet *)&hessians[k] = hessian;
    }
    for (size_t i = 0; i < count; i++) {
        residuals[gradients->training->labels[rows[i]]] += weights[rows[i]];
    }
#pragma omp simd simdlen(PA_MAX_WIDTH)
    for (size_t k = 0; k < width; k++) {
        residuals[k] = bounded_step(gradients->haste * residuals[k] / (hessians[k] + l2));
    }
}

pautoml_status pa_gradients_make_leaf(struct pa_gradients *gradients, struct pa_node *leaf,
                                      const uint32_t *rows, size_t count, float l2,
                                      pautoml_error *error)
{
    if (gradients->trees->vector_leaves) {
        step_classes(gradients, rows, count, l2);
        return pa_trees_add_vector(gradients->trees, leaf, gradients->leaf,
                                   PA_LEAF_UNITS / PA_MAX_STEP, error);
    }
    pa_pair sum = {0};
    for (size_t i = 0; i < count; i++) {
        sum += ((const pa_pair *)gradients->stats)[rows[i]];
    }
    const float step = gradients->haste * sum[1] / (sum[0] + l2);
    const float value = gradients->trees->logits ? bounded_step(step) : step;
    *leaf = (struct pa_node){.value = pa_drop_bytes(value, gradients->trees->dropped_bytes),
                             .span = PA_LEAF};
    return PAUTOML_OK;
}
