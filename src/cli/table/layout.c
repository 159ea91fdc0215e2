#include "cli/table/layout.h"

#include "base/numeric.h"
#include "cli/table/dates.h"
#include "cli/table/numbers.h"
#include "cli/table/records.h"

enum {
    SAMPLE_RECORDS = 100,
    MAX_TITLE_RECORDS = 40,
    SLICE_BYTES = 4096,
    FIRST_YEAR = 1900
};

/* In order of preference: a comma or a space may be part of a number, so they come last. */
static const char SEPARATORS[] = "\t;|, ";

/* The start of the file under one separator. */
struct sample {
    struct records records;
    char separator;
    size_t first_record;
    size_t width;
    size_t known_names; /* In the first record. */
    size_t agreeing;    /* Records as wide as the first. */
};

static const char *cell(const struct sample *sample, size_t record, size_t column)
{
    return record_cell(&sample->records, &sample->records.items[record], column).text;
}

static size_t count_cells(const struct sample *sample, size_t record, bool (*test)(const char *))
{
    size_t count = 0;
    for (size_t column = 0; column < sample->records.items[record].count; column++) {
        count += test(cell(sample, record, column));
    }
    return count;
}

static bool is_filled(const char *text)
{
    return text[0] != '\0';
}

static bool is_value(const char *text)
{
    return looks_like_number(text) || looks_like_date(text);
}

static size_t count_of_width(const struct records *records, size_t width)
{
    size_t count = 0;
    for (size_t i = 0; i < records->count; i++) {
        count += records->items[i].count == width;
    }
    return count;
}

static size_t commonest_width(const struct records *records)
{
    size_t best = 0;
    size_t best_count = 0;
    for (size_t i = 0; i < records->count; i++) {
        const size_t count = count_of_width(records, records->items[i].count);
        if (count >= best_count) {
            best = records->items[i].count;
            best_count = count;
        }
    }
    return best;
}

/* A title, a comment, or a row of group names above the columns' own. */
static bool is_title(const struct sample *sample, size_t record)
{
    const size_t count = sample->records.items[record].count;
    const size_t filled = count_cells(sample, record, is_filled);
    const char *first = cell(sample, record, 0);
    if (count != sample->width) {
        return first[0] == '#' || strncmp(first, "sep=", 4) == 0 || 2 * filled <= sample->width;
    }
    const bool names_follow = count_cells(sample, record + 1, is_value) == 0;
    if (strncmp(first, "# ", 2) == 0 && cell(sample, record + 1, 0)[0] == '#') {
        return true;
    }
    const size_t next_filled = count_cells(sample, record + 1, is_filled);
    if (filled >= next_filled || (filled == count - 1 && !is_filled(first))) {
        return false;
    }
    return (names_follow && 2 * filled <= count + 1) ||
           (filled == 1 && is_filled(first) && !is_value(first));
}

static size_t count_known_names(const struct sample *sample, size_t record,
                                const struct lexicon *names)
{
    size_t count = 0;
    for (size_t column = 0; names != NULL && column < sample->records.items[record].count;
         column++) {
        const char *text = cell(sample, record, column);
        double value = 0;
        count += !parse_plain_number(text, '.', &value) && lexicon_find(names, text) != SIZE_MAX;
    }
    return count;
}

/* The first record that is no title, unless one nearby has more of the names that are expected. */
static void find_first_record(struct sample *sample, const struct layout_hints *hints)
{
    const struct records *records = &sample->records;
    const size_t last = pa_min_size(records->count - 1, MAX_TITLE_RECORDS);
    size_t first = 0;
    if (hints->header_line > 0) {
        while (first + 1 < records->count && records->items[first].line < hints->header_line) {
            first++;
        }
        sample->first_record = first;
        sample->known_names = count_known_names(sample, first, hints->names);
        return;
    }
    while (first < last && is_title(sample, first)) {
        first++;
    }
    sample->first_record = first;
    sample->known_names = count_known_names(sample, first, hints->names);
    for (size_t record = 0; record <= last && !hints->no_header; record++) {
        const size_t known = count_known_names(sample, record, hints->names);
        if (known > sample->known_names) {
            sample->first_record = record;
            sample->known_names = known;
        }
    }
}

static void take_sample(struct sample *sample, char separator, struct chunk head, bool whole_file,
                        const struct layout_hints *hints)
{
    *sample = (struct sample){.separator = separator};
    struct records *records = &sample->records;
    const size_t wanted = SAMPLE_RECORDS + hints->header_line;
    records_start(records, separator);
    size_t done = 0;
    for (; done < head.length && records->count < wanted; done += SLICE_BYTES) {
        records_feed(records, head.text + done, pa_min_size(SLICE_BYTES, head.length - done));
    }
    if (whole_file && done >= head.length) {
        records_finish(records);
    }
    records->count = pa_min_size(records->count, wanted);
    if (records->count > 0) {
        sample->width = commonest_width(records);
        find_first_record(sample, hints);
        sample->width = records->items[sample->first_record].count;
        sample->agreeing = count_of_width(records, sample->width);
    }
}

/* Spaces are so common in text that they must part nearly every record alike. */
static bool is_table(const struct sample *sample)
{
    const size_t rows = sample->records.count - sample->first_record;
    const double needed = sample->separator == ' ' ? 0.9 : 0;
    return sample->width > 1 && (double)sample->agreeing > needed * (double)rows;
}

static bool is_better(const struct sample *sample, const struct sample *best)
{
    if (sample->known_names != best->known_names) {
        return sample->known_names > best->known_names;
    }
    if (sample->separator == ' ' && is_table(best)) {
        return false;
    }
    if (is_table(sample) != is_table(best)) {
        return is_table(sample);
    }
    return sample->agreeing > best->agreeing;
}

/* Whether the column, from `record` down, holds numbers or dates and little else. */
static bool holds_values(const struct sample *sample, size_t record, size_t column)
{
    size_t values = 0;
    size_t others = 0;
    for (; record < sample->records.count && others < SAMPLE_RECORDS / 4; record++) {
        const char *text = cell(sample, record, column);
        if (is_value(text)) {
            values++;
        } else if (!means_no_number(text)) {
            others++;
        }
    }
    return values > 4 * others;
}

static bool recurs_below(const struct sample *sample, size_t record, size_t column)
{
    const char *text = cell(sample, record, column);
    for (size_t below = record + 1; is_filled(text) && below < sample->records.count; below++) {
        if (strcmp(cell(sample, below, column), text) == 0) {
            return true;
        }
    }
    return false;
}

/* Whether the record's numbers run 0, 1, 2 or 2021, 2022, 2023, as only names would. */
static bool numbers_count_up(const struct sample *sample, size_t record)
{
    double start = 0;
    size_t count = 0;
    for (size_t column = 0; column < sample->width; column++) {
        double value = 0;
        if (parse_plain_number(cell(sample, record, column), 0, &value)) {
            start = count == 0 ? value : start;
            if (value != start + (double)count++) {
                return false;
            }
        }
    }
    return count >= 3 && (start == 0 || start >= FIRST_YEAR);
}

/* A header is unlike the rows below it: it has words above numbers, and none of their labels. */
static bool starts_with_header(const struct sample *sample, const struct layout_hints *hints)
{
    const size_t first = sample->first_record;
    if (hints->no_header || hints->has_header || hints->header_line > 0 ||
        sample->known_names > 0) {
        return !hints->no_header;
    }
    bool like_data = hints->likely_no_header;
    for (size_t column = 0; column < sample->width; column++) {
        const char *text = cell(sample, first, column);
        if (is_value(text)) {
            like_data = true;
        } else if (!means_no_number(text)) {
            const bool recurs = recurs_below(sample, first, column);
            if (!recurs && holds_values(sample, first + 1, column)) {
                return true;
            }
            like_data |= recurs;
        }
    }
    return !like_data || (!hints->likely_no_header && numbers_count_up(sample, first));
}

/* A row with no value in it, no label of the rows below, and words above numbers. */
static bool is_units_row(const struct sample *sample, size_t record)
{
    if (record + 2 >= sample->records.count || count_cells(sample, record, is_value) > 0) {
        return false;
    }
    size_t units = 0;
    size_t dashes = 0;
    size_t labels = 0;
    for (size_t column = 0; column < sample->width; column++) {
        const char *text = cell(sample, record, column);
        if (means_missing(text)) {
            continue;
        }
        if (recurs_below(sample, record, column)) {
            return false;
        }
        if (!holds_values(sample, record + 1, column)) {
            labels++;
        } else if (means_no_number(text)) {
            dashes++;
        } else {
            units++;
        }
    }
    /* With a label beside them, dashes are a real row's missing numbers. */
    return units + (labels == 0 ? dashes : 0) >= 2;
}

bool layout_find(struct layout *layout, struct chunk head, bool whole_file,
                 const struct layout_hints *hints)
{
    const char given[] = {hints->separator, '\0'};
    const char *separators = hints->separator != 0 ? given : SEPARATORS;
    struct sample best;
    take_sample(&best, separators[0], head, whole_file, hints);
    for (const char *separator = separators + 1; *separator != '\0'; separator++) {
        struct sample other;
        take_sample(&other, *separator, head, whole_file, hints);
        if (is_better(&other, &best)) {
            const struct sample worse = best;
            best = other;
            other = worse;
        }
        records_clear(&other.records);
    }
    *layout = (struct layout){.separator = best.separator, .first_record = best.first_record};
    if (best.records.count > 0) {
        layout->has_header = starts_with_header(&best, hints);
        layout->has_units_row = layout->has_header && !hints->no_units_row &&
                                is_units_row(&best, best.first_record + 1);
    }
    const bool had_memory = best.records.fault != RECORDS_OUT_OF_MEMORY;
    records_clear(&best.records);
    return had_memory;
}
