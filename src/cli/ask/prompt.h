/* A question, as a terminal shows it. */
#ifndef CLI_ASK_PROMPT_H
#define CLI_ASK_PROMPT_H

#include "cli/show/json.h"

#include <stdio.h>

void print_question(FILE *out, const json_t *question);

/* Both sides' errors and familiar metrics, rows on which they differ, and the present choice. */
void print_question_details(FILE *out, const json_t *question);

void print_prompt(FILE *out, const json_t *question);

#endif
