/* A front end: somewhere that questions are shown and answers come from. */
#ifndef CLI_ASK_FRONT_H
#define CLI_ASK_FRONT_H

#include "cli/show/json.h"

#include <pautoml/search.h>

#include <stdbool.h>

/* Each front end's own struct starts with this one. */
struct front {
    bool is_person;     /* Someone who takes long enough for the search to go on meanwhile. */
    bool wants_details; /* Questions should come `with_question_details`. */

    pautoml_status (*show)(struct front *front, json_t *question, pautoml_error *error);

    /* Gives PAUTOML_ANSWER_LATER if there is none within `milliseconds`. */
    pautoml_status (*hear)(struct front *front, int milliseconds, pautoml_answer *answer,
                           pautoml_error *error);

    /* Tells of the "progress", the "result" or a "failure". May be NULL. */
    void (*tell)(struct front *front, const char *topic, json_t *news);
    void (*free)(struct front *front);
};

/* Questions in words on standard error, or as JSON on standard output. Answers are lines of the
 * file descriptor `input`. */
pautoml_status line_front_create(struct front **out, int input, bool json, pautoml_error *error);

/* Serves the comparison page on loopback, and prints its address. Port 0 is any free one. */
pautoml_status web_front_create(struct front **out, size_t port, const char *target,
                                pautoml_error *error);

/* The answer that a word such as "left" or "l" stands for; PAUTOML_ANSWER_LATER for none. */
pautoml_answer answer_named(const char *word);

#endif
