/* A file's bytes as UTF-8 text, a chunk at a time: zlib unpacks, uchardet names the encoding and
 * iconv converts. */
#ifndef CLI_TABLE_SOURCE_H
#define CLI_TABLE_SOURCE_H

#include <pautoml/common.h>

#include <iconv.h>
#include <stdbool.h>
#include <zlib.h>

enum {
    ENCODING_BYTES = 48
};

struct source {
    const char *name; /* For messages. */
    char encoding[ENCODING_BYTES];
    bool encoding_is_settled;
    const char *usual_encoding; /* The code page to expect if it is not Unicode, or NULL. */
    gzFile file;
    iconv_t converter;
    char *bytes;
    size_t unconverted; /* The start of a character that the last chunk cut. */
    char *text;
};

struct chunk {
    const char *text;
    size_t length; /* 0 at the end of the file. */
};

/* Close `source` after a failure too. A NULL `encoding` is UTF-8, or else what uchardet says. */
pautoml_status source_open(struct source *source, const char *path, const char *encoding,
                           pautoml_error *error);
pautoml_status source_read(struct source *source, struct chunk *chunk, pautoml_error *error);
void source_close(struct source *source);

#endif
