/* The container of every file: magic, version, kind and content size, then a zlib stream, which
 * ends in its checksum. */
#include "base/error.h"
#include "base/memory.h"
#include "base/stream.h"

#include <pautoml/support.h>
#include <zlib.h>

static const char MAGIC[8] = "PAUTOML";

enum {
    FORMAT_VERSION = 1,
    HEADER_BYTES = 32,
    MAX_DEFLATE_RATIO = 1032,
    /* Deflating takes about 20 ms a megabyte, which a large model would take from its budget. */
    MAX_DEFLATED_BYTES = 1 << 18
};

static const char *const KIND_NAMES[] = {
    [PAUTOML_FILE_MATRIX] = "an error matrix",  [PAUTOML_FILE_PREFERENCE] = "a preference",
    [PAUTOML_FILE_CHECKPOINT] = "a checkpoint", [PAUTOML_FILE_SOLUTION] = "a solution",
    [PAUTOML_FILE_MODEL] = "a model",
};

static bool is_kind(uint64_t kind)
{
    return kind > 0 && kind < PA_COUNT_OF(KIND_NAMES);
}

static pautoml_status wrap(pautoml_buffer **out, pautoml_file_kind kind,
                           const pautoml_buffer *content, pautoml_error *error)
{
    if (content->size > PA_MAX_FILE_BYTES) {
        return PA_FAIL(error, PAUTOML_ERR_TOO_LARGE, "%s of %zu bytes is above the limit of 2 GiB",
                       KIND_NAMES[kind], content->size);
    }
    pautoml_writer file = {0};
    pautoml_write_array(&file, MAGIC, sizeof MAGIC, 1);
    pautoml_write_u64(&file, FORMAT_VERSION);
    pautoml_write_u64(&file, kind);
    pautoml_write_u64(&file, content->size);
    uLongf packed = compressBound(content->size);
    const int level = content->size <= MAX_DEFLATED_BYTES ? Z_BEST_SPEED : Z_NO_COMPRESSION;
    if (!file.failed &&
        PA_RESERVE(file.content.bytes, file.content.capacity, HEADER_BYTES + packed) &&
        compress2(file.content.bytes + HEADER_BYTES, &packed, content->bytes, content->size,
                  level) == Z_OK) {
        file.content.size += packed;
        *out = pa_duplicate(&file.content, 1, sizeof file.content);
    }
    if (*out == NULL) {
        free(file.content.bytes);
        return PA_OUT_OF_MEMORY(error);
    }
    return PAUTOML_OK;
}

pautoml_status pautoml_archive_pack(pautoml_buffer **out, pautoml_file_kind kind,
                                    pautoml_pack_fn pack, const void *object, pautoml_error *error)
{
    PA_CLEAR_OUT(out);
    PA_NOT_NULL(pack);
    PA_REQUIRE(is_kind(kind), "%d is not a kind of file", (int)kind);
    PA_REQUIRE(object != NULL, "cannot save %s that is NULL", KIND_NAMES[kind]);
    pautoml_writer writer = {0};
    pautoml_status status = pack(&writer, object, error);
    if (status == PAUTOML_OK) {
        status = writer.failed ? PA_OUT_OF_MEMORY(error) : wrap(out, kind, &writer.content, error);
    }
    free(writer.content.bytes);
    return status;
}

/* Leaves `file` at the content's size. */
static pautoml_status read_header(pautoml_reader *file, pautoml_file_kind *kind,
                                  pautoml_error *error)
{
    if (file->left < HEADER_BYTES || memcmp(file->next, MAGIC, sizeof MAGIC) != 0) {
        return PA_FAIL(error, PAUTOML_ERR_FORMAT, "it is not a pautoml file");
    }
    pautoml_read_u64(file);
    const uint64_t version = pautoml_read_u64(file);
    if (version > FORMAT_VERSION) {
        return PA_FAIL(error, PAUTOML_ERR_FORMAT,
                       "it has format version %llu, which needs a newer pautoml than %s",
                       (unsigned long long)version, pautoml_version());
    }
    const uint64_t stored_kind = pautoml_read_u64(file);
    if (version == 0 || !is_kind(stored_kind)) {
        return PA_FAIL(error, PAUTOML_ERR_FORMAT, "its header is damaged");
    }
    *kind = (pautoml_file_kind)stored_kind;
    return PAUTOML_OK;
}

pautoml_status pautoml_archive_kind(const void *bytes, size_t size, pautoml_file_kind *kind,
                                    pautoml_error *error)
{
    PA_NOT_NULL(bytes);
    PA_NOT_NULL(kind);
    pautoml_reader file = {bytes, size, PAUTOML_OK};
    return read_header(&file, kind, error);
}

static pautoml_status inflate_content(unsigned char *content, size_t size,
                                      const pautoml_reader *file, pautoml_error *error)
{
    uLongf unpacked = size;
    uLong consumed = file->left;
    const int result = uncompress2(content, &unpacked, file->next, &consumed);
    if (result == Z_MEM_ERROR) {
        return PA_OUT_OF_MEMORY(error);
    }
    if (result != Z_OK || unpacked != size || consumed != file->left) {
        return PA_FAIL(error, PAUTOML_ERR_FORMAT, "it is cut short or damaged");
    }
    return PAUTOML_OK;
}

pautoml_status pautoml_archive_unpack(const void *bytes, size_t size, pautoml_file_kind kind,
                                      pautoml_unpack_fn unpack, void *object, pautoml_error *error)
{
    PA_NOT_NULL(bytes);
    PA_NOT_NULL(unpack);
    PA_REQUIRE(is_kind(kind), "%d is not a kind of file", (int)kind);
    pautoml_reader file = {bytes, size, PAUTOML_OK};
    pautoml_file_kind stored_kind = kind;
    PA_TRY(read_header(&file, &stored_kind, error));
    if (stored_kind != kind) {
        return PA_FAIL(error, PAUTOML_ERR_FORMAT, "it holds %s, not %s", KIND_NAMES[stored_kind],
                       KIND_NAMES[kind]);
    }
    const uint64_t content_size = pautoml_read_u64(&file);
    if (content_size > PA_MAX_FILE_BYTES || content_size / MAX_DEFLATE_RATIO > file.left) {
        return PA_FAIL(error, PAUTOML_ERR_FORMAT, "it is cut short or damaged");
    }
    unsigned char *content = pa_alloc(content_size, 1);
    PA_ALLOCATED(content);
    pautoml_reader reader = {content, content_size, PAUTOML_OK};
    pautoml_status status = inflate_content(content, content_size, &file, error);
    if (status == PAUTOML_OK) {
        status = unpack(&reader, object, error);
        pautoml_read_check(&reader, status != PAUTOML_OK || (reader.left == 0));
        /* The stored values were refused by the function that they were handed to. */
        pautoml_read_check(&reader, status != PAUTOML_ERR_ARGUMENT);
    }
    free(content);
    return reader.status != PAUTOML_OK ? pautoml_reader_status(&reader, error) : status;
}

pautoml_status pautoml_archive_save(const char *path, pautoml_file_kind kind, pautoml_pack_fn pack,
                                    const void *object, pautoml_error *error)
{
    pautoml_buffer *file = NULL;
    PA_TRY(pautoml_archive_pack(&file, kind, pack, object, error));
    const pautoml_status status = pautoml_file_write(path, file->bytes, file->size, error);
    pautoml_buffer_free(file);
    return status;
}

pautoml_status pautoml_archive_load(const char *path, pautoml_file_kind kind,
                                    pautoml_unpack_fn unpack, void *object, pautoml_error *error)
{
    pautoml_buffer *file = NULL;
    PA_TRY(pautoml_file_read(&file, path, error));
    pautoml_error cause = {0};
    const pautoml_status status =
        pautoml_archive_unpack(file->bytes, file->size, kind, unpack, object, &cause);
    pautoml_buffer_free(file);
    return status == PAUTOML_OK
               ? PAUTOML_OK
               : PA_FAIL(error, status, "cannot load \"%s\": %s", path, cause.message);
}
