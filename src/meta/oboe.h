/*
 * Oboe as published (Yang, Akimoto, Kim and Udell, 2019). A round runs a design, infers the row by
 * least squares, and runs the predicted best. The next has twice the budget, and one more latent
 * feature if the best loss fell.
 */
#ifndef PA_OBOE_H
#define PA_OBOE_H

#include "meta/model.h"
#include "meta/trials.h"

struct pa_oboe_settings {
    bool pivoted; /* Pivoted QR in place of the D-optimal design. */
    size_t rank;  /* Of the first round, or 0. */
    double share; /* Of a round that goes to its design, or 0. */
    double budget;
    bool timed;
};

struct pa_oboe;

/* `model` and `trials` are borrowed. Plans the first round. */
pautoml_status pa_oboe_create(struct pa_oboe **out, const pautoml_lowrank *model,
                              const struct pa_trials *trials, struct pa_oboe_settings settings,
                              pautoml_error *error);
void pa_oboe_free(struct pa_oboe *oboe);

/* Follows each observation, once it is in the trials. */
pautoml_status pa_oboe_advance(struct pa_oboe *oboe, pautoml_error *error);

/* Plans the round again by the ensemble's loss. Only before any of its columns has started. */
pautoml_status pa_oboe_observe_ensemble(struct pa_oboe *oboe, double loss, pautoml_error *error);

/* Among the columns with a positive weight; PAUTOML_NOT_FOUND if there is none. */
size_t pa_oboe_choose(const struct pa_oboe *oboe, const double *weights);

double pa_oboe_loss(const struct pa_oboe *oboe, size_t column);

/* These and `pa_oboe_observe_ensemble` take NULL for another policy. */
size_t pa_oboe_rounds(const struct pa_oboe *oboe);
size_t pa_oboe_rank(const struct pa_oboe *oboe);
const double *pa_oboe_latent(const struct pa_oboe *oboe);

#endif
