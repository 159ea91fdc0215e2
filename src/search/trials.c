/* The record of each trial, and their order on the leaderboard. */
#include "search/state.h"

static const char NO_REASON[] = "";

void pa_release_model(const pautoml_search *search, uint64_t model)
{
    if (model != 0 && search->release != NULL) {
        search->release(search->trainer_data, model);
    }
}

void pa_release_models(const pautoml_search *search, struct pa_trial *trial)
{
    for (size_t i = 0; trial->slots != NULL && i <= search->fold_count; i++) {
        pa_release_model(search, trial->slots[i].model);
        trial->slots[i].model = 0;
    }
}

static void clear_reason(struct pa_trial *trial)
{
    if (trial->line.reason != NO_REASON) {
        free((char *)trial->line.reason);
    }
    trial->line.reason = NO_REASON;
}

void pa_trial_free(pautoml_search *search, struct pa_trial *trial)
{
    pa_release_models(search, trial);
    clear_reason(trial);
    pautoml_config_free((pautoml_config *)trial->line.config);
    free((char *)trial->line.name);
    free(trial->slots);
    free(trial->measures);
    free(trial->predictions);
    free(trial->values);
    free(trial);
}

pautoml_status pa_trial_add(pautoml_search *search, pautoml_config *config, const char *name,
                            size_t level, pautoml_error *error)
{
    struct pa_trial *trial = PA_NEW(struct pa_trial, 1);
    if (trial == NULL) {
        pautoml_config_free(config);
        return PA_OUT_OF_MEMORY(error);
    }
    const size_t measures = (1 + search->fold_count) * pa_measure_count(search);
    *trial = (struct pa_trial){
        .line = {.config = config,
                 .name = strdup(name != NULL ? name : pautoml_config_text(config)),
                 .reason = NO_REASON,
                 .loss = NAN,
                 .ended_at = NAN,
                 .row_share = pa_level_share(level)},
        .index = search->trial_count,
        .level = level,
        .slots = PA_NEW(struct pa_slot, search->fold_count + 1),
        .measures = PA_NEW(double, measures),
        .expected_fold_seconds = NAN,
    };
    if (trial->line.name == NULL || trial->slots == NULL || trial->measures == NULL ||
        !PA_RESERVE(search->trials, search->trial_capacity, search->trial_count + 1)) {
        pa_trial_free(search, trial);
        return PA_OUT_OF_MEMORY(error);
    }
    pa_fill(trial->measures, measures, NAN);
    pa_fill(trial->curve, PA_CURVE_POINTS, NAN);
    pa_race_begin(search, trial);
    search->trials[search->trial_count++] = trial;
    return PAUTOML_OK;
}

pautoml_status pa_trial_set_reason(struct pa_trial *trial, const char *reason, pautoml_error *error)
{
    clear_reason(trial);
    if (*reason != '\0') {
        const char *copy = strdup(reason);
        PA_ALLOCATED(copy);
        trial->line.reason = copy;
    }
    return PAUTOML_OK;
}

double pa_trial_full_seconds(const pautoml_search *search, const struct pa_trial *trial)
{
    const size_t unscored_job = trial->line.state == PAUTOML_TRIAL_FINISHED ? 0 : 1;
    const size_t folds = trial->line.folds > 0 ? trial->line.folds : unscored_job;
    return trial->line.seconds * (double)search->fold_count / (double)folds / trial->line.row_share;
}

static void consider_for_best(pautoml_search *search, const struct pa_trial *trial)
{
    size_t *best = &search->progress.best_trial;
    if (trial->line.state == PAUTOML_TRIAL_FINISHED && !isnan(trial->line.loss) &&
        (*best == PAUTOML_NOT_FOUND || pa_trial_is_better(trial, search->trials[*best]))) {
        *best = trial->index;
    }
}

void pa_find_best_trial(pautoml_search *search)
{
    search->progress.best_trial = PAUTOML_NOT_FOUND;
    for (size_t i = 0; i < search->trial_count; i++) {
        consider_for_best(search, search->trials[i]);
    }
}

static void note_cost(pautoml_search *search, const struct pa_trial *trial)
{
    const double seconds = pa_trial_full_seconds(search, trial);
    if (trial->line.state != PAUTOML_TRIAL_FAILED && seconds > 0) {
        search->typical_seconds =
            isnan(search->typical_seconds) ? seconds : sqrt(search->typical_seconds * seconds);
    }
}

pautoml_status pa_trial_end(pautoml_search *search, struct pa_trial *trial,
                            pautoml_trial_state state, const char *reason, pautoml_error *error)
{
    trial->line.state = state;
    trial->line.ended_at = pa_elapsed(search);
    if (state == PAUTOML_TRIAL_FAILED || state == PAUTOML_TRIAL_TIMED_OUT) {
        trial->line.loss = NAN;
        pa_fill(trial->measures, pa_measure_count(search), NAN);
    }
    for (size_t i = 0; i < search->job_count; i++) {
        if (search->jobs[i]->trial == trial) {
            atomic_store(&search->jobs[i]->unwanted, true);
        }
    }
    search->progress.trials++;
    note_cost(search, trial);
    consider_for_best(search, trial);
    PA_TRY(pa_trial_set_reason(trial, reason, error));
    /* Under a trial budget the store must not depend on which job came back first. */
    PA_TRY(pa_settle(search, pa_is_timed(search) || search->survey.active, error));
    return pa_report_progress(search, error);
}

bool pa_trial_is_better(const struct pa_trial *a, const struct pa_trial *b)
{
    const bool a_finished = a->line.state == PAUTOML_TRIAL_FINISHED;
    if (a_finished != (b->line.state == PAUTOML_TRIAL_FINISHED)) {
        return a_finished;
    }
    if (isnan(a->line.loss) != isnan(b->line.loss)) {
        return isnan(b->line.loss);
    }
    if (a->level != b->level) {
        return a->level < b->level;
    }
    if (a->line.folds != b->line.folds) {
        return a->line.folds > b->line.folds;
    }
    if (a->within_limits != b->within_limits) {
        return a->within_limits;
    }
    const struct pa_ranked ranks[] = {{a->line.loss, a->index}, {b->line.loss, b->index}};
    return pa_compare_ranked(&ranks[0], &ranks[1]) < 0;
}

size_t pa_find_leaders(const pautoml_search *search, size_t level,
                       const struct pa_trial *leaders[PA_LEADERS])
{
    size_t count = 0;
    for (size_t i = 0; i < search->trial_count; i++) {
        const struct pa_trial *trial = search->trials[i];
        if (trial->line.state != PAUTOML_TRIAL_FINISHED || isnan(trial->line.loss) ||
            !trial->observed || trial->level != level) {
            continue;
        }
        size_t place = count;
        for (; place > 0 && pa_trial_is_better(trial, leaders[place - 1]); place--) {
            if (place < PA_LEADERS) {
                leaders[place] = leaders[place - 1];
            }
        }
        if (place < PA_LEADERS) {
            leaders[place] = trial;
            count = pa_min_size(count + 1, PA_LEADERS);
        }
    }
    return count;
}

size_t pautoml_search_trial_count(const pautoml_search *search)
{
    return search != NULL ? search->trial_count : 0;
}

const pautoml_trial *pautoml_search_trial(const pautoml_search *search, size_t index)
{
    return index < pautoml_search_trial_count(search) ? &search->trials[index]->line : NULL;
}

static int compare_trials(const void *left, const void *right)
{
    const struct pa_trial *a = *(struct pa_trial *const *)left;
    const struct pa_trial *b = *(struct pa_trial *const *)right;
    return (int)pa_trial_is_better(b, a) - (int)pa_trial_is_better(a, b);
}

pautoml_status pautoml_search_leaderboard(const pautoml_search *search, size_t *order, size_t count,
                                          pautoml_error *error)
{
    PA_NOT_NULL(search);
    PA_NOT_NULL(order);
    PA_REQUIRE(count == search->trial_count, "the leaderboard has %zu trials, not %zu",
               search->trial_count, count);
    struct pa_trial **sorted = pa_duplicate(search->trials, count, sizeof(struct pa_trial *));
    PA_ALLOCATED(sorted);
    qsort(sorted, count, sizeof(struct pa_trial *), compare_trials);
    for (size_t i = 0; i < count; i++) {
        order[i] = sorted[i]->index;
    }
    free(sorted);
    return PAUTOML_OK;
}
