/*
 * Prints the microseconds that a search takes a trial when trials themselves cost nothing, from its
 * creation to its end. engine_time.py sets this beside Optuna on the same problems.
 *
 *     bench_engine_time continuous|catalog|matrix TRIALS SIZE
 *
 * SIZE is the number of hyperparameters or of configurations. `matrix` is a catalog with a matrix.
 */
#include <math.h>
#include <pautoml/pautoml.h>
#include <pautoml/support.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROWS = 100,
    DATASETS = 400
};

static pautoml_error error;

static void check(pautoml_status status)
{
    if (status != PAUTOML_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static double catalog_loss(double dataset, double id)
{
    return 0.3 + 0.1 * sin(id) + 0.05 * sin(7 * dataset) * cos(3 * id) + 0.02 * sin(dataset * id);
}

static double loss_of(const pautoml_config *config)
{
    const double id = pautoml_config_number(config, "id", NAN);
    if (!isnan(id)) {
        return catalog_loss(DATASETS, id);
    }
    double sum = 0;
    for (size_t i = 1; i < pautoml_config_count(config); i++) {
        const double x = pautoml_config_number(config, pautoml_config_key(config, i), NAN);
        sum += (x - 0.3) * (x - 0.3);
    }
    return sum;
}

static pautoml_space *make_space(int is_continuous, size_t size)
{
    pautoml_space *space = NULL;
    char text[32];
    check(pautoml_space_create(&space, &error));
    check(is_continuous ? pautoml_space_add_algorithm(space, "model", "f", &error) : PAUTOML_OK);
    for (size_t i = 0; i < size; i++) {
        snprintf(text, sizeof text, is_continuous ? "f.x%zu" : "id=%zu", i);
        check(is_continuous
                  ? pautoml_space_add_real(space, text, 0, 1, PAUTOML_SCALE_LINEAR, 0.9, &error)
                  : pautoml_space_add_start(space, NULL, text, &error));
    }
    return space;
}

static pautoml_matrix *make_matrix(const pautoml_space *space)
{
    const size_t columns = pautoml_space_start_count(space);
    pautoml_matrix *matrix = NULL;
    check(pautoml_matrix_create(&matrix, &error));
    check(pautoml_matrix_add_layer(matrix, "rmse", &error));
    for (size_t j = 0; j < columns; j++) {
        check(pautoml_matrix_add_config(matrix, pautoml_space_start_name(space, j), &error));
    }
    for (size_t i = 0; i < DATASETS; i++) {
        char name[32];
        snprintf(name, sizeof name, "%zu", i);
        check(pautoml_matrix_add_dataset(matrix, name, ROWS, 1, 0, &error));
        for (size_t j = 0; j < columns; j++) {
            const double loss = catalog_loss((double)i, (double)j);
            check(pautoml_matrix_set_cell(matrix, i, j, PAUTOML_CELL_MEASURED, &loss, 1, NAN,
                                          &error));
        }
    }
    return matrix;
}

static pautoml_task *make_task(void)
{
    double targets[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        targets[row] = (double)row;
    }
    pautoml_task *task = NULL;
    check(pautoml_task_create_regression(&task, targets, ROWS, &error));
    check(pautoml_task_set_holdout(task, 0.5, &error));
    return task;
}

static void drive(pautoml_search *search)
{
    pautoml_step step = PAUTOML_STEP_JOB;
    pautoml_job *job = NULL;
    check(pautoml_search_ask(search, &step, &job, &error));
    while (step == PAUTOML_STEP_JOB) {
        const double loss = loss_of(job->config);
        check(pautoml_search_tell_values(search, job->id, &loss, 1, 1, &error));
        check(pautoml_search_ask(search, &step, &job, &error));
    }
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: %s continuous|catalog|matrix TRIALS SIZE\n", argv[0]);
        return 2;
    }
    pautoml_task *task = make_task();
    pautoml_space *space =
        make_space(strcmp(argv[1], "continuous") == 0, strtoul(argv[3], NULL, 10));
    pautoml_matrix *matrix = strcmp(argv[1], "matrix") == 0 ? make_matrix(space) : NULL;
    pautoml_search *search = NULL;
    const double start = pautoml_thread_clock();
    check(pautoml_search_create(&search, task, space, &error));
    check(pautoml_search_set_trial_budget(search, strtoul(argv[2], NULL, 10), &error));
    check(matrix != NULL ? pautoml_search_set_matrix(search, matrix, &error) : PAUTOML_OK);
    drive(search);
    const double seconds = pautoml_thread_clock() - start;
    printf("%.2f %g\n", 1e6 * seconds / (double)pautoml_search_trial_count(search),
           pautoml_search_progress(search)->best_loss);
    pautoml_search_free(search);
    pautoml_matrix_free(matrix);
    pautoml_space_free(space);
    pautoml_task_free(task);
    return 0;
}
