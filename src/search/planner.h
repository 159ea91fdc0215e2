/*
 * The planner decides which configuration is tried next.
 *
 * Its suggestions follow from its settings and the order of the `start` and `observe` calls alone:
 * not from a clock, nor from how often `suggest` was called. The search restores a checkpoint, or
 * changes the objective, by replaying those calls on a new planner.
 */
#ifndef PA_PLANNER_H
#define PA_PLANNER_H

#include <pautoml/sampler.h>
#include <pautoml/space.h>

#include <stdbool.h>

struct pa_planner;

/* `space` and `matrix` are borrowed. */
struct pa_planner_settings {
    const pautoml_space *space;
    const pautoml_matrix *matrix; /* Or NULL. */
    pautoml_policy policy;
    uint64_t seed;
    size_t rows;
    size_t features;
    size_t classes;
    const char
        *metric;    /* The objective's only metric, or NULL: it may name the layer to steer by. */
    double seconds; /* Worker seconds in a time budget. Infinite under a trial budget, whose size
                       must not matter. */
};

struct pa_plan_request {
    double max_seconds; /* For a whole trial on all rows. May be infinite. */
    /* Whether a configuration can start now. NULL allows all. */
    bool (*allows)(const void *data, const pautoml_config *config);
    /* The least share of its predicted seconds in which a configuration gives a useful model. */
    double (*least_share)(const void *data, const pautoml_config *config);
    const void *data;
};

struct pa_suggestion {
    pautoml_config *config; /* The caller frees it. NULL if nothing untried meets the request. */
    const char *name; /* Of its starting point or matrix column, or NULL. Borrowed from the space or
                         matrix. */
    double seconds; /* Predicted for all folds on all rows, or NaN if there is nothing to go by. */
};

struct pa_observation {
    bool failed;
    bool partial;       /* Fewer folds or rows: the losses are estimates of the full ones. */
    bool breaks_limits; /* It finished outside the objective's hard limits. */
    double loss;        /* Under the objective. NaN if unknown, as after a time-out. */
    const double *layer_losses; /* One for each of the matrix's layers, NaN if unknown. */
    double seconds;             /* Scaled to all folds on all rows. NaN under a trial budget. */
};

pautoml_status pa_planner_create(struct pa_planner **out,
                                 const struct pa_planner_settings *settings, pautoml_error *error);
void pa_planner_free(struct pa_planner *planner);

/* Never suggests a configuration that was started. */
pautoml_status pa_planner_suggest(struct pa_planner *planner, const struct pa_plan_request *request,
                                  struct pa_suggestion *suggestion, pautoml_error *error);

/* Trials are numbered from 0 as they start. A configuration starts again when it moves to more
 * rows. */
pautoml_status pa_planner_start(struct pa_planner *planner, const pautoml_config *config,
                                pautoml_error *error);

/* At most once a trial. */
pautoml_status pa_planner_observe(struct pa_planner *planner, size_t trial,
                                  const struct pa_observation *observation, pautoml_error *error);

#endif
