/* Predicts the improvement and the seconds of any point of the space, from the trials so far. */
#ifndef PA_SURROGATE_H
#define PA_SURROGATE_H

#include "search/planner/history.h"
#include "search/planner/process.h"

enum {
    PA_MAX_HINTS = 48
};

/* What a matrix predicts for a column that was not tried. Either number may be NaN. */
struct pa_hint {
    const double *point;
    double loss;
    double seconds;
};

struct pa_surrogate {
    const struct pa_history *history;
    struct pa_process *losses;
    struct pa_process *costs;
    size_t adapted;  /* How many results the kernel's weights were last adapted to. */
    bool has_losses; /* Whether there is anything to go by. */
    bool has_costs;
    double target;     /* The value to beat. */
    double value_unit; /* The loss that one unit of value stands for there. */
};

/* `surrogate` is zeroed, and is to be cleared even after a failure. */
pautoml_status pa_surrogate_init(struct pa_surrogate *surrogate, const struct pa_history *history,
                                 pautoml_error *error);
void pa_surrogate_clear(struct pa_surrogate *surrogate);

/* Catches up with the history. `hints` come in order of worth, as the last may find no room. */
pautoml_status pa_surrogate_update(struct pa_surrogate *surrogate, const struct pa_hint *hints,
                                   size_t hint_count, pautoml_error *error);

/*
 * For at most PA_MAX_BATCH points: the expected improvement of the loss, or 1 before any loss is
 * known; and the seconds, or NaN.
 */
void pa_surrogate_predict(const struct pa_surrogate *surrogate, const double *points, size_t count,
                          double *gains, double *seconds);

#endif
