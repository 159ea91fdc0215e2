/* A host that drives the search from its own loop, as one with a job queue or a cluster would. */
#include <pautoml/pautoml.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROWS = 200
};

static double x[ROWS];
static double y[ROWS];

/* Kernel regression has nothing to fit, so this host keeps no models. */
static void run_job(const pautoml_job *job, double *predictions)
{
    const double width = pautoml_config_number(job->config, "kernel.width", 1);
    for (size_t i = 0; i < job->validation_count; i++) {
        double sum = 0;
        double total_weight = 0;
        for (size_t j = 0; j < job->training_count; j++) {
            const double weight = exp(-fabs(x[job->validation[i]] - x[job->training[j]]) / width);
            sum += weight * y[job->training[j]];
            total_weight += weight;
        }
        predictions[i] = sum / total_weight;
    }
}

static pautoml_status drive(pautoml_search *search, pautoml_error *error)
{
    pautoml_status status = pautoml_search_set_trial_budget(search, 15, error);
    for (pautoml_step step = PAUTOML_STEP_WAIT;
         status == PAUTOML_OK && step != PAUTOML_STEP_FINISHED;) {
        pautoml_job *job = NULL;
        status = pautoml_search_ask(search, &step, &job, error);
        if (job != NULL) {
            double predictions[ROWS];
            run_job(job, predictions);
            status =
                pautoml_search_tell(search, job->id, predictions, job->validation_count, 0, error);
        }
    }
    return status;
}

int main(void)
{
    for (int row = 0; row < ROWS; row++) {
        x[row] = (double)row / ROWS;
        y[row] = sin(9 * x[row]) + 0.2 * sin(row * row);
    }
    pautoml_error error;
    pautoml_task *task = NULL;
    pautoml_space *space = NULL;
    pautoml_search *search = NULL;
    double rmse = INFINITY;
    if (pautoml_task_create_regression(&task, y, ROWS, &error) ||
        pautoml_space_create(&space, &error) ||
        pautoml_space_add_algorithm(space, "model", "kernel", &error) ||
        pautoml_space_add_real(space, "kernel.width", 1e-3, 10, PAUTOML_SCALE_LOG, 1, &error) ||
        pautoml_search_create(&search, task, space, &error) || drive(search, &error)) {
        fprintf(stderr, "%s\n", error.message);
    } else {
        const pautoml_trial *best =
            pautoml_search_trial(search, pautoml_search_progress(search)->best_trial);
        rmse = best->loss;
        printf("RMSE %.3f with %s\n", rmse, best->name);
    }
    pautoml_search_free(search);
    pautoml_space_free(space);
    pautoml_task_free(task);
    return rmse < 0.2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
