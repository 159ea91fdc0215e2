#include "cli/table/grid.h"

#include "base/error.h"
#include "cli/table/numbers.h"

enum {
    MAX_ROWS = INT32_MAX,
    FIRST_CAPACITY = 64
};

static bool store_text(struct column *column, const char *text, double *cell)
{
    const uint64_t quiet_nan = UINT64_C(0x7FF8) << 48U;
    const size_t index = pa_names_intern(&column->texts, text);
    const uint64_t bits = quiet_nan | (uint32_t)index;
    memcpy(cell, &bits, sizeof bits);
    return index != SIZE_MAX;
}

pautoml_status grid_add_column(struct grid *grid, size_t source, pautoml_error *error)
{
    if (!PA_RESERVE(grid->columns, grid->column_capacity, grid->column_count + 1)) {
        return PA_OUT_OF_MEMORY(error);
    }
    grid->columns[grid->column_count++] = (struct column){.source = source};
    return PAUTOML_OK;
}

static pautoml_status grow(struct grid *grid, pautoml_error *error)
{
    const size_t wanted = grid->rows + FIRST_CAPACITY;
    for (size_t i = 0; i < grid->column_count; i++) {
        size_t capacity = grid->row_capacity;
        if (!PA_RESERVE(grid->columns[i].cells, capacity, wanted)) {
            return PA_OUT_OF_MEMORY(error);
        }
    }
    return PA_RESERVE(grid->lines, grid->row_capacity, wanted) ? PAUTOML_OK
                                                               : PA_OUT_OF_MEMORY(error);
}

pautoml_status grid_add_row(struct grid *grid, bool empty, pautoml_error *error)
{
    if (grid->rows == MAX_ROWS) {
        return PA_FAIL(error, PAUTOML_ERR_TOO_LARGE, "%s has more than %d rows; take a sample",
                       grid->sheet.source.name, MAX_ROWS);
    }
    if (grid->rows == grid->row_capacity) {
        PA_TRY(grow(grid, error));
    }
    for (size_t i = 0; i < grid->column_count; i++) {
        struct column *column = &grid->columns[i];
        const char *text = empty ? EMPTY_CELL : sheet_cell(&grid->sheet, column->source);
        double *cell = &column->cells[grid->rows];
        const bool stored = column->by_value && !has_leading_zero(text) &&
                            parse_padded_number(text, column->decimal, cell);
        if (!stored && !store_text(column, text, cell)) {
            return PA_OUT_OF_MEMORY(error);
        }
    }
    grid->lines[grid->rows++] = grid->sheet.row->line;
    return PAUTOML_OK;
}

static pautoml_status count_texts(struct column *column, size_t rows, pautoml_error *error)
{
    free(column->counts);
    PA_ALLOCATED(column->counts = PA_NEW(size_t, column->texts.count));
    for (size_t row = 0; row < rows; row++) {
        if (cell_is_text(column->cells[row])) {
            column->counts[cell_text(column->cells[row])]++;
        }
    }
    return PAUTOML_OK;
}

pautoml_status grid_count_texts(struct grid *grid, pautoml_error *error)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        PA_TRY(count_texts(&grid->columns[i], grid->rows, error));
    }
    return PAUTOML_OK;
}

pautoml_status grid_keep_rows(struct grid *grid, const bool *keep, pautoml_error *error)
{
    size_t kept = 0;
    for (size_t row = 0; row < grid->rows; row++) {
        grid->lines[kept] = grid->lines[row];
        kept += keep[row];
    }
    if (kept == grid->rows) {
        return PAUTOML_OK;
    }
    for (size_t i = 0; i < grid->column_count; i++) {
        double *cells = grid->columns[i].cells;
        for (size_t row = 0, to = 0; row < grid->rows; row++) {
            cells[to] = cells[row];
            to += keep[row];
        }
    }
    grid->rows = kept;
    return grid_count_texts(grid, error);
}

pautoml_status grid_spell_out(struct grid *grid, struct column *column, pautoml_error *error)
{
    if (!column->by_value) {
        return PAUTOML_OK;
    }
    column->by_value = false;
    for (double *cell = column->cells; cell < column->cells + grid->rows; cell++) {
        if (!cell_is_text(*cell)) {
            char text[NUMBER_TEXT_BYTES];
            format_number(text, *cell);
            if (!store_text(column, text, cell)) {
                return PA_OUT_OF_MEMORY(error);
            }
        }
    }
    return count_texts(column, grid->rows, error);
}

size_t grid_line_of(const struct grid *grid, const struct column *column, size_t text)
{
    for (size_t row = 0; row < grid->rows; row++) {
        if (cell_is_text(column->cells[row]) && cell_text(column->cells[row]) == text) {
            return grid->lines[row];
        }
    }
    return 0;
}

pautoml_status grid_refuse(const struct grid *grid, const struct column *column, size_t text,
                           const char *complaint, pautoml_error *error)
{
    return sheet_refuse(&grid->sheet, grid_line_of(grid, column, text), column->source,
                        column->texts.items[text], complaint, error);
}

void grid_forget_rows(struct grid *grid)
{
    grid->rows = 0;
    for (size_t i = 0; i < grid->column_count; i++) {
        pa_names_clear(&grid->columns[i].texts);
    }
}

void column_clear(struct column *column)
{
    free(column->cells);
    free(column->counts);
    pa_names_clear(&column->texts);
    *column = (struct column){.source = column->source};
}

void grid_clear(struct grid *grid)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        column_clear(&grid->columns[i]);
    }
    free(grid->columns);
    free(grid->lines);
    sheet_close(&grid->sheet);
    *grid = (struct grid){0};
}
