#include "cli/table/survey.h"

bool is_missing_value(const struct sheet *sheet, const char *text)
{
    return pa_names_find(&sheet->missing, text) != SIZE_MAX ||
           ((unsigned char)(text[0] - '0') > 9 && means_no_number(text));
}

bool unit_agrees(const char *unit, const char *column_unit)
{
    return strcmp(unit, column_unit) == 0 || (unit[0] == '\0' && is_currency(column_unit)) ||
           (column_unit[0] == '\0' && is_currency(unit));
}

static bool survey_date(struct survey *survey, const char *text, size_t index, size_t count)
{
    double seconds = 0;
    if (parse_date(text, ORDER_UNKNOWN, &seconds)) {
        return true;
    }
    const bool day_first = parse_date(text, ORDER_DMY, &seconds);
    const bool month_first = parse_date(text, ORDER_MDY, &seconds);
    if (day_first != month_first) {
        survey->evidence.orders[day_first ? ORDER_DMY : ORDER_MDY] += count;
    } else if (!day_first && parse_date(text, ORDER_YMD, &seconds)) {
        survey->evidence.orders[ORDER_YMD] += count;
    } else if (!day_first) {
        return false;
    } else if (survey->unclear_date == NO_TEXT) {
        survey->unclear_date = index;
    }
    return true;
}

/* The units of a column's numbers. Two kinds are enough to tell the commonest in a sound column. */
struct unit_tally {
    char unit[UNIT_BYTES];
    size_t cells;
    size_t texts;
};

static void tally_unit(struct unit_tally tallies[2], const char *unit, size_t count)
{
    for (struct unit_tally *tally = tallies; tally < tallies + 2; tally++) {
        if (tally->cells == 0 || unit_agrees(unit, tally->unit)) {
            if (unit[0] != '\0') {
                snprintf(tally->unit, sizeof tally->unit, "%s", unit);
            }
            tally->cells += count;
            tally->texts++;
            return;
        }
    }
}

static void survey_number(struct survey *survey, struct unit_tally units[2], const char *text,
                          size_t index, size_t count)
{
    struct written_number point;
    struct written_number comma;
    const bool has_mark = strpbrk(text, ".,") != NULL;
    const bool with_point = parse_written_number(text, '.', &point);
    const bool with_comma = has_mark && parse_written_number(text, ',', &comma);
    if (!with_point && !with_comma) {
        return;
    }
    if (!has_mark) {
        survey->has_whole = true;
        survey->has_leading_zero |= has_leading_zero(text);
    } else if (with_point != with_comma) {
        *(with_point ? &survey->evidence.points : &survey->evidence.commas) += count;
    } else if (survey->unclear_number == NO_TEXT) {
        survey->unclear_number = index;
    }
    const struct written_number *number = with_point ? &point : &comma;
    survey->has_fraction |= number->value != floor(number->value);
    tally_unit(units, number->unit, count);
}

struct survey survey_column(const struct grid *grid, const struct column *column)
{
    struct survey survey = {
        .present = grid->rows, .unclear_number = NO_TEXT, .unclear_date = NO_TEXT};
    struct unit_tally units[2] = {0};
    size_t by_value = grid->rows;
    for (size_t i = 0; i < column->texts.count; i++) {
        const char *text = column->texts.items[i];
        const size_t count = column->counts[i];
        by_value -= count;
        if (count == 0 || is_missing_value(&grid->sheet, text)) {
            survey.present -= count;
            continue;
        }
        survey.texts++;
        if (strlen(text) >= sizeof "1/2/24" - 1 && survey_date(&survey, text, i, count)) {
            survey.dates += count;
        } else {
            survey_number(&survey, units, text, i, count);
        }
    }
    const struct unit_tally *commonest = &units[units[1].cells > units[0].cells];
    survey.numbers = commonest->cells + by_value;
    survey.number_texts = commonest->texts;
    memcpy(survey.unit, commonest->unit, sizeof survey.unit);
    return survey;
}

void evidence_add(struct evidence *file, const struct survey *survey)
{
    if (2 * survey->numbers > survey->present) {
        file->points += survey->evidence.points;
        file->commas += survey->evidence.commas;
    }
    for (size_t order = 0; 2 * survey->dates > survey->present && order < ORDER_COUNT; order++) {
        file->orders[order] += survey->evidence.orders[order];
    }
}
