/* Choosing among a host's own models with only the error matrix, the low-rank model and the
 * sampler. The host trains and scores them itself. */
#include <pautoml/sampler.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PAST_DATASETS = 40,
    CONFIGS = 100,
    EVALUATIONS = 8
};

/* Stands in for training. Each dataset is best served by its own depth and rate. */
static double evaluate(size_t dataset, size_t config)
{
    const size_t depth = config / 10;
    const size_t rate = config % 10;
    const double off_depth = (double)depth - 4.5 * (1 + sin(1.3 * (double)dataset));
    const double off_rate = (double)rate - 4.5 * (1 + cos(2.9 * (double)dataset));
    return 0.1 + 0.002 * (off_depth * off_depth + off_rate * off_rate);
}

static pautoml_status record_past(pautoml_matrix *matrix, pautoml_error *error)
{
    char name[32];
    pautoml_status status = pautoml_matrix_add_layer(matrix, "error", error);
    for (size_t config = 0; status == PAUTOML_OK && config < CONFIGS; config++) {
        snprintf(name, sizeof name, "depth %zu, rate %zu", config / 10, config % 10);
        status = pautoml_matrix_add_config(matrix, name, error);
    }
    for (size_t dataset = 0; status == PAUTOML_OK && dataset < PAST_DATASETS; dataset++) {
        double losses[CONFIGS];
        for (size_t config = 0; config < CONFIGS; config++) {
            /* A third of the cells were never run. */
            losses[config] = (dataset + config) % 3 == 0 ? NAN : evaluate(dataset, config);
        }
        snprintf(name, sizeof name, "table %zu", dataset);
        status = pautoml_matrix_add_dataset(matrix, name, 0, 0, 0, error);
        if (status == PAUTOML_OK) {
            status = pautoml_matrix_set_losses(matrix, 0, dataset, losses, CONFIGS, error);
        }
    }
    return status;
}

static pautoml_status choose(pautoml_sampler *sampler, const pautoml_matrix *matrix, double *best,
                             pautoml_error *error)
{
    pautoml_status status = pautoml_sampler_set_count_budget(sampler, EVALUATIONS, error);
    size_t config = 0;
    while (status == PAUTOML_OK &&
           (status = pautoml_sampler_next(sampler, &config, error)) == PAUTOML_OK &&
           config != PAUTOML_NOT_FOUND) {
        const double loss = evaluate(PAST_DATASETS, config);
        printf("%s: expected %.4f, got %.4f\n", pautoml_matrix_config_name(matrix, config),
               pautoml_sampler_loss(sampler, config), loss);
        *best = fmin(*best, loss);
        status = pautoml_sampler_observe(sampler, config, loss, NAN, error);
    }
    return status;
}

int main(void)
{
    pautoml_error error;
    pautoml_matrix *matrix = NULL;
    pautoml_lowrank *lowrank = NULL;
    pautoml_sampler *sampler = NULL;
    double found = INFINITY;
    double lowest = INFINITY;
    for (size_t config = 0; config < CONFIGS; config++) {
        lowest = fmin(lowest, evaluate(PAST_DATASETS, config));
    }
    if (pautoml_matrix_create(&matrix, &error) || record_past(matrix, &error) ||
        pautoml_lowrank_fit(&lowrank, matrix, 0, 0, &error) ||
        pautoml_sampler_create(&sampler, lowrank, PAUTOML_POLICY_DEFAULT, 0, &error) ||
        choose(sampler, matrix, &found, &error)) {
        fprintf(stderr, "%s\n", error.message);
    } else {
        printf("The matrix has rank %zu. %d evaluations found %.4f; all %d would find %.4f.\n",
               pautoml_lowrank_rank(lowrank), EVALUATIONS, found, CONFIGS, lowest);
    }
    pautoml_sampler_free(sampler);
    pautoml_lowrank_free(lowrank);
    pautoml_matrix_free(matrix);
    return found == lowest ? EXIT_SUCCESS : EXIT_FAILURE;
}
