/* The usual source of a model: a search, with its budget and its checkpoint. */
#include "cli/fit/fit.h"

#include "base/error.h"
#include "base/numeric.h"
#include "cli/ask/interrupt.h"
#include "cli/matrix/history.h"
#include "cli/notes.h"
#include "cli/show/terminal.h"

#include <pautoml/support.h>

#include <string.h>
#include <unistd.h>

/* What is kept back from the search for packing and writing the model, and for the report. */
static const double SAVING_SHARE = 0.025;
static const double SAVING_SECONDS_A_BYTE = 5e-9;
static const double SAVING_SECONDS = 0.02;
static const double REPORT_SHARE = 0.1;

/* Explaining, checking and packing a preference take longer the more classes it weighs. */
static const double PREFERENCE_SECONDS_A_CLASS = 0.005;
static const double MOST_PREFERENCE_SHARE = 0.2;

static pautoml_status set_goal(const struct fit *fit, pautoml_error *error)
{
    PA_TRY(pautoml_search_set_objective(fit->search, fit->objective, error));
    if (fit->preference != NULL) {
        PA_TRY(pautoml_search_set_preference(fit->search, fit->preference, error));
    }
    if (fit->hint != NULL) {
        PA_TRY(pautoml_search_set_hint(fit->search, fit->hint, error));
    }
    const struct cli_list *considered = &fit->settings->consider;
    return pautoml_search_set_question_mode(fit->search, fit_question_mode(fit), considered->items,
                                            considered->count, error);
}

static pautoml_status blame_checkpoint(const struct fit *fit, pautoml_status status,
                                       pautoml_error *error)
{
    return status == PAUTOML_OK
               ? status
               : PA_FAIL(error, status,
                         "cannot resume \"%s\": %s. Leave out --resume to start afresh",
                         fit->checkpoint, error->message);
}

/* The split follows the budget, which a run that resumes is free to change. */
static pautoml_status read_checkpoint(struct fit *fit, pautoml_error *error)
{
    if (!fit->settings->resume || access(fit->checkpoint, F_OK) != 0) {
        return PAUTOML_OK;
    }
    PA_TRY(pautoml_file_read(&fit->resumed, fit->checkpoint, error));
    return blame_checkpoint(
        fit,
        pautoml_checkpoint_restore_split(fit->task, pautoml_buffer_data(fit->resumed),
                                         pautoml_buffer_size(fit->resumed), error),
        error);
}

static pautoml_status make_search(struct fit *fit, pautoml_error *error)
{
    const struct fit_settings *settings = fit->settings;
    PA_TRY(read_checkpoint(fit, error));
    PA_TRY(pautoml_automl_create(&fit->automl, fit->data.table, fit->task, fit->budget, error));
    pautoml_search *search = fit->search = pautoml_automl_search(fit->automl);
    PA_TRY(pautoml_search_set_seed(search, settings->seed, error));
    fit->threads = settings->threads > 0 ? settings->threads : pautoml_core_count();
    PA_TRY(pautoml_search_set_threads(search, fit->threads, error));
    PA_TRY(pautoml_search_set_policy(
        search, (pautoml_policy)cli_choice(CLI_POLICIES, settings->policy), error));
    if (settings->refit) {
        PA_TRY(pautoml_search_set_refit(search, 1, error));
    }
    if (settings->trials > 0) {
        PA_TRY(pautoml_search_set_trial_budget(search, settings->trials, error));
    }
    if (settings->matrix != NULL) {
        PA_TRY(history_guide(search, settings->matrix, error));
    }
    if (settings->append_matrix != NULL) {
        PA_TRY(history_check(settings->append_matrix, fit->task, error));
    }
    PA_TRY(set_goal(fit, error));
    const pautoml_folds *folds = NULL;
    PA_TRY(pautoml_search_folds(search, &folds, error));
    PA_TRY(fit_check_held_out(fit, folds, error));
    fit->split = pautoml_folds_description(folds);
    PA_TRY(pautoml_search_pool(search, &fit->pool, error));
    return pautoml_search_set_progress(search, fit_on_progress, fit, error);
}

static pautoml_status resume(struct fit *fit, pautoml_error *error)
{
    if (fit->resumed == NULL) {
        fprintf(stderr, "There is no %s yet, so the search starts afresh.\n", fit->checkpoint);
        return PAUTOML_OK;
    }
    const pautoml_status status = pautoml_search_deserialize(
        fit->search, pautoml_buffer_data(fit->resumed), pautoml_buffer_size(fit->resumed), error);
    pautoml_buffer_free(fit->resumed);
    fit->resumed = NULL;
    PA_TRY(blame_checkpoint(fit, status, error));
    const size_t trials = pautoml_search_progress(fit->search)->trials;
    const size_t answers = pautoml_ranknet_judgement_count(pautoml_search_preference(fit->search));
    fit->judge.asked_before =
        answers - pa_min_size(answers, pautoml_ranknet_judgement_count(fit->preference));
    fprintf(stderr, "Resuming %s: %zu trial%s and %zu answer%s so far.\n", fit->checkpoint, trials,
            plural(trials), answers, plural(answers));
    return PAUTOML_OK;
}

double fit_report_seconds(const struct fit *fit)
{
    const double share = fit->search != NULL && fit->settings->trials == 0 ? REPORT_SHARE : 1;
    return fit->settings->report != NULL ? share * fit->budget : 0;
}

static double seconds_spent(const struct fit *fit)
{
    return pautoml_clock() - fit->started_at - fit->judge.thinking_seconds;
}

static double preference_seconds(const struct fit *fit)
{
    const double seconds = PREFERENCE_SECONDS_A_CLASS * (double)pautoml_task_class_count(fit->task);
    const bool has_preference = fit->preference != NULL || fit->judge.questions > 0;
    return has_preference ? fmin(seconds, MOST_PREFERENCE_SHARE * fit->budget) : 0;
}

/* What is left of the budget, less what comes after the search. */
static double seconds_to_search(const struct fit *fit)
{
    return fit->budget - seconds_spent(fit) - SAVING_SECONDS - SAVING_SHARE * fit->budget -
           preference_seconds(fit) - fit_report_seconds(fit);
}

static pautoml_status set_deadline(const struct fit *fit, pautoml_error *error)
{
    PA_TRY(pautoml_search_set_saving_time(fit->search, SAVING_SECONDS_A_BYTE, error));
    const double so_far = pautoml_search_progress(fit->search)->seconds;
    return pautoml_search_set_time_budget(fit->search, so_far + fmax(seconds_to_search(fit), 1e-6),
                                          error);
}

static pautoml_answer ask_judge(void *data, const pautoml_interview *interview)
{
    struct fit *fit = data;
    fit_clear_bar(fit);
    const pautoml_answer answer = judge_answer(&fit->judge, interview);
    /* The search's clock stands still for the questions, but making them is not thinking. */
    if (answer != PAUTOML_ANSWER_LATER && fit->settings->trials == 0) {
        set_deadline(fit, NULL);
    }
    return answer;
}

static pautoml_status start_clock(const struct fit *fit, pautoml_error *error)
{
    if (seconds_to_search(fit) <= 0) {
        return PA_FAIL(error, PAUTOML_ERR_NO_MODEL,
                       "no time is left to train: starting and reading took %.2f s of the %g s "
                       "budget; raise --budget",
                       seconds_spent(fit), fit->budget);
    }
    return set_deadline(fit, error);
}

/* A model for each fold costs that many times the size and the latency of one. */
static pautoml_status suggest_refit(const struct fit *fit, pautoml_status status,
                                    pautoml_error *error)
{
    if (status != PAUTOML_ERR_LIMITS_UNMET || fit->settings->refit) {
        return status;
    }
    for (size_t i = 0; i < fit->settings->limits.count; i++) {
        const char *limit = fit->settings->limits.items[i];
        if (strstr(limit, "size") == limit || strstr(limit, "latency") == limit) {
            return PA_FAIL(error, status, "%s, or add --refit for a smaller, faster model",
                           error->message);
        }
    }
    return status;
}

static pautoml_status take_model(struct fit *fit, pautoml_error *error)
{
    PA_TRY(suggest_refit(fit, pautoml_automl_model(&fit->model, fit->automl, error), error));
    fit->learned = pautoml_search_preference(fit->search);
    const size_t trials = pautoml_search_progress(fit->search)->trials;
    return model_set_sentence(fit->model, NOTE_TRAINING, error, "Ran %s trial%s on %s rows, in %s.",
                              count_text((double)trials).text, plural(trials),
                              count_text((double)fit->data.rows).text, fit->split);
}

static pautoml_status run_search(struct fit *fit, pautoml_error *error)
{
    if (fit->judge.questions > 0) {
        /* One thread cannot listen while it trains. */
        fit->judge.may_search_meanwhile = fit->settings->trials == 0 && fit->threads > 1;
        PA_TRY(pautoml_search_set_judge(fit->search, fit->judge.questions, ask_judge, fit, error));
    }
    if (fit->settings->resume) {
        PA_TRY(resume(fit, error));
    }
    if (fit->settings->trials == 0) {
        PA_TRY(start_clock(fit, error));
    }
    fit->checkpoint_at = fit->logged_at = pautoml_clock();
    interrupt_cancels(fit->search);
    const pautoml_status status = pautoml_search_run(fit->search, error);
    interrupt_cancels(NULL);
    fit_clear_bar(fit);
    PA_TRY(suggest_refit(fit, status, error));
    return take_model(fit, error);
}

/* A checkpoint stays if it was asked for, or if it holds work that is not finished. */
static void settle_checkpoint(struct fit *fit, bool failed)
{
    const bool is_unfinished = failed ? fit->judge.answers > 0 : was_interrupted();
    pautoml_error error = {0};
    if (!is_unfinished && (failed || !fit->settings->resume)) {
        if (fit->owns_checkpoint && !failed) {
            unlink(fit->checkpoint);
        }
    } else if (fit_save_checkpoint(fit, &error) != PAUTOML_OK) {
        fprintf(stderr, "Warning: no checkpoint was kept: %s\n", error.message);
    } else if (is_unfinished) {
        fprintf(stderr, "The trials and answers so far are in %s; add --resume to go on.\n",
                fit->checkpoint);
    }
}

static void close_search(struct fit *fit, bool failed)
{
    settle_checkpoint(fit, failed);
    pautoml_buffer_free(fit->resumed);
    pautoml_automl_free(fit->automl);
}

const struct fit_source FIT_FROM_SEARCH = {make_search, run_search, close_search};
