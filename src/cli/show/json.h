/*
 * Building JSON with one check at the end. Each function takes over the values that it is given,
 * and gives NULL if one of them is NULL or memory runs out.
 */
#ifndef CLI_SHOW_JSON_H
#define CLI_SHOW_JSON_H

#include <pautoml/common.h>

#include <jansson.h>

json_t *with_item(json_t *array, json_t *item);
json_t *with_field(json_t *object, const char *key, json_t *value);

/* null for NaN or an infinity, which JSON lacks. */
json_t *number_json(double value);
json_t *numbers_json(const double *values, size_t count);

/* null for NULL. In text that is not UTF-8, such as some paths, other bytes than ASCII become "?".
 */
json_t *text_json(const char *text);

/* Takes over `buffer`. */
json_t *buffer_json(pautoml_buffer *buffer);

/* Rows of counts. Whole ones are written as integers. */
json_t *confusion_json(const double *counts, size_t classes);

/* The same for a person. It first moves each diagonal count by what rounding takes from its row,
 * so that a row still adds up to its class's total. */
json_t *shown_confusion_json(double *counts, size_t classes);

/* NaN for anything but a number. */
double number_at(const json_t *object, const char *key);

/* "" for anything but a string. */
const char *text_of(const json_t *value);
const char *text_at(const json_t *object, const char *key);

#endif
