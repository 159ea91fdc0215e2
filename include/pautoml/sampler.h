/** The sampler: which of a matrix's configurations to run next on a new dataset. */
#ifndef PAUTOML_SAMPLER_H
#define PAUTOML_SAMPLER_H

#include <pautoml/lowrank.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pautoml_sampler pautoml_sampler;

typedef enum pautoml_policy {
    PAUTOML_POLICY_DEFAULT = 0, /**< Expected improvement over past datasets taken as scenarios. */
    PAUTOML_POLICY_OBOE = 1,    /**< As published: D-optimal design, then the predicted best. */
    PAUTOML_POLICY_QR = 2,      /**< Pivoted QR, then the predicted best. */
    PAUTOML_POLICY_PORTFOLIO = 3, /**< One greedy order for every dataset. */
    PAUTOML_POLICY_RANDOM = 4
} pautoml_policy;

/** `lowrank` is borrowed, and must outlive the sampler. */
PAUTOML_API pautoml_status pautoml_sampler_create(pautoml_sampler **out,
                                                  const pautoml_lowrank *lowrank,
                                                  pautoml_policy policy, uint64_t seed,
                                                  pautoml_error *error);
PAUTOML_API void pautoml_sampler_free(pautoml_sampler *sampler);

/** Plans for this many evaluations. */
PAUTOML_API pautoml_status pautoml_sampler_set_count_budget(pautoml_sampler *sampler,
                                                            size_t evaluations,
                                                            pautoml_error *error);

/** Plans for this many seconds on a table of this shape, weighing each configuration by its cost.
 */
PAUTOML_API pautoml_status pautoml_sampler_set_time_budget(pautoml_sampler *sampler, double seconds,
                                                           size_t rows, size_t features,
                                                           size_t classes, pautoml_error *error);

/** The next configuration, which is pending until observed; PAUTOML_NOT_FOUND when none is left or
 * fits the budget. */
PAUTOML_API pautoml_status pautoml_sampler_next(pautoml_sampler *sampler, size_t *config,
                                                pautoml_error *error);

/** A NaN `loss` is a failure, and NaN `seconds` are unknown. */
PAUTOML_API pautoml_status pautoml_sampler_observe(pautoml_sampler *sampler, size_t config,
                                                   double loss, double seconds,
                                                   pautoml_error *error);

/**
 * For the Oboe and QR policies: the rank to start from, and the share of a round's budget that goes
 * to the design rather than to the predicted best. 0 leaves either to the sampler.
 */
PAUTOML_API pautoml_status pautoml_sampler_set_design(pautoml_sampler *sampler, size_t rank,
                                                      double share, pautoml_error *error);

/** The new table's shape, from which seconds are predicted. A time budget sets it too. */
PAUTOML_API pautoml_status pautoml_sampler_set_shape(pautoml_sampler *sampler, size_t rows,
                                                     size_t features, size_t classes,
                                                     pautoml_error *error);

/** A configuration's predicted loss, given the losses so far. */
PAUTOML_API double pautoml_sampler_loss(const pautoml_sampler *sampler, size_t config);

/** Rounds that the Oboe or QR policy has finished. Oboe builds its ensemble after each. */
PAUTOML_API size_t pautoml_sampler_rounds(const pautoml_sampler *sampler);

/** A configuration's predicted seconds, given the timings so far. NaN with nothing to go by. */
PAUTOML_API double pautoml_sampler_seconds(const pautoml_sampler *sampler, size_t config);

#ifdef __cplusplus
}
#endif

#endif
