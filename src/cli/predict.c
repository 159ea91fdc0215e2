#include "cli/commands.h"

#include "base/error.h"
#include "base/memory.h"
#include "cli/predicting.h"
#include "cli/reading.h"
#include "cli/table/writer.h"

#include <errno.h>

struct settings {
    bool proba;
    size_t threads;
    struct stream_request request;
    struct read_options reading;
};

struct prediction {
    const struct settings *settings;
    pautoml_model *model;
    const pautoml_solution *solution;
    struct row_stream *stream;
    double *values; /* For one block. */
    size_t value_capacity;
    int32_t *decisions;
    size_t decision_capacity;
};

static bool has_classes(const struct prediction *p)
{
    return pautoml_solution_class_name(p->solution, 0) != NULL;
}

static void write_header(const struct prediction *p)
{
    for (size_t k = 0; k < row_stream_kept_count(p->stream); k++) {
        write_text_cell(stdout, row_stream_kept_name(p->stream, k));
        putchar(',');
    }
    if (!p->settings->proba) {
        puts("prediction");
        return;
    }
    const size_t classes = pautoml_solution_output_count(p->solution);
    for (size_t label = 0; label < classes; label++) {
        write_text_cell(stdout, pautoml_solution_class_name(p->solution, label));
        putchar(label + 1 < classes ? ',' : '\n');
    }
}

static void write_row(const struct prediction *p, const struct row_block *block, size_t row)
{
    const size_t kept = row_stream_kept_count(p->stream);
    for (size_t k = 0; k < kept; k++) {
        write_text_cell(stdout, block->kept[row * kept + k]);
        putchar(',');
    }
    if (has_classes(p) && !p->settings->proba) {
        write_text_cell(stdout,
                        pautoml_solution_class_name(p->solution, (size_t)p->decisions[row]));
        putchar('\n');
        return;
    }
    const size_t outputs = pautoml_solution_output_count(p->solution);
    for (size_t output = 0; output < outputs; output++) {
        write_number_cell(stdout, p->values[row * outputs + output]);
        putchar(output + 1 < outputs ? ',' : '\n');
    }
}

static pautoml_status predict_block(struct prediction *p, const struct row_block *block,
                                    pautoml_error *error)
{
    const size_t outputs = pautoml_solution_output_count(p->solution);
    if (!PA_RESERVE(p->values, p->value_capacity, block->rows * outputs) ||
        !PA_RESERVE(p->decisions, p->decision_capacity, block->rows)) {
        return PA_OUT_OF_MEMORY(error);
    }
    PA_TRY(predict_on_threads(p->model, block->table, p->settings->threads, p->values,
                              has_classes(p) ? p->decisions : NULL, error));
    for (size_t row = 0; row < block->rows; row++) {
        write_row(p, block, row);
    }
    return fflush(stdout) == 0 ? PAUTOML_OK
                               : PA_FAIL(error, PAUTOML_ERR_IO, "cannot write the predictions: %s",
                                         strerror(errno));
}

static pautoml_status predict_file(struct prediction *p, const char *model_path, const char *path,
                                   pautoml_error *error)
{
    PA_TRY(pautoml_model_load(&p->model, model_path, error));
    p->solution = pautoml_model_solution(p->model);
    PA_REQUIRE(!p->settings->proba || has_classes(p),
               "--proba needs classes, and this model predicts the number \"%s\"",
               pautoml_model_target_name(p->model));
    PA_TRY(row_stream_open(&p->stream, path, &p->settings->reading, p->model, &p->settings->request,
                           error));
    struct row_block block;
    PA_TRY(row_stream_next(p->stream, &block, error));
    write_header(p);
    while (block.rows > 0) {
        PA_TRY(predict_block(p, &block, error));
        PA_TRY(row_stream_next(p->stream, &block, error));
    }
    row_stream_report(p->stream, stderr);
    return PAUTOML_OK;
}

static pautoml_status run(const void *settings, const struct cli_list *operands,
                          pautoml_error *error)
{
    struct prediction p = {.settings = settings};
    const pautoml_status status = predict_file(&p, operands->items[0], operands->items[1], error);
    row_stream_free(p.stream);
    pautoml_model_free(p.model);
    free(p.values);
    free(p.decisions);
    return status;
}

static const struct cli_option OPTIONS[] = {
    {"proba", CLI_FLAG, offsetof(struct settings, proba), NULL,
     "write each class's probability, in a column named by its label", 0},
    {"keep", CLI_NAMES, offsetof(struct settings, request.keep), "COLUMNS",
     "copy these columns, such as an id, in front of the predictions", 0},
    {"threads", CLI_WHOLE, offsetof(struct settings, threads), "N", "default: one a core", 0},
    {0},
};

const struct cli_command cli_predict_command = {
    .name = "predict",
    .summary = "Write a model's predictions for new rows to standard output, as CSV.",
    .synopsis = "MODEL NEW.csv [options]",
    .min_operands = 2,
    .max_operands = 2,
    .groups = {{"Options", OPTIONS, 0},
               {CLI_READING_TITLE, cli_reading_options, offsetof(struct settings, reading)}},
    .examples = "  pautoml predict fraud.model new.csv --keep id > predictions.csv\n"
                "  zcat huge.csv.gz | pautoml predict fraud.model - --proba\n",
    .settings_size = sizeof(struct settings),
    .run = run,
};
