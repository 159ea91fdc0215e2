/* Rows as draws from a Gaussian whose covariance is kept as factors, and conditioning on cells. */
#ifndef PA_GAUSSIAN_H
#define PA_GAUSSIAN_H

#include "meta/linalg.h"

/* A row is `loadings x` plus independent noise, where x ~ N(mean, covariance). */
struct pa_gaussian {
    size_t rank;
    const double *loadings; /* columns x rank. Borrowed. */
    double *noise;          /* A variance for each column. */
    double *mean;
    double *covariance;
};

/* What is believed of one row's x. */
struct pa_belief {
    const struct pa_gaussian *prior;
    double *mean;
    double *covariance;
    double *gain;
    double surprise; /* The sum of squared standardised errors, */
    size_t count;    /* over this many observations. */
};

/* Takes the rows of `factors->left` as draws of x. No column's noise is below `least_noise`. The
 * caller clears `gaussian`, also after a failure. */
pautoml_status pa_gaussian_fit(struct pa_gaussian *gaussian, const struct pa_grid *grid,
                               const struct pa_factors *factors, double least_noise,
                               pautoml_error *error);
void pa_gaussian_clear(struct pa_gaussian *gaussian);

pautoml_status pa_belief_create(struct pa_belief *belief, const struct pa_gaussian *prior,
                                pautoml_error *error);
void pa_belief_clear(struct pa_belief *belief);

/* Costs O(rank^2). */
void pa_belief_observe(struct pa_belief *belief, size_t column, double value);
double pa_belief_mean(const struct pa_belief *belief, size_t column);

/* Wider when the observations were further from their predictions than the prior expects. */
double pa_belief_variance(const struct pa_belief *belief, size_t column);

#endif
