#include "cli/show/json.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

json_t *with_item(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

json_t *with_field(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

json_t *number_json(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *numbers_json(const double *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        array = with_item(array, number_json(values[i]));
    }
    return array;
}

json_t *text_json(const char *text)
{
    json_t *value = text != NULL ? json_string(text) : json_null();
    char *ascii = value == NULL && text != NULL ? strdup(text) : NULL;
    if (ascii == NULL) {
        return value;
    }
    for (char *byte = ascii; *byte != '\0'; byte++) {
        if ((unsigned char)*byte >= 0x80U) {
            *byte = '?';
        }
    }
    value = json_string(ascii);
    free(ascii);
    return value;
}

json_t *buffer_json(pautoml_buffer *buffer)
{
    json_t *value = text_json(pautoml_buffer_data(buffer));
    pautoml_buffer_free(buffer);
    return value;
}

static json_t *count_json(double count)
{
    const bool whole = count < 1e15 && fabs(count - round(count)) < 1e-6;
    return whole ? json_integer(llround(count)) : number_json(count);
}

json_t *confusion_json(const double *counts, size_t classes)
{
    json_t *rows = json_array();
    for (size_t truth = 0; truth < classes; truth++) {
        json_t *row = json_array();
        for (size_t decided = 0; decided < classes; decided++) {
            row = with_item(row, count_json(counts[truth * classes + decided]));
        }
        rows = with_item(rows, row);
    }
    return rows;
}

json_t *shown_confusion_json(double *counts, size_t classes)
{
    for (size_t truth = 0; truth < classes; truth++) {
        double *row = counts + truth * classes;
        double total = 0;
        double shown_errors = 0;
        for (size_t decided = 0; decided < classes; decided++) {
            total += row[decided];
            shown_errors += decided != truth ? round(row[decided]) : 0;
        }
        row[truth] = row[truth] >= (double)classes ? round(total) - shown_errors : row[truth];
    }
    return confusion_json(counts, classes);
}

double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *text_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

const char *text_at(const json_t *object, const char *key)
{
    return text_of(json_object_get(object, key));
}
