#include "cli/matrix/build.h"

#include "base/error.h"
#include "base/names.h"
#include "cli/ask/interrupt.h"
#include "cli/matrix/history.h"
#include "cli/show/terminal.h"

#include <errno.h>
#include <pautoml/support.h>
#include <strings.h>
#include <unistd.h>

enum {
    DEFAULT_FOLDS = 3,
    DEFAULT_CELL_SECONDS = 60
};

struct build {
    const struct build_settings *settings;
    const char *path; /* Of the matrix. */
    const struct cli_list *paths;
    const struct cli_list *metrics;
    struct pa_names datasets; /* One for each path. */
    pautoml_space *catalog;   /* NULL for the built-in one. */
    pautoml_matrix *matrix;

    /* The table being measured. */
    struct training_data data;
    pautoml_task *task;
    pautoml_automl *automl;
};

/* The file's name without its folder and extensions: "data/iris.csv.gz" is "iris". */
static char *dataset_name(const char *path)
{
    static const char *const EXTENSIONS[] = {".gz", ".csv", ".tsv", ".txt"};
    const char *slash = strrchr(path, '/');
    char *name = strdup(slash != NULL ? slash + 1 : path);
    for (size_t i = 0; name != NULL && i < PA_COUNT_OF(EXTENSIONS); i++) {
        char *dot = strrchr(name, '.');
        if (dot != NULL && dot != name && strcasecmp(dot, EXTENSIONS[i]) == 0) {
            *dot = '\0';
        }
    }
    return name;
}

/* A wrong path is found now, not hours into the build. */
static pautoml_status name_datasets(struct build *build, pautoml_error *error)
{
    for (size_t i = 0; i < build->paths->count; i++) {
        const char *path = build->paths->items[i];
        if (access(path, R_OK) != 0) {
            return PA_FAIL(error, PAUTOML_ERR_IO, "cannot open %s: %s", path, strerror(errno));
        }
        char *name = dataset_name(path);
        const size_t index = name != NULL ? pa_names_intern(&build->datasets, name) : SIZE_MAX;
        free(name);
        if (index == SIZE_MAX) {
            return PA_OUT_OF_MEMORY(error);
        }
        PA_REQUIRE(index == i, "%s and %s would both be the row \"%s\"; rename one",
                   build->paths->items[index], path, build->datasets.items[index]);
    }
    return PAUTOML_OK;
}

static pautoml_status add_catalog_lines(struct build *build, char *text, pautoml_error *error)
{
    const char *path = build->settings->catalog;
    PA_TRY(pautoml_space_create(&build->catalog, error));
    for (size_t number = 1; text != NULL; number++) {
        char *line = strsep(&text, "\n");
        line += strspn(line, " \t");
        line[strcspn(line, "#\r")] = '\0';
        if (line[0] != '\0' &&
            pautoml_space_add_start(build->catalog, NULL, line, error) != PAUTOML_OK) {
            return PA_FAIL(error, PAUTOML_ERR_FORMAT, "%s, line %zu: %s", path, number,
                           error->message);
        }
    }
    return pautoml_space_start_count(build->catalog) > 0
               ? PAUTOML_OK
               : PA_FAIL(error, PAUTOML_ERR_DATA, "%s has no configuration; write one a line",
                         path);
}

static pautoml_status load_catalog(struct build *build, pautoml_error *error)
{
    pautoml_buffer *file = NULL;
    PA_TRY(pautoml_file_read(&file, build->settings->catalog, error));
    char *text = strndup(pautoml_buffer_data(file), pautoml_buffer_size(file));
    pautoml_buffer_free(file);
    PA_ALLOCATED(text);
    const pautoml_status status = add_catalog_lines(build, text, error);
    free(text);
    return status;
}

static pautoml_status open_matrix(struct build *build, const char *path, pautoml_error *error)
{
    const bool resumes = access(path, F_OK) == 0;
    PA_TRY(resumes ? pautoml_matrix_load(&build->matrix, path, error)
                   : pautoml_matrix_create(&build->matrix, error));
    for (size_t i = 0; i < build->metrics->count; i++) {
        const char *metric = build->metrics->items[i];
        if (pautoml_matrix_find_layer(build->matrix, metric) == PAUTOML_NOT_FOUND) {
            PA_REQUIRE(!resumes, "%s was built without \"%s\"; build a new matrix for it", path,
                       metric);
            PA_TRY(pautoml_matrix_add_layer(build->matrix, metric, error));
        }
    }
    return PAUTOML_OK;
}

static void close_table(struct build *build)
{
    interrupt_cancels(NULL);
    pautoml_automl_free(build->automl);
    pautoml_task_free(build->task);
    training_data_clear(&build->data);
    build->automl = NULL;
    build->task = NULL;
}

/* The layers are metrics of one kind of task, and a row is of one table. */
static pautoml_status check_table(const struct build *build, const char *dataset, const char *path,
                                  pautoml_error *error)
{
    if (check_layers(build->matrix, build->path, build->task, error) != PAUTOML_OK) {
        return PA_FAIL(error, PAUTOML_ERR_MISMATCH, "%s: %s, or give --task", path, error->message);
    }
    if (is_row_of_another_table(build->matrix, dataset, build->task)) {
        return PA_FAIL(error, PAUTOML_ERR_MISMATCH,
                       "the matrix's row \"%s\" was measured on a table of another shape than %s; "
                       "rename the file, or build a new matrix",
                       dataset, path);
    }
    return PAUTOML_OK;
}

static pautoml_status settle_layers(const struct build *build, pautoml_error *error)
{
    const bool classes = pautoml_task_class_count(build->task) > 0;
    if (pautoml_matrix_layer_count(build->matrix) > 0) {
        return PAUTOML_OK;
    }
    PA_TRY(pautoml_matrix_add_layer(build->matrix, classes ? "log_loss" : "rmse", error));
    return pautoml_matrix_add_layer(build->matrix, classes ? "balanced_accuracy" : "mae", error);
}

static pautoml_status start_search(struct build *build, pautoml_search **search,
                                   pautoml_error *error)
{
    const struct build_settings *settings = build->settings;
    const pautoml_table *table = build->data.table;
    PA_TRY(pautoml_task_set_fold_count(
        build->task, settings->folds > 0 ? settings->folds : DEFAULT_FOLDS, error));
    if (build->catalog == NULL) {
        PA_TRY(pautoml_automl_create(&build->automl, table, build->task, INFINITY, error));
    } else if (pautoml_automl_create_catalog(&build->automl, table, build->task, build->catalog,
                                             error) != PAUTOML_OK) {
        return PA_FAIL(error, PAUTOML_ERR_DATA, "cannot use the catalog %s: %s", settings->catalog,
                       error->message);
    }
    PA_TRY(pautoml_automl_use_processor_time(build->automl, settings->cpu_time, error));
    *search = pautoml_automl_search(build->automl);
    PA_TRY(pautoml_search_set_seed(*search, settings->seed, error));
    return pautoml_search_set_threads(*search, settings->threads, error);
}

static pautoml_status open_table(void *data, const char *dataset, pautoml_search **search,
                                 pautoml_error *error)
{
    struct build *build = data;
    const size_t index = pa_names_find(&build->datasets, dataset);
    const char *path = build->paths->items[index];
    const struct column_roles roles = {.target = build->settings->target,
                                       .task = build->settings->task};
    close_table(build);
    PA_TRY(training_data_read(&build->data, path, &build->settings->reading, &roles, error));
    PA_TRY(pautoml_table_task(&build->task, build->data.table, build->data.target, error));
    PA_TRY(check_table(build, dataset, path, error));
    PA_TRY(settle_layers(build, error));
    PA_TRY(start_search(build, search, error));
    fprintf(stderr, "%zu of %zu: %s, %zu rows, %zu features, ", index + 1, build->datasets.count,
            dataset, build->data.rows, pautoml_table_column_count(build->data.table) - 1);
    const size_t classes = pautoml_task_class_count(build->task);
    if (classes > 0) {
        fprintf(stderr, "%zu classes of ", classes);
    } else {
        fputs("regression of ", stderr);
    }
    print_text(stderr, build->data.target);
    putc('\n', stderr);
    interrupt_cancels(*search);
    return was_interrupted()
               ? PA_FAIL(error, PAUTOML_ERR_CANCELLED,
                         "stopped before \"%s\"; the cells measured so far are kept", dataset)
               : PAUTOML_OK;
}

static void report_cells(const pautoml_matrix *matrix, const char *path)
{
    const size_t datasets = pautoml_matrix_dataset_count(matrix);
    const size_t configs = pautoml_matrix_config_count(matrix);
    size_t cells[PAUTOML_CELL_TIMED_OUT + 1] = {0};
    for (size_t dataset = 0; dataset < datasets; dataset++) {
        for (size_t config = 0; config < configs; config++) {
            cells[pautoml_matrix_state(matrix, dataset, config)]++;
        }
    }
    fprintf(
        stderr,
        "%s has %zu dataset%s by %zu configuration%s: %zu measured, %zu failed, %zu timed out.\n",
        path, datasets, plural(datasets), configs, plural(configs), cells[PAUTOML_CELL_MEASURED],
        cells[PAUTOML_CELL_FAILED], cells[PAUTOML_CELL_TIMED_OUT]);
}

static pautoml_status run_build(struct build *build, pautoml_error *error)
{
    const char *path = build->path;
    const double cap = build->settings->cell_seconds;
    PA_TRY(name_datasets(build, error));
    if (build->settings->catalog != NULL) {
        PA_TRY(load_catalog(build, error));
    }
    PA_TRY(open_matrix(build, path, error));
    PA_TRY(pautoml_matrix_build(build->matrix, (const char *const *)build->datasets.items,
                                build->datasets.count, open_table, build,
                                cap > 0 ? cap : DEFAULT_CELL_SECONDS, path, error));
    report_cells(build->matrix, path);
    return PAUTOML_OK;
}

pautoml_status matrix_build(const char *path, const struct cli_list *tables,
                            const struct cli_list *metrics, const struct build_settings *settings,
                            pautoml_error *error)
{
    struct build build = {.settings = settings, .path = path, .paths = tables, .metrics = metrics};
    const pautoml_status status = run_build(&build, error);
    close_table(&build);
    pautoml_matrix_free(build.matrix);
    pautoml_space_free(build.catalog);
    pa_names_clear(&build.datasets);
    return status;
}
