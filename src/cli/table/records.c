#include "cli/table/records.h"

#include "base/memory.h"
#include "base/numeric.h"

enum {
    PARSER_OPTIONS = CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL | CSV_EMPTY_IS_NULL,
    PARSER_BLOCK_BYTES = 1 << 16
};

static const char NO_BREAK_SPACE[] = "\xC2\xA0";

static bool is_space(char c)
{
    return c == ' ' || c == '\t';
}

/* libcsv trims only plain spaces, and only outside quotes. */
static const char *trim(const char *text, size_t *length)
{
    const char *end = text + *length;
    while (text < end) {
        if (is_space(text[0])) {
            text++;
        } else if (is_space(end[-1])) {
            end--;
        } else if (end - text >= 2 && memcmp(text, NO_BREAK_SPACE, 2) == 0) {
            text += 2;
        } else if (end - text >= 2 && memcmp(end - 2, NO_BREAK_SPACE, 2) == 0) {
            end -= 2;
        } else {
            break;
        }
    }
    *length = (size_t)(end - text);
    return text;
}

static bool make_room(struct records *records, size_t bytes, size_t cells)
{
    const bool has_room =
        PA_RESERVE(records->text, records->text_capacity,
                   records->length + bytes + NUMBER_PADDING) &&
        PA_RESERVE(records->starts, records->cell_capacity, records->cell_count + cells);
    records->fault = has_room ? records->fault : RECORDS_OUT_OF_MEMORY;
    return has_room;
}

static void end_cell(void *cell, size_t length, void *data)
{
    struct records *records = data;
    if ((cell == NULL && records->parser.delim_char == ' ') || !make_room(records, length + 1, 1)) {
        return;
    }
    const char *text = trim(cell != NULL ? cell : "", &length);
    char *copy = records->text + records->length;
    records->starts[records->cell_count++] = records->length;
    records->length += length + 1;
    memcpy(copy, text, length);
    copy[length] = '\0';
}

static size_t count_line_feeds(const char *text, const char *end)
{
    size_t count = 0;
    for (; (text = memchr(text, '\n', (size_t)(end - text))) != NULL; text++) {
        count++;
    }
    return count;
}

static void end_record(int terminator, void *data)
{
    struct records *records = data;
    struct record *open = &records->open;
    const size_t cells = records->cell_count - open->first_cell;
    const bool ends_crlf = terminator == '\n' && records->after_return && cells == 0;
    records->after_return = terminator == '\r';
    records->at_line_start = terminator == '\n';
    if (cells == 0) {
        open->blank_before += !ends_crlf;
        open->line += !ends_crlf;
        return;
    }
    const size_t start = records->starts[open->first_cell];
    if (cells > 1 && records->length - start == cells) {
        records->length = start;
        records->cell_count = open->first_cell;
        open->empty_before++;
        open->line++;
        return;
    }
    if (!PA_RESERVE(records->items, records->capacity, records->count + 1)) {
        records->fault = RECORDS_OUT_OF_MEMORY;
        return;
    }
    open->count = cells;
    records->items[records->count++] = *open;
    const size_t breaks = count_line_feeds(records->text + start, records->text + records->length);
    *open = (struct record){.first_cell = records->cell_count, .line = open->line + breaks + 1};
}

void records_start(struct records *records, char separator)
{
    *records = (struct records){.open.line = 1};
    csv_init(&records->parser, PARSER_OPTIONS);
    csv_set_delim(&records->parser, (unsigned char)separator);
    csv_set_blk_size(&records->parser, PARSER_BLOCK_BYTES);
}

/* A quote inside an unquoted cell, as in 12" pipe, is only a character. A stray one inside a quoted
 * cell is a fault, since it may have swallowed rows. */
static void parse(struct records *records, const char *text, size_t length)
{
    records->at_line_start = false;
    struct csv_parser *parser = &records->parser;
    size_t done = 0;
    while (records->fault == RECORDS_SOUND) {
        done += csv_parse(parser, text + done, length - done, end_cell, end_record, records);
        if (done == length) {
            return;
        }
        if (csv_error(parser) != CSV_EPARSE) {
            records->fault = RECORDS_OUT_OF_MEMORY;
        } else if (parser->quoted) {
            records->fault = RECORDS_BAD_QUOTE;
        } else {
            csv_set_opts(parser, PARSER_OPTIONS & ~CSV_STRICT);
            done += csv_parse(parser, text + done, 1, end_cell, end_record, records);
            csv_set_opts(parser, PARSER_OPTIONS);
        }
    }
}

static inline bool may_be_space(unsigned char c)
{
    return (c <= ' ') | (c == (unsigned char)NO_BREAK_SPACE[0]) |
           (c == (unsigned char)NO_BREAK_SPACE[1]);
}

/* Copies a line with a NUL for each separator. Returns whether that is all the line needs: it has
 * no quote, no carriage return and no cell to trim. */
PA_VECTORIZED static bool copy_cells(unsigned char *restrict out,
                                     const unsigned char *restrict line, size_t length,
                                     unsigned char separator)
{
    unsigned char needs_more = 0;
    out[length] = '\0';
#pragma omp simd reduction(| : needs_more)
    for (size_t i = 0; i < length; i++) {
        out[i] = line[i] == separator ? 0 : line[i];
        needs_more |= (line[i] == '"') | (line[i] == '\r');
    }
#pragma omp simd reduction(| : needs_more)
    for (size_t i = 0; i < length; i++) {
        needs_more |= ((out[i] == 0) != (out[i + 1] == 0)) & may_be_space(out[i] | out[i + 1]);
    }
    return !needs_more && (out[0] == 0 || !may_be_space(out[0]));
}

/* Most lines of a large file are that plain, and splitting them here is several times faster. */
static bool split_plain_line(struct records *records, const char *line, size_t length)
{
    length -= length > 0 && line[length - 1] == '\r';
    if (length == 0 || records->parser.delim_char == ' ' ||
        !make_room(records, length + 1, length + 1)) {
        return false;
    }
    unsigned char *text = (unsigned char *)records->text;
    const size_t end = records->length + length;
    if (!copy_cells(text + records->length, (const unsigned char *)line, length,
                    records->parser.delim_char)) {
        return false;
    }
    size_t *start = records->starts + records->cell_count;
    *start++ = records->length;
#pragma GCC unroll 4
    for (size_t i = records->length; i < end; i++) {
        *start = i + 1;
        start += text[i] == 0;
    }
    records->cell_count = (size_t)(start - records->starts);
    records->length = end + 1;
    end_record('\n', records);
    return true;
}

void records_feed(struct records *records, const char *text, size_t length)
{
    for (const char *end = text + length; text < end && records->fault == RECORDS_SOUND;) {
        const char *feed = memchr(text, '\n', (size_t)(end - text));
        const char *next = feed != NULL ? feed + 1 : end;
        if (feed == NULL || !records->at_line_start ||
            !split_plain_line(records, text, (size_t)(feed - text))) {
            parse(records, text, (size_t)(next - text));
        }
        text = next;
    }
}

void records_finish(struct records *records)
{
    if (records->fault == RECORDS_SOUND &&
        csv_fini(&records->parser, end_cell, end_record, records) != 0) {
        records->fault = RECORDS_BAD_QUOTE;
    }
}

void records_drop(struct records *records, size_t count)
{
    if (count == 0) {
        return;
    }
    const size_t cells =
        count < records->count ? records->items[count].first_cell : records->open.first_cell;
    const size_t bytes = cells < records->cell_count ? records->starts[cells] : records->length;
    records->count -= count;
    records->cell_count -= cells;
    records->length -= bytes;
    records->open.first_cell -= cells;
    for (size_t i = 0; i < records->count; i++) {
        records->items[i] = records->items[count + i];
        records->items[i].first_cell -= cells;
    }
    for (size_t i = 0; i < records->cell_count; i++) {
        records->starts[i] = records->starts[cells + i] - bytes;
    }
    memmove(records->text, records->text + bytes, records->length);
}

void records_clear(struct records *records)
{
    csv_free(&records->parser);
    free(records->items);
    free(records->starts);
    free(records->text);
    *records = (struct records){0};
}
