#include "cli/table/notes.h"

#include "base/error.h"
#include "cli/table/training.h"

#include <jansson.h>

static const char NOTE_KEY[] = "table";

static json_t *pack_column(const char *name, const struct notation *notation)
{
    const char decimal[] = {notation->decimal, '\0'};
    return json_pack("{s:s, s:s, s:s, s:s, s:b}", "name", name, "decimal", decimal, "date_order",
                     date_order_name(notation->order), "unit", notation->unit, "strays",
                     notation->allows_strays);
}

pautoml_status training_data_annotate(const struct training_data *data, pautoml_model *model,
                                      pautoml_error *error)
{
    const struct sheet *sheet = &data->details->grid.sheet;
    json_t *columns = json_array();
    json_t *missing = json_array();
    int failures = 0;
    for (size_t i = 0; i < sheet->width; i++) {
        failures |=
            json_array_append_new(columns, pack_column(sheet_column_name(sheet, i),
                                                       &data->details->readings[i].notation));
    }
    for (size_t i = 0; i < sheet->missing.count; i++) {
        failures |= json_array_append_new(missing, json_string(sheet->missing.items[i]));
    }
    json_t *note = json_pack("{s:s, s:s#, s:b, s:o, s:o}", "encoding", sheet->source.encoding,
                             "separator", &sheet->layout.separator, 1, "header",
                             sheet->layout.has_header, "missing", missing, "columns", columns);
    char *text = failures == 0 ? json_dumps(note, JSON_COMPACT) : NULL;
    json_decref(note);
    PA_ALLOCATED(text);
    const pautoml_status status = pautoml_model_set_note(model, NOTE_KEY, text, error);
    free(text);
    return status;
}

static bool unpack_column(struct notes *notes, json_t *column)
{
    const char *name = NULL;
    const char *decimal = NULL;
    const char *order = NULL;
    const char *unit = NULL;
    int strays = 0;
    const size_t index = notes->names.count;
    if (json_unpack(column, "{s:s, s:s, s:s, s:s, s:b}", "name", &name, "decimal", &decimal,
                    "date_order", &order, "unit", &unit, "strays", &strays) != 0 ||
        strchr(".,", decimal[0]) == NULL || pa_names_intern(&notes->names, name) != index) {
        return false;
    }
    struct notation *notation = &notes->notations[index];
    *notation = (struct notation){
        .decimal = decimal[0], .order = date_order_named(order), .allows_strays = strays};
    return snprintf(notation->unit, sizeof notation->unit, "%s", unit) < UNIT_BYTES;
}

static bool unpack(struct notes *notes, json_t *note)
{
    const char *encoding = NULL;
    const char *separator = NULL;
    int header = 0;
    json_t *missing = NULL;
    json_t *columns = NULL;
    if (json_unpack(note, "{s:s, s:s, s:b, s:o, s:o}", "encoding", &encoding, "separator",
                    &separator, "header", &header, "missing", &missing, "columns", &columns) != 0) {
        return false;
    }
    snprintf(notes->encoding, sizeof notes->encoding, "%s", encoding);
    notes->separator = separator[0];
    notes->no_header = !header;
    notes->notations = PA_NEW(struct notation, json_array_size(columns));
    bool sound = notes->notations != NULL;
    for (size_t i = 0; sound && i < json_array_size(columns); i++) {
        sound = unpack_column(notes, json_array_get(columns, i));
    }
    for (size_t i = 0; sound && i < json_array_size(missing); i++) {
        const char *marker = json_string_value(json_array_get(missing, i));
        sound = marker != NULL && pa_names_intern(&notes->missing, marker) != SIZE_MAX;
    }
    return sound;
}

pautoml_status notes_load(struct notes *notes, const pautoml_model *model, pautoml_error *error)
{
    *notes = (struct notes){0};
    const char *text = pautoml_model_note(model, NOTE_KEY);
    if (text == NULL) {
        return PAUTOML_OK;
    }
    json_t *note = json_loads(text, 0, NULL);
    const bool sound = unpack(notes, note);
    json_decref(note);
    return sound ? PAUTOML_OK
                 : PA_FAIL(error, PAUTOML_ERR_FORMAT,
                           "the model's note \"%s\", on how to read its columns, is damaged; fit "
                           "the model again",
                           NOTE_KEY);
}

void notes_clear(struct notes *notes)
{
    pa_names_clear(&notes->missing);
    pa_names_clear(&notes->names);
    free(notes->notations);
    *notes = (struct notes){0};
}
