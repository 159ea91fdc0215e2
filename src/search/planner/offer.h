/* What each source of configurations offers for the next trial, and how offers are compared. */
#ifndef PA_OFFER_H
#define PA_OFFER_H

#include "search/planner/history.h"

struct pa_offer {
    pautoml_config *config; /* Owned. NULL if the source has nothing. */
    double merit;           /* Expected improvement of the loss, over the price. */
    double seconds;
};

/* The terms on which one suggestion is made. */
struct pa_terms {
    const struct pa_plan_request *request;
    double budget; /* Seconds, or infinity. */
    uint64_t seed;
};

/* What a trial takes out of the budget. Trials too short to matter all cost about the same. */
static inline double pa_price(const struct pa_terms *terms, double seconds)
{
    const double negligible_share = 0.002;
    return isnan(seconds) ? 1 : 1 + seconds / (negligible_share * terms->budget);
}

#endif
