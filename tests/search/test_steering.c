/* A learned metric decides which configurations run after the questions. */
#include "testing.h"

#include <math.h>
#include <stdio.h>

enum {
    ROWS = 900,
    CLASSES = 3,
    EXPLORED = 8,
    STEERED = 4,
    SEGMENTS = 8,
    COLUMNS = 41,
    DATASETS = 20
};

static const char *const METRICS[] = {"f1:0", "f1:2"};

/* A model with `f.x` at 0 tells class 0 best from the others, and at 1 class 2. */
static double skill(double x, size_t label)
{
    return label == 1 ? 0 : 0.5 + 2.5 * (label == 0 ? 1 - x : x);
}

static void predict(const pautoml_job *job, double *predictions)
{
    const double x = pautoml_config_number(job->config, "f.x", NAN);
    for (size_t i = 0; i < job->validation_count; i++) {
        const uint32_t row = job->validation[i];
        double *shares = predictions + i * CLASSES;
        double sum = 0;
        for (size_t label = 0; label < CLASSES; label++) {
            const double noise =
                sin(row * (1.7 + (double)label)) + sin(row * (0.61 + (double)label));
            const double signal = skill(x, label) * ((row % CLASSES == label) - 0.5);
            shares[label] = exp(skill(x, label) * (signal + noise));
            sum += shares[label];
        }
        for (size_t label = 0; label < CLASSES; label++) {
            shares[label] /= sum;
        }
    }
}

/* From a simulated judge who only looks at `METRICS[favoured]`. */
static pautoml_ranknet *learn(size_t favoured)
{
    static const pautoml_direction DIRECTIONS[] = {PAUTOML_HIGHER_IS_BETTER,
                                                   PAUTOML_HIGHER_IS_BETTER};
    double values[SEGMENTS][2];
    for (size_t i = 0; i < SEGMENTS; i++) {
        values[i][0] = 0.4 + 0.5 * (double)i / SEGMENTS;
        values[i][1] = 1.3 - values[i][0];
    }
    pautoml_segments *segments = NULL;
    pautoml_ranknet *ranknet = NULL;
    OK(pautoml_segments_from_values(&segments, METRICS, DIRECTIONS, 2, values[0], SEGMENTS, &err));
    OK(pautoml_ranknet_create(&ranknet, segments, PAUTOML_PREFERENCE_DEFAULT, 0, &err));
    for (size_t i = 1; i < SEGMENTS; i++) {
        OK(pautoml_ranknet_add(ranknet, values[i], values[i - 1], 2,
                               favoured == 0 ? PAUTOML_ANSWER_LEFT : PAUTOML_ANSWER_RIGHT, &err));
    }
    OK(pautoml_ranknet_fit(ranknet, &err));
    pautoml_segments_free(segments);
    return ranknet;
}

static double column_x(size_t column)
{
    return (double)column / (COLUMNS - 1);
}

static pautoml_space *make_space(int is_catalog)
{
    pautoml_space *space = NULL;
    OK(pautoml_space_create(&space, &err));
    if (!is_catalog) {
        OK(pautoml_space_add_algorithm(space, "model", "f", &err));
        OK(pautoml_space_add_real(space, "f.x", 0, 1, PAUTOML_SCALE_LINEAR, 0.5, &err));
    }
    for (size_t column = 0; is_catalog && column < COLUMNS; column++) {
        char text[32];
        snprintf(text, sizeof text, "f.x=%g", column_x(column));
        OK(pautoml_space_add_start(space, NULL, text, &err));
    }
    return space;
}

static void set_matrix(pautoml_search *search, const pautoml_space *space)
{
    pautoml_matrix *matrix = NULL;
    OK(pautoml_matrix_create(&matrix, &err));
    OK(pautoml_matrix_add_layer(matrix, "log_loss", &err));
    OK(pautoml_matrix_add_layer(matrix, METRICS[0], &err));
    OK(pautoml_matrix_add_layer(matrix, METRICS[1], &err));
    for (size_t column = 0; column < COLUMNS; column++) {
        OK(pautoml_matrix_add_config(matrix, pautoml_space_start_name(space, column), &err));
    }
    for (size_t i = 0; i < DATASETS; i++) {
        char name[32];
        snprintf(name, sizeof name, "table %zu", i);
        OK(pautoml_matrix_add_dataset(matrix, name, ROWS, 1, CLASSES, &err));
        for (size_t column = 0; column < COLUMNS; column++) {
            const double x = column_x(column);
            const double level = 1 + 0.3 * sin((double)i);
            const double losses[] = {0.5 + pow(x - 0.5 * level, 2), level * (0.1 + 0.3 * x),
                                     level * (0.4 - 0.3 * x)};
            OK(pautoml_matrix_set_cell(matrix, i, column, PAUTOML_CELL_MEASURED, losses, 3, NAN,
                                       &err));
        }
    }
    OK(pautoml_search_set_matrix(search, matrix, &err));
    pautoml_matrix_free(matrix);
}

static pautoml_search *make_search(int has_matrix)
{
    int32_t labels[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        labels[row] = (int32_t)(row % CLASSES);
    }
    pautoml_task *task = NULL;
    pautoml_space *space = make_space(has_matrix);
    pautoml_search *search = NULL;
    OK(pautoml_task_create_classification(&task, labels, ROWS, CLASSES, &err));
    OK(pautoml_task_set_fold_count(task, 2, &err));
    OK(pautoml_search_create(&search, task, space, &err));
    if (has_matrix) {
        set_matrix(search, space);
    }
    pautoml_space_free(space);
    pautoml_task_free(task);
    return search;
}

static void drive(pautoml_search *search, size_t trials)
{
    pautoml_step step = PAUTOML_STEP_JOB;
    pautoml_job *job = NULL;
    OK(pautoml_search_set_trial_budget(search, trials, &err));
    OK(pautoml_search_ask(search, &step, &job, &err));
    while (step == PAUTOML_STEP_JOB) {
        double predictions[ROWS * CLASSES];
        predict(job, predictions);
        OK(pautoml_search_tell(search, job->id, predictions, job->validation_count * CLASSES, 1,
                               &err));
        OK(pautoml_search_ask(search, &step, &job, &err));
    }
}

/* The mean `f.x` of the trials that follow the answers. */
static double steer(size_t favoured, int has_matrix)
{
    pautoml_search *search = make_search(has_matrix);
    pautoml_ranknet *preference = learn(favoured);
    drive(search, EXPLORED);
    OK(pautoml_search_set_preference(search, preference, &err));
    drive(search, EXPLORED + STEERED);
    double sum = 0;
    for (size_t i = EXPLORED; i < EXPLORED + STEERED; i++) {
        sum += pautoml_config_number(pautoml_search_trial(search, i)->config, "f.x", NAN);
    }
    pautoml_ranknet_free(preference);
    pautoml_search_free(search);
    return sum / STEERED;
}

START_TEST(two_judges_send_one_search_opposite_ways)
{
    ck_assert_double_lt(steer(0, _i), 0.3);
    ck_assert_double_gt(steer(1, _i), 0.7);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, two_judges_send_one_search_opposite_ways, 0, 2);
}
