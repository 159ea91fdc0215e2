/*
 * Defines a handle's save, load, serialize and deserialize from a `pautoml_pack_fn`, and from a
 * `pautoml_unpack_fn` whose object is the address of a NULL handle. What `unpack` stores there is
 * freed if loading fails, so it needs no clean-up of its own.
 */
#ifndef PA_SAVABLE_H
#define PA_SAVABLE_H

#include "base/error.h"

#include <pautoml/support.h>

#define PA_DEFINE_SAVABLE(noun, kind, pack, unpack)                                                \
    static pautoml_status keep_if_loaded(pautoml_##noun **out, pautoml_status status)              \
    {                                                                                              \
        if (status != PAUTOML_OK) {                                                                \
            pautoml_##noun##_free(*out);                                                           \
            *out = NULL;                                                                           \
        }                                                                                          \
        return status;                                                                             \
    }                                                                                              \
    pautoml_status pautoml_##noun##_load(pautoml_##noun **out, const char *path,                   \
                                         pautoml_error *error)                                     \
    {                                                                                              \
        PA_CLEAR_OUT(out);                                                                         \
        return keep_if_loaded(out, pautoml_archive_load(path, kind, unpack, out, error));          \
    }                                                                                              \
    pautoml_status pautoml_##noun##_deserialize(pautoml_##noun **out, const void *bytes,           \
                                                size_t size, pautoml_error *error)                 \
    {                                                                                              \
        PA_CLEAR_OUT(out);                                                                         \
        return keep_if_loaded(out, pautoml_archive_unpack(bytes, size, kind, unpack, out, error)); \
    }                                                                                              \
    pautoml_status pautoml_##noun##_save(const pautoml_##noun *handle, const char *path,           \
                                         pautoml_error *error)                                     \
    {                                                                                              \
        return pautoml_archive_save(path, kind, pack, handle, error);                              \
    }                                                                                              \
    pautoml_status pautoml_##noun##_serialize(pautoml_buffer **out, const pautoml_##noun *handle,  \
                                              pautoml_error *error)                                \
    {                                                                                              \
        return pautoml_archive_pack(out, kind, pack, handle, error);                               \
    }

#endif
