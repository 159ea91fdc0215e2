#include "worlds.h"

#include <stdio.h>

static void softmax(double *values, size_t count)
{
    double total = 0;
    for (size_t k = 0; k < count; k++) {
        values[k] = exp(values[k]);
        total += values[k];
    }
    for (size_t k = 0; k < count; k++) {
        values[k] /= total;
    }
}

/* The largest of the signals plus Gumbel noise is a draw from their softmax. */
static void draw_class(struct world *world, size_t row)
{
    double highest = -INFINITY;
    for (size_t k = 0; k < world->outputs; k++) {
        double *signal = &world->signals[row * world->outputs + k];
        *signal =
            1.5 * pa_random_normal(&world->random) - 2.5 * (double)k / (double)(world->outputs - 1);
        const double noisy = *signal - log(-log(pa_random_uniform(&world->random)));
        if (noisy > highest) {
            highest = noisy;
            world->labels[row] = (int32_t)k;
        }
    }
}

static void draw_value(struct world *world, size_t row)
{
    world->signals[row] = 10 * pa_random_uniform(&world->random);
    world->targets[row] = -world->signals[row] * log(1 - pa_random_uniform(&world->random));
}

struct world make_world(size_t classes, size_t rows, size_t new_rows, uint64_t seed)
{
    const size_t all = rows + new_rows;
    struct world world = {
        .rows = rows, .all_rows = all, .outputs = classes > 0 ? classes : 1, .random = {seed}};
    world.labels = PA_NEW(int32_t, all);
    world.targets = PA_NEW(double, all);
    world.signals = pa_alloc(all * world.outputs, sizeof(double));
    for (size_t row = 0; row < all; row++) {
        (classes > 0 ? draw_class : draw_value)(&world, row);
    }
    pautoml_task *task = NULL;
    OK(classes > 0 ? pautoml_task_create_classification(&task, world.labels, all, classes, &err)
                   : pautoml_task_create_regression(&task, world.targets, all, &err));
    world.task = task;
    return world;
}

void free_world(struct world *world)
{
    for (size_t m = 0; m < world->model_count; m++) {
        free(world->models[m]);
    }
    free(world->labels);
    free(world->targets);
    free(world->signals);
    pautoml_pool_free(world->pool);
    pautoml_task_free(world->task);
}

void add_model(struct world *world, double sharpness, double noise, double latency)
{
    const size_t outputs = world->outputs;
    double *predictions = pa_alloc(world->all_rows * outputs, sizeof(double));
    for (size_t i = 0; i < world->all_rows * outputs; i++) {
        predictions[i] = sharpness * world->signals[i] + noise * pa_random_normal(&world->random);
    }
    for (size_t row = 0; outputs > 1 && row < world->all_rows; row++) {
        softmax(predictions + row * outputs, outputs);
    }
    if (world->pool == NULL) {
        OK(pautoml_pool_create(&world->pool, world->task, NULL, world->rows, &err));
    }
    char name[24];
    snprintf(name, sizeof name, "%zu", world->model_count);
    world->models[world->model_count++] = predictions;
    OK(pautoml_pool_add(world->pool, name, predictions, world->rows * outputs, latency,
                        1000 * latency, &err));
}

pautoml_objective *objective_of(const char *metric)
{
    pautoml_objective *objective = NULL;
    OK(pautoml_objective_create(&objective, metric, &err));
    return objective;
}

pautoml_status try_solve(pautoml_solution **out, const struct world *world,
                         pautoml_objective *objective)
{
    const pautoml_status status = pautoml_pool_solve(out, world->pool, objective, &err);
    pautoml_objective_free(objective);
    return status;
}

pautoml_solution *solve(const struct world *world, pautoml_objective *objective)
{
    pautoml_solution *solution = NULL;
    OK(try_solve(&solution, world, objective));
    return solution;
}

double on_new_rows(const struct world *world, const pautoml_solution *solution, const char *metric)
{
    const size_t count = world->all_rows - world->rows;
    const size_t cells = count * world->outputs;
    const size_t members = pautoml_solution_member_count(solution);
    double *given = pa_alloc(members * cells, sizeof(double));
    double *predictions = PA_NEW(double, cells);
    int32_t *decisions = PA_NEW(int32_t, count);
    uint32_t *rows = PA_NEW(uint32_t, count);
    for (size_t m = 0; m < members; m++) {
        const long model = strtol(pautoml_solution_member(solution, m)->config, NULL, 10);
        memcpy(given + m * cells, world->models[model] + world->rows * world->outputs,
               cells * sizeof *given);
    }
    for (size_t i = 0; i < count; i++) {
        rows[i] = (uint32_t)(world->rows + i);
    }
    double value = NAN;
    OK(pautoml_solution_predict(solution, given, members * cells, count, predictions, decisions,
                                &err));
    OK(pautoml_metrics_compute(world->task, &metric, 1, rows, count, predictions, decisions, &value,
                               &err));
    free(given);
    free(predictions);
    free(decisions);
    free(rows);
    return value;
}

const pautoml_estimate *estimate_of(const pautoml_solution *solution, const char *metric)
{
    size_t index = 0;
    while (index + 1 < pautoml_solution_estimate_count(solution) &&
           strcmp(pautoml_solution_estimate(solution, index)->metric, metric) != 0) {
        index++;
    }
    const pautoml_estimate *estimate = pautoml_solution_estimate(solution, index);
    ck_assert_str_eq(estimate->metric, metric);
    return estimate;
}
