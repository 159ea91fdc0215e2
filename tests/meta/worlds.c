#include "worlds.h"

#include "base/random.h"

#include <stdio.h>

enum draw {
    DATASET_FEATURE,
    CONFIG_FEATURE,
    NOISE,
    HOLE,
    UNIT,
    SHAPE,
    COST
};

/* In [-1, 1), and the same whenever it is asked for. */
static double draw(enum draw kind, size_t first, size_t second)
{
    struct pa_random random = {pa_mix(pa_mix(kind, first), second)};
    return 2 * pa_random_uniform(&random) - 1;
}

double world_unit(const struct world *world, size_t dataset)
{
    return pow(10, world->decades * draw(UNIT, dataset, 0) / 2);
}

double world_loss(const struct world *world, size_t dataset, size_t config)
{
    double loss = 0.4 + 0.1 * draw(DATASET_FEATURE, dataset, 0);
    for (size_t k = 1; k < world->rank; k++) {
        loss += 0.05 * draw(DATASET_FEATURE, dataset, k) * draw(CONFIG_FEATURE, config, k);
    }
    return (loss + world->noise * sqrt(3) * draw(NOISE, dataset, config)) *
           world_unit(world, dataset);
}

struct shape world_shape(size_t dataset)
{
    return (struct shape){(size_t)(3000 * pow(20, draw(SHAPE, dataset, 0))),
                          (size_t)(30 * pow(8, draw(SHAPE, dataset, 1)))};
}

double world_seconds(struct shape shape, size_t config)
{
    return pow(10, draw(COST, config, 0)) *
           pow((double)shape.rows / 3000, 1.2 + 0.4 * draw(COST, config, 1)) *
           sqrt((double)shape.features / 30);
}

pautoml_matrix *world_matrix(const struct world *world, size_t datasets)
{
    pautoml_matrix *matrix = NULL;
    char name[32];
    OK(pautoml_matrix_create(&matrix, &err));
    OK(pautoml_matrix_add_layer(matrix, "error", &err));
    for (size_t j = 0; j < CONFIGS; j++) {
        snprintf(name, sizeof name, "m%zu", j);
        OK(pautoml_matrix_add_config(matrix, name, &err));
    }
    for (size_t i = 0; i < datasets; i++) {
        const struct shape shape = world_shape(i);
        double losses[CONFIGS];
        double seconds[CONFIGS];
        for (size_t j = 0; j < CONFIGS; j++) {
            const bool missing = (draw(HOLE, i, j) + 1) / 2 < world->missing;
            losses[j] = missing ? NAN : world_loss(world, i, j);
            seconds[j] = missing || !world->timed ? NAN : world_seconds(shape, j);
        }
        snprintf(name, sizeof name, "d%zu", i);
        OK(pautoml_matrix_add_dataset(matrix, name, shape.rows, shape.features, 2, &err));
        OK(pautoml_matrix_set_losses(matrix, 0, i, losses, CONFIGS, &err));
        OK(pautoml_matrix_set_seconds(matrix, i, seconds, CONFIGS, &err));
    }
    return matrix;
}

pautoml_lowrank *fit(const pautoml_matrix *matrix, size_t rank)
{
    pautoml_lowrank *lowrank = NULL;
    OK(pautoml_lowrank_fit(&lowrank, matrix, 0, rank, &err));
    return lowrank;
}

pautoml_lowrank *world_model(const struct world *world, size_t datasets, size_t rank)
{
    pautoml_matrix *matrix = world_matrix(world, datasets);
    pautoml_lowrank *lowrank = fit(matrix, rank);
    pautoml_matrix_free(matrix);
    return lowrank;
}

pautoml_sampler *sampler_of(const pautoml_lowrank *lowrank, pautoml_policy policy)
{
    pautoml_sampler *sampler = NULL;
    OK(pautoml_sampler_create(&sampler, lowrank, policy, 0, &err));
    return sampler;
}

size_t next(pautoml_sampler *sampler)
{
    size_t config = 0;
    OK(pautoml_sampler_next(sampler, &config, &err));
    return config;
}

double world_regret(const struct world *world, const pautoml_lowrank *lowrank,
                    pautoml_policy policy, size_t evaluations)
{
    enum {
        GAMES = 40
    };
    double regret = 0;
    for (size_t dataset = NEW; dataset < NEW + GAMES; dataset++) {
        pautoml_sampler *sampler = sampler_of(lowrank, policy);
        OK(pautoml_sampler_set_count_budget(sampler, evaluations, &err));
        double found = INFINITY;
        for (size_t j = next(sampler); j != PAUTOML_NOT_FOUND; j = next(sampler)) {
            found = fmin(found, world_loss(world, dataset, j));
            OK(pautoml_sampler_observe(sampler, j, world_loss(world, dataset, j), NAN, &err));
        }
        pautoml_sampler_free(sampler);
        double best = INFINITY;
        double mean = 0;
        for (size_t j = 0; j < CONFIGS; j++) {
            best = fmin(best, world_loss(world, dataset, j));
            mean += world_loss(world, dataset, j) / CONFIGS;
        }
        regret += (found - best) / (mean - best) / GAMES;
    }
    return regret;
}
