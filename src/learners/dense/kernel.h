/*
 * Kernel ridge regression, with k = exp(sqrt(s) - sqrt(s + d^2)) for a distance d. A small
 * smoothness s gives the Laplace kernel, and a large one the Gaussian.
 */
#ifndef PA_KERNEL_H
#define PA_KERNEL_H

#include "learners/dense/anchors.h"
#include "learners/dense/slices.h"

struct pa_machine {
    size_t outputs;
    float smoothness;
    struct pa_anchors centres;
    struct pa_layer coefficients; /* From the kernel at each centre to scores. */
};

struct pa_machine_options {
    const uint32_t *rows; /* Training rows in random order. The first ones are the centres. */
    size_t row_count;
    size_t centres;
    const float *metric;
    float smoothness;
    float penalty;
    /* Whether to look around `penalty` for the best leave-one-out error, and turn the scores of
     * classes into logits. */
    bool tuned;
};

/* Exact if every row is a centre, and otherwise by Nystroem's method. Clear `machine` even after a
 * failure. */
pautoml_status pa_machine_train(struct pa_machine *machine, const struct pa_fit *fit,
                                const struct pa_machine_options *options, pautoml_error *error);
void pa_machine_clear(struct pa_machine *machine);

/* Fills [rows][the centres' stride]. */
void pa_machine_kernel(const struct pa_machine *machine, const float *values, size_t rows,
                       float *kernel);

/* Fits `slope * score + bias[k]` to the labels of some examples by log loss. `line` takes the slope
 * and then each bias. */
pautoml_status pa_fit_logits(float *line, const struct pa_examples *examples, const uint32_t *rows,
                             size_t count, const float *scores, size_t stride,
                             pautoml_error *error);

/* How much each feature matters, after some `rounds` of learning it; all ones after none. A new
 * array, to be freed. */
pautoml_status pa_learned_metric(float **out, const struct pa_fit *fit, size_t rounds,
                                 pautoml_error *error);

void pa_gather_rows(float *out, const struct pa_features *features, const uint32_t *rows,
                    size_t count);

#endif
