/* A sample's decisions and confusion matrix, kept up to date as the rule moves. */
#ifndef PA_SWEEP_H
#define PA_SWEEP_H

#include "evaluation/metric.h"
#include "evaluation/rule.h"

struct pa_sweep {
    struct pa_sample *sample;
    double *confusion;
    struct pa_tally observed;
    struct pa_tally expected; /* If the truths were drawn from the probabilities. */

    bool is_ranked; /* Whether everything below is up to date with the forecast. */
    struct pa_decider decider;
    uint16_t *first; /* Each row's two best classes at the tilt. */
    uint16_t *second;
    double *own_score; /* The rule's label is decided when boost * own_score > rival_score. */
    double *rival_score;
    uint8_t *wins; /* Where it is now. */
    uint8_t *next_wins;
};

/* Borrows the sample, whose results it writes. Leaves a sweep that can be cleared. */
bool pa_sweep_init(struct pa_sweep *sweep, struct pa_sample *sample);
void pa_sweep_clear(struct pa_sweep *sweep);

/* Changing the tilt costs O(rows * classes), the label O(rows), and the shift much less. */
void pa_sweep_move(struct pa_sweep *sweep, const struct pa_rule *rule);

/* Counts results that the caller put in the sample. Nothing is expected of them. */
void pa_sweep_recount(struct pa_sweep *sweep);

#endif
