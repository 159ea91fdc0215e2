#include "cli/table/notation.h"

#include "base/error.h"

enum {
    SLIP_ONE_IN = 20
};

/* Both marks are in use, and neither is a rare slip. */
static bool has_both_marks(const struct evidence *evidence)
{
    return evidence->points * SLIP_ONE_IN > evidence->commas &&
           evidence->commas * SLIP_ONE_IN > evidence->points;
}

static char shown_decimal(const struct evidence *evidence)
{
    if (evidence->points == evidence->commas || has_both_marks(evidence)) {
        return 0;
    }
    return evidence->points > evidence->commas ? '.' : ',';
}

char likeliest_decimal(const struct sheet *sheet, const struct survey *survey,
                       const struct evidence *file, char usual)
{
    if (has_both_marks(&survey->evidence)) {
        return sheet->decimal;
    }
    const char witnesses[] = {shown_decimal(&survey->evidence), sheet->decimal, shown_decimal(file),
                              usual, sheet->layout.separator == ',' ? '.' : 0};
    for (size_t i = 0; i < sizeof witnesses; i++) {
        if (witnesses[i] != 0) {
            return witnesses[i];
        }
    }
    return 0;
}

/* Every number has three decimals after a point, as a program prints them. Semicolons are the sign
 * of a country where that point parts thousands. */
static bool has_fixed_decimals(const struct grid *grid, const struct column *column,
                               const struct survey *survey)
{
    return grid->sheet.layout.separator != ';' && !survey->has_whole &&
           survey->evidence.commas == 0 &&
           strchr(column->texts.items[survey->unclear_number], '.') != NULL;
}

static enum date_order shown_order(const struct evidence *evidence)
{
    enum date_order best = ORDER_UNKNOWN;
    for (enum date_order order = ORDER_DMY; order < ORDER_COUNT; order++) {
        best = evidence->orders[order] > evidence->orders[best] ? order : best;
    }
    return best;
}

/* A date that cannot be read in `order`, though it can in another; or NO_TEXT. */
static size_t find_contrary_date(const struct column *column, enum date_order order)
{
    for (size_t i = 0; i < column->texts.count; i++) {
        const char *text = column->texts.items[i];
        double seconds = 0;
        if (column->counts[i] > 0 && !parse_date(text, order, &seconds) && looks_like_date(text)) {
            return i;
        }
    }
    return NO_TEXT;
}

/* Refuses a column whose dates contradict each other, or could as well start with their year. */
static pautoml_status check_order(const struct grid *grid, const struct column *column,
                                  const struct survey *survey, pautoml_error *error)
{
    const size_t *orders = survey->evidence.orders;
    if (survey->unclear_year != NO_TEXT) {
        return grid_refuse(grid, column, survey->unclear_year,
                           "could have the year first or last; give --date-order ymd, dmy or mdy",
                           error);
    }
    if (orders[ORDER_DMY] > 0 && orders[ORDER_MDY] > 0) {
        return grid_refuse(grid, column, find_contrary_date(column, shown_order(&survey->evidence)),
                           "has its day and month in another order than the column's other dates; "
                           "correct it, or give --date-order to read such cells as missing",
                           error);
    }
    return PAUTOML_OK;
}

static pautoml_status settle_order(struct notation *notation, const struct grid *grid,
                                   const struct column *column, const struct survey *survey,
                                   const struct evidence *file, pautoml_error *error)
{
    if (grid->sheet.order == ORDER_UNKNOWN && notation->order == ORDER_UNKNOWN) {
        PA_TRY(check_order(grid, column, survey, error));
    }
    const size_t unclear = survey->unclear_date;
    /* No country writes the month first with dots. */
    const bool dotted =
        unclear != NO_TEXT &&
        column->texts.items[unclear][strspn(column->texts.items[unclear], "0123456789")] == '.';
    const enum date_order witnesses[] = {
        grid->sheet.order, notation->order, shown_order(&survey->evidence),
        unclear != NO_TEXT ? shown_order(file) : ORDER_UNKNOWN, dotted ? ORDER_DMY : ORDER_UNKNOWN};
    for (size_t i = 0; i < PA_COUNT_OF(witnesses); i++) {
        if (witnesses[i] != ORDER_UNKNOWN) {
            notation->order = witnesses[i];
            return PAUTOML_OK;
        }
    }
    return unclear == NO_TEXT ? PAUTOML_OK
                              : grid_refuse(grid, column, unclear,
                                            "could have the day or the month first; give "
                                            "--date-order dmy or --date-order mdy",
                                            error);
}

pautoml_status notation_settle(struct notation *notation, pautoml_column_type type,
                               const struct grid *grid, const struct column *column,
                               const struct survey *survey, const struct evidence *file,
                               char usual_decimal, pautoml_error *error)
{
    if (type == PAUTOML_COLUMN_DATE) {
        return settle_order(notation, grid, column, survey, file, error);
    }
    const bool has_marks =
        survey->unclear_number != NO_TEXT || survey->evidence.points + survey->evidence.commas > 0;
    if (notation->decimal != 0 || !has_marks) {
        return PAUTOML_OK;
    }
    notation->decimal = likeliest_decimal(&grid->sheet, survey, file, usual_decimal);
    if (notation->decimal != 0) {
        return PAUTOML_OK;
    }
    if (survey->unclear_number != NO_TEXT && !has_fixed_decimals(grid, column, survey)) {
        return grid_refuse(grid, column, survey->unclear_number,
                           "could have a decimal mark or a thousands mark; give --decimal point or "
                           "--decimal comma",
                           error);
    }
    notation->decimal = '.';
    return PAUTOML_OK;
}

void store_by_value(const struct sheet *sheet, struct column *column,
                    const struct notation *notation)
{
    column->by_value = unit_agrees("", notation->unit);
    column->decimal = notation->decimal;
    for (size_t i = 0; i < sheet->missing.count; i++) {
        column->by_value &= !looks_like_number(sheet->missing.items[i]);
    }
}

void oddity_add(struct oddity *oddity, const struct grid *grid, const struct column *column,
                size_t text)
{
    if (oddity->count == 0) {
        oddity->line = grid_line_of(grid, column, text);
        snprintf(oddity->text, sizeof oddity->text, "%s", column->texts.items[text]);
    }
    oddity->count += column->counts[text];
}

static bool read_value(const char *text, pautoml_column_type type, const struct notation *notation,
                       double *value, bool *grouped)
{
    if (type == PAUTOML_COLUMN_DATE) {
        return parse_date(text, notation->order, value) || parse_numbered_date(text, value);
    }
    struct written_number number;
    const bool comma = notation->decimal == ',';
    /* A typed 2.5 among the likes of 1,5 has only one meaning. */
    if (!parse_written_number(text, comma ? ',' : '.', &number) &&
        !parse_written_number(text, comma ? '.' : ',', &number)) {
        return false;
    }
    *value = number.value;
    *grouped |= number.grouped;
    return unit_agrees(number.unit, notation->unit) ||
           (notation->unit_is_optional && number.unit[0] == '\0');
}

static pautoml_status refuse_value(const struct grid *grid, const struct column *column,
                                   size_t index, pautoml_column_type type,
                                   const struct notation *notation, pautoml_error *error)
{
    const char *text = column->texts.items[index];
    const bool is_date = type == PAUTOML_COLUMN_DATE;
    char complaint[160];
    if (is_date && looks_like_date(text)) {
        snprintf(complaint, sizeof complaint,
                 "is not a date in the column's order, %s; correct it, or give --date-order",
                 date_order_name(notation->order));
    } else if (!is_date && looks_like_number(text)) {
        snprintf(complaint, sizeof complaint, "is not in the column's unit, %s; correct it",
                 notation->unit[0] != '\0' ? notation->unit : "which is none");
    } else {
        snprintf(complaint, sizeof complaint,
                 "is not a %s; correct it or, if it means no value, name it with --missing",
                 is_date ? "date" : "number");
    }
    return grid_refuse(grid, column, index, complaint, error);
}

static pautoml_status read_texts(const struct grid *grid, const struct column *column,
                                 pautoml_column_type type, const struct notation *notation,
                                 double *values, struct value_findings *findings,
                                 pautoml_error *error)
{
    for (size_t i = 0; i < column->texts.count; i++) {
        const char *text = column->texts.items[i];
        if (column->counts[i] == 0 || is_missing_value(&grid->sheet, text)) {
            values[i] = NAN;
            if (column->counts[i] > 0 && isinf(strtod(text, NULL))) {
                oddity_add(&findings->infinities, grid, column, i);
            }
        } else if (!read_value(text, type, notation, &values[i], &findings->grouped)) {
            if (!notation->allows_strays) {
                return refuse_value(grid, column, i, type, notation, error);
            }
            values[i] = NAN;
            oddity_add(&findings->strays, grid, column, i);
        }
    }
    return PAUTOML_OK;
}

pautoml_status column_to_values(const struct grid *grid, struct column *column,
                                pautoml_column_type type, const struct notation *notation,
                                struct value_findings *findings, pautoml_error *error)
{
    double *values = PA_NEW(double, column->texts.count);
    PA_ALLOCATED(values);
    const pautoml_status status = read_texts(grid, column, type, notation, values, findings, error);
    for (size_t row = 0; status == PAUTOML_OK && row < column->text_rows; row++) {
        if (cell_is_text(column->cells[row])) {
            column->cells[row] = values[cell_text(column->cells[row])];
        }
    }
    free(values);
    return status;
}

pautoml_status require_values(const struct grid *grid, const struct column *column, double least,
                              const char *role, pautoml_error *error)
{
    for (size_t row = 0; row < grid->rows; row++) {
        if (!(column->cells[row] >= least)) {
            return PA_FAIL(error, PAUTOML_ERR_DATA,
                           "%s, line %zu, column \"%s\": %s cannot be %s; correct it",
                           grid->sheet.source.name, grid->lines[row], column_name(grid, column),
                           role, isnan(column->cells[row]) ? "missing" : "negative");
        }
    }
    return PAUTOML_OK;
}
