/* How a model's training file was read, kept in the model as one note of JSON. */
#ifndef CLI_TABLE_NOTES_H
#define CLI_TABLE_NOTES_H

#include "cli/table/notation.h"

/* All zeros for a model that was made without the command. */
struct notes {
    char encoding[ENCODING_BYTES];
    char separator;
    bool no_header;
    struct pa_names missing;
    struct pa_names names;      /* Every column of the file, in its order. */
    struct notation *notations; /* Of each of those. */
};

/* Clear `notes` after a failure too. */
pautoml_status notes_load(struct notes *notes, const pautoml_model *model, pautoml_error *error);
void notes_clear(struct notes *notes);

#endif
