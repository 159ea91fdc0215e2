/* Raw scores: a value for regression, one log-odds for two classes, or a logit for each of more. */
#ifndef PA_SCORES_H
#define PA_SCORES_H

#include "learners/learner.h"

#include <string.h>

static inline size_t pa_score_count(size_t outputs)
{
    return outputs == 2 ? 1 : outputs;
}

/* exp(x) for x <= 0, to a few parts in 10^7, in a form that compilers vectorise. It stops falling
 * at e^-40, so that products of its results are never denormal. */
static inline float pa_exp_of_negative(float x)
{
    x = x > -40 ? x : -40;
    const int32_t halvings = (int32_t)(0.5F - x * 1.44269504F);
    const float r = x + (float)halvings * 0.693147181F;
    const float series =
        1 + r * (1 + r * (0.5F + r * (1.F / 6 + r * (1.F / 24 + r * (1.F / 120 + r / 720)))));
    const uint32_t bits = (uint32_t)(127 - halvings) << 23U;
    float power = 0;
    memcpy(&power, &bits, sizeof power);
    return series * power;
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
