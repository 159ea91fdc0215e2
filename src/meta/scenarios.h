/*
 * The scenario engine: a posterior over a new row of the matrix, in which each past dataset is one
 * way that the row may turn out.
 *
 * Losses go in as they are. Improvement comes out in scores, `pa_scenarios_score(loss)`: a rising
 * function of the loss under which rows are alike.
 */
#ifndef PA_SCENARIOS_H
#define PA_SCENARIOS_H

#include "meta/past.h"

struct pa_scenarios;

/* `past` is borrowed. */
pautoml_status pa_scenarios_create(struct pa_scenarios **out, const struct pa_past *past,
                                   pautoml_error *error);
void pa_scenarios_free(struct pa_scenarios *scenarios);

/* The new table's shape, and whether the weights of a choice will divide by cost. */
void pa_scenarios_set_terms(struct pa_scenarios *scenarios, struct pa_shape shape, bool per_second);

/* Counts the column as pending: the others' improvement is then on top of what it may bring. */
void pa_scenarios_start(struct pa_scenarios *scenarios, size_t column);

/*
 * Ends the column's pending state. A loss that is NaN tells nothing, and an infinite one is a
 * failure. `noise` is 0 for a full trial. It is about 1 for an estimate from fewer folds or rows,
 * which is not taken as the loss to beat. A column's least noisy, then latest, observation stands.
 */
void pa_scenarios_observe(struct pa_scenarios *scenarios, size_t column, double loss, double noise);

/* A loss reached outside the matrix, which improvement is then measured from if it is the best. */
void pa_scenarios_compete(struct pa_scenarios *scenarios, double loss);

/* The most promising column, its merit multiplied by its weight; PAUTOML_NOT_FOUND if all are 0. */
size_t pa_scenarios_choose(const struct pa_scenarios *scenarios, const double *weights);

double pa_scenarios_score(const struct pa_scenarios *scenarios, double loss);

/* Expected improvement in score. With no loss yet, it is measured from a poor one. */
double pa_scenarios_improvement(const struct pa_scenarios *scenarios, size_t column);

/* The loss that the column is about as likely to beat as not. */
double pa_scenarios_loss(const struct pa_scenarios *scenarios, size_t column);

#endif
