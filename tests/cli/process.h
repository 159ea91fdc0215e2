/* A command that keeps running while the test talks to it. */
#ifndef PROCESS_H
#define PROCESS_H

#include "command.h"

#include <stdio.h>
#include <sys/types.h>

struct process {
    pid_t id;
    FILE *in; /* Its standard input. */
    FILE *out;
    char *line;
    size_t line_capacity;
};

/* Starts one program by a shell line, which may redirect, as in "pautoml fit ... 2>&1". */
struct process start_process(const char *line);

/* Its output up to the next `end` byte, or NULL at the end. Lasts until the next call. */
const char *read_until(struct process *process, char end);

/* Skips to the next line that has `words`, and gives that line from there on. */
const char *await_words(struct process *process, const char *words);

void send_line(struct process *process, const char *line);

/* Ends its input, waits for it, and gives its exit code. */
int finish_process(struct process *process);

/* The number after `words` in `text`, which must have them. */
double number_after(const char *text, const char *words);

#endif
