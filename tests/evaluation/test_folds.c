#include "worlds.h"

struct side {
    const uint32_t *rows;
    size_t count;
};

static struct side training(const pautoml_folds *folds, size_t fold)
{
    struct side side;
    side.rows = pautoml_folds_training(folds, fold, &side.count);
    return side;
}

static struct side validation(const pautoml_folds *folds, size_t fold)
{
    struct side side;
    side.rows = pautoml_folds_validation(folds, fold, &side.count);
    return side;
}

static size_t count_class(const pautoml_task *task, struct side side, int32_t label)
{
    size_t count = 0;
    for (size_t i = 0; i < side.count; i++) {
        count += pautoml_task_labels(task)[side.rows[i]] == label;
    }
    return count;
}

static bool rises(struct side side)
{
    bool rising = side.count > 0;
    for (size_t i = 1; i < side.count; i++) {
        rising &= side.rows[i - 1] < side.rows[i];
    }
    return rising;
}

/* Splits the task, and checks that no row is validated twice or by a fold that trains on it. */
static pautoml_folds *split(const pautoml_task *task, uint64_t seed)
{
    pautoml_folds *folds = NULL;
    OK(pautoml_folds_create(&folds, task, seed, &err));
    size_t *validator = PA_NEW(size_t, pautoml_task_row_count(task));
    size_t total = 0;
    const uint32_t *all = pautoml_folds_all_validation(folds, &total);
    bool sound = true;
    for (size_t fold = 0; fold < pautoml_folds_count(folds); fold++) {
        const struct side held = validation(folds, fold);
        const struct side trained = training(folds, fold);
        sound &= rises(held) && rises(trained);
        for (size_t i = 0; i < held.count; i++, total--) {
            sound &= validator[held.rows[i]] == 0 && *all++ == held.rows[i];
            validator[held.rows[i]] = fold + 1;
        }
        for (size_t i = 0; i < trained.count; i++) {
            sound &= validator[trained.rows[i]] != fold + 1;
        }
    }
    free(validator);
    ck_assert(sound && total == 0);
    return folds;
}

START_TEST(classes_of_50_50_and_1_are_in_every_training_set)
{
    int32_t labels[101];
    for (int32_t row = 0; row < 101; row++) {
        labels[row] = row / 50;
    }
    pautoml_task *task = NULL;
    OK(pautoml_task_create_classification(&task, labels, 101, 3, &err));
    pautoml_folds *folds = split(task, 0);
    ck_assert_str_eq(pautoml_folds_description(folds), "5 stratified folds");
    for (size_t fold = 0; fold < 5; fold++) {
        ck_assert_uint_eq(count_class(task, validation(folds, fold), 0), 10);
        ck_assert_uint_eq(count_class(task, validation(folds, fold), 1), 10);
        ck_assert_uint_eq(count_class(task, training(folds, fold), 2), 1);
    }
    pautoml_folds_free(folds);
    pautoml_task_free(task);
}
END_TEST

START_TEST(the_seed_decides_the_split)
{
    struct world world = make_world(0, 100, 0, 1);
    pautoml_folds *folds[] = {split(world.task, 7), split(world.task, 7), split(world.task, 8)};
    const size_t bytes = 20 * sizeof(uint32_t);
    ck_assert_mem_eq(validation(folds[0], 0).rows, validation(folds[1], 0).rows, bytes);
    ck_assert_mem_ne(validation(folds[0], 0).rows, validation(folds[2], 0).rows, bytes);
    for (size_t f = 0; f < 3; f++) {
        pautoml_folds_free(folds[f]);
    }
    free_world(&world);
}
END_TEST

START_TEST(a_tiny_task_validates_every_row)
{
    struct world world = make_world(0, (size_t)_i, 0, 1);
    pautoml_folds *folds = split(world.task, 0);
    size_t validated = 0;
    pautoml_folds_all_validation(folds, &validated);
    ck_assert_uint_eq(validated, _i);
    pautoml_folds_free(folds);
    OK(pautoml_task_set_fold_count(world.task, 11, &err));
    FAILS(pautoml_folds_create(&folds, world.task, 0, &err), PAUTOML_ERR_DATA, "11 folds");
    free_world(&world);
}
END_TEST

enum {
    WITH_GROUPS = 1,
    WITH_TIMES = 2,
    AS_HOLDOUT = 4
};

START_TEST(no_group_or_later_row_leaks_into_training)
{
    enum {
        ROWS = 400
    };
    struct world world = make_world(2, ROWS, 0, 2);
    int64_t groups[ROWS];
    double times[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        times[row] = (double)pa_random_below(&world.random, 40);
        groups[row] = INT64_MIN + (int64_t)times[row] + (int64_t)pa_random_below(&world.random, 3);
    }
    OK(_i & WITH_GROUPS ? pautoml_task_set_groups(world.task, groups, ROWS, &err) : PAUTOML_OK);
    OK(_i & WITH_TIMES ? pautoml_task_set_times(world.task, times, ROWS, &err) : PAUTOML_OK);
    const size_t holdouts = _i < 8 ? 1 : 3;
    const double share = _i < 8 ? 0.25 : 0.1;
    OK(_i & AS_HOLDOUT ? pautoml_task_set_holdouts(world.task, holdouts, share, &err) : PAUTOML_OK);
    pautoml_folds *folds = split(world.task, 0);
    ck_assert_uint_eq(pautoml_folds_count(folds), _i & AS_HOLDOUT ? holdouts : 5);
    const double wanted = _i & AS_HOLDOUT ? share * ROWS : (_i & WITH_TIMES ? 40 : 80);
    for (size_t fold = 0; fold < pautoml_folds_count(folds); fold++) {
        const struct side held = validation(folds, fold);
        const struct side trained = training(folds, fold);
        bool leaks = false;
        for (size_t pair = 0; pair < held.count * trained.count; pair++) {
            const uint32_t new_row = held.rows[pair % held.count];
            const uint32_t old_row = trained.rows[pair / held.count];
            leaks |= (_i & WITH_GROUPS) && groups[new_row] == groups[old_row];
            leaks |= (_i & WITH_TIMES) && times[old_row] >= times[new_row];
        }
        ck_assert(!leaks);
        ck_assert_double_eq_tol((double)held.count, wanted, 15);
    }
    pautoml_folds_free(folds);
    free_world(&world);
}
END_TEST

START_TEST(groups_of_a_rare_class_are_spread_over_the_folds)
{
    int32_t labels[200];
    int64_t groups[200];
    for (int row = 0; row < 200; row++) {
        groups[row] = row / 4;
        labels[row] = row < 20;
    }
    pautoml_task *task = NULL;
    OK(pautoml_task_create_classification(&task, labels, 200, 2, &err));
    OK(pautoml_task_set_groups(task, groups, 200, &err));
    pautoml_folds *folds = split(task, 0);
    for (size_t fold = 0; fold < 5; fold++) {
        ck_assert_uint_eq(count_class(task, validation(folds, fold), 1), 4);
    }
    pautoml_folds_free(folds);
    OK(pautoml_task_set_groups(task, (int64_t[200]){0}, 200, &err));
    FAILS(pautoml_folds_create(&folds, task, 0, &err), PAUTOML_ERR_DATA, "groups");
    pautoml_task_free(task);
}
END_TEST

START_TEST(a_large_task_validates_on_a_sample_that_keeps_every_class)
{
    enum {
        ROWS = 25000
    };
    int32_t *labels = PA_NEW(int32_t, ROWS);
    for (int32_t row = 0; row < ROWS; row++) {
        labels[row] = row < 2 ? 99 : row % 99;
    }
    pautoml_task *task = NULL;
    OK(pautoml_task_create_classification(&task, labels, ROWS, 100, &err));
    pautoml_folds *folds = split(task, 0);
    struct side all;
    all.rows = pautoml_folds_all_validation(folds, &all.count);
    ck_assert_double_eq_tol((double)all.count, 5000, 100);
    ck_assert_uint_eq(count_class(task, all, 99), 1);
    ck_assert_uint_eq(training(folds, 0).count, ROWS / 5 * 4);
    pautoml_folds_free(folds);
    pautoml_task_free(task);
    free(labels);
}
END_TEST

START_TEST(own_folds_are_checked_and_sorted)
{
    struct world world = make_world(0, 6, 0, 1);
    pautoml_task *task = world.task;
    ck_assert(!pautoml_task_has_split(task));
    OK(pautoml_task_add_fold(task, (uint32_t[]){3, 0}, 2, (uint32_t[]){5, 4}, 2, &err));
    FAILS(pautoml_task_add_fold(task, (uint32_t[]){0}, 1, (uint32_t[]){4}, 1, &err),
          PAUTOML_ERR_ARGUMENT, "row 4 is validated twice");
    FAILS(pautoml_task_add_fold(task, (uint32_t[]){1}, 1, (uint32_t[]){1}, 1, &err),
          PAUTOML_ERR_ARGUMENT, "both sides");
    FAILS(pautoml_task_add_fold(task, (uint32_t[]){6}, 1, (uint32_t[]){1}, 1, &err),
          PAUTOML_ERR_ARGUMENT, "row 6");
    OK(pautoml_task_add_fold(task, (uint32_t[]){5}, 1, (uint32_t[]){1}, 1, &err));
    ck_assert(pautoml_task_has_split(task));
    pautoml_task *copy = NULL;
    OK(pautoml_task_copy(&copy, task, &err));
    free_world(&world);
    pautoml_folds *folds = split(copy, 0);
    ck_assert(memcmp(pautoml_folds_all_validation(folds, NULL), (uint32_t[]){4, 5, 1}, 12) == 0);
    ck_assert_ptr_null(pautoml_folds_training(folds, 2, NULL));
    pautoml_folds_free(folds);
    pautoml_task_free(copy);
}
END_TEST

START_TEST(a_task_names_what_is_wrong_with_its_input)
{
    pautoml_task *task = NULL;
    const int32_t labels[] = {0, 0, 1};
    FAILS(pautoml_task_create_classification(&task, labels, 2, 2, &err), PAUTOML_ERR_DATA,
          "one class");
    FAILS(pautoml_task_create_classification(&task, labels, 3, 1, &err), PAUTOML_ERR_ARGUMENT,
          "row 2 has the label 1");
    FAILS(pautoml_task_create_classification(&task, labels, 3, 1001, &err), PAUTOML_ERR_TOO_LARGE,
          "1001 classes");
    FAILS(pautoml_task_create_regression(&task, (double[]){1, NAN}, 2, &err), PAUTOML_ERR_ARGUMENT,
          "row 1");
    FAILS(pautoml_task_create_regression(&task, NULL, 2, &err), PAUTOML_ERR_ARGUMENT, "targets");
    OK(pautoml_task_create_classification(&task, labels, 3, 2, &err));
    ck_assert_uint_eq(pautoml_task_positive_class(task), 1);
    FAILS(pautoml_task_set_weights(task, (double[]){1, 1}, 2, &err), PAUTOML_ERR_ARGUMENT,
          "2 weights");
    FAILS(pautoml_task_set_weights(task, (double[]){1, -1, 1}, 3, &err), PAUTOML_ERR_ARGUMENT,
          "weight -1");
    FAILS(pautoml_task_set_weights(task, (double[]){0, 0, 0}, 3, &err), PAUTOML_ERR_ARGUMENT,
          "every weight is 0");
    FAILS(pautoml_task_set_class_names(task, (const char *[]){"a", "a"}, 2, &err),
          PAUTOML_ERR_ARGUMENT, "both named");
    FAILS(pautoml_task_set_class_shares(task, (double[]){0.5, 0.2}, 2, &err), PAUTOML_ERR_ARGUMENT,
          "sum to 0.7");
    OK(pautoml_task_set_times(task, (double[]){5, 5, 5}, 3, &err));
    pautoml_folds *folds = NULL;
    FAILS(pautoml_folds_create(&folds, task, 0, &err), PAUTOML_ERR_DATA, "same time");
    pautoml_task_free(task);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, classes_of_50_50_and_1_are_in_every_training_set);
    tcase_add_test(tests, the_seed_decides_the_split);
    tcase_add_loop_test(tests, a_tiny_task_validates_every_row, 2, 11);
    tcase_add_loop_test(tests, no_group_or_later_row_leaks_into_training, 0, 16);
    tcase_add_test(tests, groups_of_a_rare_class_are_spread_over_the_folds);
    tcase_add_test(tests, a_large_task_validates_on_a_sample_that_keeps_every_class);
    tcase_add_test(tests, own_folds_are_checked_and_sorted);
    tcase_add_test(tests, a_task_names_what_is_wrong_with_its_input);
}
