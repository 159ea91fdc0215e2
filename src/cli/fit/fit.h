/* One run of `pautoml fit`. run.c takes it through the steps below, in their order. */
#ifndef CLI_FIT_FIT_H
#define CLI_FIT_FIT_H

#include "cli/ask/judge.h"
#include "cli/options.h"

/* The value of a whole-number option that was not given. */
#define NOT_GIVEN SIZE_MAX

/* The command line. Numbers that must be above 0 are 0 when they were not given. */
struct fit_settings {
    const char *output;
    const char *report;
    const char *save_preference;
    const char *append_matrix;

    const char *metric;
    const char *preference;
    struct cli_list limits;
    double confidence;
    const char *positive;
    const char *prevalence;

    size_t ask;
    bool json;
    bool web;
    size_t port;
    bool paper;
    struct cli_list consider;

    double budget;
    size_t trials;
    size_t threads;
    size_t seed;
    size_t folds;
    bool refit;
    bool resume;
    const char *matrix;
    const char *policy;

    struct column_roles roles;
    struct read_options reading;
};

struct fit {
    const struct fit_settings *settings;
    const char *path;
    double started_at; /* When the process began. */
    double budget;     /* Seconds for the whole run, unless trials are counted. */
    char *checkpoint;  /* Its path. */
    double checkpoint_at;
    bool owns_checkpoint; /* This run wrote it. */
    bool shows_bar;

    struct training_data data;
    pautoml_task *task;
    pautoml_ranknet *preference; /* From --preference. */
    pautoml_matrix *history;     /* From --append-matrix. */
    pautoml_automl *automl;
    pautoml_search *search; /* Borrowed from `automl`. */
    struct judge judge;
    pautoml_model *model;
    json_t *result;
};

pautoml_status fit_run(const void *settings, const struct cli_list *operands, pautoml_error *error);

/* Refuses options that contradict each other, and outputs that could not be written. */
pautoml_status fit_check_settings(const struct fit *fit, pautoml_error *error);

/* The task: the target, with the roles of other columns and the classes' real shares. */
pautoml_status fit_make_task(struct fit *fit, pautoml_error *error);

/* What the search is for: a metric or a preference, the hard limits, and what questions weigh. */
pautoml_status fit_set_objective(struct fit *fit, pautoml_error *error);
const char *fit_metric(const struct fit *fit);

pautoml_status fit_set_incumbent(const struct fit *fit, pautoml_error *error);

/* A `pautoml_progress_fn`: draws the bar, tells the page, and keeps a long run's checkpoint. */
pautoml_outcome fit_on_progress(void *data, const pautoml_progress *progress);
void fit_clear_bar(struct fit *fit);
pautoml_status fit_save_checkpoint(struct fit *fit, pautoml_error *error);

/* The outcomes of every model trained, with the metrics of the preference in force. */
pautoml_status fit_segments(pautoml_segments **out, const struct fit *fit, pautoml_error *error);

/* The HTML of --report, to be freed, made within about `seconds`. */
pautoml_status fit_report(char **out, const struct fit *fit, double seconds, pautoml_error *error);

/* Takes the best model, says what it will do, and writes every output. */
pautoml_status fit_finish(struct fit *fit, pautoml_error *error);

/* The part of the budget that is kept for the report. */
double fit_report_seconds(const struct fit *fit);

#endif
