/* Classes, as the command line names them. */
#ifndef CLI_LABELS_H
#define CLI_LABELS_H

#include <pautoml/task.h>

/* The class called `name`, in any letter case. A failure speaks of `option`, and lists the classes.
 */
pautoml_status find_class(size_t *label, const pautoml_task *task, const char *name,
                          const char *option, pautoml_error *error);

/* For --positive. NULL leaves the task as it is. */
pautoml_status set_positive_class(pautoml_task *task, const char *name, pautoml_error *error);

#endif
