#include "search/planner/surrogate.h"

#include "base/error.h"
#include "base/numeric.h"

enum {
    MAX_PENDING = 16,
    MAX_RESULTS = PA_MAX_SAMPLES - MAX_PENDING,
    BEST_RESULTS = MAX_RESULTS / 2,
    NEWEST_RESULTS = MAX_RESULTS / 4,
    OPENING_RESULTS = 10,
    FIRST_ADAPTATION = 5,
    ADAPTATION_STEPS = 2,
    ADAPTATION_GROWTH = 16 /* The weights adapt again after one result more in this many. */
};

#define WARP_OFFSET 0.2
#define WARP_CAP 3.5
#define OPENING_SHARE 0.3
#define PESSIMISM 0.3 /* Far from every trial, a loss is worse than theirs on average. */
#define PARTIAL_NOISE 0.03
#define HINT_NOISE 0.05
#define TIME_OUT_FACTOR 2.0 /* A trial that gave no loss was cut short. */

/* The results that the processes see, best first. */
struct selection {
    const struct pa_result *results[MAX_RESULTS];
    size_t count;
    double opening; /* The median of the first finite losses. */
    double best;
    double spread;
};

static double opening_loss(const struct pa_history *history, size_t known)
{
    double losses[OPENING_RESULTS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < known && count < OPENING_RESULTS; i++) {
        losses[count] = history->results[i].loss;
        count += isfinite(losses[count]) != 0;
    }
    qsort(losses, count, sizeof *losses, pa_compare_doubles);
    return losses[count / 2];
}

/* Of the first `known` results: the best, the newest, and an even spread of the rest. */
static void select_results(const struct pa_history *history, size_t known,
                           struct selection *selection)
{
    const size_t newest = known - pa_min_size(known, NEWEST_RESULTS);
    const size_t older = newest - pa_min_size(newest, BEST_RESULTS);
    const size_t wanted = MAX_RESULTS - BEST_RESULTS - NEWEST_RESULTS;
    size_t rank = 0;
    size_t credit = 0;
    selection->count = 0;
    selection->opening = opening_loss(history, known);
    for (size_t i = 0; i < history->result_count && selection->count < MAX_RESULTS; i++) {
        const size_t index = history->ranking[i];
        if (index < newest && rank++ >= BEST_RESULTS) {
            credit += wanted;
            if (credit < older) {
                continue;
            }
            credit -= older;
        }
        if (index < known) {
            selection->results[selection->count++] = &history->results[index];
        }
    }
}

/* Once a trial has met the limits, one that breaks them is no better than a failure. */
static double loss_of(const struct selection *selection, size_t rank)
{
    const struct pa_result *result = selection->results[rank];
    return result->breaks_limits && !selection->results[0]->breaks_limits ? INFINITY : result->loss;
}

/*
 * The distance from the best loss to the median, or to the next above it while they are equal. The
 * opening sets a floor: trials that crowd around the best would otherwise shrink the spread until
 * their tiny differences seem to matter, and every other algorithm seems hopeless.
 */
static void measure_spread(struct selection *selection)
{
    size_t finite = 0;
    while (finite < selection->count && isfinite(loss_of(selection, finite))) {
        finite++;
    }
    selection->best = selection->results[0]->loss;
    selection->spread = 0;
    for (size_t i = finite / 2; i < finite && selection->spread == 0; i++) {
        selection->spread = selection->results[i]->loss - selection->best;
    }
    selection->spread =
        fmax(selection->spread, OPENING_SHARE * (selection->opening - selection->best));
    if (selection->spread == 0 || isinf(selection->spread)) {
        selection->spread = selection->best != 0 ? fabs(selection->best) : 1;
    }
}

/* Stretches the differences among good losses, and makes all bad ones and failures the same. */
static double warp(const struct selection *selection, double loss)
{
    const double excess = fmin((loss - selection->best) / selection->spread, WARP_CAP);
    return excess > 0 ? log1p(excess / WARP_OFFSET) : fmax(excess / WARP_OFFSET, -1);
}

struct samples {
    struct pa_process_sample items[PA_MAX_SAMPLES];
    size_t count;
    double sum; /* Of the values. */
};

static void add_value(struct samples *samples, const double *point, double value, double noise)
{
    if (samples->count < MAX_RESULTS && !isnan(value)) {
        samples->items[samples->count++] = (struct pa_process_sample){point, value, noise};
        samples->sum += value;
    }
}

static void add_pending(struct samples *samples, const struct pa_history *history)
{
    for (size_t trial = history->trial_count;
         trial-- > history->first_pending && samples->count < PA_MAX_SAMPLES;) {
        if (history->trials[trial].pending) {
            samples->items[samples->count++] =
                (struct pa_process_sample){pa_history_point(history, trial), NAN, 0};
        }
    }
}

static void add_losses(struct samples *samples, const struct pa_history *history,
                       const struct selection *selection)
{
    for (size_t i = 0; i < selection->count; i++) {
        const struct pa_result *result = selection->results[i];
        add_value(samples, pa_history_point(history, result->trial),
                  warp(selection, loss_of(selection, i)), result->partial ? PARTIAL_NOISE : 0);
    }
}

static double level_of(const struct samples *samples)
{
    return samples->sum / (double)samples->count + PESSIMISM;
}

static size_t next_adaptation(size_t adapted)
{
    return pa_max_size(FIRST_ADAPTATION, adapted + 1 + adapted / ADAPTATION_GROWTH);
}

/* At fixed numbers of results, so that the weights do not depend on when they were asked for. */
static pautoml_status adapt(struct pa_surrogate *surrogate, pautoml_error *error)
{
    while (next_adaptation(surrogate->adapted) <= surrogate->history->result_count) {
        surrogate->adapted = next_adaptation(surrogate->adapted);
        struct selection selection;
        select_results(surrogate->history, surrogate->adapted, &selection);
        if (selection.count == 0 || isinf(selection.results[0]->loss)) {
            continue;
        }
        measure_spread(&selection);
        struct samples samples = {0};
        add_losses(&samples, surrogate->history, &selection);
        for (int step = 0; step < ADAPTATION_STEPS; step++) {
            PA_TRY(pa_process_condition(surrogate->losses, samples.items, samples.count,
                                        level_of(&samples), error));
            pa_process_adapt(surrogate->losses);
        }
    }
    return PAUTOML_OK;
}

static pautoml_status update_losses(struct pa_surrogate *surrogate, struct selection *selection,
                                    const struct pa_hint *hints, size_t hint_count,
                                    pautoml_error *error)
{
    surrogate->has_losses = selection->count > 0 && isfinite(selection->results[0]->loss);
    if (!surrogate->has_losses) {
        return PAUTOML_OK;
    }
    PA_TRY(adapt(surrogate, error));
    measure_spread(selection);
    struct samples samples = {0};
    add_losses(&samples, surrogate->history, selection);
    for (size_t i = 0; i < hint_count; i++) {
        if (!isnan(hints[i].loss)) {
            add_value(&samples, hints[i].point, warp(selection, hints[i].loss), HINT_NOISE);
        }
    }
    const double level = level_of(&samples);
    const size_t known = samples.count;
    add_pending(&samples, surrogate->history);
    PA_TRY(pa_process_condition(surrogate->losses, samples.items, samples.count, level, error));
    surrogate->value_unit = selection->spread * WARP_OFFSET;
    surrogate->target = 0;
    for (size_t i = known; i < samples.count; i++) {
        double mean = 0;
        pa_process_predict(surrogate->losses, samples.items[i].point, 1, &mean, NULL);
        surrogate->target = fmin(surrogate->target, mean);
    }
    return PAUTOML_OK;
}

static pautoml_status update_costs(struct pa_surrogate *surrogate,
                                   const struct selection *selection, const struct pa_hint *hints,
                                   size_t hint_count, pautoml_error *error)
{
    struct samples samples = {0};
    for (size_t i = 0; i < selection->count; i++) {
        const struct pa_result *result = selection->results[i];
        add_value(&samples, pa_history_point(surrogate->history, result->trial),
                  log(result->seconds * (isfinite(result->loss) ? 1 : TIME_OUT_FACTOR)), 0);
    }
    for (size_t i = 0; i < hint_count; i++) {
        add_value(&samples, hints[i].point, hints[i].seconds > 0 ? log(hints[i].seconds) : NAN,
                  HINT_NOISE);
    }
    surrogate->has_costs = samples.count > 0;
    return surrogate->has_costs
               ? pa_process_condition(surrogate->costs, samples.items, samples.count,
                                      samples.sum / (double)samples.count, error)
               : PAUTOML_OK;
}

pautoml_status pa_surrogate_update(struct pa_surrogate *surrogate, const struct pa_hint *hints,
                                   size_t hint_count, pautoml_error *error)
{
    struct selection selection;
    select_results(surrogate->history, surrogate->history->result_count, &selection);
    PA_TRY(update_losses(surrogate, &selection, hints, hint_count, error));
    return update_costs(surrogate, &selection, hints, hint_count, error);
}

/* Less where only noise is left to learn, as next to a trial (Huang et al.'s augmented form). */
static double expected_improvement(double lead, double deviation, double noise)
{
    const double z = lead / deviation;
    const double density = exp(-z * z / 2) / sqrt(2 * M_PI);
    const double novelty = 1 - noise / sqrt(noise * noise + deviation * deviation);
    return novelty * fmax(deviation * density + lead * erfc(-z / M_SQRT2) / 2, 0);
}

void pa_surrogate_predict(const struct pa_surrogate *surrogate, const double *points, size_t count,
                          double *gains, double *seconds)
{
    double means[PA_MAX_BATCH];
    double deviations[PA_MAX_BATCH];
    if (surrogate->has_losses) {
        pa_process_predict(surrogate->losses, points, count, means, deviations);
    }
    if (surrogate->has_costs) {
        pa_process_predict(surrogate->costs, points, count, seconds, NULL);
    }
    for (size_t p = 0; p < count; p++) {
        gains[p] = surrogate->has_losses
                       ? surrogate->value_unit *
                             expected_improvement(surrogate->target - means[p], deviations[p],
                                                  pa_process_noise(surrogate->losses))
                       : 1;
        seconds[p] = surrogate->has_costs ? exp(seconds[p]) : NAN;
    }
}

pautoml_status pa_surrogate_init(struct pa_surrogate *surrogate, const struct pa_history *history,
                                 pautoml_error *error)
{
    surrogate->history = history;
    surrogate->losses = pa_process_create(history->space, PA_KERNEL_LOCAL);
    surrogate->costs = pa_process_create(history->space, PA_KERNEL_ADDITIVE);
    PA_ALLOCATED(surrogate->losses);
    PA_ALLOCATED(surrogate->costs);
    return PAUTOML_OK;
}

void pa_surrogate_clear(struct pa_surrogate *surrogate)
{
    pa_process_free(surrogate->losses);
    pa_process_free(surrogate->costs);
}
