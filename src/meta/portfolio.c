#include "meta/portfolio.h"

#include "base/numeric.h"

/* The regret of a past dataset before any column: that of one four spreads from its best. */
static const float POOR_REGRET = 2;

/* Once every past dataset has its best, the columns that are good on average come first. */
static const float TIE_BREAK = 1e-6F;

/* The root keeps a few datasets with large regrets from deciding the order. */
static inline float regret(float score, float lowest, float spread)
{
    return sqrtf(pa_positive(score - lowest) / spread);
}

void pa_portfolio_init(struct pa_portfolio *portfolio, const struct pa_past *past)
{
    portfolio->past = past;
    for (size_t i = 0; i < past->count; i++) {
        portfolio->regrets[i] = POOR_REGRET;
    }
}

PA_VECTORIZED void pa_portfolio_add(struct pa_portfolio *portfolio, size_t column)
{
    const struct pa_past *past = portfolio->past;
    const float *scores = past->scores + column * past->stride;
    for (size_t i = 0; i < past->count; i++) {
        const float own = regret(scores[i], past->lowest[i], past->spreads[i]);
        portfolio->regrets[i] = own < portfolio->regrets[i] ? own : portfolio->regrets[i];
    }
}

PA_VECTORIZED static double gain(const void *judge, size_t column)
{
    const struct pa_portfolio *portfolio = judge;
    const struct pa_past *past = portfolio->past;
    const float *scores = past->scores + column * past->stride;
    const float *lowest = past->lowest;
    const float *spreads = past->spreads;
    const size_t count = past->count;
    float sum = 0;
    float regrets = 0;
#pragma omp simd reduction(+ : sum, regrets)
    for (size_t i = 0; i < count; i++) {
        const float own = regret(scores[i], lowest[i], spreads[i]);
        sum += pa_positive(portfolio->regrets[i] - own);
        regrets += own;
    }
    return sum + TIE_BREAK / (1 + regrets);
}

size_t pa_portfolio_choose(const struct pa_portfolio *portfolio, const double *weights)
{
    return pa_past_choose(portfolio->past, weights, gain, portfolio).column;
}
