/* pautoml matrix: builds an error matrix, or moves one in or out of CSV. */
#include "base/error.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/matrix/build.h"
#include "cli/matrix/matrix_file.h"
#include "cli/reading.h"

#include <stddef.h>
#include <sys/stat.h>

#define ACTIONS "build|import|export"

struct settings {
    const char *output;
    struct cli_list metrics;
    const char *runtimes;
    const char *datasets;
    bool scores;
    struct build_settings build;
};

#define AT(field) offsetof(struct settings, field)

static const struct cli_option COMMON_OPTIONS[] = {
    {"output", CLI_TEXT, AT(output), "FILE",
     "the matrix, which build goes on from if it exists; for export, the CSV (standard output)",
     'o'},
    {"metric", CLI_LIST, AT(metrics), "NAME",
     "a layer: once for each to build (log_loss and balanced_accuracy, or rmse and mae), once for "
     "each file to import, or the one to export (the first)",
     0},
    {0},
};

static const struct cli_option CSV_OPTIONS[] = {
    {"runtimes", CLI_TEXT, AT(runtimes), "T.csv", "seconds, laid out as the losses are", 0},
    {"datasets", CLI_TEXT, AT(datasets), "SHAPES.csv", "each dataset's rows, features and classes",
     0},
    {"scores", CLI_FLAG, AT(scores), NULL,
     "the files to import hold scores, such as accuracy, where higher is better", 0},
    {0},
};

static const struct cli_option BUILD_OPTIONS[] = {
    {"target", CLI_TEXT, AT(build.target), "COLUMN", "what to predict (each table's last column)",
     0},
    {"task", CLI_TEXT, AT(build.task), "classification|regression",
     "take every table as this (each is guessed, and must be of the matrix's kind)", 0},
    {"catalog", CLI_TEXT, AT(build.catalog), "FILE",
     "configurations to measure, one a line (the built-in ones)", 0},
    {"cell-seconds", CLI_POSITIVE, AT(build.cell_seconds), "SECONDS",
     "after which a configuration on one table is timed out (60)", 0},
    {"cpu-time", CLI_FLAG, AT(build.cpu_time), NULL,
     "record processor seconds, which a busy machine does not inflate", 0},
    {"folds", CLI_COUNT, AT(build.folds), "N", "of cross-validation (3)", 0},
    {"threads", CLI_COUNT, AT(build.threads), "N", "(one a core)", 0},
    {"seed", CLI_WHOLE, AT(build.seed), "N", "(0)", 0},
    {0},
};

static pautoml_status build(const struct settings *settings, const struct cli_list *files,
                            pautoml_error *error)
{
    PA_REQUIRE(settings->output != NULL, "build needs -o MATRIX");
    PA_REQUIRE(settings->runtimes == NULL && settings->datasets == NULL && !settings->scores,
               "--runtimes, --datasets and --scores do not go with build");
    return matrix_build(settings->output, files, &settings->metrics, &settings->build, error);
}

static struct matrix_sources csv_files(const struct settings *settings, const char *losses)
{
    const struct cli_list *metrics = &settings->metrics;
    return (struct matrix_sources){losses, settings->runtimes, settings->datasets,
                                   metrics->count > 0 ? metrics->items[0] : NULL, settings->scores};
}

/* Either may be NULL. */
static pautoml_status check_apart(const char *output, const char *other, pautoml_error *error)
{
    if (output == NULL || other == NULL) {
        return PAUTOML_OK;
    }
    struct stat first;
    struct stat second;
    const bool same = stat(output, &first) == 0 && stat(other, &second) == 0
                          ? first.st_dev == second.st_dev && first.st_ino == second.st_ino
                          : strcmp(output, other) == 0;
    PA_REQUIRE(!same, "writing %s would replace %s; give it another name", output, other);
    return PAUTOML_OK;
}

static pautoml_status import(const struct settings *settings, const struct cli_list *files,
                             pautoml_error *error)
{
    const struct cli_list *metrics = &settings->metrics;
    PA_REQUIRE(settings->output != NULL, "import needs -o MATRIX");
    PA_REQUIRE(metrics->count == files->count || (metrics->count == 0 && files->count == 1),
               "each file to import is a layer; give --metric once for each, in their order");
    PA_TRY(check_apart(settings->output, settings->runtimes, error));
    PA_TRY(check_apart(settings->output, settings->datasets, error));
    for (size_t i = 0; i < files->count; i++) {
        PA_TRY(check_apart(settings->output, files->items[i], error));
    }
    const struct matrix_sources sources = csv_files(settings, files->items[0]);
    pautoml_matrix *matrix = NULL;
    pautoml_status status = matrix_file_load(&matrix, &sources, error);
    for (size_t i = 1; status == PAUTOML_OK && i < files->count; i++) {
        const struct matrix_sources layer = {
            .losses = files->items[i], .metric = metrics->items[i], .scores = settings->scores};
        status = matrix_file_add_layer(matrix, &layer, error);
    }
    if (status == PAUTOML_OK) {
        status = pautoml_matrix_save(matrix, settings->output, error);
    }
    if (status == PAUTOML_OK) {
        fprintf(stderr, "Saved %zu datasets by %zu configurations to %s.\n",
                pautoml_matrix_dataset_count(matrix), pautoml_matrix_config_count(matrix),
                settings->output);
    }
    pautoml_matrix_free(matrix);
    return status;
}

static pautoml_status export(const struct settings *settings, const struct cli_list *files,
                             pautoml_error *error)
{
    const struct cli_list *metrics = &settings->metrics;
    PA_REQUIRE(files->count == 1 && metrics->count <= 1, "export takes one layer of one matrix");
    PA_REQUIRE(!settings->scores, "export writes losses; leave out --scores");
    const char *const paths[] = {files->items[0], settings->output, settings->runtimes,
                                 settings->datasets};
    for (size_t i = 0; i < PA_COUNT_OF(paths); i++) {
        for (size_t earlier = 0; earlier < i; earlier++) {
            PA_TRY(check_apart(paths[i], paths[earlier], error));
        }
    }
    const struct matrix_sources targets = csv_files(settings, settings->output);
    pautoml_matrix *matrix = NULL;
    PA_TRY(pautoml_matrix_load(&matrix, files->items[0], error));
    const pautoml_status status = matrix_file_export(matrix, &targets, error);
    pautoml_matrix_free(matrix);
    return status;
}

static bool has_build_options(const struct settings *settings)
{
    const unsigned char *bytes = (const unsigned char *)&settings->build;
    bool given = false;
    for (size_t i = 0; i < sizeof settings->build; i++) {
        given |= bytes[i] != 0;
    }
    return given;
}

static pautoml_status run(const void *settings, const struct cli_list *operands,
                          pautoml_error *error)
{
    const char *action = operands->items[0];
    const struct cli_list files = {operands->items + 1, operands->count - 1};
    PA_REQUIRE(cli_choice(ACTIONS, action) != SIZE_MAX,
               "the action is one of " ACTIONS ", not \"%s\"", action);
    if (strcmp(action, "build") == 0) {
        return build(settings, &files, error);
    }
    PA_REQUIRE(!has_build_options(settings),
               "%s takes only -o, --metric, --runtimes, --datasets and --scores", action);
    return strcmp(action, "import") == 0 ? import(settings, &files, error)
                                         : export(settings, &files, error);
}

const struct cli_command cli_matrix_command = {
    .name = "matrix",
    .summary = "Build an error matrix from tables, or import or export one as CSV.",
    .synopsis = ACTIONS " FILE... [options]",
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .groups = {{"Every action", COMMON_OPTIONS, 0},
               {"Import and export", CSV_OPTIONS, 0},
               {"Build", BUILD_OPTIONS, 0},
               {CLI_READING_TITLE, cli_reading_options, AT(build.reading)}},
    .examples = "  pautoml matrix build tables/*.csv -o ours.matrix --cell-seconds 10\n"
                "  pautoml matrix import errors.csv --runtimes seconds.csv -o theirs.matrix\n"
                "  pautoml matrix export ours.matrix --metric log_loss -o errors.csv\n",
    .settings_size = sizeof(struct settings),
    .run = run,
};
