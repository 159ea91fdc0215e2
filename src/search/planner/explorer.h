/* Proposes points anywhere in the space. */
#ifndef PA_EXPLORER_H
#define PA_EXPLORER_H

#include "search/planner/offer.h"
#include "search/planner/surrogate.h"

/* The untried point of highest merit that a short evolutionary search finds, or if `blind` a
 * uniform draw. The offer stays empty only if the space is used up or nothing found meets the
 * request. */
pautoml_status pa_explore(struct pa_offer *offer, const struct pa_surrogate *surrogate,
                          const struct pa_terms *terms, bool blind, pautoml_error *error);

#endif
