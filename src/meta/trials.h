/* What a sampler knows of each column of the new row. */
#ifndef PA_TRIALS_H
#define PA_TRIALS_H

#include <stdbool.h>
#include <stddef.h>

enum pa_progress {
    PA_UNTRIED,
    PA_PENDING,
    PA_OBSERVED
};

struct pa_trials {
    size_t columns;
    enum pa_progress *progress;
    bool *excluded;
    double *losses; /* NaN if unknown, and infinite for a failure. */
    double *costs;  /* Against the budget: seconds under a time budget, otherwise 1. */
};

#endif
