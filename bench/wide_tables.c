/* The default fit on a synthetic table that is very wide or has very many categories: its test
 * accuracy beside the best possible, and the process's peak memory. */
#include <math.h>
#include <pautoml/learners.h>
#include <pautoml/support.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define NAME_BYTES 24
#define USEFUL_COLUMNS 5

struct shape {
    const char *name;
    size_t rows;
    size_t test_rows;
    size_t numbers;
    double weight; /* Of each useful number in the log-odds. */
    size_t levels;
};

static const struct shape SHAPES[] = {{"wide", 200, 1000, 10000, 2, 0},
                                      {"categories", 500000, 20000, 10, 0.3, 50000}};

struct sample {
    pautoml_table *table;
    double *log_odds;
    int32_t *labels;
};

static pautoml_error error;

static void check(pautoml_status status)
{
    if (status != PAUTOML_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static void *allocate(size_t count, size_t size)
{
    void *items = calloc(count, size);
    if (items == NULL) {
        abort();
    }
    return items;
}

static double normal(void)
{
    return sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
}

static void add_numbers(struct sample *sample, const struct shape *shape, size_t rows)
{
    double *values = allocate(rows, sizeof *values);
    for (size_t j = 0; j < shape->numbers; j++) {
        const double weight = j % (shape->numbers / USEFUL_COLUMNS) == 1 ? shape->weight : 0;
        for (size_t row = 0; row < rows; row++) {
            values[row] = normal();
            sample->log_odds[row] += weight * values[row];
        }
        char name[NAME_BYTES];
        snprintf(name, sizeof name, "x%zu", j);
        check(pautoml_table_add_numbers(sample->table, name, values, rows, 1, &error));
    }
    free(values);
}

static void add_category(struct sample *sample, const struct shape *shape, size_t rows)
{
    char *texts = allocate(rows, NAME_BYTES);
    const char **values = allocate(rows, sizeof *values);
    for (size_t row = 0; row < rows; row++) {
        const size_t level = (size_t)lrand48() % shape->levels;
        sample->log_odds[row] += 3 * sin((double)level);
        snprintf(texts + row * NAME_BYTES, NAME_BYTES, "id%zu", level);
        values[row] = texts + row * NAME_BYTES;
    }
    check(pautoml_table_add_strings(sample->table, "customer", values, rows, &error));
    free((void *)values);
    free(texts);
}

static struct sample draw(const struct shape *shape, size_t rows)
{
    static const char *const CLASSES[] = {"no", "yes"};
    struct sample sample = {NULL, allocate(rows, sizeof(double)), allocate(rows, sizeof(int32_t))};
    check(pautoml_table_create(&sample.table, rows, &error));
    add_numbers(&sample, shape, rows);
    if (shape->levels > 0) {
        add_category(&sample, shape, rows);
    }
    for (size_t row = 0; row < rows; row++) {
        sample.labels[row] = drand48() < 1 / (1 + exp(-sample.log_odds[row]));
    }
    check(pautoml_table_add_categories(sample.table, "y", sample.labels, rows, CLASSES, 2, &error));
    return sample;
}

static void clear(struct sample *sample)
{
    pautoml_table_free(sample->table);
    free(sample->log_odds);
    free(sample->labels);
}

static void report(const struct shape *shape, double budget)
{
    struct sample training = draw(shape, shape->rows);
    pautoml_model *model = NULL;
    const double started = pautoml_clock();
    check(pautoml_fit(&model, training.table, "y", NULL, budget, &error));
    const double seconds = pautoml_clock() - started;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    clear(&training);

    const size_t rows = shape->test_rows;
    struct sample test = draw(shape, rows);
    int32_t *decisions = allocate(rows, sizeof *decisions);
    check(pautoml_model_predict(model, test.table, rows, NULL, decisions, &error));
    double right = 0;
    double possible = 0;
    for (size_t row = 0; row < rows; row++) {
        right += decisions[row] == test.labels[row];
        possible += (test.log_odds[row] > 0) == test.labels[row];
    }
    const double table_bytes = (double)shape->rows * (8.0 * (double)shape->numbers + 4);
    puts("table,seconds,accuracy,best_accuracy,peak_mb,table_mb");
    printf("%s,%.1f,%.3f,%.3f,%.0f,%.0f\n", shape->name, seconds, right / (double)rows,
           possible / (double)rows, (double)usage.ru_maxrss * 1024 / 1e6, table_bytes / 1e6);
    free(decisions);
    clear(&test);
    pautoml_model_free(model);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 3 && i < sizeof SHAPES / sizeof *SHAPES; i++) {
        if (strcmp(argv[1], SHAPES[i].name) == 0) {
            report(&SHAPES[i], strtod(argv[2], NULL));
            return EXIT_SUCCESS;
        }
    }
    fputs("usage: bench_wide_tables wide|categories SECONDS\n", stderr);
    return EXIT_FAILURE;
}
