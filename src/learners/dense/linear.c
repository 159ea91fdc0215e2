/*
 * Logistic and ridge regression: the summed loss plus `penalty / 2` times the squared weights.
 *
 * One solver serves both. The features' Gram matrix is the Hessian of ridge and close to that of
 * the logistic loss, so it makes L-BFGS converge in a few steps. Every penalty shares it.
 */
#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"
#include "learners/dense/family.h"
#include "learners/dense/minimize.h"
#include "learners/dense/network.h"
#include "learners/dense/scores.h"
#include "learners/dense/symmetric.h"

#define MAX_PRECONDITIONED_COLUMNS 640
#define MAX_GRAM_ROWS 4096
#define BLOCK_ROWS 192
#define MAX_STEPS 100
#define TOLERANCE 2e-5

/* Added to the preconditioner's diagonal, for each row, against rounding and sampling. */
#define JITTER 1e-5

struct regression {
    const struct pa_fit *fit;
    double penalty;
    struct pa_layer *layer;
    struct pa_layer gradient;
    float *scores;
    float *factor; /* Of the preconditioner; NULL if there is none. */
};

/* [X 1]' W [X 1], estimated from a sample of the rows. */
static pautoml_status build_gram(void **item, size_t *bytes, const struct pa_fit *fit,
                                 uint64_t variant, pautoml_error *error)
{
    (void)variant;
    const struct pa_features *features = &fit->training->features;
    const size_t size = features->columns + 1;
    const size_t stride = pa_padded(size);
    const size_t count = pa_min_size(features->rows, MAX_GRAM_ROWS);
    float *block = PA_NEW(float, BLOCK_ROWS *stride);
    float *gram = block != NULL ? PA_NEW(float, size *stride) : NULL;
    for (size_t first = 0; gram != NULL && first < count; first += BLOCK_ROWS) {
        const size_t rows = pa_min_size(BLOCK_ROWS, count - first);
        for (size_t i = 0; i < rows; i++) {
            const size_t row = pa_spread_row(first + i, count, features->rows);
            const float root =
                sqrtf(fit->training->weights[row] * (float)features->rows / (float)count);
            for (size_t j = 0; j < features->columns; j++) {
                block[i * stride + j] = root * features->values[row * features->columns + j];
            }
            block[i * stride + features->columns] = root;
        }
        pa_add_gram(gram, size, block, rows);
    }
    free(block);
    *item = gram;
    *bytes = size * stride * sizeof(float);
    PA_ALLOCATED(gram);
    return PAUTOML_OK;
}

static pautoml_status prepare_preconditioner(struct regression *r, pautoml_error *error)
{
    static const struct pa_shared_kind gram_kind = {build_gram, free};
    const struct pa_examples *training = r->fit->training;
    const size_t size = training->features.columns + 1;
    const size_t stride = pa_padded(size);
    const void *gram = NULL;
    PA_TRY(pa_shared_get(&gram, r->fit, &gram_kind, 0, error));
    r->factor = pa_duplicate(gram, size * stride, sizeof(float));
    PA_ALLOCATED(r->factor);

    /* p (1 - p) for a model that has learned a little. */
    const float curvature = training->classes > 0 ? 0.25F / (float)training->classes : 1;
    for (size_t i = 0; i < size * stride; i++) {
        r->factor[i] *= curvature;
    }
    for (size_t i = 0; i < size; i++) {
        r->factor[i * stride + i] +=
            (float)((i + 1 < size ? r->penalty : 0) + JITTER * (double)training->features.rows);
    }
    if (!pa_factorize(r->factor, size)) {
        free(r->factor);
        r->factor = NULL;
    }
    return PAUTOML_OK;
}

static void precondition(void *data, float *vector)
{
    const struct regression *r = data;
    pa_solve(r->factor, r->layer->inputs + 1, vector, r->layer->outputs, r->layer->outputs);
}

/* The solver's point is the layer's weights without their padding. */
static void unpack(const struct pa_layer *layer, const float *point)
{
    for (size_t i = 0; i <= layer->inputs; i++) {
        for (size_t k = 0; k < layer->outputs; k++) {
            layer->weights[i * layer->stride + k] = point[i * layer->outputs + k];
        }
    }
}

static double sum_over_rows(struct regression *r)
{
    const struct pa_features *features = &r->fit->training->features;
    memset(r->gradient.weights, 0, pa_layer_size(&r->gradient) * sizeof(float));
    double loss = 0;
    for (size_t first = 0; first < features->rows; first += BLOCK_ROWS) {
        if (pautoml_job_should_stop(r->fit->job)) {
            return NAN;
        }
        const size_t rows = pa_min_size(BLOCK_ROWS, features->rows - first);
        const float *block = features->values + first * features->columns;
        uint32_t indices[BLOCK_ROWS];
        for (size_t i = 0; i < rows; i++) {
            indices[i] = (uint32_t)(first + i);
        }
        pa_layer_apply(r->layer, block, features->columns, rows, r->scores);
        loss += pa_scores_to_slopes(r->fit->training, indices, rows, r->scores, r->layer->stride);
        pa_layer_accumulate(&r->gradient, block, features->columns, rows, r->scores);
    }
    return loss;
}

static double evaluate(void *data, const float *point, float *gradient)
{
    struct regression *r = data;
    const struct pa_layer *layer = r->layer;
    unpack(layer, point);
    double loss = sum_over_rows(r);
    for (size_t i = 0; i <= layer->inputs; i++) {
        const double penalty = i < layer->inputs ? r->penalty : 0;
        for (size_t k = 0; k < layer->outputs; k++) {
            const double weight = point[i * layer->outputs + k];
            loss += penalty * weight * weight / 2;
            gradient[i * layer->outputs + k] =
                r->gradient.weights[i * layer->stride + k] + (float)(penalty * weight);
        }
    }
    return loss;
}

static pautoml_status solve(struct regression *r, float *point, pautoml_error *error)
{
    const struct pa_layer *layer = r->layer;
    PA_ALLOCATED(point);
    PA_ALLOCATED(r->scores);
    PA_TRY(pa_layer_init(&r->gradient, layer->inputs, layer->outputs, error));
    if (layer->inputs <= MAX_PRECONDITIONED_COLUMNS) {
        PA_TRY(prepare_preconditioner(r, error));
    }
    pa_baseline_scores(r->fit->training, point + layer->inputs * layer->outputs);
    const struct pa_problem problem = {.size = (layer->inputs + 1) * layer->outputs,
                                       .evaluate = evaluate,
                                       .precondition = r->factor != NULL ? precondition : NULL,
                                       .data = r,
                                       .most_steps = MAX_STEPS,
                                       .tolerance = TOLERANCE};
    PA_TRY(pa_minimize(&problem, point, error));
    unpack(layer, point);
    return PAUTOML_OK;
}

static pautoml_status fit_linear(void **model, struct pa_fit *fit, pautoml_error *error)
{
    struct pa_network *network = *model = PA_NEW(struct pa_network, 1);
    PA_ALLOCATED(network);
    PA_TRY(pa_network_init(network, fit->training, 0, 0, error));
    struct pa_layer *layer = &network->layers[0];
    struct regression regression = {.fit = fit,
                                    .penalty = pa_hyperparameter(fit, "linear.penalty"),
                                    .layer = layer,
                                    .scores = PA_NEW(float, BLOCK_ROWS * layer->stride)};
    float *point = PA_NEW(float, (layer->inputs + 1) * layer->outputs);
    const pautoml_status status = solve(&regression, point, error);
    free(point);
    free(regression.scores);
    free(regression.factor);
    pa_layer_clear(&regression.gradient);
    return status;
}

static const struct pa_parameter parameters[] = {
    {"linear.penalty", 1e-3, 1e4, 3, PAUTOML_SCALE_LOG, false, NULL},
};

const struct pa_learner pa_linear_learner = {
    .name = "linear",
    .dense = true,
    .parameters = parameters,
    .parameter_count = PA_COUNT_OF(parameters),
    .fit = fit_linear,
    .predict = pa_network_predict,
    .bytes = pa_network_bytes,
    .write = pa_network_write,
    .read = pa_network_read,
    .free = pa_network_free,
};
