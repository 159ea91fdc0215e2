#include "cli/table/source.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"

#include <errno.h>
#include <uchardet.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 1 << 18,
    MAX_UTF8_GROWTH = 4,
    EXCERPT_BYTES = 1 << 14,
    /* uchardet is sure of UTF-8 only once it has seen this many characters beyond ASCII. */
    EXCERPT_SHOWINGS = 6
};

#define ENCODING_ADVICE "name its encoding with --encoding or, if it is a workbook, save it as CSV"

static pautoml_status start_converting(struct source *source, const char *encoding,
                                       pautoml_status refusal, pautoml_error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (encoding[0] == '\0' || converter == (iconv_t)-1) {
        return PA_FAIL(error, refusal, "cannot read %s in the encoding \"%s\"; " ENCODING_ADVICE,
                       source->name, encoding);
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
    PA_ALLOCATED(source->text = malloc(CHUNK_BYTES * MAX_UTF8_GROWTH));
    return encoding != NULL ? start_converting(source, encoding, PAUTOML_ERR_ARGUMENT, error)
                            : PAUTOML_OK;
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

static bool is_ascii(const char *bytes, size_t count)
{
    unsigned char bits = 0;
#pragma omp simd reduction(| : bits)
    for (size_t i = 0; i < count; i++) {
        bits |= (unsigned char)bytes[i];
    }
    return bits < 0x80;
}

/* Shows uchardet the text around the first character beyond ASCII, with no character cut. */
static pautoml_status detect_encoding(struct source *source, size_t count, pautoml_error *error)
{
    size_t first = 0;
    while (is_ascii(source->bytes + first, 1)) {
        first++;
    }
    const size_t start = first - pa_min_size(first, EXCERPT_BYTES / 16);
    size_t end = pa_min_size(count, start + EXCERPT_BYTES);
    while (end < count && !is_ascii(source->bytes + end, 1)) {
        end++;
    }
    uchardet_t detector = uchardet_new();
    PA_ALLOCATED(detector);
    for (int showing = 0; showing < EXCERPT_SHOWINGS; showing++) {
        uchardet_handle_data(detector, source->bytes + start, end - start);
    }
    uchardet_data_end(detector);
    const pautoml_status status =
        start_converting(source, uchardet_get_charset(detector), PAUTOML_ERR_FORMAT, error);
    uchardet_delete(detector);
    return status;
}

static pautoml_status convert(struct source *source, size_t count, struct chunk *chunk,
                              pautoml_error *error)
{
    char *in = source->bytes;
    char *out = source->text;
    size_t room = CHUNK_BYTES * MAX_UTF8_GROWTH;
    const bool stopped = iconv(source->converter, &in, &count, &out, &room) == (size_t)-1;
    if (stopped && (errno == EILSEQ || in == source->bytes)) {
        return PA_FAIL(error, PAUTOML_ERR_FORMAT,
                       "%s is not %s text at byte %lld; " ENCODING_ADVICE, source->name,
                       source->encoding, (long long)gztell(source->file) - (long long)count + 1);
    }
    memmove(source->bytes, in, count);
    source->unconverted = count;
    *chunk = (struct chunk){source->text, (size_t)(out - source->text)};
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
    const bool ascii = is_ascii(source->bytes, count);
    if (source->encoding[0] == '\0' && !ascii) {
        PA_TRY(detect_encoding(source, count, error));
    }
    const bool same_in_utf8 = ascii && strcmp(source->encoding, "UTF-8") == 0;
    if (source->encoding[0] != '\0' && !same_in_utf8) {
        PA_TRY(convert(source, count, chunk, error));
    }
    if (memchr(chunk->text, '\0', chunk->length) != NULL) {
        return PA_FAIL(error, PAUTOML_ERR_FORMAT,
                       "%s has a NUL byte, which text never has; " ENCODING_ADVICE, source->name);
    }
    return PAUTOML_OK;
}
