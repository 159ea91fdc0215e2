/*
 * The scenario engine: a posterior over a new row of the matrix, in which each past dataset is one
 * way that the row may turn out.
 *
 * Losses go in as they are. What comes out is in scores, `pa_scenarios_score(loss)`: a rising
 * function of the loss under which rows are alike. Lower is better.
 */
#ifndef PA_SCENARIOS_H
#define PA_SCENARIOS_H

#include <pautoml/lowrank.h>

#include <stdbool.h>

struct pa_scenarios;

/* `lowrank` is borrowed. */
pautoml_status pa_scenarios_create(struct pa_scenarios **out, const pautoml_lowrank *lowrank,
                                   pautoml_error *error);
void pa_scenarios_free(struct pa_scenarios *scenarios);

/* Counts the column as pending: the others' improvement is then on top of what it may bring. */
void pa_scenarios_start(struct pa_scenarios *scenarios, size_t column);

/*
 * Ends the column's pending state. A loss that is NaN tells nothing, and an infinite one is a
 * failure. `noise` is 0 for a full trial; otherwise it is the estimate's variance, as a multiple of
 * `pa_scenarios_noise_unit`, and the loss is not taken as the one to beat. A column may be observed
 * again, and so a result from outside the matrix may be given as a noisy one of a column near it.
 */
pautoml_status pa_scenarios_observe(struct pa_scenarios *scenarios, size_t column, double loss,
                                    double noise, pautoml_error *error);

/* A loss reached outside the matrix, which improvement is then measured from if it is the best. */
void pa_scenarios_compete(struct pa_scenarios *scenarios, double loss);

double pa_scenarios_score(const struct pa_scenarios *scenarios, double loss);

/* The lowest score so far, or infinity. */
double pa_scenarios_best(const struct pa_scenarios *scenarios);

/* The typical variance of a column's score that the other columns do not explain. */
double pa_scenarios_noise_unit(const struct pa_scenarios *scenarios);

/* Expected improvement in score. With no loss yet, it is measured from each scenario's worst. */
double pa_scenarios_improvement(const struct pa_scenarios *scenarios, size_t column);

/* The posterior of a column's score. */
double pa_scenarios_mean(const struct pa_scenarios *scenarios, size_t column);
double pa_scenarios_variance(const struct pa_scenarios *scenarios, size_t column);

/* The same in full: `count` weights that sum to 1, and a column's score under each scenario. */
size_t pa_scenarios_count(const struct pa_scenarios *scenarios);
void pa_scenarios_weights(const struct pa_scenarios *scenarios, double *weights);
void pa_scenarios_values(const struct pa_scenarios *scenarios, size_t column, double *scores);

/* The covariance of two columns' scores before any observation, with the row's level taken out. */
double pa_scenarios_prior_covariance(const struct pa_scenarios *scenarios, size_t a, size_t b);

#endif
