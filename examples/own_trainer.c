/* A host with its own trainer: it searches through callbacks, saves the solution, and serves from
 * it. */
#include <pautoml/pautoml.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROWS = 600,
    NEW_ROWS = 200,
    MAX_CELLS = 40
};

/* The host's data and models. The library sees neither. */
struct data {
    double x[ROWS + NEW_ROWS];
    int32_t labels[ROWS + NEW_ROWS];
};

/* The share of positive rows in each of `cells` equal ranges of x. */
struct histogram {
    int cells;
    double share[MAX_CELLS];
};

static pautoml_error error;

static void check(pautoml_status status)
{
    if (status != PAUTOML_OK) {
        fprintf(stderr, "%s: %s\n", pautoml_status_name(status), error.message);
        exit(EXIT_FAILURE);
    }
}

static struct histogram train(const struct data *data, const pautoml_config *config,
                              const uint32_t *rows, size_t count)
{
    struct histogram model = {.cells = (int)pautoml_config_number(config, "histogram.cells", 1)};
    const double smoothing = pautoml_config_number(config, "histogram.smoothing", 1);
    double seen[MAX_CELLS] = {0};
    for (size_t i = 0; i < count; i++) {
        const int cell = (int)(data->x[rows[i]] * model.cells);
        seen[cell]++;
        model.share[cell] += data->labels[rows[i]];
    }
    for (int cell = 0; cell < model.cells; cell++) {
        model.share[cell] = (model.share[cell] + smoothing) / (seen[cell] + 2 * smoothing);
    }
    return model;
}

static void predict_row(const struct histogram *model, double x, double probabilities[2])
{
    probabilities[1] = model->share[(int)(x * model->cells)];
    probabilities[0] = 1 - probabilities[1];
}

static pautoml_outcome fit(void *data, pautoml_job *job, uint64_t *token, pautoml_error *reason)
{
    struct histogram *model = malloc(sizeof *model);
    if (model == NULL) {
        pautoml_error_set(reason, PAUTOML_ERR_MEMORY, "out of memory");
        return PAUTOML_FATAL;
    }
    *model = train(data, job->config, job->training, job->training_count);
    *token = (uintptr_t)model;
    return PAUTOML_DONE;
}

static pautoml_outcome predict(void *data, pautoml_job *job, uint64_t token, double *predictions,
                               pautoml_error *reason)
{
    (void)reason;
    for (size_t i = 0; i < job->validation_count; i++) {
        predict_row((const struct histogram *)(uintptr_t)token,
                    ((const struct data *)data)->x[job->validation[i]], predictions + 2 * i);
    }
    return PAUTOML_DONE;
}

static void release(void *data, uint64_t token)
{
    (void)data;
    free((void *)(uintptr_t)token);
}

/* The library saves the solution, and the host its members' models, in the members' order. */
static void save(const pautoml_solution *solution)
{
    check(pautoml_solution_save(solution, "own_trainer.solution", &error));
    FILE *file = fopen("own_trainer.models", "wb");
    for (size_t i = 0; file != NULL && i < pautoml_solution_member_count(solution); i++) {
        fwrite((const void *)(uintptr_t)pautoml_solution_member(solution, i)->model,
               sizeof(struct histogram), 1, file);
    }
    if (file == NULL || fclose(file) != 0) {
        check(pautoml_error_set(&error, PAUTOML_ERR_IO, "cannot write the models"));
    }
}

static void search_and_save(struct data *data)
{
    pautoml_task *task = NULL;
    pautoml_space *space = NULL;
    pautoml_objective *objective = NULL;
    pautoml_search *search = NULL;
    pautoml_solution *solution = NULL;
    check(pautoml_task_create_classification(&task, data->labels, ROWS, 2, &error));
    check(pautoml_space_create(&space, &error));
    check(pautoml_space_add_algorithm(space, "model", "histogram", &error));
    check(pautoml_space_add_integer(space, "histogram.cells", 1, MAX_CELLS, PAUTOML_SCALE_LOG, 2,
                                    &error));
    check(pautoml_space_add_real(space, "histogram.smoothing", 0.01, 10, PAUTOML_SCALE_LOG, 1,
                                 &error));
    check(pautoml_objective_create(&objective, "f1", &error));

    check(pautoml_search_create(&search, task, space, &error));
    check(pautoml_search_set_objective(search, objective, &error));
    check(pautoml_search_set_trial_budget(search, 30, &error));
    check(pautoml_search_set_threads(search, 2, &error));
    check(pautoml_search_set_trainer(search, fit, predict, release, data, &error));
    check(pautoml_search_run(search, &error));
    check(pautoml_search_solution(&solution, search, &error));
    save(solution);

    pautoml_solution_free(solution);
    pautoml_search_free(search);
    pautoml_objective_free(objective);
    pautoml_space_free(space);
    pautoml_task_free(task);
}

/* What another process would do. It needs no search. */
static void serve(const double *x, int32_t decisions[NEW_ROWS])
{
    pautoml_solution *solution = NULL;
    check(pautoml_solution_load(&solution, "own_trainer.solution", &error));
    const size_t members = pautoml_solution_member_count(solution);
    double *predictions = calloc(members * NEW_ROWS * 2, sizeof *predictions);
    FILE *file = fopen("own_trainer.models", "rb");
    struct histogram model;
    for (size_t member = 0; member < members; member++) {
        if (predictions == NULL || file == NULL || fread(&model, sizeof model, 1, file) != 1) {
            fputs("cannot read the models\n", stderr);
            exit(EXIT_FAILURE);
        }
        for (size_t row = 0; row < NEW_ROWS; row++) {
            predict_row(&model, x[row], predictions + 2 * (member * NEW_ROWS + row));
        }
    }
    check(pautoml_solution_predict(solution, predictions, members * NEW_ROWS * 2, NEW_ROWS, NULL,
                                   decisions, &error));
    fclose(file);
    free(predictions);
    pautoml_solution_free(solution);
}

int main(void)
{
    static struct data data;
    for (int row = 0; row < ROWS + NEW_ROWS; row++) {
        data.x[row] = fmod(row * 0.618034, 1);
        data.labels[row] = sin(12 * data.x[row]) + 0.3 * sin(row * row) > 0.4;
    }
    search_and_save(&data);

    int32_t decisions[NEW_ROWS];
    serve(data.x + ROWS, decisions);
    int right = 0;
    for (int row = 0; row < NEW_ROWS; row++) {
        right += decisions[row] == data.labels[ROWS + row];
    }
    printf("%d of %d new rows are right\n", right, NEW_ROWS);
    return right > 0.85 * NEW_ROWS ? EXIT_SUCCESS : EXIT_FAILURE;
}
