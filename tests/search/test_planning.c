/* Which configurations a search tries, on losses whose minimum is known. */
#include "testing.h"

#include <math.h>
#include <stdio.h>

enum {
    ROWS = 40,
    COLUMNS = 21,
    DATASETS = 30
};

/* NaN is a failure. */
typedef double (*loss_fn)(const pautoml_config *config);

static const pautoml_scale LINEAR = PAUTOML_SCALE_LINEAR;

static double number(const pautoml_config *config, const char *key)
{
    return pautoml_config_number(config, key, NAN);
}

static int has(const pautoml_config *config, const char *key, const char *value)
{
    const char *found = pautoml_config_value(config, key);
    return found != NULL && strcmp(found, value) == 0;
}

/* Takes `space`. */
static pautoml_search *search_of(pautoml_space *space, size_t trials, uint64_t seed)
{
    double targets[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        targets[row] = (double)row;
    }
    pautoml_task *task = NULL;
    pautoml_search *search = NULL;
    OK(pautoml_task_create_regression(&task, targets, ROWS, &err));
    OK(pautoml_task_set_holdout(task, 0.5, &err));
    OK(pautoml_task_set_feature_count(task, 5, &err));
    OK(pautoml_search_create(&search, task, space, &err));
    OK(pautoml_search_set_trial_budget(search, trials, &err));
    OK(pautoml_search_set_seed(search, seed, &err));
    pautoml_task_free(task);
    pautoml_space_free(space);
    return search;
}

static pautoml_job *ask(pautoml_search *search)
{
    pautoml_step step = PAUTOML_STEP_FINISHED;
    pautoml_job *job = NULL;
    OK(pautoml_search_ask(search, &step, &job, &err));
    return job;
}

static void tell(pautoml_search *search, pautoml_job *job, double loss)
{
    OK(pautoml_search_tell_values(search, job->id, &loss, 1, 1, &err));
}

/* Returns the best loss. */
static double drive(pautoml_search *search, loss_fn loss)
{
    for (pautoml_job *job = ask(search); job != NULL; job = ask(search)) {
        tell(search, job, loss(job->config));
    }
    return pautoml_search_progress(search)->best_loss;
}

static const pautoml_config *tried(const pautoml_search *search, size_t trial)
{
    return pautoml_search_trial(search, trial)->config;
}

static size_t count_with(const pautoml_search *search, const char *key, const char *value)
{
    size_t count = 0;
    for (size_t i = 0; i < pautoml_search_trial_count(search); i++) {
        count += has(tried(search, i), key, value);
    }
    return count;
}

static void expect_distinct(const pautoml_search *search)
{
    size_t repeats = 0;
    for (size_t i = 0; i < pautoml_search_trial_count(search); i++) {
        for (size_t j = 0; j < i; j++) {
            repeats += strcmp(pautoml_config_text(tried(search, i)),
                              pautoml_config_text(tried(search, j))) == 0;
        }
    }
    ck_assert_uint_eq(repeats, 0);
}

/* ---- With no matrix ---- */

static pautoml_space *plane(void)
{
    pautoml_space *space = NULL;
    OK(pautoml_space_create(&space, &err));
    OK(pautoml_space_add_algorithm(space, "model", "f", &err));
    OK(pautoml_space_add_real(space, "f.x", -5, 10, LINEAR, -5, &err));
    OK(pautoml_space_add_real(space, "f.y", 0, 15, LINEAR, 0, &err));
    return space;
}

/* Its minimum is 5 / (4 pi). */
static double branin(const pautoml_config *config)
{
    const double x = number(config, "f.x");
    const double valley =
        number(config, "f.y") - 5.1 / (4 * M_PI * M_PI) * x * x + 5 / M_PI * x - 6;
    return valley * valley + 10 * (1 - 1 / (8 * M_PI)) * cos(x) + 10;
}

START_TEST(it_nears_the_minimum_of_branins_function)
{
    /* Fifty random draws come this close about one time in twenty. */
    pautoml_search *search = search_of(plane(), 50, (uint64_t)_i);
    ck_assert_double_eq_tol(drive(search, branin), 5 / (4 * M_PI), 0.05);
    ck_assert_str_eq(pautoml_config_text(tried(search, 0)), "model=f f.x=-5 f.y=0");
    pautoml_search_free(search);
}
END_TEST

static pautoml_space *pipeline(void)
{
    static const char *const KERNELS[] = {"linear", "poly"};
    pautoml_space *space = NULL;
    OK(pautoml_space_create(&space, &err));
    OK(pautoml_space_add_algorithm(space, "scale", "none", &err));
    OK(pautoml_space_add_algorithm(space, "scale", "standard", &err));
    OK(pautoml_space_add_algorithm(space, "model", "tree", &err));
    OK(pautoml_space_add_algorithm(space, "model", "svm", &err));
    OK(pautoml_space_add_algorithm(space, "model", "broken", &err));
    OK(pautoml_space_add_integer(space, "tree.depth", 1, 30, LINEAR, 3, &err));
    OK(pautoml_space_add_real(space, "svm.c", 1e-4, 1e4, PAUTOML_SCALE_LOG, 1, &err));
    OK(pautoml_space_add_choice(space, "svm.kernel", KERNELS, 2, &err));
    OK(pautoml_space_add_integer(space, "svm.degree", 2, 6, LINEAR, 2, &err));
    OK(pautoml_space_add_real(space, "broken.x", 0, 1, LINEAR, 0, &err));
    OK(pautoml_space_add_condition(space, "svm.degree", "svm.kernel", "poly", &err));
    return space;
}

/* 0.1 for a scaled cubic kernel at c = 100. */
static double pipeline_loss(const pautoml_config *config)
{
    if (!has(config, "model", "svm")) {
        return 0.3 + 0.01 * fabs(number(config, "tree.depth") - 8);
    }
    const int is_poly = has(config, "svm.kernel", "poly");
    ck_assert_int_eq(pautoml_config_count(config), 4 + is_poly);
    return 0.1 + 0.1 * has(config, "scale", "none") +
           0.02 * pow(log10(number(config, "svm.c")) - 2, 2) +
           (is_poly ? 0.03 * fabs(number(config, "svm.degree") - 3) : 0.1);
}

START_TEST(it_finds_a_conditional_optimum_and_leaves_a_broken_algorithm)
{
    pautoml_search *search = search_of(pipeline(), 60, (uint64_t)_i);
    ck_assert_double_eq_tol(drive(search, pipeline_loss), 0.1, 0.005);
    ck_assert_uint_le(count_with(search, "model", "broken"), 6);
    expect_distinct(search);
    pautoml_search_free(search);
}
END_TEST

static double cliff(const pautoml_config *config)
{
    return number(config, "f.x") < 5 ? NAN : branin(config);
}

START_TEST(it_leaves_a_failing_region_that_it_starts_in)
{
    pautoml_search *search = search_of(plane(), 150, 0);
    ck_assert_double_eq_tol(drive(search, cliff), 5 / (4 * M_PI), 0.05);
    size_t failures = 0;
    for (size_t i = 0; i < 150; i++) {
        failures += pautoml_search_trial(search, i)->state == PAUTOML_TRIAL_FAILED;
    }
    ck_assert_uint_lt(failures, 40); /* Two thirds of the space fail. */
    pautoml_search_free(search);
}
END_TEST

static double flat(const pautoml_config *config)
{
    (void)config;
    return 1;
}

START_TEST(a_finite_space_is_tried_once_through)
{
    pautoml_space *space = NULL;
    OK(pautoml_space_create(&space, &err));
    OK(pautoml_space_add_algorithm(space, "model", "mean", &err));
    OK(pautoml_space_add_algorithm(space, "model", "knn", &err));
    OK(pautoml_space_add_integer(space, "knn.k", 1, 150, PAUTOML_SCALE_LOG, 5, &err));
    OK(pautoml_space_add_integer(space, "knn.p", 1, 2, LINEAR, 1, &err));
    OK(pautoml_space_add_real(space, "knn.fixed", 0.5, 0.5, LINEAR, 0.5, &err));
    pautoml_search *search = search_of(space, 1000, 0);
    OK(pautoml_search_set_policy(search, _i ? PAUTOML_POLICY_RANDOM : PAUTOML_POLICY_DEFAULT,
                                 &err));
    drive(search, flat);
    ck_assert_uint_eq(pautoml_search_trial_count(search), 1 + 150 * 2);
    expect_distinct(search);
    pautoml_search_free(search);
}
END_TEST

START_TEST(starting_points_come_first_and_then_each_other_algorithm)
{
    pautoml_space *space = pipeline();
    OK(pautoml_space_add_start(space, "mine", "model=svm svm.c=7", &err));
    OK(pautoml_space_add_start(space, "theirs", "model=broken", &err));
    pautoml_search *search = search_of(space, 3, 0);
    drive(search, pipeline_loss);
    ck_assert_str_eq(pautoml_search_trial(search, 0)->name, "mine");
    ck_assert_str_eq(pautoml_search_trial(search, 1)->name, "theirs");
    ck_assert_str_eq(pautoml_search_trial(search, 2)->name, "scale=none model=tree tree.depth=3");
    pautoml_search_free(search);
}
END_TEST

START_TEST(the_random_policy_draws_evenly_on_each_scale)
{
    pautoml_search *search = search_of(pipeline(), 180, 0);
    OK(pautoml_search_set_policy(search, PAUTOML_POLICY_RANDOM, &err));
    drive(search, pipeline_loss);
    double small = 0;
    for (size_t i = 0; i < 180; i++) {
        small += number(tried(search, i), "svm.c") < 1;
    }
    ck_assert_double_eq_tol(count_with(search, "scale", "none"), 90, 20);
    ck_assert_double_eq_tol(small / (double)count_with(search, "model", "svm"), 0.5, 0.2);
    pautoml_search_free(search);
}
END_TEST

START_TEST(a_resumed_search_tries_what_an_unbroken_one_does)
{
    pautoml_search *whole = search_of(pipeline(), 120, 3);
    pautoml_search *first = search_of(pipeline(), 100, 3);
    pautoml_search *second = search_of(pipeline(), 120, 3);
    pautoml_buffer *checkpoint = NULL;
    drive(whole, pipeline_loss);
    drive(first, pipeline_loss);
    OK(pautoml_search_serialize(&checkpoint, first, &err));
    OK(pautoml_search_deserialize(second, pautoml_buffer_data(checkpoint),
                                  pautoml_buffer_size(checkpoint), &err));
    drive(second, pipeline_loss);
    for (size_t i = 100; i < 120; i++) {
        ck_assert_str_eq(pautoml_config_text(tried(second, i)),
                         pautoml_config_text(tried(whole, i)));
    }
    pautoml_buffer_free(checkpoint);
    pautoml_search_free(whole);
    pautoml_search_free(first);
    pautoml_search_free(second);
}
END_TEST

START_TEST(it_stays_below_the_size_that_would_outlast_the_budget)
{
    pautoml_space *space = NULL;
    OK(pautoml_space_create(&space, &err));
    OK(pautoml_space_add_algorithm(space, "model", "f", &err));
    OK(pautoml_space_add_real(space, "f.size", 1, 1e6, PAUTOML_SCALE_LOG, 1, &err));
    pautoml_search *search = search_of(space, 1, 0);
    OK(pautoml_search_set_time_budget(search, 1000, &err));
    OK(pautoml_search_pause(search, 1, &err));
    size_t too_long = 0;
    double largest = 0;
    /* Larger is better, and takes `size` seconds. */
    for (size_t i = 0; i < 30; i++) {
        pautoml_job *job = ask(search);
        const double size = number(job->config, "f.size");
        too_long += size > 2000;
        largest = fmax(largest, size > 2000 ? 0 : size);
        pautoml_job_set_cost(job, PAUTOML_COST_SECONDS, size);
        tell(search, job, 20 - log(size));
    }
    ck_assert_uint_le(too_long, 2);
    ck_assert_double_gt(largest, 100);
    pautoml_search_free(search);
}
END_TEST

/* ---- With a matrix ---- */

/* Algorithm "f", with a starting point at each whole x from 0 to 20, or a catalog of those. */
static pautoml_space *line(int is_catalog, int has_starts)
{
    pautoml_space *space = NULL;
    OK(pautoml_space_create(&space, &err));
    if (!is_catalog) {
        OK(pautoml_space_add_algorithm(space, "model", "f", &err));
        OK(pautoml_space_add_algorithm(space, "model", "g", &err));
        OK(pautoml_space_add_real(space, "f.x", 0, 20, LINEAR, 0, &err));
        OK(pautoml_space_add_real(space, "g.x", 0, 20, LINEAR, 10, &err));
    }
    for (int x = 0; has_starts && x < COLUMNS; x++) {
        char text[32];
        snprintf(text, sizeof text, "f.x=%d", x);
        OK(pautoml_space_add_start(space, text, text, &err));
    }
    return space;
}

static double bowl(double x, double bottom)
{
    return 0.1 + 0.01 * (x - bottom) * (x - bottom);
}

/* Under "rmse" the best x is near 15, and under "mae" near 4. A column takes x + 1 seconds. */
static void set_matrix(pautoml_search *search)
{
    pautoml_matrix *matrix = NULL;
    char name[32];
    OK(pautoml_matrix_create(&matrix, &err));
    OK(pautoml_matrix_add_layer(matrix, "relative_rmse", &err));
    OK(pautoml_matrix_add_layer(matrix, "mae", &err));
    for (int x = 0; x <= COLUMNS; x++) { /* The last lies outside the space. */
        snprintf(name, sizeof name, "f.x=%d", x);
        OK(pautoml_matrix_add_config(matrix, name, &err));
    }
    for (size_t i = 0; i < DATASETS; i++) {
        snprintf(name, sizeof name, "table %zu", i);
        OK(pautoml_matrix_add_dataset(matrix, name, ROWS, 5, 0, &err));
        for (int x = 0; x <= COLUMNS; x++) {
            const double losses[] = {bowl(x, 15 + 2 * sin((double)i)), bowl(x, 4 + cos((double)i))};
            OK(pautoml_matrix_set_cell(matrix, i, x, PAUTOML_CELL_MEASURED, losses, 2, x + 1,
                                       &err));
        }
    }
    OK(pautoml_search_set_matrix(search, matrix, &err));
    pautoml_matrix_free(matrix);
}

static double near_the_past(const pautoml_config *config)
{
    return has(config, "model", "g") ? 2 : bowl(number(config, "f.x"), 16.5);
}

static double better_elsewhere(const pautoml_config *config)
{
    return has(config, "model", "g") ? bowl(number(config, "g.x"), 12) - 0.09
                                     : near_the_past(config);
}

static const pautoml_policy POLICIES[] = {PAUTOML_POLICY_DEFAULT, PAUTOML_POLICY_OBOE,
                                          PAUTOML_POLICY_QR, PAUTOML_POLICY_PORTFOLIO,
                                          PAUTOML_POLICY_RANDOM};

START_TEST(every_policy_tries_a_catalog_once_through)
{
    pautoml_search *search = search_of(line(1, 1), 100, 0);
    set_matrix(search);
    OK(pautoml_search_set_policy(search, POLICIES[_i], &err));
    drive(search, near_the_past);
    ck_assert_uint_eq(pautoml_search_trial_count(search), COLUMNS);
    expect_distinct(search);
    pautoml_search_free(search);
}
END_TEST

START_TEST(a_published_policy_needs_a_matrix)
{
    pautoml_step step = PAUTOML_STEP_FINISHED;
    pautoml_job *job = NULL;
    pautoml_search *search = search_of(plane(), 10, 0);
    OK(pautoml_search_set_policy(search, PAUTOML_POLICY_OBOE, &err));
    FAILS(pautoml_search_ask(search, &step, &job, &err), PAUTOML_ERR_STATE, "error matrix");
    pautoml_search_free(search);
}
END_TEST

START_TEST(it_starts_where_the_matrix_points_and_ends_between_its_columns)
{
    pautoml_search *search = search_of(line(0, _i), 20, 0);
    set_matrix(search);
    /* The best column gives 0.1025. */
    ck_assert_double_eq_tol(drive(search, near_the_past), 0.1, 0.001);
    ck_assert_str_eq(pautoml_search_trial(search, 0)->name, "f.x=15");
    expect_distinct(search);
    pautoml_search_free(search);
}
END_TEST

START_TEST(an_algorithm_that_the_matrix_lacks_can_win)
{
    pautoml_search *search = search_of(line(0, 1), 25, 0);
    set_matrix(search);
    ck_assert_double_eq_tol(drive(search, better_elsewhere), 0.01, 0.005);
    pautoml_search_free(search);
}
END_TEST

static void set_objective(pautoml_search *search, pautoml_objective *objective)
{
    OK(pautoml_search_set_objective(search, objective, &err));
    pautoml_objective_free(objective);
}

START_TEST(the_metric_names_the_layer)
{
    pautoml_objective *objective = NULL;
    pautoml_search *search = search_of(line(1, 1), 1, 0);
    set_matrix(search);
    OK(pautoml_objective_create(&objective, "mae", &err));
    set_objective(search, objective);
    ck_assert_double_eq(number(ask(search)->config, "f.x"), 4);
    pautoml_search_free(search);
}
END_TEST

static double minus_second(void *data, const double *values, size_t count)
{
    (void)data;
    return -values[count - 1];
}

START_TEST(a_custom_objective_is_steered_by_the_layer_that_agrees_with_it)
{
    static const char *const METRICS[] = {"relative_rmse", "mae"};
    pautoml_objective *objective = NULL;
    pautoml_search *search = search_of(line(1, 1), 8, 0);
    set_matrix(search);
    OK(pautoml_objective_create_custom(&objective, "mine", METRICS, 2, minus_second, NULL, NULL,
                                       &err));
    set_objective(search, objective);
    for (pautoml_job *job = ask(search); job != NULL; job = ask(search)) {
        const double x = number(job->config, "f.x");
        const double values[] = {bowl(x, 15), bowl(x, 4)};
        OK(pautoml_search_tell_values(search, job->id, values, 2, 1, &err));
    }
    ck_assert_double_eq(number(tried(search, 0), "f.x"), 15);
    ck_assert_uint_eq(count_with(search, "f.x", "4"), 1);
    pautoml_search_free(search);
}
END_TEST

START_TEST(it_searches_within_the_hard_limits)
{
    pautoml_objective *objective = NULL;
    pautoml_search *search = search_of(line(0, 0), 30, 0);
    if (_i) {
        set_matrix(search);
    }
    OK(pautoml_objective_create(&objective, "rmse", &err));
    OK(pautoml_objective_add_limit(objective, "latency", PAUTOML_AT_MOST, 1e-3, 0, &err));
    set_objective(search, objective);
    /* "f" has the lower losses, but only "g" is quick enough. */
    for (pautoml_job *job = ask(search); job != NULL; job = ask(search)) {
        const int is_quick = has(job->config, "model", "g");
        const double loss =
            is_quick ? 1 + bowl(number(job->config, "g.x"), 4) : near_the_past(job->config);
        double predictions[ROWS];
        for (size_t i = 0; i < job->validation_count; i++) {
            predictions[i] = job->validation[i] + (i % 2 ? loss : -loss);
        }
        pautoml_job_set_cost(job, PAUTOML_COST_LATENCY, is_quick ? 1e-4 : 1e-2);
        OK(pautoml_search_tell(search, job->id, predictions, job->validation_count, 1, &err));
    }
    ck_assert_double_eq_tol(pautoml_search_progress(search)->best_loss, 1.1, 0.005);
    ck_assert_uint_gt(count_with(search, "model", "g"), count_with(search, "model", "f"));
    pautoml_search_free(search);
}
END_TEST

START_TEST(a_cheap_column_times_the_machine_first)
{
    pautoml_search *search = search_of(line(1, 1), 1, 0);
    set_matrix(search);
    OK(pautoml_search_set_time_budget(search, 60, &err));
    pautoml_job *job = ask(search);
    const double seconds = 1 + number(job->config, "f.x");
    ck_assert_double_le(seconds, 3);
    /* This machine is ten times slower, so the columns from x = 6 on no longer fit. */
    for (; job != NULL; job = ask(search)) {
        const double x = number(job->config, "f.x");
        ck_assert_double_le(x, 10);
        pautoml_job_set_cost(job, PAUTOML_COST_SECONDS, 10 * (1 + x));
        tell(search, job, near_the_past(job->config));
    }
    ck_assert_uint_ge(pautoml_search_trial_count(search), 3);
    pautoml_search_free(search);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, it_nears_the_minimum_of_branins_function, 0, 3);
    tcase_add_loop_test(tests, it_finds_a_conditional_optimum_and_leaves_a_broken_algorithm, 0, 3);
    tcase_add_test(tests, it_leaves_a_failing_region_that_it_starts_in);
    tcase_add_loop_test(tests, a_finite_space_is_tried_once_through, 0, 2);
    tcase_add_test(tests, starting_points_come_first_and_then_each_other_algorithm);
    tcase_add_test(tests, the_random_policy_draws_evenly_on_each_scale);
    tcase_add_test(tests, a_resumed_search_tries_what_an_unbroken_one_does);
    tcase_add_test(tests, it_stays_below_the_size_that_would_outlast_the_budget);
    tcase_add_loop_test(tests, every_policy_tries_a_catalog_once_through, 0, 5);
    tcase_add_test(tests, a_published_policy_needs_a_matrix);
    tcase_add_loop_test(tests, it_starts_where_the_matrix_points_and_ends_between_its_columns, 0,
                        2);
    tcase_add_test(tests, an_algorithm_that_the_matrix_lacks_can_win);
    tcase_add_test(tests, the_metric_names_the_layer);
    tcase_add_test(tests, a_custom_objective_is_steered_by_the_layer_that_agrees_with_it);
    tcase_add_loop_test(tests, it_searches_within_the_hard_limits, 0, 2);
    tcase_add_test(tests, a_cheap_column_times_the_machine_first);
}
