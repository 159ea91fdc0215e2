/*
 * A multilayer perceptron, trained by AdamW on a falling schedule.
 *
 * Each input has a learned gain, which lets the network shut out useless features as trees do
 * (Holzmueller et al., 2024). What is kept is a running average of the weights, at the point where
 * it did best on the validation rows.
 */
#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"
#include "base/random.h"
#include "learners/dense/family.h"
#include "learners/dense/network.h"
#include "learners/dense/scores.h"

#define MOMENTUM 0.9F
#define SQUARE_MOMENTUM 0.95F
#define WARM_UP_SHARE 0.05
#define GAIN_DECAY 0.03F
#define MIN_GAIN 1e-3F
#define MAX_BATCH 384
#define MAX_VALIDATION_ROWS 4096
#define MAX_STEPS_BETWEEN_CHECKS 200

/* It stops at twice the share of the schedule where it last improved, plus this. */
#define PATIENCE 0.25

/* The dropout pattern is this much longer than a layer's outputs, and read from a random start. */
#define MASK_SLACK 1024

/* Beyond this many rows the passes over them become fewer, as each teaches more. */
#define FULL_EPOCH_ROWS 4000.0

/* The share of the job's time that the schedule is fitted into, if the epochs would take longer. */
#define TIME_SHARE 0.8

struct training {
    const struct pa_fit *fit;
    struct pa_random random;
    double rate;
    double decay;
    double gain_rate;
    double averaging; /* The share of the latest weights in their average. */
    size_t batch;
    size_t steps;

    struct pa_network weights;
    struct pa_network gradient;
    struct pa_network mean; /* Adam's moments of the gradient. */
    struct pa_network square;
    struct pa_network average; /* With the gains folded in. */

    uint32_t *order; /* The rows, shuffled for each epoch. */
    float *buffers;  /* Owns all that follows. */
    float *gains;
    float *gain_means;
    float *gain_squares;
    float *inputs;                 /* [batch][columns], times the gains. */
    float *outputs[PA_MAX_LAYERS]; /* [batch][stride] */
    float *slopes[PA_MAX_LAYERS];  /* Of each hidden unit, and then of the loss. */
    float *carried;                /* [batch][width] */
    float *transposed;             /* One layer's weights. */
    float *mask;
};

struct adam {
    float rate;
    float shrink;
    float averaging;
};

/* ---- Setting up ---- */

static float *take(float **next, size_t count)
{
    *next += pa_padded(count);
    return *next - pa_padded(count);
}

static pautoml_status allocate_buffers(struct training *t, pautoml_error *error)
{
    const size_t columns = t->weights.layers[0].inputs;
    const size_t widest =
        pa_max_size(t->weights.layers[0].stride, t->weights.layers[t->weights.depth - 1].stride);
    const size_t block = t->batch * widest;
    t->order = PA_NEW(uint32_t, t->fit->training->features.rows);
    t->buffers =
        PA_NEW(float, (3 + t->batch) * pa_padded(columns) + (2 * t->weights.depth + 2) * block +
                          widest * widest + MASK_SLACK);
    PA_ALLOCATED(t->order);
    PA_ALLOCATED(t->buffers);
    float *next = t->buffers;
    t->gains = take(&next, columns);
    t->gain_means = take(&next, columns);
    t->gain_squares = take(&next, columns);
    t->inputs = take(&next, t->batch * columns);
    for (size_t i = 0; i < t->weights.depth; i++) {
        t->outputs[i] = take(&next, block);
        t->slopes[i] = take(&next, block);
    }
    t->carried = take(&next, block);
    t->transposed = take(&next, widest * widest);
    t->mask = next;
    return PAUTOML_OK;
}

static float uniform_within(struct pa_random *random, double limit)
{
    return (float)(limit * (2 * pa_random_uniform(random) - 1));
}

/* The last layer starts at the best constant, so that stopping at once does no harm. */
static void initialise(struct training *t, double dropout)
{
    for (size_t i = 0; i + 1 < t->weights.depth; i++) {
        const struct pa_layer *layer = &t->weights.layers[i];
        const double limit = sqrt(3 / (double)layer->inputs);
        for (size_t j = 0; j < layer->inputs * layer->stride; j++) {
            layer->weights[j] = uniform_within(&t->random, limit);
        }
        for (size_t j = 0; j < layer->stride; j++) {
            pa_layer_bias(layer)[j] = uniform_within(&t->random, 0.5);
        }
    }
    pa_baseline_scores(t->fit->training, pa_layer_bias(&t->weights.layers[t->weights.depth - 1]));
    for (size_t j = 0; j < t->weights.layers[0].inputs; j++) {
        t->gains[j] = 1;
    }
    for (size_t j = 0; j < t->batch * t->weights.layers[0].stride + MASK_SLACK; j++) {
        t->mask[j] = pa_random_uniform(&t->random) < dropout ? 0 : (float)(1 / (1 - dropout));
    }
    for (size_t row = 0; row < t->fit->training->features.rows; row++) {
        t->order[row] = (uint32_t)row;
    }
}

static pautoml_status set_up(struct training *t, struct pa_network *best, pautoml_error *error)
{
    const struct pa_fit *fit = t->fit;
    const double rows = (double)fit->training->features.rows;
    const double epochs = pa_setting(fit, "mlp.epochs") * fmin(1, sqrt(FULL_EPOCH_ROWS / rows));
    t->rate = pa_setting(fit, "mlp.rate");
    t->decay = pa_setting(fit, "mlp.decay");
    t->gain_rate = pa_setting(fit, "mlp.gains");
    t->batch = (size_t)fmin(rows, fmin(6 * ceil(sqrt(rows) / 3), MAX_BATCH));
    t->steps = (size_t)ceil(fmax(epochs, 1) * rows / (double)t->batch);
    t->averaging = pa_clamp(25 / (double)t->steps, 0.002, 0.5);

    const size_t layers = (size_t)pa_clamp(pa_setting(fit, "mlp.layers"), 1, PA_MAX_LAYERS - 1);
    const size_t width = pa_padded((size_t)pa_setting(fit, "mlp.width"));
    struct pa_network *networks[] = {&t->weights, &t->gradient, &t->mean,
                                     &t->square,  &t->average,  best};
    for (size_t i = 0; i < PA_COUNT_OF(networks); i++) {
        PA_TRY(pa_network_init(networks[i], fit->training, layers, width, error));
    }
    PA_TRY(allocate_buffers(t, error));
    initialise(t, pa_setting(fit, "mlp.dropout"));
    return PAUTOML_OK;
}

/* ---- One step ---- */

PA_VECTORIZED static void multiply_each(float *restrict out, const float *a, const float *b,
                                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        out[i] = a[i] * b[i];
    }
}

PA_VECTORIZED static void activate(float *restrict values, float *restrict slopes,
                                   const float *mask, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const float gate = pa_gate(values[i]);
        const float gates_slope = fabsf(gate - 0.5F) < 0.5F ? PA_GATE_SLOPE : 0;
        slopes[i] = mask[i] * (gate + gates_slope * values[i]);
        values[i] *= mask[i] * gate;
    }
}

static const float *input_of(const struct training *t, size_t layer)
{
    return layer == 0 ? t->inputs : t->outputs[layer - 1];
}

static void forward(struct training *t, const uint32_t *rows)
{
    const struct pa_features *features = &t->fit->training->features;
    for (size_t i = 0; i < t->batch; i++) {
        multiply_each(t->inputs + i * features->columns,
                      features->values + rows[i] * features->columns, t->gains, features->columns);
    }
    const size_t last = t->weights.depth - 1;
    for (size_t i = 0; i < last; i++) {
        const struct pa_layer *layer = &t->weights.layers[i];
        pa_layer_apply(layer, input_of(t, i), layer->inputs, t->batch, t->outputs[i]);
        activate(t->outputs[i], t->slopes[i], t->mask + pa_random_below(&t->random, MASK_SLACK),
                 t->batch * layer->stride);
    }
    const struct pa_layer *layer = &t->weights.layers[last];
    pa_layer_apply(layer, input_of(t, last), layer->inputs, t->batch, t->slopes[last]);
    pa_scores_to_slopes(t->fit->training, rows, t->batch, t->slopes[last], layer->stride);
}

PA_VECTORIZED static void transpose(float *restrict out, const struct pa_layer *layer)
{
    for (size_t first = 0; first < layer->inputs; first += PA_LANES) {
        for (size_t k = 0; k < layer->outputs; k++) {
            for (size_t j = first; j < first + PA_LANES; j++) {
                out[k * layer->inputs + j] = layer->weights[j * layer->stride + k];
            }
        }
    }
}

PA_VECTORIZED static void scale_each(float *restrict values, const float *factors, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        values[i] *= factors[i];
    }
}

static void backward(struct training *t)
{
    for (size_t i = t->weights.depth; i-- > 0;) {
        const struct pa_layer *layer = &t->weights.layers[i];
        pa_layer_accumulate(&t->gradient.layers[i], input_of(t, i), layer->inputs, t->batch,
                            t->slopes[i]);
        if (i > 0) {
            transpose(t->transposed, layer);
            pa_multiply(&(struct pa_product){.rows = t->batch,
                                             .depth = layer->outputs,
                                             .columns = layer->inputs,
                                             .left = t->slopes[i],
                                             .left_row_stride = layer->stride,
                                             .left_depth_stride = 1,
                                             .right = t->transposed,
                                             .right_stride = layer->inputs,
                                             .out = t->carried,
                                             .out_stride = layer->inputs});
            scale_each(t->slopes[i - 1], t->carried, t->batch * layer->inputs);
        }
    }
}

/* The constants keep the moments of an idle weight away from denormals, which are slow. */
static inline float adam_direction(float gradient, float *mean, float *square)
{
    *mean = MOMENTUM * *mean + ((1 - MOMENTUM) * gradient + 1e-25F);
    *square = SQUARE_MOMENTUM * *square + ((1 - SQUARE_MOMENTUM) * gradient * gradient + 1e-12F);
    return *mean / sqrtf(*square);
}

/* For w' = g w, the slope in log g is the sum of w times its own slope. */
PA_VECTORIZED static void update_gains(struct training *t, float rate)
{
    const struct pa_layer *layer = &t->weights.layers[0];
    for (size_t j = 0; j < layer->inputs; j++) {
        const float *weights = layer->weights + j * layer->stride;
        const float *gradient = t->gradient.layers[0].weights + j * layer->stride;
        float slope = 0;
#pragma omp simd reduction(+ : slope)
        for (size_t k = 0; k < layer->stride; k++) {
            slope += weights[k] * gradient[k];
        }
        const float step =
            adam_direction(slope / t->gains[j], &t->gain_means[j], &t->gain_squares[j]);
        const float gain = t->gains[j] - rate * (step + GAIN_DECAY * t->gains[j]);
        t->gains[j] = gain > MIN_GAIN ? gain : MIN_GAIN;
    }
}

/* Also clears the gradient, and moves the average. */
PA_VECTORIZED static void update_layer(struct training *t, size_t index, struct adam adam)
{
    const struct pa_layer *layer = &t->weights.layers[index];
    for (size_t j = 0; j <= layer->inputs; j++) {
        const float gain = index == 0 && j < layer->inputs ? t->gains[j] : 1;
        const float keep = j < layer->inputs ? 1 - adam.shrink : 1;
        const size_t row = j * layer->stride;
        float *weights = layer->weights + row;
        float *gradient = t->gradient.layers[index].weights + row;
        float *mean = t->mean.layers[index].weights + row;
        float *square = t->square.layers[index].weights + row;
        float *average = t->average.layers[index].weights + row;
#pragma omp simd
        for (size_t k = 0; k < layer->stride; k++) {
            weights[k] =
                keep * weights[k] - adam.rate * adam_direction(gradient[k], &mean[k], &square[k]);
            average[k] += adam.averaging * (gain * weights[k] - average[k]);
            gradient[k] = 0;
        }
    }
}

static void update(struct training *t, size_t step, double progress)
{
    const double schedule = fmin((progress + 1 / (double)t->steps) / WARM_UP_SHARE, 1 - progress);
    const double rate = t->rate * schedule;
    update_gains(t, (float)(t->gain_rate * schedule));
    for (size_t i = 0; i < t->weights.depth; i++) {
        /* A unit with more inputs moves further for the same step in each weight. */
        const double inputs = (double)t->weights.layers[i].inputs;
        const struct adam adam = {(float)(rate / sqrt(fmax(inputs, PA_LANES))),
                                  (float)(rate * t->decay),
                                  (float)fmax(t->averaging, 4 / ((double)step + 4))};
        update_layer(t, i, adam);
    }
}

/* ---- The whole run ---- */

struct record {
    struct pa_network *network;
    double loss;
    double progress;
};

static pautoml_status keep_if_best(const struct training *t, struct record *best, double progress,
                                   pautoml_error *error)
{
    double loss = 0;
    PA_TRY(pa_network_loss(&t->average, t->fit->validation, MAX_VALIDATION_ROWS, &loss, error));
    if (loss < best->loss) {
        best->loss = loss;
        best->progress = progress;
        for (size_t i = 0; i < t->average.depth; i++) {
            const struct pa_layer *layer = &t->average.layers[i];
            memcpy(best->network->layers[i].weights, layer->weights,
                   pa_layer_size(layer) * sizeof(float));
        }
    }
    return PAUTOML_OK;
}

static pautoml_status train(struct training *t, struct pa_network *network, pautoml_error *error)
{
    const size_t rows = t->fit->training->features.rows;
    const size_t batches = rows / t->batch;
    const size_t check_every = pa_min_size(batches, MAX_STEPS_BETWEEN_CHECKS);
    const double started = pautoml_clock();
    struct record best = {network, INFINITY, 0};
    double progress = 0;
    size_t step = 0;
    while (progress < fmin(1, 2 * best.progress + PATIENCE) &&
           !pautoml_job_should_stop(t->fit->job)) {
        if (step % batches == 0) {
            pa_shuffle(&t->random, t->order, rows);
        }
        forward(t, t->order + step % batches * t->batch);
        backward(t);
        update(t, step++, progress);
        progress = fmax((double)step / (double)t->steps,
                        (pautoml_clock() - started) / (TIME_SHARE * t->fit->job->seconds));
        if (step % check_every == 0) {
            PA_TRY(keep_if_best(t, &best, progress, error));
        }
    }
    if (step == 0) {
        return PA_FAIL(error, PAUTOML_ERR_CANCELLED, "ran out of time");
    }
    if (step % check_every != 0) {
        PA_TRY(keep_if_best(t, &best, progress, error));
    }
    return isfinite(best.loss)
               ? PAUTOML_OK
               : PA_FAIL(error, PAUTOML_ERR_NUMERIC, "the perceptron diverged; lower mlp.rate");
}

static pautoml_status fit_mlp(void **model, struct pa_fit *fit, pautoml_error *error)
{
    struct pa_network *network = *model = PA_NEW(struct pa_network, 1);
    PA_ALLOCATED(network);
    struct training t = {.fit = fit, .random = {fit->seed}};
    pautoml_status status = set_up(&t, network, error);
    if (status == PAUTOML_OK) {
        status = train(&t, network, error);
    }
    pa_network_clear(&t.weights);
    pa_network_clear(&t.gradient);
    pa_network_clear(&t.mean);
    pa_network_clear(&t.square);
    pa_network_clear(&t.average);
    free(t.order);
    free(t.buffers);
    return status;
}

static const struct pa_parameter parameters[] = {
    {"mlp.width", 16, 512, 64, PAUTOML_SCALE_LOG, true, NULL},
    {"mlp.layers", 1, PA_MAX_LAYERS - 1, 2, PAUTOML_SCALE_LINEAR, true, NULL},
    {"mlp.epochs", 8, 512, 40, PAUTOML_SCALE_LOG, true, NULL},
    {"mlp.rate", 0.005, 0.5, 0.1, PAUTOML_SCALE_LOG, false, NULL},
    {"mlp.decay", 1e-3, 0.5, 0.03, PAUTOML_SCALE_LOG, false, NULL},
    {"mlp.dropout", 0, 0.5, 0.1, PAUTOML_SCALE_LINEAR, false, NULL},
    {"mlp.gains", 0, 0.3, 0.05, PAUTOML_SCALE_LINEAR, false, NULL},
};

const struct pa_learner pa_mlp_learner = {
    .name = "mlp",
    .dense = true,
    .needs_validation = true,
    .parameters = parameters,
    .parameter_count = PA_COUNT_OF(parameters),
    .fit = fit_mlp,
    .predict = pa_network_predict,
    .bytes = pa_network_bytes,
    .write = pa_network_write,
    .read = pa_network_read,
    .free = pa_network_free,
};
