/* A recipe: an ensemble, its calibration and a decision rule, fitted on some of a pool's rows. */
#ifndef PA_RECIPE_H
#define PA_RECIPE_H

#include "evaluation/calibration.h"
#include "evaluation/ensemble.h"
#include "evaluation/goal.h"

struct pa_recipe {
    struct pa_plan plan;
    struct pa_ensemble ensemble;
    struct pa_calibration calibration;
    struct pa_rule rule;
    struct pa_verdict verdict;
};

/*
 * The best recipe for the objective on the rows that are not `held_out` (which may be NULL). It
 * follows `plan`, or compares plans if that is NULL. The verdict says whether the limits hold.
 */
pautoml_status pa_recipe_fit(struct pa_recipe *recipe, const pautoml_pool *pool,
                             const pautoml_objective *objective, const struct pa_plan *plan,
                             const bool *held_out, pautoml_error *error);

/* Moves to the front of `predictions`, which are for all the pool's rows, those whose `held_out` is
 * `wanted`. Returns how many there are. */
size_t pa_keep_rows(const pautoml_pool *pool, const bool *held_out, bool wanted,
                    double *predictions);

#endif
