#include "worlds.h"

struct accuracy {
    double error;     /* Root mean square, in each row's unit. */
    double deviation; /* The same of the claimed deviations. */
    double covered;   /* The share of cells within two claimed deviations. */
};

/* Of inference on new rows, from their first `known` cells. */
static struct accuracy infer_rows(const struct world *world, const pautoml_lowrank *lowrank,
                                  size_t known)
{
    enum {
        ROWS = 50
    };
    struct accuracy sum = {0};
    for (size_t dataset = NEW; dataset < NEW + ROWS; dataset++) {
        double observed[CONFIGS];
        double mean[CONFIGS];
        double deviation[CONFIGS];
        for (size_t j = 0; j < CONFIGS; j++) {
            observed[j] = j < known ? world_loss(world, dataset, j) : NAN;
        }
        OK(pautoml_lowrank_infer(lowrank, observed, CONFIGS, mean, deviation, &err));
        ck_assert(known == 0 || (mean[0] == observed[0] && deviation[0] == 0));
        for (size_t j = known; j < CONFIGS; j++) {
            const double miss = mean[j] - world_loss(world, dataset, j);
            sum.error += pow(miss / world_unit(world, dataset), 2);
            sum.deviation += pow(deviation[j] / world_unit(world, dataset), 2);
            sum.covered += fabs(miss) < 2 * deviation[j];
        }
    }
    const double cells = ROWS * (double)(CONFIGS - known);
    return (struct accuracy){sqrt(sum.error / cells), sqrt(sum.deviation / cells),
                             sum.covered / cells};
}

/* Root mean square, in each row's unit, of X Y against the truth. */
static double reconstruction_error(const struct world *world, const pautoml_lowrank *lowrank,
                                   size_t datasets)
{
    double squares = 0;
    for (size_t i = 0; i < datasets; i++) {
        for (size_t j = 0; j < CONFIGS; j++) {
            double miss = world_loss(world, i, j);
            for (size_t k = 0; k < pautoml_lowrank_rank(lowrank); k++) {
                miss -= pautoml_lowrank_dataset_features(lowrank, i)[k] *
                        pautoml_lowrank_config_features(lowrank, j)[k];
            }
            squares += pow(miss / world_unit(world, i), 2);
        }
    }
    return sqrt(squares / (double)(datasets * CONFIGS));
}

START_TEST(features_multiply_back_to_the_matrix)
{
    const struct world world = {.rank = 4, .decades = _i % 2 ? 8 : 0};
    const size_t datasets = _i < 2 ? 20 : 90;
    pautoml_lowrank *lowrank = world_model(&world, datasets, 4);
    ck_assert_double_lt(reconstruction_error(&world, lowrank, datasets), 1e-9);
    pautoml_lowrank_free(lowrank);
}
END_TEST

START_TEST(a_lower_rank_is_a_prefix_of_a_higher)
{
    const struct world world = {.rank = 6, .noise = 0.01, .missing = _i ? 0.4 : 0};
    pautoml_lowrank *low = world_model(&world, 50, 3);
    pautoml_lowrank *high = world_model(&world, 50, _i ? 10 : 30);
    for (size_t i = 0; i < 50; i++) {
        for (size_t k = 0; k < 3; k++) {
            ck_assert_double_eq_tol(pautoml_lowrank_dataset_features(low, i)[k],
                                    pautoml_lowrank_dataset_features(high, i)[k], 1e-9);
            ck_assert_double_eq_tol(pautoml_lowrank_config_features(low, i)[k],
                                    pautoml_lowrank_config_features(high, i)[k], 1e-9);
        }
    }
    pautoml_lowrank_free(low);
    pautoml_lowrank_free(high);
}
END_TEST

START_TEST(cross_validation_finds_the_rank)
{
    const size_t ranks[] = {1, 3, 7};
    const struct world world = {.rank = ranks[_i % 3], .noise = 0.004, .missing = _i < 3 ? 0 : 0.5};
    pautoml_lowrank *lowrank = world_model(&world, 100, 0);
    ck_assert_uint_eq(pautoml_lowrank_rank(lowrank), world.rank);
    pautoml_lowrank_free(lowrank);
}
END_TEST

START_TEST(as_many_cells_as_the_rank_give_the_whole_row)
{
    const struct world world = {.rank = 4};
    pautoml_lowrank *lowrank = world_model(&world, 50, 4);
    ck_assert_double_gt(infer_rows(&world, lowrank, 3).error, 1e-3);
    ck_assert_double_lt(infer_rows(&world, lowrank, 4).error, 1e-5);
    pautoml_lowrank_free(lowrank);
}
END_TEST

START_TEST(uncertainty_is_calibrated_and_shrinks_with_evidence)
{
    const struct world world = {.rank = 5, .noise = 0.005};
    pautoml_lowrank *lowrank = world_model(&world, 150, _i ? PAUTOML_RANK_QUICK : 5);
    double before = INFINITY;
    for (size_t known = 0; known < 30; known = 2 * known + 1) {
        const struct accuracy accuracy = infer_rows(&world, lowrank, known);
        ck_assert_double_lt(accuracy.deviation, before);
        ck_assert_double_eq_tol(accuracy.deviation / accuracy.error, 1, 0.25);
        ck_assert_double_gt(accuracy.covered, 0.88);
        before = accuracy.deviation;
    }
    ck_assert_double_lt(before, 1.5 * world.noise);
    pautoml_lowrank_free(lowrank);
}
END_TEST

START_TEST(nine_cells_in_ten_may_be_missing)
{
    /* A row's mean alone would miss a cell by 0.024. */
    const struct world world = {.rank = 3, .noise = 0.002, .missing = 0.9};
    pautoml_lowrank *lowrank = world_model(&world, 400, _i ? PAUTOML_RANK_QUICK : 0);
    ck_assert_double_lt(reconstruction_error(&world, lowrank, 400), 0.013);
    ck_assert_double_lt(infer_rows(&world, lowrank, 8).error, 0.006);
    ck_assert_double_lt(world_regret(&world, lowrank, PAUTOML_POLICY_DEFAULT, 6), 0.03);
    pautoml_lowrank_free(lowrank);
}
END_TEST

START_TEST(rows_may_be_on_different_scales)
{
    const struct world world = {.rank = 4, .noise = 0.002, .missing = 0.3, .decades = 8};
    pautoml_lowrank *lowrank = world_model(&world, 100, 0);
    ck_assert_uint_eq(pautoml_lowrank_rank(lowrank), 4);
    ck_assert_double_lt(infer_rows(&world, lowrank, 10).error, 0.005);
    ck_assert_double_lt(world_regret(&world, lowrank, PAUTOML_POLICY_DEFAULT, 8), 0.03);
    pautoml_lowrank_free(lowrank);
}
END_TEST

START_TEST(a_diverged_cell_spoils_nothing)
{
    const double diverged[] = {1e16, INFINITY, 1e300};
    const struct world world = {.rank = 4, .noise = 0.002};
    pautoml_matrix *matrix = world_matrix(&world, 60);
    OK(pautoml_matrix_set_cell(matrix, 7, 3, PAUTOML_CELL_MEASURED, &diverged[_i], 1, NAN, &err));
    pautoml_lowrank *lowrank = fit(matrix, 0);
    ck_assert_uint_eq(pautoml_lowrank_rank(lowrank), 4);
    ck_assert_double_lt(infer_rows(&world, lowrank, 10).error, 0.004);
    ck_assert_double_lt(world_regret(&world, lowrank, PAUTOML_POLICY_DEFAULT, 8), 0.03);

    double row[CONFIGS];
    for (size_t j = 0; j < CONFIGS; j++) {
        row[j] = j < 10 ? world_loss(&world, NEW, j) : NAN;
    }
    row[4] = diverged[_i];
    OK(pautoml_lowrank_infer(lowrank, row, CONFIGS, row, NULL, &err));
    ck_assert_double_eq_tol(row[30], world_loss(&world, NEW, 30), 0.01);
    pautoml_lowrank_free(lowrank);
    pautoml_matrix_free(matrix);
}
END_TEST

START_TEST(a_failure_counts_as_poor_and_a_time_out_as_slow)
{
    const struct world world = {.rank = 4, .timed = true};
    pautoml_matrix *matrix = world_matrix(&world, 60);
    const double limit = world_seconds((struct shape){3000, 30}, 1);
    for (size_t i = 0; i < 60; i++) {
        OK(pautoml_matrix_set_cell(matrix, i, 0, PAUTOML_CELL_FAILED, NULL, 0, 1e-4, &err));
        if (world_seconds(world_shape(i), 1) > limit) {
            OK(pautoml_matrix_set_cell(matrix, i, 1, PAUTOML_CELL_TIMED_OUT, NULL, 0, limit, &err));
        }
    }
    pautoml_lowrank *lowrank = fit(matrix, 8);
    double row[CONFIGS];
    for (size_t j = 0; j < CONFIGS; j++) {
        row[j] = j >= 50 ? world_loss(&world, NEW, j) : NAN;
    }
    OK(pautoml_lowrank_infer(lowrank, row, CONFIGS, row, NULL, &err));
    size_t worse = 0;
    for (size_t j = 0; j < CONFIGS; j++) {
        worse += row[j] > row[0];
    }
    ck_assert_uint_le(worse, 3);
    ck_assert_double_eq_tol(row[1], world_loss(&world, NEW, 1), 0.005);

    const struct shape large = {30000, 30};
    OK(pautoml_lowrank_predict_seconds(lowrank, large.rows, large.features, 2, NULL, CONFIGS, row,
                                       &err));
    ck_assert_double_gt(row[0], 1);
    ck_assert_double_eq_tol(log(row[1] / world_seconds(large, 1)), 0, log(2));
    pautoml_lowrank_free(lowrank);
    pautoml_matrix_free(matrix);
}
END_TEST

START_TEST(three_rows_or_one_are_enough)
{
    const struct world world = {.rank = 2, .noise = 0.001, .timed = true};
    const size_t datasets = _i ? 1 : 3;
    pautoml_lowrank *lowrank = world_model(&world, datasets, 0);
    ck_assert_uint_le(pautoml_lowrank_rank(lowrank), datasets);
    const struct accuracy accuracy = infer_rows(&world, lowrank, 10);
    ck_assert_double_lt(accuracy.error, _i ? 0.05 : 0.01);
    ck_assert_double_gt(accuracy.covered, 0.7);
    for (pautoml_policy policy = PAUTOML_POLICY_OBOE; policy <= PAUTOML_POLICY_QR; policy++) {
        ck_assert_double_lt(world_regret(&world, lowrank, policy, 10), _i ? 1 : 0.2);
    }
    /* These rows agree on an order that half of the new ones reverse. */
    ck_assert_double_lt(world_regret(&world, lowrank, PAUTOML_POLICY_DEFAULT, 10),
                        0.6 * world_regret(&world, lowrank, PAUTOML_POLICY_PORTFOLIO, 10));
    pautoml_lowrank_free(lowrank);
}
END_TEST

START_TEST(an_empty_row_and_an_empty_column_are_average)
{
    const struct world world = {.rank = 3};
    pautoml_matrix *matrix = world_matrix(&world, 30);
    OK(pautoml_matrix_add_dataset(matrix, "empty", 0, 0, 0, &err));
    OK(pautoml_matrix_add_config(matrix, "never run", &err));
    pautoml_lowrank *lowrank = fit(matrix, 3);
    ck_assert_double_eq_tol(pautoml_lowrank_dataset_features(lowrank, 30)[0] *
                                pautoml_lowrank_config_features(lowrank, CONFIGS)[0],
                            0.4, 0.03);
    pautoml_lowrank_free(lowrank);
    pautoml_matrix_free(matrix);
}
END_TEST

START_TEST(seconds_follow_the_shape_and_then_the_machine)
{
    const struct world world = {.rank = 2, .missing = 0.3, .timed = true};
    pautoml_lowrank *lowrank = world_model(&world, 100, 2);
    const struct shape shape = {8000, 50};
    double observed[CONFIGS];
    double seconds[CONFIGS];
    double corrected[CONFIGS];
    double huge[CONFIGS];
    for (size_t j = 0; j < CONFIGS; j++) {
        observed[j] = j < 2 ? 7 * world_seconds(shape, j) : NAN;
    }
    OK(pautoml_lowrank_predict_seconds(lowrank, shape.rows, shape.features, 2, NULL, CONFIGS,
                                       seconds, &err));
    OK(pautoml_lowrank_predict_seconds(lowrank, shape.rows, shape.features, 2, observed, CONFIGS,
                                       corrected, &err));
    OK(pautoml_lowrank_predict_seconds(lowrank, 8000000, shape.features, 2, NULL, CONFIGS, huge,
                                       &err));
    for (size_t j = 0; j < CONFIGS; j++) {
        ck_assert_double_eq_tol(seconds[j] / world_seconds(shape, j), 1, 0.05);
        ck_assert_double_eq_tol(corrected[j] / world_seconds(shape, j), 7, 0.5);
        ck_assert_double_gt(huge[j], 500 * seconds[j]);
    }
    pautoml_lowrank_free(lowrank);
}
END_TEST

START_TEST(bad_arguments_are_named)
{
    pautoml_matrix *matrix = world_matrix(&(struct world){.rank = 2}, 5);
    pautoml_lowrank *lowrank = NULL;
    double row[CONFIGS] = {0};
    FAILS(pautoml_lowrank_fit(&lowrank, NULL, 0, 0, &err), PAUTOML_ERR_ARGUMENT, "matrix");
    FAILS(pautoml_lowrank_fit(&lowrank, matrix, 1, 0, &err), PAUTOML_ERR_ARGUMENT, "layer 1");
    FAILS(pautoml_lowrank_fit(&lowrank, matrix, 0, 6, &err), PAUTOML_ERR_ARGUMENT, "at most 5");
    OK(pautoml_matrix_add_layer(matrix, "empty", &err));
    FAILS(pautoml_lowrank_fit(&lowrank, matrix, 1, 0, &err), PAUTOML_ERR_DATA, "\"empty\"");
    ck_assert_ptr_null(lowrank);
    lowrank = fit(matrix, 2);
    FAILS(pautoml_lowrank_infer(lowrank, row, 59, row, NULL, &err), PAUTOML_ERR_ARGUMENT,
          "60 configurations");
    FAILS(pautoml_lowrank_infer(lowrank, NULL, CONFIGS, row, NULL, &err), PAUTOML_ERR_ARGUMENT,
          "observed");
    FAILS(pautoml_lowrank_predict_seconds(lowrank, 9, 9, 2, NULL, CONFIGS, row, &err),
          PAUTOML_ERR_DATA, "no seconds");
    ck_assert_ptr_null(pautoml_lowrank_dataset_features(lowrank, 5));
    ck_assert_ptr_null(pautoml_lowrank_config_features(lowrank, CONFIGS));
    pautoml_lowrank_free(lowrank);
    pautoml_matrix_free(matrix);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, features_multiply_back_to_the_matrix, 0, 4);
    tcase_add_loop_test(tests, a_lower_rank_is_a_prefix_of_a_higher, 0, 2);
    tcase_add_loop_test(tests, cross_validation_finds_the_rank, 0, 6);
    tcase_add_test(tests, as_many_cells_as_the_rank_give_the_whole_row);
    tcase_add_loop_test(tests, uncertainty_is_calibrated_and_shrinks_with_evidence, 0, 2);
    tcase_add_loop_test(tests, nine_cells_in_ten_may_be_missing, 0, 2);
    tcase_add_test(tests, rows_may_be_on_different_scales);
    tcase_add_loop_test(tests, a_diverged_cell_spoils_nothing, 0, 3);
    tcase_add_test(tests, a_failure_counts_as_poor_and_a_time_out_as_slow);
    tcase_add_loop_test(tests, three_rows_or_one_are_enough, 0, 2);
    tcase_add_test(tests, an_empty_row_and_an_empty_column_are_average);
    tcase_add_test(tests, seconds_follow_the_shape_and_then_the_machine);
    tcase_add_test(tests, bad_arguments_are_named);
}
