/* The greedy portfolio: each next column is the one that most lowers the past datasets' regret. */
#ifndef PA_PORTFOLIO_H
#define PA_PORTFOLIO_H

#include "meta/past.h"

struct pa_portfolio {
    const struct pa_past *past;
    float regrets[PA_MOST_SCENARIOS]; /* That each past dataset has with the columns so far. */
};

void pa_portfolio_init(struct pa_portfolio *portfolio, const struct pa_past *past);
void pa_portfolio_add(struct pa_portfolio *portfolio, size_t column);
size_t pa_portfolio_choose(const struct pa_portfolio *portfolio, const double *weights);

#endif
