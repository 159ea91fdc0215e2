#include "preference/network.h"

#include "base/error.h"
#include "base/numeric.h"

enum {
    FIRST = 32,
    SECOND = 16,
    BATCH = 32,
    BRIEF_STEPS = 30,
    LEAST_STEPS = 300,
    MOST_STEPS = 3000
};

static const double LEARNING_RATE = 0.02;

/* What an answer from another person or table counts for. */
static const double HINT_WEIGHT = 0.25;

/* Where each part of a network begins. Everything from `first` on is learned. */
struct layout {
    size_t inputs;
    size_t first;  /* `[inputs + 1][FIRST]`, biases last. */
    size_t second; /* `[FIRST + 1][SECOND]` */
    size_t output; /* `[SECOND]`. A bias would cancel in the difference. */
    size_t size;
};

struct activations {
    double first[FIRST];
    double second[SECOND];
    double score;
};

static struct layout layout_for(size_t inputs)
{
    struct layout at = {.inputs = inputs, .first = 2 * inputs};
    at.second = at.first + (inputs + 1) * FIRST;
    at.output = at.second + (size_t)(FIRST + 1) * SECOND;
    at.size = at.output + SECOND;
    return at;
}

size_t pa_network_size(size_t inputs)
{
    return layout_for(inputs).size;
}

static double polarity(size_t unit)
{
    return unit % 2 == 0 ? 1 : -1;
}

/* Signs the weights so that the untrained score rises as any metric gets better. The paper leaves
 * the start open, and training is free to turn them round. */
static void orient(double *network, const struct layout *at, const struct pa_frame *frame)
{
    for (size_t j = 0; j < FIRST; j++) {
        for (size_t i = 0; i < at->inputs; i++) {
            double *weight = &network[at->first + i * FIRST + j];
            const pautoml_direction direction = frame->axes[i].direction;
            *weight = direction != PAUTOML_DIRECTION_UNKNOWN
                          ? copysign(*weight, direction * polarity(j))
                          : *weight;
        }
        for (size_t k = 0; k < SECOND; k++) {
            double *weight = &network[at->second + j * SECOND + k];
            *weight = copysign(*weight, polarity(j) * polarity(k));
        }
    }
    for (size_t k = 0; k < SECOND; k++) {
        network[at->output + k] = copysign(network[at->output + k], polarity(k));
    }
}

void pa_network_start(double *network, const struct pa_frame *frame, uint64_t seed)
{
    const struct layout at = layout_for(frame->metrics.count);
    for (size_t input = 0; input < at.inputs; input++) {
        const double scale = 1 / frame->axes[input].deviation;
        network[2 * input] = frame->axes[input].mean;
        network[2 * input + 1] = isfinite(scale) ? scale : 0;
    }
    struct pa_random random = {seed};
    for (size_t i = at.first; i < at.size; i++) {
        const size_t fan_in = i < at.second ? at.inputs : (i < at.output ? FIRST : SECOND);
        network[i] = pa_random_normal(&random) / sqrt((double)fan_in);
    }
    orient(network, &at, frame);
}

static inline double input_of(const double *network, size_t inputs, const double *values, size_t i)
{
    return i < inputs ? (values[i] - network[2 * i]) * network[2 * i + 1] : 1;
}

static inline void add_scaled(double *sums, double factor, const double *terms, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        sums[i] += factor * terms[i];
    }
}

static inline void rectify(double *units, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        units[i] = units[i] < 0 ? 0 : units[i];
    }
}

PA_VECTORIZED static void forward(const double *network, const struct layout *at,
                                  const double *values, struct activations *out)
{
    struct activations a = {0};
    for (size_t i = 0; i <= at->inputs; i++) {
        add_scaled(a.first, input_of(network, at->inputs, values, i),
                   network + at->first + i * FIRST, FIRST);
    }
    rectify(a.first, FIRST);
    for (size_t i = 0; i <= FIRST; i++) {
        add_scaled(a.second, i < FIRST ? a.first[i] : 1, network + at->second + i * SECOND, SECOND);
    }
    rectify(a.second, SECOND);
    for (size_t i = 0; i < SECOND; i++) {
        a.score += a.second[i] * network[at->output + i];
    }
    *out = a;
}

double pa_network_score(const double *network, size_t inputs, const double *values)
{
    const struct layout at = layout_for(inputs);
    struct activations activations;
    forward(network, &at, values, &activations);
    return activations.score;
}

/* Adds `slope` times the gradient of the score. */
PA_VECTORIZED static void backward(const double *network, const struct layout *at,
                                   const double *values, const struct activations *a, double slope,
                                   double *gradient)
{
    double second[SECOND];
    double first[FIRST] = {0};
    add_scaled(gradient + at->output, slope, a->second, SECOND);
    for (size_t j = 0; j < SECOND; j++) {
        second[j] = a->second[j] > 0 ? slope * network[at->output + j] : 0;
    }
    add_scaled(gradient + at->second + (size_t)FIRST * SECOND, 1, second, SECOND);
    for (size_t i = 0; i < FIRST; i++) {
        if (a->first[i] > 0) {
            add_scaled(gradient + at->second + i * SECOND, a->first[i], second, SECOND);
            for (size_t j = 0; j < SECOND; j++) {
                first[i] += second[j] * network[at->second + i * SECOND + j];
            }
        }
    }
    for (size_t i = 0; i <= at->inputs; i++) {
        add_scaled(gradient + at->first + i * FIRST, input_of(network, at->inputs, values, i),
                   first, FIRST);
    }
}

/* Fills the gradient of the loss over the `count` answers listed in `batch`. */
static void differentiate(const double *network, const struct pa_answers *answers,
                          const uint32_t *batch, size_t count, double decay, double *gradient)
{
    static const double chance_of_left[] = {
        [PAUTOML_ANSWER_LEFT] = 1, [PAUTOML_ANSWER_RIGHT] = 0, [PAUTOML_ANSWER_TIE] = 0.5};
    const struct layout at = layout_for(answers->width);
    for (size_t i = at.first; i < at.size; i++) {
        gradient[i] = decay * network[i];
    }
    for (size_t i = 0; i < count; i++) {
        const double *left = pa_answer_side(answers, batch[i], 0);
        const double *right = pa_answer_side(answers, batch[i], 1);
        struct activations of_left;
        struct activations of_right;
        forward(network, &at, left, &of_left);
        forward(network, &at, right, &of_right);
        const double miss = pa_sigmoid(of_left.score - of_right.score) -
                            chance_of_left[answers->verdicts[batch[i]]];
        const double slope =
            miss * (batch[i] < answers->hint_count ? HINT_WEIGHT : 1) / (double)count;
        backward(network, &at, left, &of_left, slope, gradient);
        backward(network, &at, right, &of_right, -slope, gradient);
    }
}

/* Kingma and Ba, 2015. `state` is the gradient and its two moments, each as long as the network. */
PA_VECTORIZED static void adam_step(double *network, const struct layout *at, double *state,
                                    size_t step, double rate)
{
    const double *gradient = state;
    double *mean = state + at->size;
    double *square = state + 2 * at->size;
    const double unbiased =
        rate * sqrt(1 - pow(0.999, (double)step)) / (1 - pow(0.9, (double)step));
#pragma omp simd
    for (size_t i = at->first; i < at->size; i++) {
        mean[i] += 0.1 * (gradient[i] - mean[i]);
        square[i] += 0.001 * (gradient[i] * gradient[i] - square[i]);
        network[i] -= unbiased * mean[i] / (sqrt(square[i]) + 1e-8);
    }
}

pautoml_status pa_network_train(double *network, const struct pa_answers *answers, double decay,
                                bool brief, uint64_t seed, pautoml_error *error)
{
    const struct layout at = layout_for(answers->width);
    double *state = PA_NEW(double, 3 * at.size);
    uint32_t *order = PA_NEW(uint32_t, answers->count);
    if (state == NULL || order == NULL) {
        free(state);
        free(order);
        return PA_OUT_OF_MEMORY(error);
    }
    size_t count = 0;
    for (size_t answer = 0; answer < answers->count; answer++) {
        order[count] = (uint32_t)answer;
        count += answers->verdicts[answer] != PAUTOML_ANSWER_SKIP;
    }
    struct pa_random random = {pa_mix(seed, count)};
    const size_t batch = pa_min_size(count, BATCH);
    const size_t steps = brief ? BRIEF_STEPS : pa_min_size(LEAST_STEPS + count, MOST_STEPS);
    const double rate = brief ? LEARNING_RATE / 10 : LEARNING_RATE;
    for (size_t step = 0, next = count; step < steps; step++, next += batch) {
        if (next + batch > count) {
            pa_shuffle(&random, order, count);
            next = 0;
        }
        differentiate(network, answers, order + next, batch, decay, state);
        adam_step(network, &at, state, step + 1, rate * (1 - (double)step / (double)steps));
    }
    free(state);
    free(order);
    if (!pa_all_finite(network, at.size)) {
        return PA_FAIL(
            error, PAUTOML_ERR_NUMERIC,
            "the network diverged; give metric values of the size that the segments have");
    }
    return PAUTOML_OK;
}
