/* A Gaussian process over the points of a space, on a bounded number of samples. */
#ifndef PA_PROCESS_H
#define PA_PROCESS_H

#include "space/space.h"

enum {
    PA_MAX_SAMPLES = 96,
    PA_MAX_BATCH = 48
};

struct pa_process_sample {
    const double *point;
    double value; /* NaN for a pending one, which counts as seen at its mean. Those come last. */
    double noise; /* Beyond the process's own, as a share of its variance. */
};

enum pa_kernel {
    PA_KERNEL_LOCAL,   /* Near points are alike. For losses. */
    PA_KERNEL_ADDITIVE /* Each dimension adds its own effect. For log seconds. */
};

struct pa_process;

/* NULL when out of memory. `space` is borrowed. */
struct pa_process *pa_process_create(const pautoml_space *space, enum pa_kernel kernel);
void pa_process_free(struct pa_process *process);

/* Replaces the samples, at least one of which has a value. Far from them it predicts `level`. */
pautoml_status pa_process_condition(struct pa_process *process,
                                    const struct pa_process_sample *samples, size_t count,
                                    double level, pautoml_error *error);

/* For at most PA_MAX_BATCH points. `deviations` may be NULL. */
void pa_process_predict(struct pa_process *process, const double *points, size_t count,
                        double *means, double *deviations);

/* The deviation of a value that its point does not explain. */
double pa_process_noise(const struct pa_process *process);

/* Moves a local kernel's weights and noise one step towards those that best explain the samples,
 * none of which is pending. It must be conditioned again before it predicts. */
void pa_process_adapt(struct pa_process *process);

#endif
