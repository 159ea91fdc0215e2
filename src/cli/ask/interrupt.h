/* Ctrl-C, a plain kill or a closed terminal end the search early, instead of ending the process. */
#ifndef CLI_ASK_INTERRUPT_H
#define CLI_ASK_INTERRUPT_H

#include <pautoml/search.h>

#include <stdbool.h>

/* From now on a signal cancels `search`, or nothing if it is NULL. Insisting ends the process. */
void interrupt_cancels(pautoml_search *search);

bool was_interrupted(void);

#endif
