#ifndef PA_SPLIT_H
#define PA_SPLIT_H

#include <pautoml/task.h>

/* Gives a task that names no split the one that suits its size and a budget of `seconds`. */
pautoml_status pa_choose_split(pautoml_task *task, double seconds, pautoml_error *error);

#endif
