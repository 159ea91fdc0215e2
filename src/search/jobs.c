/* Jobs that are out. */
#include "search/state.h"
#include "space/space.h"

uint64_t pa_job_seed(const pautoml_search *search, const struct pa_trial *trial, size_t fold)
{
    const char *text = pautoml_config_text(trial->line.config);
    return pa_mix(pa_hash(search->seed, text, strlen(text)),
                  fold == PAUTOML_ALL_ROWS ? UINT64_MAX : fold);
}

struct pa_slot *pa_slot_of(const pautoml_search *search, const struct pa_trial *trial, size_t fold)
{
    return &trial->slots[pa_min_size(fold, search->fold_count)];
}

static double allowance_of(const pautoml_search *search, const struct pa_job *job)
{
    if (!job->is_refit) {
        return pa_job_allowance(search, job->trial);
    }
    /* A lost model must come back as it was. A refit that runs out of time leaves the fold models.
     */
    return job->job.fold == PAUTOML_ALL_ROWS ? search->time_budget - pa_elapsed(search) : INFINITY;
}

pautoml_status pa_job_issue(pautoml_search *search, struct pa_trial *trial, size_t fold,
                            pautoml_job **out, pautoml_error *error)
{
    pautoml_job description = {
        .id = search->last_job_id + 1,
        .trial = trial->index,
        .fold = fold,
        .config = trial->line.config,
        .seed = pa_job_seed(search, trial, fold),
        .outputs = pautoml_task_output_count(search->task),
    };
    PA_TRY(pa_training_rows(search, trial->level, fold, &description, error));
    struct pa_job *job = PA_RESERVE(search->jobs, search->job_capacity, search->job_count + 1)
                             ? pa_job_new(&description)
                             : NULL;
    PA_ALLOCATED(job);
    job->search = search;
    job->trial = trial;
    job->is_refit = trial->line.state != PAUTOML_TRIAL_RUNNING;
    if (!job->is_refit) {
        job->job.validation =
            pautoml_folds_validation(search->folds, fold, &job->job.validation_count);
    }
    job->job.seconds = allowance_of(search, job);
    job->issued_at = pa_unpaused_clock(search);
    job->deadline = pa_elapsed(search) + job->job.seconds;
    if (fold == 0 && !job->is_refit) {
        memcpy(job->curve_bars, trial->bars.curve, sizeof job->curve_bars);
    }
    pa_slot_of(search, trial, fold)->state = PA_OUT;
    trial->jobs_out++;
    search->last_job_id++;
    search->jobs[search->job_count++] = job;
    *out = &job->job;
    return PAUTOML_OK;
}

void pa_job_begin(pautoml_job *job)
{
    struct pa_job *state = pa_job_of(job);
    /* A cell's cap is on its own work, not on its time in the queue. */
    if (state->search->survey.active) {
        state->deadline = pa_elapsed(state->search) + job->seconds;
    }
}

pautoml_status pa_job_find(const pautoml_search *search, uint64_t id, struct pa_job **job,
                           pautoml_error *error)
{
    PA_NOT_NULL(search);
    for (size_t i = 0; i < search->job_count; i++) {
        if (search->jobs[i]->job.id == id) {
            *job = search->jobs[i];
            return PAUTOML_OK;
        }
    }
    return PA_FAIL(error, PAUTOML_ERR_ARGUMENT, "job %llu is not outstanding: it was %s",
                   (unsigned long long)id,
                   id > 0 && id <= search->last_job_id ? "told or handed back already"
                                                       : "never given out");
}

void pa_job_retire(pautoml_search *search, struct pa_job *job)
{
    size_t place = 0;
    while (search->jobs[place] != job) {
        place++;
    }
    search->jobs[place] = search->jobs[--search->job_count];
    job->trial->jobs_out--;
    free(job);
}

static bool uses_algorithm(const pautoml_config *config, const char *algorithm)
{
    for (size_t i = 0; i < pautoml_config_count(config); i++) {
        const char *key = pautoml_config_key(config, i);
        if (strchr(key, '.') == NULL && strcmp(pautoml_config_value(config, key), algorithm) == 0) {
            return true;
        }
    }
    return false;
}

bool pa_space_has_algorithm(const pautoml_space *space, const char *algorithm)
{
    for (size_t d = 0; d < pa_space_size(space); d++) {
        if (space->dimensions[d].kind == PA_STEP &&
            pa_names_find(&space->dimensions[d].choices, algorithm) != SIZE_MAX) {
            return true;
        }
    }
    for (size_t i = 0; i < space->start_count; i++) {
        if (uses_algorithm(space->starts[i], algorithm)) {
            return true;
        }
    }
    return false;
}

bool pa_algorithm_has_room(const void *search, const pautoml_config *config)
{
    const pautoml_search *state = search;
    for (size_t i = 0; i < state->limit_count; i++) {
        const struct pa_algorithm_limit *limit = &state->limits[i];
        size_t out = 0;
        for (size_t j = 0; j < state->job_count; j++) {
            out += uses_algorithm(state->jobs[j]->job.config, limit->algorithm);
        }
        if (out >= limit->jobs && uses_algorithm(config, limit->algorithm)) {
            return false;
        }
    }
    return true;
}
