/* Each dense learner against an answer worked out here, in double precision and with weights. */
#include "workbench.h"

#include <stdio.h>

enum {
    ROWS = 300,
    TRAINING = 200,
    COLUMNS = 4,
    MAX_CLASSES = 3,
    NEIGHBOURS = 7
};

static const size_t CLASS_COUNTS[] = {0, 2, MAX_CLASSES};

static struct {
    size_t classes;
    size_t outputs;
    double z[ROWS][COLUMNS]; /* Standardised by the training rows alone. */
    double y[ROWS];
    double weights[ROWS]; /* Their mean over the training rows is 1. */
    double predictions[ROWS][MAX_CLASSES];
    pautoml_table *table;
    pautoml_task *task;
} w;

static void standardise(const double *x)
{
    for (size_t j = 0; j < COLUMNS; j++) {
        double mean = 0;
        double square = 0;
        for (size_t row = 0; row < TRAINING; row++) {
            mean += x[row * COLUMNS + j] / TRAINING;
            square += x[row * COLUMNS + j] * x[row * COLUMNS + j] / TRAINING;
        }
        for (size_t row = 0; row < ROWS; row++) {
            w.z[row][j] = (x[row * COLUMNS + j] - mean) / sqrt(square - mean * mean);
        }
    }
}

/* The validation rows are wider than the rest, so scaling by them too would show. */
static void draw(size_t classes)
{
    double *x = normal_numbers((size_t)ROWS * COLUMNS, 1);
    double *noise = normal_numbers(ROWS, 2);
    w.classes = classes;
    w.outputs = classes > 0 ? classes : 1;
    for (size_t row = 0; row < ROWS; row++) {
        double *values = x + row * COLUMNS;
        values[0] *= row < TRAINING ? 1 : 2;
        const double score = values[0] - values[1] + 0.3 * values[2] + noise[row];
        w.y[row] = classes > 0 ? (score > -0.5) + (classes > 2 && score > 1) : score;
        w.weights[row] = row % 2 == 0 ? 0.4 : 1.6;
        values[1] = 100 + 7 * values[1];
    }
    standardise(x);
    w.table = table_of_numbers(x, ROWS, COLUMNS);
    w.task = task_with_one_fold(w.y, ROWS, classes, TRAINING);
    OK(pautoml_task_set_weights(w.task, w.weights, ROWS, &err));
    free(x);
    free(noise);
}

static void expect_same_loss(const char *config, double tolerance)
{
    double loss = 0;
    for (size_t row = TRAINING; row < ROWS; row++) {
        const double *p = w.predictions[row];
        loss += w.weights[row] / (ROWS - TRAINING) *
                (w.classes > 0 ? -log(p[(size_t)w.y[row]]) : pow(p[0] - w.y[row], 2));
    }
    loss = w.classes > 0 ? loss : sqrt(loss);
    ck_assert_double_eq_tol(loss_of_config(w.table, w.task, config), loss, tolerance * loss);
    pautoml_table_free(w.table);
    pautoml_task_free(w.task);
}

static double target(size_t row, size_t k)
{
    return w.classes > 0 ? w.y[row] == (double)k : w.y[row];
}

static void softmax(double *scores)
{
    double sum = 0;
    for (size_t k = 0; k < w.classes; k++) {
        scores[k] = exp(scores[k]);
        sum += scores[k];
    }
    for (size_t k = 0; k < w.classes; k++) {
        scores[k] /= sum;
    }
}

/* The last coefficient of each output is its bias. */
static void predict_linearly(double coefficients[MAX_CLASSES][COLUMNS + 1])
{
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t k = 0; k < w.outputs; k++) {
            w.predictions[row][k] = coefficients[k][COLUMNS];
            for (size_t j = 0; j < COLUMNS; j++) {
                w.predictions[row][k] += coefficients[k][j] * w.z[row][j];
            }
        }
        softmax(w.predictions[row]);
    }
}

START_TEST(linear_models_match_plain_gradient_descent)
{
    const double penalty = _i % 2 == 0 ? 0.1 : 40;
    draw(CLASS_COUNTS[_i / 2]);
    double coefficients[MAX_CLASSES][COLUMNS + 1] = {0};
    for (int step = 0; step < 1500; step++) {
        predict_linearly(coefficients);
        /* Of two classes, the first keeps a score of 0. */
        for (size_t k = w.classes == 2; k < w.outputs; k++) {
            for (size_t j = 0; j <= COLUMNS; j++) {
                double slope = j < COLUMNS ? penalty * coefficients[k][j] : 0;
                for (size_t row = 0; row < TRAINING; row++) {
                    slope += w.weights[row] * (w.predictions[row][k] - target(row, k)) *
                             (j < COLUMNS ? w.z[row][j] : 1);
                }
                coefficients[k][j] -= slope / TRAINING;
            }
        }
    }
    char config[64];
    snprintf(config, sizeof config, "model=linear scale=standard linear.penalty=%g", penalty);
    expect_same_loss(config, 3e-3);
}
END_TEST

static size_t take_nearest(size_t row, bool *taken)
{
    size_t nearest = 0;
    double least = INFINITY;
    for (size_t other = 0; other < TRAINING; other++) {
        double distance = 0;
        for (size_t j = 0; j < COLUMNS; j++) {
            distance += pow(w.z[row][j] - w.z[other][j], 2);
        }
        if (!taken[other] && distance < least) {
            least = distance;
            nearest = other;
        }
    }
    taken[nearest] = true;
    return nearest;
}

static double weighted_mean(const bool *among, size_t k)
{
    double sum = 0;
    double weight = 0;
    for (size_t row = 0; row < TRAINING; row++) {
        if (among == NULL || among[row]) {
            sum += w.weights[row] * target(row, k);
            weight += w.weights[row];
        }
    }
    return sum / weight;
}

START_TEST(neighbours_match_brute_force)
{
    draw(CLASS_COUNTS[_i]);
    const double doubt = w.classes > 0 ? 0.3 / (NEIGHBOURS + 0.3) : 0;
    for (size_t row = TRAINING; row < ROWS; row++) {
        bool taken[TRAINING] = {0};
        for (size_t i = 0; i < NEIGHBOURS; i++) {
            take_nearest(row, taken);
        }
        for (size_t k = 0; k < w.outputs; k++) {
            w.predictions[row][k] =
                (1 - doubt) * weighted_mean(taken, k) + doubt * weighted_mean(NULL, k);
        }
    }
    expect_same_loss("model=neighbours scale=standard neighbours.count=7 neighbours.votes=equal",
                     1e-5);
}
END_TEST

static double log_density(size_t k, size_t j, double value)
{
    const double total = TRAINING * weighted_mean(NULL, k);
    double mean = 0;
    double square = 0;
    for (size_t row = 0; row < TRAINING; row++) {
        mean += w.weights[row] * target(row, k) * w.z[row][j] / total;
        square += w.weights[row] * target(row, k) * w.z[row][j] * w.z[row][j] / total;
    }
    const double variance = square - mean * mean + 0.01;
    return -(pow(value - mean, 2) / variance + log(variance)) / 2;
}

START_TEST(naive_bayes_matches_its_formula)
{
    draw(CLASS_COUNTS[_i]);
    for (size_t row = TRAINING; row < ROWS; row++) {
        for (size_t k = 0; k < w.classes; k++) {
            w.predictions[row][k] = log(weighted_mean(NULL, k));
            for (size_t j = 0; j < COLUMNS; j++) {
                w.predictions[row][k] += log_density(k, j, w.z[row][j]);
            }
        }
        softmax(w.predictions[row]);
    }
    expect_same_loss("model=bayes scale=standard bayes.smoothing=0.01 bayes.trust=1", 1e-4);
}
END_TEST

/* The noise is known, so the best possible loss is too. No linear model does better than the mean.
 */
START_TEST(flexible_learners_come_near_the_noise)
{
    static const char *const CONFIGS[] = {
        "model=kernel kernel.smoothness=2 kernel.focus=1 kernel.centres=512",
        "model=kernel kernel.smoothness=2 kernel.focus=1 kernel.centres=128",
        "model=mlp mlp.width=32"};
    enum {
        MANY = 1000
    };
    const size_t classes = CLASS_COUNTS[_i / 3];
    double *x = normal_numbers((size_t)MANY * COLUMNS, 3);
    double *y = normal_numbers(MANY, 4);
    for (size_t row = 0; row < MANY; row++) {
        const double signal = tanh(x[row * COLUMNS]) * tanh(x[row * COLUMNS + 1]);
        y[row] = classes > 0 ? (signal > -0.1) + (classes > 2 && signal > 0.2)
                             : 50 + 10 * signal + y[row];
    }
    pautoml_table *table = table_of_numbers(x, MANY, COLUMNS);
    pautoml_task *task = task_with_one_fold(y, MANY, classes, 700);
    const double loss = loss_of_config(table, task, CONFIGS[_i % 3]);
    ck_assert_double_lt(loss, classes > 0 ? 0.4 * log((double)classes) : 1.2);
    ck_assert_double_gt(loss, classes > 0 ? 0 : 0.85);
    pautoml_table_free(table);
    pautoml_task_free(task);
    free(x);
    free(y);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, linear_models_match_plain_gradient_descent, 0, 6);
    tcase_add_loop_test(tests, neighbours_match_brute_force, 0, 3);
    tcase_add_loop_test(tests, naive_bayes_matches_its_formula, 1, 3);
    tcase_add_loop_test(tests, flexible_learners_come_near_the_noise, 0, 9);
}
