#include "worlds.h"

static const struct world WORLD = {.rank = 5, .noise = 0.002, .timed = true};
static const struct shape SHAPE = {3000, 30};

static pautoml_lowrank *lowrank;

static void set_up(void)
{
    lowrank = world_model(&WORLD, 120, 10);
}

static void tear_down(void)
{
    pautoml_lowrank_free(lowrank);
}

static void observe(pautoml_sampler *sampler, size_t config)
{
    OK(pautoml_sampler_observe(sampler, config, world_loss(&WORLD, NEW, config),
                               world_seconds(SHAPE, config), &err));
}

START_TEST(learning_beats_a_fixed_order_which_beats_chance)
{
    double regrets[POLICIES];
    for (pautoml_policy policy = 0; policy <= PAUTOML_POLICY_RANDOM; policy++) {
        regrets[policy] = world_regret(&WORLD, lowrank, policy, 10);
    }
    ck_assert_double_lt(regrets[PAUTOML_POLICY_PORTFOLIO], regrets[PAUTOML_POLICY_RANDOM] / 2);
    ck_assert_double_lt(regrets[PAUTOML_POLICY_DEFAULT], regrets[PAUTOML_POLICY_PORTFOLIO] / 3);
    ck_assert_double_lt(regrets[PAUTOML_POLICY_OBOE], regrets[PAUTOML_POLICY_PORTFOLIO] / 3);
    ck_assert_double_lt(regrets[PAUTOML_POLICY_QR], regrets[PAUTOML_POLICY_PORTFOLIO] / 3);
}
END_TEST

START_TEST(each_allowed_configuration_is_offered_once_with_several_pending)
{
    pautoml_sampler *sampler = sampler_of(lowrank, (pautoml_policy)_i);
    bool seen[CONFIGS] = {0};
    size_t odd[CONFIGS / 2];
    for (size_t k = 0; k < CONFIGS / 2; k++) {
        odd[k] = 2 * k + 1;
        seen[odd[k]] = true;
    }
    OK(pautoml_sampler_exclude(sampler, odd, CONFIGS / 2, &err));
    for (int batch = 0; batch < CONFIGS / 6; batch++) {
        size_t pending[3];
        for (int k = 0; k < 3; k++) {
            pending[k] = next(sampler);
            ck_assert(pending[k] < CONFIGS && !seen[pending[k]]);
            seen[pending[k]] = true;
        }
        observe(sampler, pending[2]);
        OK(pautoml_sampler_observe(sampler, pending[0], batch % 2 ? NAN : 1e16, NAN, &err));
        observe(sampler, pending[1]);
    }
    ck_assert_uint_eq(next(sampler), PAUTOML_NOT_FOUND);
    pautoml_sampler_free(sampler);
}
END_TEST

START_TEST(a_count_budget_is_kept_and_can_be_raised)
{
    pautoml_sampler *sampler = sampler_of(lowrank, (pautoml_policy)_i);
    size_t offered = 0;
    for (size_t budget = 1; budget < 20; budget *= 3) {
        OK(pautoml_sampler_set_count_budget(sampler, budget, &err));
        for (size_t j = next(sampler); j != PAUTOML_NOT_FOUND; j = next(sampler), offered++) {
            observe(sampler, j);
        }
        ck_assert_uint_eq(offered, budget);
    }
    pautoml_sampler_free(sampler);
}
END_TEST

START_TEST(a_time_budget_is_filled_but_not_passed)
{
    pautoml_sampler *sampler = sampler_of(lowrank, (pautoml_policy)_i);
    OK(pautoml_sampler_set_time_budget(sampler, 8, SHAPE.rows, SHAPE.features, 2, &err));
    double spent = 0;
    for (size_t j = next(sampler); j != PAUTOML_NOT_FOUND; j = next(sampler)) {
        ck_assert_double_eq_tol(pautoml_sampler_seconds(sampler, j) / world_seconds(SHAPE, j), 1,
                                0.05);
        spent += world_seconds(SHAPE, j);
        observe(sampler, j);
    }
    ck_assert_double_gt(spent, 7);
    ck_assert_double_lt(spent, 8.1);
    pautoml_sampler_free(sampler);
}
END_TEST

START_TEST(of_two_equal_configurations_the_cheap_one_runs_first)
{
    pautoml_matrix *matrix = world_matrix(&WORLD, 60);
    for (size_t i = 0; i < 60; i++) {
        for (size_t j = 0; j < CONFIGS; j++) {
            const double loss = world_loss(&WORLD, i, j / 2);
            OK(pautoml_matrix_set_cell(matrix, i, j, PAUTOML_CELL_MEASURED, &loss, 1,
                                       j % 2 ? 1 : 10, &err));
        }
    }
    pautoml_lowrank *twins = fit(matrix, 5);
    pautoml_sampler *sampler = sampler_of(twins, (pautoml_policy)_i);
    OK(pautoml_sampler_set_time_budget(sampler, 64, SHAPE.rows, SHAPE.features, 2, &err));
    for (int pick = 0; pick < 4; pick++) {
        const size_t j = next(sampler);
        ck_assert_uint_eq(j % 2, 1);
        OK(pautoml_sampler_observe(sampler, j, world_loss(&WORLD, NEW, j / 2), 1, &err));
    }
    pautoml_sampler_free(sampler);
    pautoml_lowrank_free(twins);
    pautoml_matrix_free(matrix);
}
END_TEST

START_TEST(a_matrix_without_seconds_learns_them_as_it_goes)
{
    pautoml_lowrank *untimed = world_model(&(struct world){.rank = 5, .noise = 0.002}, 60, 5);
    pautoml_sampler *sampler = sampler_of(untimed, (pautoml_policy)_i);
    OK(pautoml_sampler_set_time_budget(sampler, 41, SHAPE.rows, SHAPE.features, 2, &err));
    ck_assert_double_nan(pautoml_sampler_seconds(sampler, 0));
    size_t offered = 0;
    for (size_t j = next(sampler); j != PAUTOML_NOT_FOUND; j = next(sampler), offered++) {
        OK(pautoml_sampler_observe(sampler, j, world_loss(&WORLD, NEW, j), 2, &err));
    }
    ck_assert_uint_eq(offered, 20);
    ck_assert_double_eq(pautoml_sampler_seconds(sampler, 0), 2);
    pautoml_sampler_free(sampler);
    pautoml_lowrank_free(untimed);
}
END_TEST

START_TEST(predictions_approach_the_row)
{
    pautoml_sampler *sampler = sampler_of(lowrank, (pautoml_policy)_i);
    OK(pautoml_sampler_set_count_budget(sampler, 16, &err));
    double errors[2] = {0};
    for (int stage = 0; stage < 2; stage++) {
        for (size_t j = 0; j < CONFIGS; j++) {
            errors[stage] += fabs(pautoml_sampler_loss(sampler, j) - world_loss(&WORLD, NEW, j));
        }
        for (size_t j = next(sampler); j != PAUTOML_NOT_FOUND; j = next(sampler)) {
            observe(sampler, j);
        }
    }
    ck_assert_double_lt(errors[1], errors[0] / 3);
    pautoml_sampler_free(sampler);
}
END_TEST

START_TEST(a_matrix_of_equal_cells_still_gives_every_configuration)
{
    pautoml_matrix *matrix = world_matrix(&WORLD, 3);
    const double zeros[CONFIGS] = {0};
    for (size_t i = 0; i < 3; i++) {
        OK(pautoml_matrix_set_losses(matrix, 0, i, zeros, CONFIGS, &err));
        OK(pautoml_matrix_set_seconds(matrix, i, zeros, CONFIGS, &err));
    }
    pautoml_lowrank *flat = fit(matrix, 0);
    ck_assert_double_eq(world_regret(&WORLD, flat, (pautoml_policy)_i, CONFIGS), 0);
    pautoml_lowrank_free(flat);
    pautoml_matrix_free(matrix);
}
END_TEST

START_TEST(bad_arguments_are_named)
{
    pautoml_sampler *sampler = NULL;
    FAILS(pautoml_sampler_create(&sampler, NULL, PAUTOML_POLICY_DEFAULT, 0, &err),
          PAUTOML_ERR_ARGUMENT, "lowrank");
    FAILS(pautoml_sampler_create(&sampler, lowrank, (pautoml_policy)7, 0, &err),
          PAUTOML_ERR_ARGUMENT, "7 is not a policy");
    sampler = sampler_of(lowrank, PAUTOML_POLICY_DEFAULT);
    FAILS(pautoml_sampler_set_count_budget(sampler, 0, &err), PAUTOML_ERR_ARGUMENT,
          "0 evaluations");
    FAILS(pautoml_sampler_set_time_budget(sampler, NAN, 9, 9, 2, &err), PAUTOML_ERR_ARGUMENT,
          "seconds");
    FAILS(pautoml_sampler_set_design(sampler, 11, 0, &err), PAUTOML_ERR_ARGUMENT, "rank 11");
    FAILS(pautoml_sampler_set_design(sampler, 0, 2, &err), PAUTOML_ERR_ARGUMENT, "share");
    FAILS(pautoml_sampler_exclude(sampler, (size_t[]){0, CONFIGS}, 2, &err), PAUTOML_ERR_ARGUMENT,
          "configuration 60");
    FAILS(pautoml_sampler_observe(sampler, CONFIGS, 1, 1, &err), PAUTOML_ERR_ARGUMENT,
          "configuration 60");
    FAILS(pautoml_sampler_observe(sampler, 0, 1, -1, &err), PAUTOML_ERR_ARGUMENT, "seconds");
    FAILS(pautoml_sampler_observe_ensemble(sampler, 1, &err), PAUTOML_ERR_STATE, "round");
    FAILS(pautoml_sampler_next(sampler, NULL, &err), PAUTOML_ERR_ARGUMENT, "config");
    ck_assert_double_nan(pautoml_sampler_loss(sampler, CONFIGS));
    ck_assert_ptr_null(pautoml_sampler_features(sampler));
    pautoml_sampler_free(sampler);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_unchecked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, learning_beats_a_fixed_order_which_beats_chance);
    tcase_add_loop_test(tests, each_allowed_configuration_is_offered_once_with_several_pending, 0,
                        POLICIES);
    tcase_add_loop_test(tests, a_count_budget_is_kept_and_can_be_raised, 0, POLICIES);
    tcase_add_loop_test(tests, a_time_budget_is_filled_but_not_passed, 0, POLICIES);
    tcase_add_loop_test(tests, of_two_equal_configurations_the_cheap_one_runs_first, 0,
                        PAUTOML_POLICY_QR);
    tcase_add_loop_test(tests, a_matrix_without_seconds_learns_them_as_it_goes, 0, POLICIES);
    tcase_add_loop_test(tests, predictions_approach_the_row, 0, PAUTOML_POLICY_PORTFOLIO);
    tcase_add_loop_test(tests, a_matrix_of_equal_cells_still_gives_every_configuration, 0,
                        POLICIES);
    tcase_add_test(tests, bad_arguments_are_named);
}
