#ifndef PA_RANK_H
#define PA_RANK_H

#include "meta/linalg.h"

/* The lowest rank that predicts held-out cells of `grid` about as well as any. */
pautoml_status pa_choose_rank(size_t *rank, const struct pa_grid *grid, pautoml_error *error);

#endif
