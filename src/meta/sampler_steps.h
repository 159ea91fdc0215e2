/*
 * The sampler a step at a time, for a caller that weighs its suggestions against others.
 *
 * Create it and set its budget through <pautoml/sampler.h>. An infinite time budget weighs columns
 * by cost and never runs out. A suggestion follows from the settings and the order of the `start`
 * and `record` calls alone.
 */
#ifndef PA_SAMPLER_STEPS_H
#define PA_SAMPLER_STEPS_H

#include "meta/scenarios.h"

#include <pautoml/sampler.h>

struct pa_column_filter {
    double max_seconds; /* Predicted. May be infinite; a column with no prediction passes. */
    bool (*allows)(const void *data, size_t column); /* NULL allows all. */
    const void *data;
};

/* The policy's choice among the columns that were never started, or PAUTOML_NOT_FOUND. `filter` may
 * be NULL. */
size_t pa_sampler_suggest(const pautoml_sampler *sampler, const struct pa_column_filter *filter);

/* Any column, suggested or not, and again if it moves to more rows. */
pautoml_status pa_sampler_start(pautoml_sampler *sampler, size_t column, pautoml_error *error);

/* `loss` and `noise` are as for `pa_scenarios_observe`. `seconds` are a full trial's, or NaN. */
pautoml_status pa_sampler_record(pautoml_sampler *sampler, size_t column, double loss, double noise,
                                 double seconds, pautoml_error *error);

/* Borrowed. NULL unless the policy is the default. Tell it of columns through the sampler only. */
struct pa_scenarios *pa_sampler_scenarios(const pautoml_sampler *sampler);

#endif
