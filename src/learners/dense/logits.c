/* Platt scaling, with one slope for all classes. */
#include "base/error.h"
#include "base/memory.h"
#include "learners/dense/kernel.h"
#include "learners/dense/minimize.h"
#include "learners/dense/scores.h"

/* Weak priors, which keep the slope finite when classes separate, and a bias near its start when
 * its class has no row here. */
#define SLOPE_PENALTY 0.02
#define BIAS_PENALTY 0.1

struct calibration {
    const struct pa_examples *examples;
    const uint32_t *rows;
    size_t count;
    const float *scores;
    size_t stride;
    size_t width;
    float *logits;
    float *baseline;
};

static double evaluate(void *data, const float *line, float *gradient)
{
    const struct calibration *c = data;
    for (size_t i = 0; i < c->count; i++) {
        for (size_t k = 0; k < c->width; k++) {
            c->logits[i * c->width + k] = line[0] * c->scores[i * c->stride + k] + line[1 + k];
        }
    }
    double loss = pa_scores_to_slopes(c->examples, c->rows, c->count, c->logits, c->width);
    for (size_t k = 0; k <= c->width; k++) {
        const double offset = k == 0 ? line[0] : line[k] - c->baseline[k - 1];
        const double penalty = k == 0 ? SLOPE_PENALTY : BIAS_PENALTY;
        loss += penalty * offset * offset / 2;
        gradient[k] = (float)(penalty * offset);
    }
    for (size_t i = 0; i < c->count; i++) {
        for (size_t k = 0; k < c->width; k++) {
            gradient[0] += c->logits[i * c->width + k] * c->scores[i * c->stride + k];
            gradient[1 + k] += c->logits[i * c->width + k];
        }
    }
    return loss;
}

pautoml_status pa_fit_logits(float *line, const struct pa_examples *examples, const uint32_t *rows,
                             size_t count, const float *scores, size_t stride, pautoml_error *error)
{
    const size_t width = pa_score_count(examples->classes);
    float *buffer = PA_NEW(float, (count + 1) * width);
    PA_ALLOCATED(buffer);
    struct calibration calibration = {examples, rows,  count,          scores,
                                      stride,   width, buffer + width, buffer};
    pa_baseline_scores(examples, calibration.baseline);
    line[0] = 5;
    memcpy(line + 1, calibration.baseline, width * sizeof *line);
    const struct pa_problem problem = {.size = 1 + width,
                                       .evaluate = evaluate,
                                       .data = &calibration,
                                       .most_steps = 20,
                                       .tolerance = 1e-4};
    const pautoml_status status = pa_minimize(&problem, line, error);
    free(buffer);
    /* Where there is no signal, leaving a row out pushes its score away from its label. A negative
     * slope would learn only that. */
    if (line[0] < 0) {
        line[0] = 0;
        pa_baseline_scores(examples, line + 1);
    }
    return status;
}
