/* `pautoml fit`, from the command line to the end of the search. */
#include "cli/fit/fit.h"

#include "base/error.h"
#include "base/numeric.h"
#include "cli/ask/interrupt.h"
#include "cli/matrix/matrix_file.h"
#include "cli/notes.h"
#include "cli/show/terminal.h"

#include <pautoml/support.h>

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static const double DEFAULT_SECONDS = 10;
static const double DEFAULT_SECONDS_A_CELL = 1e-6;

/* What is kept back from the search for packing and writing the model, and for the report. */
static const double SAVING_SHARE = 0.02;
static const double SAVING_SECONDS = 0.02;
static const double REPORT_SHARE = 0.1;

enum {
    DEFAULT_QUESTIONS = 10
};

static size_t question_count(const struct fit_settings *settings)
{
    if (settings->ask != NOT_GIVEN) {
        return settings->ask;
    }
    const bool has_goal = settings->metric != NULL || settings->preference != NULL;
    /* A job in the background would be stopped for reading the terminal. */
    const bool has_person = isatty(STDERR_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp();
    return settings->web || settings->json || (has_person && !has_goal) ? DEFAULT_QUESTIONS : 0;
}

static pautoml_status load_inputs(struct fit *fit, pautoml_error *error)
{
    const struct fit_settings *settings = fit->settings;
    if (settings->preference != NULL) {
        PA_TRY(preference_load(&fit->preference, settings->preference, error));
    }
    if (settings->append_matrix != NULL) {
        PA_TRY(access(settings->append_matrix, F_OK) == 0
                   ? pautoml_matrix_load(&fit->history, settings->append_matrix, error)
                   : pautoml_matrix_create(&fit->history, error));
    }
    PA_TRY(training_data_read(&fit->data, fit->path, &settings->reading, &settings->roles, error));
    training_data_report(&fit->data, stderr);
    const double cells =
        (double)fit->data.rows * (double)pautoml_table_column_count(fit->data.table);
    fit->budget = settings->budget > 0
                      ? settings->budget
                      : fmax(DEFAULT_SECONDS, round(cells * DEFAULT_SECONDS_A_CELL));
    return PAUTOML_OK;
}

static pautoml_status set_matrix(const struct fit *fit, pautoml_error *error)
{
    pautoml_matrix *matrix = NULL;
    PA_TRY(pautoml_matrix_load(&matrix, fit->settings->matrix, error));
    const pautoml_status status = pautoml_search_set_matrix(fit->search, matrix, error);
    pautoml_matrix_free(matrix);
    return status;
}

static size_t thread_count(const struct fit *fit)
{
    return fit->settings->threads > 0 ? fit->settings->threads : pautoml_core_count();
}

static pautoml_status make_search(struct fit *fit, pautoml_error *error)
{
    const struct fit_settings *settings = fit->settings;
    PA_TRY(pautoml_automl_create(&fit->automl, fit->data.table, fit->task, fit->budget, error));
    pautoml_search *search = fit->search = pautoml_automl_search(fit->automl);
    PA_TRY(pautoml_search_set_seed(search, settings->seed, error));
    PA_TRY(pautoml_search_set_threads(search, thread_count(fit), error));
    PA_TRY(pautoml_search_set_policy(
        search, (pautoml_policy)cli_choice(CLI_POLICIES, settings->policy), error));
    if (settings->refit) {
        PA_TRY(pautoml_search_set_refit(search, 1, error));
    }
    if (settings->trials > 0) {
        PA_TRY(pautoml_search_set_trial_budget(search, settings->trials, error));
    }
    if (settings->matrix != NULL) {
        PA_TRY(set_matrix(fit, error));
    }
    PA_TRY(fit_set_objective(fit, error));
    PA_TRY(fit_set_incumbent(fit, error));
    return pautoml_search_set_progress(search, fit_on_progress, fit, error);
}

static void print_goal(const struct fit *fit)
{
    const struct fit_settings *settings = fit->settings;
    const size_t questions = fit->judge.questions;
    fputs("  metric          ", stderr);
    if (fit->preference != NULL) {
        const size_t answers = pautoml_ranknet_judgement_count(fit->preference);
        fprintf(stderr, "learned from %zu saved answer%s", answers, plural(answers));
        fprintf(stderr, questions > 0 ? ", and up to %zu more\n" : "\n", questions);
    } else if (questions > 0) {
        fprintf(stderr, "learned from up to %zu question%s\n", questions, plural(questions));
    } else {
        fprintf(stderr, "%s%s\n", fit_metric(fit),
                settings->metric != NULL ? "" : " (choose with --metric NAME or --ask 10)");
    }
    for (size_t i = 0; i < settings->limits.count; i++) {
        fprintf(stderr, "  hard limit      %s\n", settings->limits.items[i]);
    }
    if (pautoml_task_class_count(fit->task) == 2) {
        fputs("  positive class  ", stderr);
        print_text(stderr,
                   pautoml_task_class_name(fit->task, pautoml_task_positive_class(fit->task)));
        fputs(settings->positive != NULL ? "\n" : " (the rarer; change with --positive)\n", stderr);
    }
}

static pautoml_status print_settings(const struct fit *fit, pautoml_error *error)
{
    const struct fit_settings *settings = fit->settings;
    const pautoml_folds *folds = NULL;
    PA_TRY(pautoml_search_folds(fit->search, &folds, error));
    print_heading(stderr, "Settings");
    if (settings->trials > 0) {
        fprintf(stderr, "  budget          %zu trial%s", settings->trials,
                plural(settings->trials));
    } else {
        fprintf(stderr, "  budget          %g s", fit->budget);
    }
    fprintf(stderr, " on %zu thread%s, seed %zu\n", thread_count(fit), plural(thread_count(fit)),
            settings->seed);
    print_goal(fit);
    fprintf(stderr, "  split           %s\n\n", pautoml_folds_description(folds));
    return PAUTOML_OK;
}

static pautoml_status open_front(struct fit *fit, pautoml_error *error)
{
    if (fit->settings->web) {
        return web_front_create(&fit->judge.front, fit->settings->port, fit->data.target, error);
    }
    const int input =
        strcmp(fit->path, "-") != 0 ? STDIN_FILENO : open("/dev/tty", O_RDONLY | O_CLOEXEC);
    PA_REQUIRE(input >= 0, "the table came on standard input, and there is no terminal to answer "
                           "on; give the table as a file, or add --web");
    return line_front_create(&fit->judge.front, input, fit->settings->json, error);
}

static pautoml_answer ask_judge(void *data, const pautoml_interview *interview)
{
    struct fit *fit = data;
    fit_clear_bar(fit);
    return judge_answer(&fit->judge, interview);
}

static pautoml_status seat_judge(struct fit *fit, pautoml_error *error)
{
    if (fit->judge.questions == 0) {
        return PAUTOML_OK;
    }
    fit->judge.data = &fit->data;
    /* One thread cannot listen while it trains. */
    fit->judge.may_search_meanwhile = fit->settings->trials == 0 && thread_count(fit) > 1;
    PA_TRY(open_front(fit, error));
    return pautoml_search_set_judge(fit->search, fit->judge.questions, ask_judge, fit, error);
}

static pautoml_status resume(struct fit *fit, pautoml_error *error)
{
    if (access(fit->checkpoint, F_OK) != 0) {
        fprintf(stderr, "There is no %s yet, so the search starts afresh.\n", fit->checkpoint);
        return PAUTOML_OK;
    }
    const pautoml_status status = pautoml_search_load(fit->search, fit->checkpoint, error);
    if (status == PAUTOML_ERR_MISMATCH) {
        return PA_FAIL(error, status, "%s. The split follows --budget, so give the first run's",
                       error->message);
    }
    PA_TRY(status);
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
    return fit->settings->report != NULL ? REPORT_SHARE * fit->budget : 0;
}

/* The search gets what reading has left of the budget, less what comes after it. */
static pautoml_status set_deadline(const struct fit *fit, pautoml_error *error)
{
    const double spent = pautoml_clock() - fit->started_at;
    const double left =
        fit->budget - spent - SAVING_SECONDS - SAVING_SHARE * fit->budget - fit_report_seconds(fit);
    if (left <= 0) {
        return PA_FAIL(error, PAUTOML_ERR_NO_MODEL,
                       "no time is left to train: starting and reading took %.2f s of the %g s "
                       "budget; raise --budget",
                       spent, fit->budget);
    }
    const double resumed_at = pautoml_search_progress(fit->search)->seconds;
    return pautoml_search_set_time_budget(fit->search, resumed_at + left, error);
}

static pautoml_status search(struct fit *fit, pautoml_error *error)
{
    if (fit->settings->resume) {
        PA_TRY(resume(fit, error));
    }
    if (fit->settings->trials == 0) {
        PA_TRY(set_deadline(fit, error));
    }
    fit->checkpoint_at = pautoml_clock();
    interrupt_cancels(fit->search);
    const pautoml_status status = pautoml_search_run(fit->search, error);
    interrupt_cancels(NULL);
    fit_clear_bar(fit);
    if (fit->judge.failure.status != PAUTOML_OK) {
        *error = fit->judge.failure;
        return error->status;
    }
    return status;
}

static pautoml_status run_steps(struct fit *fit, pautoml_error *error)
{
    PA_TRY(fit_check_settings(fit, error));
    PA_TRY(load_inputs(fit, error));
    PA_TRY(fit_make_task(fit, error));
    PA_TRY(make_search(fit, error));
    PA_TRY(print_settings(fit, error));
    PA_TRY(seat_judge(fit, error));
    PA_TRY(search(fit, error));
    return fit_finish(fit, error);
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

static void close_front(struct fit *fit, const pautoml_error *failure)
{
    struct front *front = fit->judge.front;
    if (front == NULL) {
        return;
    }
    if (front->tell != NULL) {
        front->tell(front, failure != NULL ? "failure" : "result",
                    failure != NULL ? text_json(failure->message) : json_incref(fit->result));
    }
    front->free(front);
}

pautoml_status fit_run(const void *settings, const struct cli_list *operands, pautoml_error *error)
{
    struct fit fit = {.settings = settings, .path = operands->items[0]};
    /* Loading the libraries came before any code of ours, and was all processor time. */
    fit.started_at = pautoml_clock() - pautoml_thread_clock();
    fit.judge.questions = question_count(settings);
    if (asprintf(&fit.checkpoint, "%s.checkpoint", fit.settings->output) < 0) {
        return PA_OUT_OF_MEMORY(error);
    }
    const pautoml_status status = run_steps(&fit, error);
    settle_checkpoint(&fit, status != PAUTOML_OK);
    close_front(&fit, status != PAUTOML_OK ? error : NULL);
    json_decref(fit.result);
    pautoml_model_free(fit.model);
    pautoml_automl_free(fit.automl);
    pautoml_matrix_free(fit.history);
    pautoml_ranknet_free(fit.preference);
    pautoml_task_free(fit.task);
    training_data_clear(&fit.data);
    free(fit.checkpoint);
    return status;
}
