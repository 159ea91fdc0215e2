/* The tree learners against answers that are worked out another way. */
#include "world.h"

#define EVERY_ROW " boost.rows=1 boost.noise=0 boost.min_leaf=1 boost.bins=256"

enum {
    ROWS = 2000,
    TRAINING = 1500,
    LEVELS = 12
};

static const char *const STUMPS[] = {
    "model=tree tree.depth=1 tree.min_leaf=1",
    "model=boost boost.depth=1 boost.rate=0.5 boost.l2=0.01" EVERY_ROW,
    "model=boost boost.depth=1 boost.growth=oblivious boost.rate=0.5 boost.l2=0.01" EVERY_ROW};

static double values[ROWS];
static double targets[ROWS];
static double weights[ROWS];

static double *predict_with(const pautoml_table *table, size_t classes, const char *config)
{
    pautoml_task *task = task_with_one_fold(targets, ROWS, classes, TRAINING);
    OK(pautoml_task_set_weights(task, weights, ROWS, &err));
    double *predictions = raw_predictions(table, task, config);
    pautoml_task_free(task);
    return predictions;
}

static void set_up(void)
{
    struct pa_random random = {3};
    for (size_t row = 0; row < ROWS; row++) {
        values[row] = (double)pa_random_below(&random, LEVELS);
        weights[row] = 1 + (double)pa_random_below(&random, 4);
        targets[row] = sin(values[row] / 3) + pa_random_normal(&random);
    }
}

/* The weighted mean of the training targets whose values are from `low` to `high`. */
static double mean_between(double low, double high, double *weight)
{
    double sum = 0;
    *weight = 0;
    for (size_t row = 0; row < TRAINING; row++) {
        const double counted = values[row] >= low && values[row] <= high ? weights[row] : 0;
        *weight += counted;
        sum += counted * targets[row];
    }
    return sum / *weight;
}

START_TEST(a_stump_is_the_best_of_every_threshold)
{
    double best[3] = {0}; /* The last value that goes left, and the two means. */
    double most = 0;
    for (int last = 0; last + 1 < LEVELS; last++) {
        double a = 0;
        double b = 0;
        const double left = mean_between(0, last, &a);
        const double right = mean_between(last + 1, LEVELS, &b);
        if (a * left * left + b * right * right > most) {
            most = a * left * left + b * right * right;
            memcpy(best, (double[]){last, left, right}, sizeof best);
        }
    }
    pautoml_table *table = table_of_numbers(values, ROWS, 1);
    double *predictions = predict_with(table, 0, STUMPS[0]);
    for (size_t row = TRAINING; row < ROWS; row++) {
        ck_assert_double_eq_tol(predictions[row - TRAINING], best[1 + (values[row] > best[0])],
                                1e-4);
    }
    free(predictions);
    pautoml_table_free(table);
}
END_TEST

START_TEST(a_full_tree_gives_each_value_its_class_shares)
{
    const size_t classes = (size_t[]){2, 3, 11}[_i];
    for (size_t row = 0; row < ROWS; row++) {
        targets[row] = (double)((size_t)(10 * fabs(targets[row])) % classes);
    }
    pautoml_table *table = table_of_numbers(values, ROWS, 1);
    double *predictions = predict_with(table, classes, "model=tree tree.depth=32 tree.min_leaf=1");
    for (size_t row = TRAINING; row < TRAINING + 50; row++) {
        double total = 0;
        double of_class = 0;
        for (size_t other = 0; other < TRAINING; other++) {
            const double weight = values[other] == values[row] ? weights[other] : 0;
            total += weight;
            of_class += targets[other] == 1 ? weight : 0;
        }
        ck_assert_double_eq_tol(predictions[(row - TRAINING) * classes + 1], of_class / total,
                                5e-3);
    }
    free(predictions);
    pautoml_table_free(table);
}
END_TEST

/* With two values, each round closes the same share of the gap: after n, 1 - (1 - rate)^n of it. */
START_TEST(boosting_takes_newton_steps_of_its_rate)
{
    static const char *const configs[] = {
        "model=boost boost.rate=0.1 boost.rounds=16 boost.l2=0.01" EVERY_ROW,
        "model=boost boost.growth=oblivious boost.rate=0.1 boost.rounds=16 boost.l2=0.01" EVERY_ROW,
        "model=xgboost xgboost.rate=0.1 xgboost.rounds=16 xgboost.l2=0.01 xgboost.rows=1"};
    for (size_t row = 0; row < ROWS; row++) {
        targets[row] = values[row] = values[row] > 3;
    }
    double weight = 0;
    const double mean = mean_between(0, 1, &weight);
    pautoml_table *table = table_of_numbers(values, ROWS, 1);
    double *predictions = predict_with(table, 0, configs[_i]);
    for (size_t row = TRAINING; row < ROWS; row++) {
        const double expected = targets[row] + (mean - targets[row]) * pow(0.9, 16);
        ck_assert_double_eq_tol(predictions[row - TRAINING], expected, 5e-4);
    }
    free(predictions);
    pautoml_table_free(table);
}
END_TEST

static void expect_exact_fit(const pautoml_table *table, const char *config)
{
    double *predictions = predict_with(table, 0, config);
    for (size_t row = TRAINING; row < ROWS; row++) {
        ck_assert_double_eq_tol(predictions[row - TRAINING], targets[row], 2e-3);
    }
    free(predictions);
}

/* Missing values belong with the low values, with the high ones, or with neither. */
START_TEST(one_split_sends_missing_values_where_they_belong)
{
    for (size_t row = 0; row < ROWS; row++) {
        const bool missing = row % 4 == 0;
        targets[row] = _i / 3 == 2 ? missing : (missing ? _i / 3 == 1 : values[row] > 5);
        values[row] = missing ? NAN : values[row];
    }
    pautoml_table *table = table_of_numbers(values, ROWS, 1);
    expect_exact_fit(table, STUMPS[_i % 3]);
    pautoml_table_free(table);
}
END_TEST

START_TEST(one_split_takes_one_category_from_the_rest)
{
    int32_t codes[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        codes[row] = (int32_t)values[row];
        targets[row] = codes[row] == 5;
    }
    pautoml_table *table = NULL;
    OK(pautoml_table_create(&table, ROWS, &err));
    add_category_column(table, "kind", codes);
    expect_exact_fit(table, STUMPS[_i]);
    pautoml_table_free(table);
}
END_TEST

START_TEST(a_missing_value_that_training_lacked_goes_with_most_rows)
{
    for (size_t row = 0; row < ROWS; row++) {
        const bool missing = row >= TRAINING && row % 4 == 0;
        targets[row] = missing || (_i < 3 ? values[row] > 2 : values[row] < 9);
        values[row] = missing ? NAN : values[row];
    }
    pautoml_table *table = table_of_numbers(values, ROWS, 1);
    expect_exact_fit(table, STUMPS[_i % 3]);
    pautoml_table_free(table);
}
END_TEST

/* Each class has its own value, so a projection of the classes must not lose any. */
START_TEST(boosting_tells_many_classes_apart)
{
    enum {
        CLASSES = 40
    };
    for (size_t row = 0; row < ROWS; row++) {
        targets[row] = values[row] = (double)(row % CLASSES);
    }
    pautoml_table *table = table_of_numbers(values, ROWS, 1);
    double *predictions = predict_with(table, CLASSES, "model=boost boost.rounds=100");
    for (size_t row = TRAINING; row < ROWS; row++) {
        ck_assert_double_gt(predictions[(row - TRAINING) * CLASSES + row % CLASSES], 0.9);
    }
    free(predictions);
    pautoml_table_free(table);
}
END_TEST

START_TEST(boosting_on_noise_stays_near_the_mean)
{
    double *noise = normal_numbers((size_t)ROWS * 5, 9);
    pautoml_table *table = table_of_numbers(noise, ROWS, 5);
    double *predictions = predict_with(table, 0, "model=boost boost.min_leaf=1");
    double weight = 0;
    const double mean = mean_between(0, LEVELS, &weight);
    double squares = 0;
    for (size_t i = 0; i < ROWS - TRAINING; i++) {
        squares += pow(predictions[i] - mean, 2);
    }
    ck_assert_double_lt(sqrt(squares / (ROWS - TRAINING)), 0.1);
    free(predictions);
    pautoml_table_free(table);
    free(noise);
}
END_TEST

/* A table of several bands of features, and one of more rows than a tree takes. */
START_TEST(boosting_finds_a_column_of_a_large_table)
{
    const size_t rows = _i == 0 ? 1000 : 60000;
    const size_t columns = _i == 0 ? 150 : 2;
    double *x = normal_numbers(rows * columns, 4);
    double *labels = PA_NEW(double, rows);
    for (size_t row = 0; row < rows; row++) {
        labels[row] = x[(row + 1) * columns - 1] > 0.3;
    }
    pautoml_table *table = table_of_numbers(x, rows, columns);
    pautoml_task *task = task_with_one_fold(labels, rows, 2, rows * 9 / 10);
    ck_assert_double_lt(loss_of_config(table, task, "model=boost boost.rate=0.3 boost.rounds=30"),
                        0.1);
    pautoml_task_free(task);
    pautoml_table_free(table);
    free(labels);
    free(x);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, a_stump_is_the_best_of_every_threshold);
    tcase_add_loop_test(tests, a_full_tree_gives_each_value_its_class_shares, 0, 3);
    tcase_add_loop_test(tests, boosting_takes_newton_steps_of_its_rate, 0, 3);
    tcase_add_loop_test(tests, one_split_sends_missing_values_where_they_belong, 0, 9);
    tcase_add_loop_test(tests, one_split_takes_one_category_from_the_rest, 0, 3);
    tcase_add_loop_test(tests, a_missing_value_that_training_lacked_goes_with_most_rows, 0, 6);
    tcase_add_test(tests, boosting_tells_many_classes_apart);
    tcase_add_test(tests, boosting_on_noise_stays_near_the_mean);
    tcase_add_loop_test(tests, boosting_finds_a_column_of_a_large_table, 0, 2);
}
