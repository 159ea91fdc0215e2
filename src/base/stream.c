#include "base/stream.h"

#include "base/error.h"
#include "base/memory.h"

#include <pautoml/support.h>

static void copy_little_endian(unsigned char *to, const unsigned char *from, size_t count,
                               size_t width)
{
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    memcpy(to, from, count * width);
#else
    for (size_t i = 0; i < count * width; i++) {
        to[i] = from[i - i % width + (width - 1 - i % width)];
    }
#endif
}

void pautoml_write_array(pautoml_writer *writer, const void *values, size_t count, size_t width)
{
    if (writer == NULL || writer->failed || count == 0) {
        return;
    }
    pautoml_buffer *content = &writer->content;
    if (values == NULL || width == 0 || count > (SIZE_MAX - content->size) / width ||
        !PA_RESERVE(content->bytes, content->capacity, content->size + count * width)) {
        writer->failed = true;
        return;
    }
    copy_little_endian(content->bytes + content->size, values, count, width);
    content->size += count * width;
}

void pautoml_write_u64(pautoml_writer *writer, uint64_t value)
{
    pautoml_write_array(writer, &value, 1, sizeof value);
}

void pautoml_write_f64(pautoml_writer *writer, double value)
{
    pautoml_write_array(writer, &value, 1, sizeof value);
}

void pautoml_write_text(pautoml_writer *writer, const char *text)
{
    text = text != NULL ? text : "";
    pautoml_write_array(writer, text, strlen(text) + 1, 1);
}

int pautoml_read_check(pautoml_reader *reader, int condition)
{
    if (reader == NULL) {
        return 0;
    }
    if (!condition && reader->status == PAUTOML_OK) {
        reader->status = PAUTOML_ERR_FORMAT;
    }
    return reader->status == PAUTOML_OK;
}

static bool can_follow(pautoml_reader *reader, uint64_t count, size_t width)
{
    return reader != NULL && pautoml_read_check(reader, width > 0 && count <= reader->left / width);
}

static void take(pautoml_reader *reader, void *values, size_t count, size_t width)
{
    if (can_follow(reader, count, width)) {
        copy_little_endian(values, reader->next, count, width);
        reader->next += count * width;
        reader->left -= count * width;
    }
}

uint64_t pautoml_read_u64(pautoml_reader *reader)
{
    uint64_t value = 0;
    take(reader, &value, 1, sizeof value);
    return value;
}

double pautoml_read_f64(pautoml_reader *reader)
{
    double value = 0;
    take(reader, &value, 1, sizeof value);
    return value;
}

size_t pautoml_read_count(pautoml_reader *reader, size_t item_bytes)
{
    const uint64_t count = pautoml_read_u64(reader);
    return can_follow(reader, count, item_bytes) ? (size_t)count : 0;
}

const char *pautoml_read_text(pautoml_reader *reader)
{
    const char *text = reader != NULL ? (const char *)reader->next : "";
    const size_t size = reader != NULL ? strnlen(text, reader->left) + 1 : 0;
    if (!can_follow(reader, size, 1)) {
        return "";
    }
    reader->next += size;
    reader->left -= size;
    return text;
}

void *pautoml_read_array(pautoml_reader *reader, size_t count, size_t width)
{
    if (!can_follow(reader, count, width)) {
        return NULL;
    }
    void *values = pa_alloc(count, width);
    if (values == NULL) {
        reader->status = PAUTOML_ERR_MEMORY;
        return NULL;
    }
    take(reader, values, count, width);
    return values;
}

pautoml_status pautoml_reader_status(const pautoml_reader *reader, pautoml_error *error)
{
    PA_NOT_NULL(reader);
    if (reader->status == PAUTOML_ERR_MEMORY) {
        return PA_OUT_OF_MEMORY(error);
    }
    return reader->status == PAUTOML_OK
               ? PAUTOML_OK
               : PA_FAIL(error, PAUTOML_ERR_FORMAT, "its content is damaged");
}
