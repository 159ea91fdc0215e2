#include "worlds.h"

#include <stdio.h>

static pautoml_replay *replay_of(const pautoml_matrix *matrix, size_t folds)
{
    pautoml_replay *replay = NULL;
    OK(pautoml_replay_create(&replay, matrix, 0, folds, 0, &err));
    return replay;
}

static double regret_after(const pautoml_replay *replay, pautoml_policy policy, size_t evaluations)
{
    double regret = NAN;
    OK(pautoml_replay_by_count(replay, policy, &evaluations, 1, &regret, &err));
    return regret;
}

/* Two datasets that disagree: what wins one comes last in the other. Each cell takes a second. */
static pautoml_matrix *opposites(void)
{
    const double losses[2][3] = {{0.1, 0.2, 0.5}, {0.9, 0.4, 0.3}};
    const char *const names[] = {"a", "b", "c"};
    pautoml_matrix *matrix = NULL;
    OK(pautoml_matrix_create(&matrix, &err));
    OK(pautoml_matrix_add_layer(matrix, "error", &err));
    for (size_t j = 0; j < 3; j++) {
        OK(pautoml_matrix_add_config(matrix, names[j], &err));
    }
    for (size_t i = 0; i < 2; i++) {
        OK(pautoml_matrix_add_dataset(matrix, names[i], 0, 0, 0, &err));
        OK(pautoml_matrix_set_losses(matrix, 0, i, losses[i], 3, &err));
        OK(pautoml_matrix_set_seconds(matrix, i, (double[]){1, 1, 1}, 3, &err));
    }
    return matrix;
}

START_TEST(a_dataset_is_never_played_by_a_model_that_saw_it)
{
    pautoml_matrix *matrix = opposites();
    pautoml_replay *replay = replay_of(matrix, 0);
    double regrets[3];
    OK(pautoml_replay_by_count(replay, PAUTOML_POLICY_PORTFOLIO, (size_t[]){2, 1, 99}, 3, regrets,
                               &err));
    ck_assert_double_eq_tol(regrets[0], 0.1, 1e-12);
    ck_assert_double_eq_tol(regrets[1], (0.4 + 0.6) / 2, 1e-12);
    ck_assert_double_eq(regrets[2], 0);
    OK(pautoml_replay_by_time(replay, PAUTOML_POLICY_PORTFOLIO, (double[]){0.1, 0.7, 1.1}, 3,
                              regrets, &err));
    ck_assert_double_eq_tol(regrets[0], (0.4 + 0.6) / 2, 1e-12);
    ck_assert_double_eq_tol(regrets[1], 0.1, 1e-12);
    ck_assert_double_eq(regrets[2], 0);
    OK(pautoml_replay_set_relative(replay, 1, &err));
    ck_assert_double_eq_tol(regret_after(replay, PAUTOML_POLICY_PORTFOLIO, 1), (4 + 6) / 2.0,
                            1e-12);
    pautoml_replay_free(replay);
    pautoml_matrix_free(matrix);
}
END_TEST

START_TEST(datasets_of_one_shape_share_a_fold)
{
    pautoml_matrix *matrix = world_matrix(&(struct world){.rank = 3}, 20);
    const double losses[CONFIGS] = {0};
    for (size_t i = 0; i < 20; i++) {
        char name[32];
        snprintf(name, sizeof name, "variant %zu", i);
        OK(pautoml_matrix_add_dataset(matrix, name, world_shape(i).rows, world_shape(i).features, 5,
                                      &err));
        OK(pautoml_matrix_set_losses(matrix, 0, 20 + i, losses, CONFIGS, &err));
    }
    OK(pautoml_matrix_add_dataset(matrix, "empty", 0, 0, 0, &err));
    pautoml_replay *replay = replay_of(matrix, 4);
    size_t sizes[4] = {0};
    for (size_t i = 0; i < 20; i++) {
        ck_assert_uint_lt(pautoml_replay_fold(replay, i), 4);
        ck_assert_uint_eq(pautoml_replay_fold(replay, i), pautoml_replay_fold(replay, 20 + i));
        ck_assert_uint_le(++sizes[pautoml_replay_fold(replay, i)], 5);
    }
    ck_assert_uint_eq(pautoml_replay_fold(replay, 40), PAUTOML_NOT_FOUND);
    pautoml_replay_free(replay);
    pautoml_matrix_free(matrix);
}
END_TEST

START_TEST(every_policy_plays_a_ragged_matrix)
{
    const struct world world = {.rank = 4, .noise = 0.002, .missing = 0.8, .timed = true};
    pautoml_matrix *matrix = world_matrix(&world, _i < POLICIES ? 30 : 3);
    OK(pautoml_matrix_set_cell(matrix, 0, 0, PAUTOML_CELL_MEASURED, (double[]){1e16}, 1, 1, &err));
    OK(pautoml_matrix_set_cell(matrix, 1, 1, PAUTOML_CELL_FAILED, NULL, 0, 1, &err));
    OK(pautoml_matrix_set_cell(matrix, 2, 2, PAUTOML_CELL_TIMED_OUT, NULL, 0, 9, &err));
    pautoml_replay *replay = replay_of(matrix, 3);
    const pautoml_policy policy = (pautoml_policy)(_i % POLICIES);
    const double first = regret_after(replay, policy, 1);
    ck_assert(first > 0 && first < 0.1);
    /* No row has this many cells, and a missing one costs no evaluation. */
    ck_assert_double_eq(regret_after(replay, policy, 25), 0);
    double regrets[2];
    OK(pautoml_replay_by_time(replay, policy, (double[]){0.01, 100}, 2, regrets, &err));
    ck_assert(regrets[0] > 0 && regrets[0] < 0.2);
    ck_assert_double_eq(regrets[1], 0);
    pautoml_replay_free(replay);
    pautoml_matrix_free(matrix);
}
END_TEST

START_TEST(the_designs_setting_reaches_the_policy)
{
    pautoml_matrix *matrix = world_matrix(&(struct world){.rank = 5}, 40);
    pautoml_replay *replay = replay_of(matrix, 4);
    OK(pautoml_replay_set_design(replay, 5, 0.9, &err));
    ck_assert_double_eq(regret_after(replay, PAUTOML_POLICY_OBOE, 6), 0);
    OK(pautoml_replay_set_design(replay, 2, 0.9, &err));
    ck_assert_double_gt(regret_after(replay, PAUTOML_POLICY_OBOE, 6), 0.001);
    pautoml_replay_free(replay);
    pautoml_matrix_free(matrix);
}
END_TEST

START_TEST(bad_arguments_are_named)
{
    const struct world world = {.rank = 2};
    pautoml_matrix *matrix = world_matrix(&world, 1);
    pautoml_replay *replay = NULL;
    double regret = 0;
    FAILS(pautoml_replay_create(&replay, matrix, 0, 0, 0, &err), PAUTOML_ERR_DATA,
          "at least 2 datasets");
    pautoml_matrix_free(matrix);
    matrix = world_matrix(&world, 4);
    FAILS(pautoml_replay_create(&replay, matrix, 0, 1, 0, &err), PAUTOML_ERR_ARGUMENT, "1 fold");
    FAILS(pautoml_replay_create(&replay, matrix, 3, 0, 0, &err), PAUTOML_ERR_ARGUMENT, "layer 3");
    replay = replay_of(matrix, 0);
    FAILS(pautoml_replay_by_count(replay, PAUTOML_POLICY_QR, (size_t[]){0}, 1, &regret, &err),
          PAUTOML_ERR_ARGUMENT, "0 evaluations");
    FAILS(pautoml_replay_by_count(replay, (pautoml_policy)9, (size_t[]){1}, 1, &regret, &err),
          PAUTOML_ERR_ARGUMENT, "not a policy");
    FAILS(pautoml_replay_by_time(replay, PAUTOML_POLICY_QR, (double[]){0.1}, 1, &regret, &err),
          PAUTOML_ERR_DATA, "no seconds");
    FAILS(pautoml_replay_by_time(replay, PAUTOML_POLICY_QR, (double[]){NAN}, 1, &regret, &err),
          PAUTOML_ERR_ARGUMENT, "share");
    OK(pautoml_matrix_add_config(matrix, "late", &err));
    FAILS(pautoml_replay_by_count(replay, PAUTOML_POLICY_QR, (size_t[]){1}, 1, &regret, &err),
          PAUTOML_ERR_ARGUMENT, "changed");
    pautoml_replay_free(replay);
    pautoml_matrix_free(matrix);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_dataset_is_never_played_by_a_model_that_saw_it);
    tcase_add_test(tests, datasets_of_one_shape_share_a_fold);
    tcase_add_loop_test(tests, every_policy_plays_a_ragged_matrix, 0, 2 * POLICIES);
    tcase_add_test(tests, the_designs_setting_reaches_the_policy);
    tcase_add_test(tests, bad_arguments_are_named);
}
