#include "fixtures.h"

#include <math.h>
#include <stdio.h>

static const char *const NAMES[] = {"quality", "price"};
static const pautoml_direction DIRECTIONS[] = {PAUTOML_HIGHER_IS_BETTER, PAUTOML_LOWER_IS_BETTER};

static double decisions[MAX_ROWS];

START_TEST(metrics_and_confusion_agree_with_the_predictions)
{
    const size_t classes = (size_t)_i;
    struct world *world = classes_world(600, classes, 0.15, 2);
    pautoml_segments *segments = default_segments(world);
    ck_assert_uint_gt(pautoml_segments_count(segments), 40);
    for (size_t segment = 0; segment < pautoml_segments_count(segments); segment++) {
        double counted[MAX_CLASSES * MAX_CLASSES] = {0};
        double confusion[MAX_CLASSES * MAX_CLASSES];
        double right = 0;
        OK(pautoml_segments_predictions(segments, segment, decisions, 600, &err));
        OK(pautoml_segments_confusion(segments, segment, confusion, classes * classes, &err));
        for (size_t row = 0; row < 600; row++) {
            counted[(size_t)world->labels[row] * classes + (size_t)decisions[row]]++;
            right += decisions[row] == world->labels[row];
        }
        for (size_t cell = 0; cell < classes * classes; cell++) {
            ck_assert_double_eq_tol(confusion[cell], counted[cell], 1e-9);
        }
        ck_assert_double_eq_tol(value_of(segments, segment, "accuracy"), right / 600, 1e-12);
        ck_assert_double_eq_tol(
            value_of(segments, segment, classes > 2 ? "recall:fraud" : "recall"),
            counted[classes + 1] / 90, 1e-12);
    }
    pautoml_segments_free(segments);
    free_world(world);
}
END_TEST

START_TEST(a_segments_rule_gives_its_predictions)
{
    struct world *world =
        _i > 0 ? classes_world(300, (size_t)_i + 1, 0.2, 2) : regression_world(300, 1);
    const size_t outputs = pautoml_task_output_count(world->task);
    pautoml_segments *segments = NULL;
    pautoml_objective *objective = NULL;
    pautoml_solution *solution = NULL;
    static double members[MODELS * 300 * MAX_CLASSES];
    static double forecast[300 * MAX_CLASSES];
    OK(pautoml_objective_create(&objective, _i > 0 ? "log_loss" : "rmse", &err));
    OK(pautoml_pool_solve(&solution, world->pool, objective, &err));
    const size_t count = pautoml_solution_member_count(solution);
    for (size_t m = 0; m < count; m++) {
        memcpy(members + m * 300 * outputs,
               world->predictions[pautoml_solution_member(solution, m)->config[0] - 'a'],
               300 * outputs * sizeof(double));
    }
    OK(pautoml_solution_predict(solution, members, count * 300 * outputs, 300, forecast, NULL,
                                &err));
    segments = default_segments(world);
    double rule[MAX_CLASSES];
    for (size_t segment = 2; segment < pautoml_segments_count(segments); segment += 9) {
        double results[300];
        OK(pautoml_segments_rule(segments, segment, rule, _i > 0 ? outputs : 2, &err));
        OK(pautoml_segments_predictions(segments, segment, results, 300, &err));
        for (size_t row = 0; row < 300 && _i == 0; row++) {
            ck_assert_double_eq_tol(results[row], forecast[row] * rule[0] + rule[1], 1e-4);
        }
        for (size_t cell = 0; cell < 300 * outputs && _i > 0; cell++) {
            const size_t decided = (size_t)results[cell / outputs];
            ck_assert_double_ge(forecast[cell - cell % outputs + decided] * rule[decided],
                                0.9999 * forecast[cell] * rule[cell % outputs]);
        }
    }
    FAILS(pautoml_segments_rule(segments, 0, rule, 1, &err), PAUTOML_ERR_ARGUMENT, "room for 1");
    pautoml_solution_free(solution);
    pautoml_objective_free(objective);
    pautoml_segments_free(segments);
    free_world(world);
}
END_TEST

START_TEST(paper_mode_has_one_segment_a_model_and_the_nine_metrics)
{
    struct world *world = classes_world(500, 2, 0.2, 2);
    pautoml_segments *segments = NULL;
    OK(pautoml_segments_create(&segments, world->pool, PAUTOML_PREFERENCE_PAPER, NULL, 0, &err));
    ck_assert_uint_eq(pautoml_segments_count(segments), MODELS);
    ck_assert_uint_eq(pautoml_segments_metric_count(segments), 9);
    for (size_t model = 0; model < MODELS; model++) {
        double loss = 0;
        for (size_t row = 0; row < 500; row++) {
            loss -= log(world->predictions[model][2 * row + (size_t)world->labels[row]]) / 500;
        }
        ck_assert_double_eq_tol(value_of(segments, model, "log_loss"), loss, 1e-5);
    }
    pautoml_segments_free(segments);
    free_world(world);
}
END_TEST

START_TEST(random_pairs_are_distinct_and_end_when_all_are_drawn)
{
    const size_t count = (size_t)_i;
    const double values[2 * 12] = {0};
    size_t pairs[2 * 100];
    size_t drawn = 0;
    int seen[12][12] = {0};
    pautoml_segments *segments = NULL;
    OK(pautoml_segments_from_values(&segments, NAMES, DIRECTIONS, 2, values, count, &err));
    OK(pautoml_segments_random_pairs(segments, 7, pairs, 100, &drawn, &err));
    ck_assert_uint_eq(drawn, count * (count - 1) / 2);
    for (size_t i = 0; i < drawn; i++) {
        const size_t left = pairs[2 * i];
        const size_t right = pairs[2 * i + 1];
        ck_assert(left != right && left < count && right < count);
        ck_assert_int_eq(seen[left][right]++ + seen[right][left], 0);
    }
    pautoml_segments_free(segments);
}
END_TEST

START_TEST(a_curve_trades_one_error_for_the_other_and_keeps_its_segment)
{
    struct world *world = classes_world(600, (size_t)_i, 0.15, 2);
    pautoml_segments *segments = default_segments(world);
    for (size_t segment = 0; segment < pautoml_segments_count(segments); segment += 7) {
        size_t axes[2];
        size_t points[6];
        size_t count = 0;
        OK(pautoml_segments_curve(segments, segment, axes, points, 6, &count, &err));
        CONTAINS(pautoml_segments_metric_name(segments, axes[0]), "false_alarms");
        CONTAINS(pautoml_segments_metric_name(segments, axes[1]), "missed");
        ck_assert_uint_eq(count, 6);
        size_t found = 0;
        for (size_t i = 0; i < count; i++) {
            found += points[i] == segment;
            ck_assert_double_ge(pautoml_segments_values(segments, points[i])[axes[0]],
                                pautoml_segments_values(segments, points[i - (i > 0)])[axes[0]]);
        }
        ck_assert_uint_eq(found, 1);
        ck_assert_double_gt(pautoml_segments_values(segments, points[0])[axes[1]],
                            pautoml_segments_values(segments, points[5])[axes[1]]);
    }
    pautoml_segments_free(segments);
    free_world(world);
}
END_TEST

START_TEST(residuals_are_binned_on_shared_edges)
{
    struct world *world = regression_world(500, 20);
    pautoml_segments *segments = default_segments(world);
    double first_edges[9];
    double edges[9];
    double shares[8];
    OK(pautoml_segments_residuals(segments, 0, first_edges, shares, 8, &err));
    OK(pautoml_segments_residuals(segments, 9, edges, shares, 8, &err));
    ck_assert_mem_eq(edges, first_edges, sizeof edges);
    OK(pautoml_segments_predictions(segments, 9, decisions, 500, &err));
    for (size_t bin = 0; bin < 8; bin++) {
        double inside = 0;
        for (size_t row = 0; row < 500; row++) {
            const double residual = decisions[row] - world->targets[row];
            inside +=
                (bin == 0 || residual >= edges[bin]) && (bin == 7 || residual < edges[bin + 1]);
        }
        ck_assert_double_eq_tol(shares[bin], inside / 500, 1e-12);
    }
    FAILS(pautoml_segments_confusion(segments, 0, shares, 4, &err), PAUTOML_ERR_ARGUMENT,
          "residuals");
    pautoml_segments_free(segments);
    free_world(world);
}
END_TEST

START_TEST(differing_rows_speak_equally_for_both_sides)
{
    static double others[MAX_ROWS];
    struct world *world = classes_world(1000, 2, 0.2, 1.5);
    pautoml_segments *segments = default_segments(world);
    size_t positions[6];
    size_t count = 0;
    OK(pautoml_segments_differing_rows(segments, 0, 20, positions, 6, &count, &err));
    OK(pautoml_segments_predictions(segments, 0, decisions, 1000, &err));
    OK(pautoml_segments_predictions(segments, 20, others, 1000, &err));
    ck_assert_uint_eq(count, 6);
    size_t left_is_right = 0;
    for (size_t i = 0; i < count; i++) {
        ck_assert_double_ne(decisions[positions[i]], others[positions[i]]);
        left_is_right += decisions[positions[i]] == world->labels[positions[i]];
    }
    ck_assert_uint_eq(left_is_right, 3);
    OK(pautoml_segments_differing_rows(segments, 5, 5, positions, 6, &count, &err));
    ck_assert_uint_eq(count, 0);
    pautoml_segments_free(segments);
    free_world(world);
}
END_TEST

START_TEST(words_are_restated_at_the_real_class_shares)
{
    struct world *world = classes_world(1000, 2, 0.4, 2);
    OK(pautoml_task_set_positive_class(world->task, 1, &err));
    OK(pautoml_task_set_class_shares(world->task, (const double[]){0.99, 0.01}, 2, &err));
    refill_pool(world);
    pautoml_segments *segments = default_segments(world);
    OK(pautoml_segments_predictions(segments, 0, decisions, 1000, &err));
    double missed = 0;
    double alarms = 0;
    for (size_t row = 0; row < 1000; row++) {
        missed += world->labels[row] > decisions[row];
        alarms += world->labels[row] < decisions[row];
    }
    char wanted[100];
    snprintf(wanted, sizeof wanted,
             "per 10,000 rows, misses %.0f of 100 \"fraud\", raises %.0f false",
             round(missed / 400 * 100), round(alarms / 600 * 9900));
    pautoml_buffer *words = NULL;
    OK(pautoml_segments_describe(&words, segments, 0, &err));
    const char *text = text_of(words);
    CONTAINS(text, wanted);
    pautoml_segments_free(segments);
    free_world(world);
}
END_TEST

START_TEST(bad_values_are_refused_by_name)
{
    const double values[] = {1, 2, 3, NAN};
    const char *const twice[] = {"price", "price"};
    double out[4];
    pautoml_segments *segments = NULL;
    FAILS(pautoml_segments_from_values(&segments, NAMES, DIRECTIONS, 2, values, 2, &err),
          PAUTOML_ERR_ARGUMENT, "segment 1 has no finite \"price\"");
    FAILS(pautoml_segments_from_values(&segments, twice, DIRECTIONS, 2, values, 1, &err),
          PAUTOML_ERR_ARGUMENT, "two metrics are named \"price\"");
    FAILS(pautoml_segments_from_values(&segments, NAMES, DIRECTIONS, 65, values, 1, &err),
          PAUTOML_ERR_TOO_LARGE, "64");
    FAILS(pautoml_segments_from_values(&segments, NAMES, NULL, 2, values, 1, &err),
          PAUTOML_ERR_ARGUMENT, "directions");
    OK(pautoml_segments_from_values(&segments, NAMES, DIRECTIONS, 2, values, 1, &err));
    FAILS(pautoml_segments_confusion(segments, 0, out, 4, &err), PAUTOML_ERR_STATE, "only metric");
    FAILS(pautoml_segments_predictions(segments, 1, out, 4, &err), PAUTOML_ERR_ARGUMENT,
          "segment 1");
    ck_assert_ptr_null(pautoml_segments_values(segments, 1));
    ck_assert_ptr_null(pautoml_segments_metric_name(NULL, 0));
    pautoml_segments_free(segments);
}
END_TEST

START_TEST(a_pool_needs_models_and_known_metrics)
{
    struct world *world = classes_world(100, 2, 0.3, 2);
    const char *const extra[] = {"latency", "charm"};
    pautoml_pool *pool = NULL;
    pautoml_segments *segments = NULL;
    OK(pautoml_pool_create(&pool, world->task, NULL, 100, &err));
    FAILS(pautoml_segments_create(&segments, pool, PAUTOML_PREFERENCE_DEFAULT, NULL, 0, &err),
          PAUTOML_ERR_NO_MODEL, "empty");
    OK(pautoml_pool_add(pool, "untimed", world->predictions[0], 200, NAN, NAN, &err));
    FAILS(pautoml_segments_create(&segments, pool, PAUTOML_PREFERENCE_DEFAULT, extra, 1, &err),
          PAUTOML_ERR_DATA, "\"latency\" is unknown");
    FAILS(pautoml_segments_create(&segments, pool, PAUTOML_PREFERENCE_DEFAULT, extra, 2, &err),
          PAUTOML_ERR_ARGUMENT, "charm");
    FAILS(pautoml_segments_create(&segments, pool, 7, NULL, 0, &err), PAUTOML_ERR_ARGUMENT,
          "mode 7");
    ck_assert_ptr_null(segments);
    pautoml_pool_free(pool);
    free_world(world);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, metrics_and_confusion_agree_with_the_predictions, 2, 4);
    tcase_add_loop_test(tests, a_segments_rule_gives_its_predictions, 0, 3);
    tcase_add_test(tests, paper_mode_has_one_segment_a_model_and_the_nine_metrics);
    tcase_add_loop_test(tests, random_pairs_are_distinct_and_end_when_all_are_drawn, 1, 13);
    tcase_add_loop_test(tests, a_curve_trades_one_error_for_the_other_and_keeps_its_segment, 2, 4);
    tcase_add_test(tests, residuals_are_binned_on_shared_edges);
    tcase_add_test(tests, differing_rows_speak_equally_for_both_sides);
    tcase_add_test(tests, words_are_restated_at_the_real_class_shares);
    tcase_add_test(tests, bad_values_are_refused_by_name);
    tcase_add_test(tests, a_pool_needs_models_and_known_metrics);
}
