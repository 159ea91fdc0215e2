/* Raw scores: a value for regression, one log-odds for two classes, or a logit for each of more. */
#ifndef PA_SCORES_H
#define PA_SCORES_H

#include "learners/learner.h"

#include <string.h>

static inline size_t pa_score_count(size_t outputs)
{
    return outputs == 2 ? 1 : outputs;
}

static inline uint32_t pa_bits_of(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float pa_float_of(uint32_t bits)
{
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* exp(-|x|), to about a part in a million, without branches so that loops over it vectorise. It
 * stops falling at e^-40, so that products of its results are never denormal. */
static inline float pa_decay(float x)
{
    const uint32_t magnitude = pa_bits_of(x) & 0x7FFFFFFFU;
    const uint32_t limit = pa_bits_of(40);
    x = pa_float_of(magnitude < limit ? magnitude : limit);
    const int32_t halvings = (int32_t)(x * 1.44269504F + 0.5F);
    const float r = (float)halvings * 0.693147181F - x;
    const float series =
        1 +
        r * (1 + r * (0.5F + r * (1.F / 6 + r * (1.F / 24 + r * (1.F / 120 + r * (1.F / 720))))));
    return series * pa_float_of((uint32_t)(127 - halvings) << 23U);
}

/* From [rows][stride] scores to [rows][outputs] probabilities or values. */
void pa_scores_to_predictions(const float *scores, size_t stride, size_t rows, size_t outputs,
                              float *predictions);

/* Returns the weighted sum of log loss, or of half the squared error, over some of the examples,
 * and replaces their [count][stride] scores by its slopes. */
double pa_scores_to_slopes(const struct pa_examples *examples, const uint32_t *rows, size_t count,
                           float *scores, size_t stride);

/* The scores of the best constant prediction. */
void pa_baseline_scores(const struct pa_examples *examples, float *scores);

#endif
