/* After the search: the model, what it will do, and the files. */
#include "cli/fit/fit.h"

#include "base/error.h"
#include "cli/ask/interrupt.h"
#include "cli/notes.h"
#include "cli/show/tables.h"
#include "cli/show/terminal.h"
#include "cli/show/views.h"

#include <pautoml/support.h>

#include <string.h>

static pautoml_status annotate_model(const struct fit *fit, pautoml_error *error)
{
    PA_TRY(training_data_annotate(&fit->data, fit->model, error));
    const pautoml_progress *progress = pautoml_search_progress(fit->search);
    const pautoml_folds *folds = NULL;
    PA_TRY(pautoml_search_folds(fit->search, &folds, error));
    char training[256];
    snprintf(training, sizeof training, "%s trial%s on %s rows, in %s.",
             count_text((double)progress->trials).text, plural(progress->trials),
             count_text((double)fit->data.rows).text, pautoml_folds_description(folds));
    PA_TRY(pautoml_model_set_note(fit->model, NOTE_TRAINING, training, error));
    if (pautoml_task_class_count(fit->task) == 2) {
        const char *positive =
            pautoml_task_class_name(fit->task, pautoml_task_positive_class(fit->task));
        PA_TRY(pautoml_model_set_note(fit->model, NOTE_POSITIVE_CLASS, positive, error));
    }
    const pautoml_ranknet *preference = pautoml_search_preference(fit->search);
    return preference != NULL ? model_set_preference(fit->model, preference, error) : PAUTOML_OK;
}

/* Saved answers were given about other outcomes, and may not tell today's apart. */
static pautoml_status check_saved_answers(const struct fit *fit, pautoml_error *error)
{
    pautoml_segments *segments = NULL;
    pautoml_interview *interview = NULL;
    PA_TRY(fit_segments(&segments, fit, error));
    PA_TRY(pautoml_interview_create(&interview, segments, fit->preference, NULL,
                                    fit->settings->seed, error));
    if (!pautoml_interview_is_settled(interview)) {
        print_paragraphs(stderr,
                         "Warning: the saved answers do not settle the choice on this table. The "
                         "data has moved too far, or they were too few. Add --ask 5 to give more.",
                         0);
    }
    pautoml_interview_free(interview);
    return PAUTOML_OK;
}

static pautoml_status print_remarks(const struct fit *fit, pautoml_error *error)
{
    if (was_interrupted()) {
        fputs("\nInterrupted: keeping the best model so far.\n", stderr);
    } else if (fit->judge.questions == 0 && fit->preference != NULL) {
        PA_TRY(check_saved_answers(fit, error));
    } else if (fit->judge.questions > 0 && fit->judge.asked == 0 && !fit->settings->resume) {
        fputs("There was nothing to ask: the models found leave no real trade-off.\n", stderr);
    }
    return PAUTOML_OK;
}

static pautoml_status save_preference(const struct fit *fit, pautoml_error *error)
{
    const pautoml_ranknet *preference = pautoml_search_preference(fit->search);
    if (preference == NULL) {
        fputs("No question was reached, so no preference is saved.\n", stderr);
        return PAUTOML_OK;
    }
    return pautoml_ranknet_save(preference, fit->settings->save_preference, error);
}

/* The dataset is named after its file, so that fitting that file again fills in the same row. */
static pautoml_status append_to_history(const struct fit *fit, pautoml_error *error)
{
    char *dataset = NULL;
    if (asprintf(&dataset, "%s:%s", basename(fit->path), fit->data.target) < 0) {
        return PA_OUT_OF_MEMORY(error);
    }
    const pautoml_status status =
        pautoml_search_append_to(fit->search, fit->history, dataset, error);
    free(dataset);
    return status;
}

static pautoml_status write_files(const struct fit *fit, const char *report, pautoml_error *error)
{
    const struct fit_settings *settings = fit->settings;
    PA_TRY(pautoml_model_save(fit->model, settings->output, error));
    if (settings->save_preference != NULL) {
        PA_TRY(save_preference(fit, error));
    }
    if (fit->history != NULL) {
        PA_TRY(pautoml_matrix_save(fit->history, settings->append_matrix, error));
    }
    return report != NULL ? pautoml_file_write(settings->report, report, strlen(report), error)
                          : PAUTOML_OK;
}

/* Whatever can fail is made in memory before the first file is touched. */
static pautoml_status write_outputs(const struct fit *fit, pautoml_error *error)
{
    char *report = NULL;
    if (fit->history != NULL) {
        PA_TRY(append_to_history(fit, error));
    }
    if (fit->settings->report != NULL) {
        PA_TRY(fit_report(&report, fit, fit_report_seconds(fit), error));
    }
    const pautoml_status status = write_files(fit, report, error);
    free(report);
    return status;
}

static void print_result(const struct fit *fit)
{
    FILE *out = fit->settings->json ? stderr : stdout;
    print_solution(out, fit->result);
    const size_t members = json_object_size(json_object_get(fit->result, "members"));
    fprintf(out, "\nRan %s\nSaved %s, a model of %zu configuration%s.\n",
            pautoml_model_note(fit->model, NOTE_TRAINING), fit->settings->output, members,
            plural(members));
    if (fit->settings->report != NULL) {
        fprintf(out, "The report is %s.\n", fit->settings->report);
    }
    fflush(out);
}

pautoml_status fit_finish(struct fit *fit, pautoml_error *error)
{
    PA_TRY(pautoml_automl_model(&fit->model, fit->automl, error));
    PA_TRY(annotate_model(fit, error));
    PA_TRY(print_remarks(fit, error));
    fit->result =
        solution_view(pautoml_model_solution(fit->model), pautoml_search_preference(fit->search));
    fit->result = with_field(fit->result, "file", text_json(fit->settings->output));
    PA_ALLOCATED(fit->result);
    PA_TRY(write_outputs(fit, error));
    print_result(fit);
    return PAUTOML_OK;
}
