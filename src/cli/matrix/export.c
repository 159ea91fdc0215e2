#include "cli/matrix/matrix_file.h"

#include "base/error.h"
#include "cli/table/writer.h"

#include <pautoml/support.h>
#include <stdlib.h>

enum part {
    PART_LOSSES,
    PART_SECONDS,
    PART_SHAPES
};

static void write_cell(FILE *out, const pautoml_matrix *matrix, enum part part, size_t layer,
                       size_t dataset, size_t config)
{
    const pautoml_cell_state state = pautoml_matrix_state(matrix, dataset, config);
    if (part == PART_SECONDS) {
        write_number_cell(out, pautoml_matrix_seconds(matrix, dataset, config));
    } else if (state == PAUTOML_CELL_FAILED || state == PAUTOML_CELL_TIMED_OUT) {
        fputs(state == PAUTOML_CELL_FAILED ? FAILED_CELL : TIMED_OUT_CELL, out);
    } else {
        write_number_cell(out, pautoml_matrix_loss(matrix, layer, dataset, config));
    }
}

static void write_cells(FILE *out, const pautoml_matrix *matrix, enum part part, size_t layer)
{
    const size_t configs = pautoml_matrix_config_count(matrix);
    fputs("dataset", out);
    for (size_t config = 0; config < configs; config++) {
        putc(',', out);
        write_text_cell(out, pautoml_matrix_config_name(matrix, config));
    }
    putc('\n', out);
    for (size_t dataset = 0; dataset < pautoml_matrix_dataset_count(matrix); dataset++) {
        write_text_cell(out, pautoml_matrix_dataset_name(matrix, dataset));
        for (size_t config = 0; config < configs; config++) {
            putc(',', out);
            write_cell(out, matrix, part, layer, dataset, config);
        }
        putc('\n', out);
    }
}

static void write_shapes(FILE *out, const pautoml_matrix *matrix)
{
    fputs("dataset,rows,features,classes\n", out);
    for (size_t dataset = 0; dataset < pautoml_matrix_dataset_count(matrix); dataset++) {
        size_t rows = 0;
        size_t features = 0;
        size_t classes = 0;
        pautoml_matrix_shape(matrix, dataset, &rows, &features, &classes, NULL);
        write_text_cell(out, pautoml_matrix_dataset_name(matrix, dataset));
        fprintf(out, ",%zu,%zu,%zu\n", rows, features, classes);
    }
}

static pautoml_status save_part(const pautoml_matrix *matrix, enum part part, size_t layer,
                                const char *path, pautoml_error *error)
{
    if (path == NULL) {
        return PAUTOML_OK;
    }
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    PA_ALLOCATED(out);
    if (part == PART_SHAPES) {
        write_shapes(out, matrix);
    } else {
        write_cells(out, matrix, part, layer);
    }
    const int failed = ferror(out);
    const pautoml_status status = fclose(out) == 0 && !failed
                                      ? pautoml_file_write(path, text, size, error)
                                      : PA_OUT_OF_MEMORY(error);
    free(text);
    return status;
}

pautoml_status matrix_file_export(const pautoml_matrix *matrix,
                                  const struct matrix_sources *targets, pautoml_error *error)
{
    size_t layer = 0;
    PA_TRY(matrix_choose_layer(matrix, targets->metric, &layer, error));
    if (targets->losses == NULL) {
        write_cells(stdout, matrix, PART_LOSSES, layer);
    }
    PA_TRY(save_part(matrix, PART_LOSSES, layer, targets->losses, error));
    PA_TRY(save_part(matrix, PART_SECONDS, layer, targets->runtimes, error));
    return save_part(matrix, PART_SHAPES, layer, targets->datasets, error);
}
