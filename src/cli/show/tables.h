/* The views of views.h, as text. */
#ifndef CLI_SHOW_TABLES_H
#define CLI_SHOW_TABLES_H

#include "cli/show/json.h"

#include <stdio.h>

/* The whole matrix if it fits the terminal, or else a line a class. */
void print_confusion(FILE *out, const json_t *labels, const json_t *confusion);

/* The width of the longest key, for a column of them. */
int key_width(json_t *object);

/* What was learned, what the model will do, and how well. */
void print_solution(FILE *out, const json_t *solution);

#endif
