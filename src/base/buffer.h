#ifndef PA_BUFFER_H
#define PA_BUFFER_H

#include <pautoml/common.h>

/* The limit on a file, and on its content once unpacked. */
#define PA_MAX_FILE_BYTES ((size_t)1 << 31U)

struct pautoml_buffer {
    unsigned char *bytes;
    size_t size;
    size_t capacity;
};

#endif
