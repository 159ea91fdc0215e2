/** What a library of learners shares with the core: the clock, the BLAS gate and the file
 * container. */
#ifndef PAUTOML_SUPPORT_H
#define PAUTOML_SUPPORT_H

#include <pautoml/common.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Seconds on a clock that never goes back. */
PAUTOML_API double pautoml_clock(void);

/** Processor seconds that the calling thread has used. */
PAUTOML_API double pautoml_thread_clock(void);

/** Cores that this process may run on. */
PAUTOML_API size_t pautoml_core_count(void);

/**
 * Brackets every BLAS or LAPACK call. Inside, the call uses one thread and is safe beside others.
 * Brackets may nest. The host's BLAS settings are restored when the last one closes.
 */
PAUTOML_API void pautoml_blas_enter(void);
PAUTOML_API void pautoml_blas_leave(void);

PAUTOML_API pautoml_status pautoml_buffer_create(pautoml_buffer **out, const void *bytes,
                                                 size_t size, pautoml_error *error);

/** Replaces `path` in one step, so that a kill or a full disk leaves the old file whole. */
PAUTOML_API pautoml_status pautoml_file_write(const char *path, const void *bytes, size_t size,
                                              pautoml_error *error);
PAUTOML_API pautoml_status pautoml_file_read(pautoml_buffer **out, const char *path,
                                             pautoml_error *error);

typedef enum pautoml_file_kind {
    PAUTOML_FILE_MATRIX = 1,
    PAUTOML_FILE_PREFERENCE = 2,
    PAUTOML_FILE_CHECKPOINT = 3,
    PAUTOML_FILE_SOLUTION = 4,
    PAUTOML_FILE_MODEL = 5
} pautoml_file_kind;

/** Which of our files `bytes` holds. */
PAUTOML_API pautoml_status pautoml_archive_kind(const void *bytes, size_t size,
                                                pautoml_file_kind *kind, pautoml_error *error);

/** Collects values. A failure to grow is remembered and reported once, by `pautoml_archive_pack`.
 */
typedef struct pautoml_writer pautoml_writer;

PAUTOML_API void pautoml_write_u64(pautoml_writer *writer, uint64_t value);
PAUTOML_API void pautoml_write_f64(pautoml_writer *writer, double value);
PAUTOML_API void pautoml_write_text(pautoml_writer *writer, const char *text);

/** `count` numbers of `width` bytes each (1, 2, 4 or 8). The count is not stored. */
PAUTOML_API void pautoml_write_array(pautoml_writer *writer, const void *values, size_t count,
                                     size_t width);

/** Hands values back in order. After the first failure every read gives 0 or NULL. */
typedef struct pautoml_reader pautoml_reader;

PAUTOML_API uint64_t pautoml_read_u64(pautoml_reader *reader);
PAUTOML_API double pautoml_read_f64(pautoml_reader *reader);

/** A count of items of at least `item_bytes` each. Fails if that many cannot follow, so it is safe
 * to allocate for. */
PAUTOML_API size_t pautoml_read_count(pautoml_reader *reader, size_t item_bytes);

/** Borrowed from the reader. "" after a failure. */
PAUTOML_API const char *pautoml_read_text(pautoml_reader *reader);

/** A new array, to be released with `free`. */
PAUTOML_API void *pautoml_read_array(pautoml_reader *reader, size_t count, size_t width);

/** Marks the content as damaged unless `condition` holds. Returns whether all is still well. */
PAUTOML_API int pautoml_read_check(pautoml_reader *reader, int condition);

/** The first failure so far. */
PAUTOML_API pautoml_status pautoml_reader_status(const pautoml_reader *reader,
                                                 pautoml_error *error);

typedef pautoml_status (*pautoml_pack_fn)(pautoml_writer *writer, const void *object,
                                          pautoml_error *error);
typedef pautoml_status (*pautoml_unpack_fn)(pautoml_reader *reader, void *object,
                                            pautoml_error *error);

/** Wraps what `pack` writes in the container: kind, version, checksum, zlib. */
PAUTOML_API pautoml_status pautoml_archive_pack(pautoml_buffer **out, pautoml_file_kind kind,
                                                pautoml_pack_fn pack, const void *object,
                                                pautoml_error *error);

/** Checks the container, then has `unpack` read all of its content into `object`. */
PAUTOML_API pautoml_status pautoml_archive_unpack(const void *bytes, size_t size,
                                                  pautoml_file_kind kind, pautoml_unpack_fn unpack,
                                                  void *object, pautoml_error *error);

/** `pautoml_archive_pack`, then `pautoml_file_write`. */
PAUTOML_API pautoml_status pautoml_archive_save(const char *path, pautoml_file_kind kind,
                                                pautoml_pack_fn pack, const void *object,
                                                pautoml_error *error);

/** `pautoml_file_read`, then `pautoml_archive_unpack`. */
PAUTOML_API pautoml_status pautoml_archive_load(const char *path, pautoml_file_kind kind,
                                                pautoml_unpack_fn unpack, void *object,
                                                pautoml_error *error);

#ifdef __cplusplus
}
#endif

#endif
