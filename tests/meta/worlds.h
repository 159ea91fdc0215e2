/* Made-up pasts with a known truth: losses of an exact rank, and seconds that follow a power law.
 */
#ifndef WORLDS_H
#define WORLDS_H

#include "testing.h"

#include <math.h>
#include <stdbool.h>

enum {
    CONFIGS = 60,
    POLICIES = 5,
    /* Datasets from this number on are in no matrix. */
    NEW = 10000
};

struct world {
    size_t rank;    /* Counting the constant that every loss shares. */
    double noise;   /* The deviation of each cell's own. */
    double missing; /* The share of cells that a matrix lacks. */
    double decades; /* Between the smallest and the largest row's unit. */
    bool timed;
};

struct shape {
    size_t rows;
    size_t features;
};

double world_unit(const struct world *world, size_t dataset);
double world_loss(const struct world *world, size_t dataset, size_t config);
struct shape world_shape(size_t dataset);
double world_seconds(struct shape shape, size_t config);

/** One layer, "error", and CONFIGS columns named "m0", "m1" and so on. */
pautoml_matrix *world_matrix(const struct world *world, size_t datasets);

pautoml_lowrank *fit(const pautoml_matrix *matrix, size_t rank);
pautoml_lowrank *world_model(const struct world *world, size_t datasets, size_t rank);
pautoml_sampler *sampler_of(const pautoml_lowrank *lowrank, pautoml_policy policy);
size_t next(pautoml_sampler *sampler);

/** The mean over new datasets of (best found - best) / (mean - best). */
double world_regret(const struct world *world, const pautoml_lowrank *lowrank,
                    pautoml_policy policy, size_t evaluations);

#endif
