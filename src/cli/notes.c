#include "cli/notes.h"

#include "base/error.h"
#include "base/memory.h"

#include <pautoml/support.h>

#include <stdarg.h>
#include <stdio.h>

/* Notes are text, so the preference's bytes are written in hexadecimal. */
#define NOTE_PREFERENCE "preference"

pautoml_status model_set_sentence(pautoml_model *model, const char *key, pautoml_error *error,
                                  const char *format, ...)
{
    char *sentence = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&sentence, format, arguments);
    va_end(arguments);
    if (length < 0) {
        return PA_OUT_OF_MEMORY(error);
    }
    const pautoml_status status = pautoml_model_set_note(model, key, sentence, error);
    free(sentence);
    return status;
}

pautoml_status model_set_preference(pautoml_model *model, const pautoml_ranknet *preference,
                                    pautoml_error *error)
{
    pautoml_buffer *file = NULL;
    PA_TRY(pautoml_ranknet_serialize(&file, preference, error));
    const unsigned char *bytes = pautoml_buffer_data(file);
    char *text = PA_NEW(char, 2 * pautoml_buffer_size(file) + 1);
    for (size_t i = 0; text != NULL && i < pautoml_buffer_size(file); i++) {
        snprintf(text + 2 * i, 3, "%02x", bytes[i]);
    }
    pautoml_buffer_free(file);
    PA_ALLOCATED(text);
    const pautoml_status status = pautoml_model_set_note(model, NOTE_PREFERENCE, text, error);
    free(text);
    return status;
}

pautoml_status model_preference(pautoml_ranknet **out, const pautoml_model *model,
                                pautoml_error *error)
{
    *out = NULL;
    const char *text = pautoml_model_note(model, NOTE_PREFERENCE);
    if (text == NULL) {
        return PAUTOML_OK;
    }
    const size_t size = strlen(text) / 2;
    unsigned char *bytes = PA_NEW(unsigned char, size);
    PA_ALLOCATED(bytes);
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (unsigned char)strtoul((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
    }
    const pautoml_status status = pautoml_ranknet_deserialize(out, bytes, size, error);
    free(bytes);
    return status;
}

static pautoml_status unpack_preference(pautoml_ranknet **out, const void *bytes, size_t size,
                                        pautoml_error *error)
{
    pautoml_file_kind kind = PAUTOML_FILE_PREFERENCE;
    PA_TRY(pautoml_archive_kind(bytes, size, &kind, error));
    if (kind != PAUTOML_FILE_MODEL) {
        return pautoml_ranknet_deserialize(out, bytes, size, error);
    }
    pautoml_model *model = NULL;
    PA_TRY(pautoml_model_deserialize(&model, bytes, size, error));
    const pautoml_status status = model_preference(out, model, error);
    pautoml_model_free(model);
    if (status == PAUTOML_OK && *out == NULL) {
        return PA_FAIL(error, PAUTOML_ERR_FORMAT,
                       "it is a model that was fitted with no questions");
    }
    return status;
}

pautoml_status preference_load(pautoml_ranknet **out, const char *path, pautoml_error *error)
{
    pautoml_buffer *file = NULL;
    PA_TRY(pautoml_file_read(&file, path, error));
    const pautoml_status status =
        unpack_preference(out, pautoml_buffer_data(file), pautoml_buffer_size(file), error);
    pautoml_buffer_free(file);
    return status == PAUTOML_OK ? status
                                : PA_FAIL(error, status, "cannot take a preference from \"%s\": %s",
                                          path, error->message);
}
