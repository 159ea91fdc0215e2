/* Synthetic tasks whose true probabilities are known, and helpers to solve and score on them. */
#ifndef WORLDS_H
#define WORLDS_H

#include "base/memory.h"
#include "base/random.h"
#include "testing.h"

/* The pool holds the first `rows` of the task. The others stand for new rows. */
struct world {
    size_t rows;
    size_t all_rows;
    size_t outputs;
    int32_t *labels;
    double *targets;
    double *signals; /* Log probabilities up to a constant, or the targets' means. */
    pautoml_task *task;
    pautoml_pool *pool;
    double *models[128]; /* The predictions for all rows of the candidates "0", "1", ... */
    size_t model_count;
    struct pa_random random;
};

/* Each class is rarer than the one before. With 0 classes, a target is never negative, and its
 * noise is skewed and grows with its mean. */
struct world make_world(size_t classes, size_t rows, size_t new_rows, uint64_t seed);
void free_world(struct world *world);

/* The signals times `sharpness`, plus noise. Its size is 1,000 times its latency. The pool is made
 * with the first, so the task must be set up before. */
void add_model(struct world *world, double sharpness, double noise, double latency);

pautoml_objective *objective_of(const char *metric);

/* These free the objective. */
pautoml_solution *solve(const struct world *world, pautoml_objective *objective);
pautoml_status try_solve(pautoml_solution **out, const struct world *world,
                         pautoml_objective *objective);

double on_new_rows(const struct world *world, const pautoml_solution *solution, const char *metric);
const pautoml_estimate *estimate_of(const pautoml_solution *solution, const char *metric);

#endif
