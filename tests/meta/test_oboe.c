/* Oboe as published: its rounds in a sampler, and in a search. */
#include "worlds.h"

#include "base/random.h"

#include <stdio.h>

enum {
    RANK = 4,        /* That the doubling loop starts from. */
    FIRST_ROUND = 8, /* Evaluations: a design, and as many of the predicted best. */
    ROWS = 300
};

static const struct world WORLD = {.rank = 7, .noise = 0.002, .timed = true};

START_TEST(a_round_is_the_design_then_the_least_squares_best)
{
    const struct world exact = {.rank = RANK};
    pautoml_lowrank *lowrank = world_model(&exact, 50, RANK);
    const double *features = pautoml_lowrank_config_features(lowrank, 0);
    size_t design[CONFIGS];
    size_t count = 0;
    if (_i == PAUTOML_POLICY_QR) {
        OK(pautoml_design_pivot(features, CONFIGS, RANK, design, &count, &err));
    } else {
        double weights[CONFIGS];
        OK(pautoml_design_solve(features, CONFIGS, RANK, NULL, RANK, 0, weights, NULL, NULL, &err));
        OK(pautoml_design_round(features, CONFIGS, RANK, NULL, RANK, weights, design, &count,
                                &err));
    }
    ck_assert_uint_eq(count, RANK);
    pautoml_sampler *sampler = sampler_of(lowrank, (pautoml_policy)_i);
    bool ran[CONFIGS] = {0};
    for (size_t k = 0; k < RANK; k++) {
        ck_assert_uint_eq(next(sampler), design[k]);
        OK(pautoml_sampler_observe(sampler, design[k], world_loss(&exact, NEW, design[k]), NAN,
                                   &err));
        ran[design[k]] = true;
    }
    const size_t best = next(sampler);
    for (size_t j = 0; j < CONFIGS; j++) {
        double product = 0;
        for (size_t k = 0; k < RANK; k++) {
            product += pautoml_sampler_features(sampler)[k] * features[j * RANK + k];
        }
        ck_assert_double_eq_tol(product, world_loss(&exact, NEW, j), 1e-7);
        ck_assert(ran[j] || world_loss(&exact, NEW, best) <= world_loss(&exact, NEW, j));
    }
    pautoml_sampler_free(sampler);
    pautoml_lowrank_free(lowrank);
}
END_TEST

/* Plays one round in which every loss is `loss`, and returns its evaluations. */
static size_t play_round(pautoml_sampler *sampler, double loss)
{
    size_t evaluations = 0;
    for (const size_t round = pautoml_sampler_rounds(sampler);
         pautoml_sampler_rounds(sampler) == round; evaluations++) {
        OK(pautoml_sampler_observe(sampler, next(sampler), loss, NAN, &err));
    }
    return evaluations;
}

START_TEST(rounds_double_and_the_rank_rises_when_the_loss_falls)
{
    pautoml_lowrank *lowrank = world_model(&WORLD, 50, 10);
    pautoml_sampler *sampler = sampler_of(lowrank, (pautoml_policy)_i);
    const double losses[] = {0.4, 0.5, 0.3};
    const size_t ranks[] = {RANK + 1, RANK + 1, RANK + 2};
    for (size_t round = 0; round < 3; round++) {
        ck_assert_uint_eq(play_round(sampler, losses[round]), (size_t)FIRST_ROUND << round);
        ck_assert_uint_eq(pautoml_sampler_rank(sampler), ranks[round]);
    }
    pautoml_sampler_free(sampler);
    pautoml_lowrank_free(lowrank);
}
END_TEST

START_TEST(the_ensembles_loss_decides_the_rank_when_it_is_given)
{
    pautoml_lowrank *lowrank = world_model(&WORLD, 50, 10);
    pautoml_sampler *sampler = sampler_of(lowrank, PAUTOML_POLICY_OBOE);
    FAILS(pautoml_sampler_observe_ensemble(sampler, 0.3, &err), PAUTOML_ERR_STATE, "just finished");
    const double single[] = {0.4, 0.35, 0.5};
    const double ensemble[] = {0.3, 0.31, 0.2};
    const size_t ranks[] = {RANK + 1, RANK + 1, RANK + 2};
    for (size_t round = 0; round < 3; round++) {
        play_round(sampler, single[round]);
        OK(pautoml_sampler_observe_ensemble(sampler, ensemble[round], &err));
        ck_assert_uint_eq(pautoml_sampler_rank(sampler), ranks[round]);
    }
    next(sampler);
    FAILS(pautoml_sampler_observe_ensemble(sampler, 0.1, &err), PAUTOML_ERR_STATE, "just finished");
    pautoml_sampler_free(sampler);
    pautoml_lowrank_free(lowrank);
}
END_TEST

START_TEST(a_time_budget_holds_three_doubling_rounds)
{
    const struct shape shape = {3000, 30};
    const double budget = 56;
    pautoml_lowrank *lowrank = world_model(&WORLD, 80, 10);
    pautoml_sampler *sampler = sampler_of(lowrank, PAUTOML_POLICY_OBOE);
    OK(pautoml_sampler_set_time_budget(sampler, budget, shape.rows, shape.features, 2, &err));
    double spent[CONFIGS] = {0};
    for (size_t j = next(sampler); j != PAUTOML_NOT_FOUND; j = next(sampler)) {
        spent[pautoml_sampler_rounds(sampler)] += world_seconds(shape, j);
        OK(pautoml_sampler_observe(sampler, j, world_loss(&WORLD, NEW, j), world_seconds(shape, j),
                                   &err));
    }
    for (int round = 0; round < 3; round++) {
        ck_assert_double_eq_tol(spent[round] / (budget / 8 * exp2(round)), 1, 0.1);
    }
    pautoml_sampler_free(sampler);
    pautoml_lowrank_free(lowrank);
}
END_TEST

START_TEST(the_rank_falls_to_what_the_allowed_configurations_span)
{
    pautoml_lowrank *lowrank = world_model(&WORLD, 50, 10);
    pautoml_sampler *sampler = sampler_of(lowrank, PAUTOML_POLICY_OBOE);
    for (size_t j = 2; j < CONFIGS; j++) {
        OK(pautoml_sampler_exclude(sampler, &j, 1, &err));
    }
    ck_assert_uint_eq(pautoml_sampler_rank(sampler), 2);
    ck_assert_uint_eq(play_round(sampler, 0.4), 2);
    pautoml_sampler_free(sampler);
    pautoml_lowrank_free(lowrank);
}
END_TEST

static size_t column_of(const pautoml_config *config)
{
    return (size_t)pautoml_config_number(config, "toy.column", 0);
}

/* A configuration misses every target by its loss in the world, up or down at random. */
static pautoml_outcome predict(void *data, pautoml_job *job, uint64_t model, double *predictions,
                               pautoml_error *error)
{
    (void)model;
    (void)error;
    const double *targets = data;
    struct pa_random random = {job->seed};
    const double loss = world_loss(&WORLD, NEW, column_of(job->config));
    for (size_t i = 0; i < job->validation_count; i++) {
        predictions[i] = targets[job->validation[i]] + (pa_random_below(&random, 2) ? loss : -loss);
    }
    return PAUTOML_DONE;
}

static pautoml_outcome train(void *data, pautoml_job *job, uint64_t *model, pautoml_error *error)
{
    (void)data;
    (void)job;
    (void)error;
    *model = 1;
    return PAUTOML_DONE;
}

START_TEST(a_search_plays_the_samplers_rounds_and_ensembles_them)
{
    enum {
        TRIALS = 3 * FIRST_ROUND + 4
    };
    double targets[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        targets[row] = 10 * sin((double)row);
    }
    pautoml_matrix *matrix = world_matrix(&WORLD, 80);
    pautoml_task *task = NULL;
    pautoml_space *space = NULL;
    pautoml_search *search = NULL;
    OK(pautoml_task_create_regression(&task, targets, ROWS, &err));
    OK(pautoml_space_create(&space, &err));
    for (size_t j = 0; j < CONFIGS; j++) {
        char config[64];
        snprintf(config, sizeof config, "model=toy toy.column=%zu", j);
        OK(pautoml_space_add_start(space, pautoml_matrix_config_name(matrix, j), config, &err));
    }
    OK(pautoml_search_create(&search, task, space, &err));
    OK(pautoml_search_set_matrix(search, matrix, &err));
    OK(pautoml_search_set_policy(search, (pautoml_policy)_i, &err));
    OK(pautoml_search_set_trial_budget(search, TRIALS, &err));
    OK(pautoml_search_set_trainer(search, train, predict, NULL, targets, &err));
    OK(pautoml_search_run(search, &err));

    pautoml_lowrank *lowrank = fit(matrix, PAUTOML_RANK_QUICK);
    pautoml_sampler *sampler = sampler_of(lowrank, (pautoml_policy)_i);
    ck_assert_uint_eq(pautoml_search_trial_count(search), TRIALS);
    for (size_t i = 0; i < TRIALS; i++) {
        const pautoml_trial *trial = pautoml_search_trial(search, i);
        ck_assert_uint_eq(column_of(trial->config), next(sampler));
        OK(pautoml_sampler_observe(sampler, column_of(trial->config), trial->loss, NAN, &err));
    }
    ck_assert_uint_eq(pautoml_sampler_rounds(sampler), 2);
    ck_assert_uint_gt(pautoml_sampler_rank(sampler), RANK);

    pautoml_solution *solution = NULL;
    OK(pautoml_search_solution(&solution, search, &err));
    ck_assert_double_lt(pautoml_solution_estimate(solution, 0)->value,
                        0.6 * pautoml_search_progress(search)->best_loss);
    pautoml_solution_free(solution);
    pautoml_sampler_free(sampler);
    pautoml_lowrank_free(lowrank);
    pautoml_search_free(search);
    pautoml_space_free(space);
    pautoml_task_free(task);
    pautoml_matrix_free(matrix);
}
END_TEST

void add_tests(TCase *tests)
{
    const int first = PAUTOML_POLICY_OBOE;
    const int end = PAUTOML_POLICY_QR + 1;
    tcase_add_loop_test(tests, a_round_is_the_design_then_the_least_squares_best, first, end);
    tcase_add_loop_test(tests, rounds_double_and_the_rank_rises_when_the_loss_falls, first, end);
    tcase_add_test(tests, the_ensembles_loss_decides_the_rank_when_it_is_given);
    tcase_add_test(tests, a_time_budget_holds_three_doubling_rounds);
    tcase_add_test(tests, the_rank_falls_to_what_the_allowed_configurations_span);
    tcase_add_loop_test(tests, a_search_plays_the_samplers_rounds_and_ensembles_them, first, end);
}
