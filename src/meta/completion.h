/* Filling the missing cells of a grid from its low-rank structure. */
#ifndef PA_COMPLETION_H
#define PA_COMPLETION_H

#include "meta/linalg.h"

/*
 * Replaces each NaN, using at most `rank` components beside the row and column means. Cells must be
 * of moderate size. `noise`, which may be NULL, gets the variance that the components leave
 * unexplained, or 0 if nothing was missing.
 */
pautoml_status pa_complete(const struct pa_grid *grid, size_t rank, double *noise,
                           pautoml_error *error);

#endif
