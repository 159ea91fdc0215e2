#include "cli/table/source.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"
#include "cli/table/words.h"

#include <errno.h>
#include <strings.h>
#include <uchardet.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 1 << 18,
    TEXT_BYTES = 4 * CHUNK_BYTES, /* The most that a chunk grows to in UTF-8. */
    EXCERPT_BYTES = 1 << 14
};

/* On a few accents uchardet often names one of these, in which no spreadsheet saves. */
static const char RARE_LATIN_PAGES[] = "|iso-8859-1|iso-8859-3|iso-8859-4|iso-8859-10|iso-8859-13|"
                                       "iso-8859-15|iso-8859-16|ibm852|mac-centraleurope|viscii|";

#define ENCODING_ADVICE "name its encoding with --encoding or, if it is a workbook, save it as CSV"

static pautoml_status start_converting(struct source *source, const char *encoding,
                                       pautoml_status refusal, pautoml_error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return PA_FAIL(error, refusal, "cannot read %s in the encoding \"%s\"; " ENCODING_ADVICE,
                       source->name, encoding);
    }
    if (source->encoding[0] != '\0') {
        iconv_close(source->converter);
    }
    source->converter = converter;
    snprintf(source->encoding, sizeof source->encoding, "%s", encoding);
    return PAUTOML_OK;
}

pautoml_status source_open(struct source *source, const char *path, const char *encoding,
                           pautoml_error *error)
{
    const bool piped = strcmp(path, "-") == 0;
    *source = (struct source){.name = piped ? "standard input" : path};
    source->file = piped ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rb");
    if (source->file == NULL) {
        return PA_FAIL(error, PAUTOML_ERR_IO, "cannot open %s: %s", source->name, strerror(errno));
    }
    gzbuffer(source->file, CHUNK_BYTES / 4);
    PA_ALLOCATED(source->bytes = malloc(CHUNK_BYTES));
    PA_ALLOCATED(source->text = malloc(TEXT_BYTES));
    source->encoding_is_settled = encoding != NULL && encoding[0] != '\0';
    return start_converting(source, source->encoding_is_settled ? encoding : "UTF-8",
                            PAUTOML_ERR_ARGUMENT, error);
}

void source_close(struct source *source)
{
    if (source->file != NULL) {
        gzclose(source->file);
    }
    if (source->encoding[0] != '\0') {
        iconv_close(source->converter);
    }
    free(source->bytes);
    free(source->text);
    *source = (struct source){0};
}

static bool is_code_page(const char *encoding)
{
    return encoding != NULL && encoding[0] != '\0' && strncasecmp(encoding, "UTF", 3) != 0;
}

/* Asks uchardet about the text around byte `first`, which is not UTF-8. It is not asked about UTF-8
 * itself, since it misjudges a short text or one with an emoji. */
static pautoml_status detect_encoding(struct source *source, size_t first, size_t count,
                                      pautoml_error *error)
{
    const size_t start = first - pa_min_size(first, EXCERPT_BYTES / 16);
    uchardet_t detector = uchardet_new();
    PA_ALLOCATED(detector);
    uchardet_handle_data(detector, source->bytes + start,
                         pa_min_size(count - start, EXCERPT_BYTES));
    uchardet_data_end(detector);
    const char *name = uchardet_get_charset(detector);
    if (is_code_page(source->usual_encoding) && strncmp(name, "UTF", 3) != 0) {
        name = source->usual_encoding;
    } else if (is_one_of(name, RARE_LATIN_PAGES)) {
        name = "WINDOWS-1252";
    }
    const pautoml_status status =
        name[0] != '\0' ? start_converting(source, name, PAUTOML_ERR_FORMAT, error) : PAUTOML_OK;
    uchardet_delete(detector);
    return status;
}

/* Returns the first byte that is not of the encoding, or `count` if there is none. */
static size_t convert(struct source *source, size_t count, struct chunk *chunk)
{
    char *in = source->bytes;
    char *out = source->text;
    size_t left = count;
    size_t room = TEXT_BYTES;
    const bool stopped = iconv(source->converter, &in, &left, &out, &room) == (size_t)-1;
    if (stopped && (errno == EILSEQ || gzeof(source->file))) {
        return count - left;
    }
    memmove(source->bytes, in, left);
    source->unconverted = left;
    *chunk = (struct chunk){source->text, (size_t)(out - source->text)};
    return count;
}

static pautoml_status decode(struct source *source, size_t count, struct chunk *chunk,
                             pautoml_error *error)
{
    size_t fault = convert(source, count, chunk);
    if (fault < count && !source->encoding_is_settled) {
        PA_TRY(detect_encoding(source, fault, count, error));
        fault = convert(source, count, chunk);
    }
    if (fault < count) {
        return PA_FAIL(error, PAUTOML_ERR_FORMAT,
                       "%s is not %s text at byte %lld; " ENCODING_ADVICE, source->name,
                       source->encoding,
                       (long long)gztell(source->file) - (long long)(count - fault) + 1);
    }
    source->encoding_is_settled |= !is_ascii(chunk->text, chunk->length);
    return PAUTOML_OK;
}

static pautoml_status read_bytes(struct source *source, size_t *count, pautoml_error *error)
{
    const int got = gzread(source->file, source->bytes + source->unconverted,
                           (unsigned)(CHUNK_BYTES - source->unconverted));
    int code = Z_OK;
    gzerror(source->file, &code);
    if (got < 0 || code != Z_OK) {
        return PA_FAIL(error, PAUTOML_ERR_IO, "cannot read %s: %s", source->name,
                       code == Z_ERRNO ? strerror(errno) : "its gzip data is damaged or cut short");
    }
    *count = source->unconverted + (size_t)got;
    return PAUTOML_OK;
}

pautoml_status source_read(struct source *source, struct chunk *chunk, pautoml_error *error)
{
    size_t count = 0;
    PA_TRY(read_bytes(source, &count, error));
    *chunk = (struct chunk){source->bytes, count};
    if (strcmp(source->encoding, "UTF-8") != 0 || !is_ascii(source->bytes, count)) {
        PA_TRY(decode(source, count, chunk, error));
    }
    if (memchr(chunk->text, '\0', chunk->length) != NULL) {
        return PA_FAIL(error, PAUTOML_ERR_FORMAT,
                       "%s has a NUL byte, which text never has; " ENCODING_ADVICE, source->name);
    }
    return PAUTOML_OK;
}
