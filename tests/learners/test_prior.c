/* The embedded prior, and a matrix in its place. */
#include "workbench.h"

#include <stdio.h>

START_TEST(the_prior_measures_the_catalog)
{
    pautoml_matrix *prior = NULL;
    pautoml_space *space = NULL;
    OK(pautoml_learners_prior(&prior, _i, &err));
    OK(pautoml_learners_space(&space, _i, &err));
    const size_t datasets = pautoml_matrix_dataset_count(prior);
    ck_assert_uint_eq(pautoml_matrix_config_count(prior), pautoml_space_start_count(space));
    for (size_t column = 0; column < pautoml_space_start_count(space); column++) {
        const char *name = pautoml_space_start_name(space, column);
        ck_assert_str_eq(pautoml_matrix_config_name(prior, column), name);
        size_t measured = 0;
        for (size_t row = 0; row < datasets; row++) {
            measured += pautoml_matrix_loss(prior, 0, row, column) >= 0 &&
                        pautoml_matrix_seconds(prior, row, column) > 0;
        }
        ck_assert_msg(2 * measured > datasets, "run bench/measure_prior.py for %s", name);
    }
    pautoml_space_free(space);
    pautoml_matrix_free(prior);
}
END_TEST

START_TEST(the_compiled_prior_is_the_committed_text)
{
    pautoml_matrix *prior = NULL;
    OK(pautoml_learners_prior(&prior, 1, &err));
    const size_t layer = pautoml_matrix_find_layer(prior, "balanced_error");
    FILE *file = fopen(SOURCE_DIR "/src/learners/prior/classification/balanced_error.csv", "r");
    ck_assert_ptr_nonnull(file);
    char *line = NULL;
    size_t capacity = 0;
    size_t row = 0;
    ck_assert_int_gt(getline(&line, &capacity, file), 0);
    for (; getline(&line, &capacity, file) > 0; row++) {
        char *rest = line;
        ck_assert_str_eq(strsep(&rest, ","), pautoml_matrix_dataset_name(prior, row));
        size_t wrong = 0;
        for (size_t column = 0; rest != NULL; column++) {
            const char *cell = strsep(&rest, ",");
            const double loss = pautoml_matrix_loss(prior, layer, row, column);
            wrong += strchr("0123456789", cell[0]) != NULL && cell[0] != '\0'
                         ? loss != strtof(cell, NULL)
                         : isfinite(loss) != 0;
        }
        ck_assert_uint_eq(wrong, 0);
    }
    ck_assert_uint_eq(row, pautoml_matrix_dataset_count(prior));
    free(line);
    fclose(file);
    pautoml_matrix_free(prior);
}
END_TEST

/* A matrix in which only `favourite` is any good. */
static pautoml_matrix *matrix_favouring(const char *favourite)
{
    static const char *const DATASETS[] = {"a", "b", "c", "d"};
    pautoml_matrix *matrix = NULL;
    OK(pautoml_matrix_create(&matrix, &err));
    OK(pautoml_matrix_add_layer(matrix, "rmse", &err));
    OK(pautoml_matrix_add_config(matrix, "model=linear", &err));
    OK(pautoml_matrix_add_config(matrix, favourite, &err));
    for (size_t row = 0; row < PA_COUNT_OF(DATASETS); row++) {
        const double losses[] = {1 + 0.1 * (double)row, 0.1 + 0.02 * (double)row};
        OK(pautoml_matrix_add_dataset(matrix, DATASETS[row], 100, 3, 0, &err));
        OK(pautoml_matrix_set_losses(matrix, 0, row, losses, 2, &err));
    }
    return matrix;
}

START_TEST(a_matrix_replaces_the_prior_and_may_name_new_configurations)
{
    enum {
        ROWS = 60
    };
    static const char FAVOURITE[] = "model=neighbours neighbours.count=11";
    double *x = normal_numbers((size_t)2 * ROWS, 1);
    pautoml_table *table = table_of_numbers(x, ROWS, 1);
    pautoml_task *task = task_with_one_fold(x + ROWS, ROWS, 0, 40);
    pautoml_matrix *matrix = matrix_favouring(FAVOURITE);
    pautoml_automl *automl = NULL;
    OK(pautoml_automl_create(&automl, table, task, 10, &err));
    pautoml_search *search = pautoml_automl_search(automl);
    OK(pautoml_search_set_matrix(search, matrix, &err));
    OK(pautoml_search_set_trial_budget(search, 1, &err));
    ck_assert_double_gt(finished_loss(automl, FAVOURITE), 0);
    pautoml_automl_free(automl);
    pautoml_matrix_free(matrix);
    pautoml_task_free(task);
    pautoml_table_free(table);
    free(x);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_prior_measures_the_catalog, 0, 2);
    tcase_add_test(tests, the_compiled_prior_is_the_committed_text);
    tcase_add_test(tests, a_matrix_replaces_the_prior_and_may_name_new_configurations);
}
