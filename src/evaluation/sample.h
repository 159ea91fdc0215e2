/* Some of a task's rows side by side with a forecast for them: what metrics are computed from. */
#ifndef PA_SAMPLE_H
#define PA_SAMPLE_H

#include "evaluation/task.h"

struct pa_sample {
    const pautoml_task *task;
    size_t count;
    uint32_t *rows;
    double *truths;  /* Targets, or class indices. */
    double *weights; /* Restated at the class shares. Those of a whole sample sum to its count. */
    double total_weight;
    double *results; /* The values predicted, or the classes decided. */
    const double *predictions;
    double *selected_predictions;
    double latency;
    double bytes;
};

/* Each of these leaves a sample that can be cleared, and is false when out of memory. */
bool pa_sample_init(struct pa_sample *sample, const pautoml_task *task, const uint32_t *rows,
                    size_t count);

/* Room to select from `source`, with or without its predictions. */
bool pa_sample_init_part(struct pa_sample *part, const struct pa_sample *source,
                         bool with_predictions);
void pa_sample_clear(struct pa_sample *sample);

void pa_sample_select(struct pa_sample *part, const struct pa_sample *source,
                      const uint32_t *positions, size_t count, bool with_predictions);

/*
 * Deals the rows into `parts` that are as independent as the task allows: groups stay whole, times
 * stay in runs, and otherwise each part gets its share of each class.
 */
void pa_sample_deal(const struct pa_sample *sample, size_t parts, uint64_t seed,
                    uint32_t *part_of_row);

/* The same, as if the task had no groups or times. */
void pa_sample_deal_rows(const struct pa_sample *sample, size_t parts, uint64_t seed,
                         uint32_t *part_of_row);

/* The rows of the rarest class that has any; for regression, all rows. */
size_t pa_sample_rarest_count(const struct pa_sample *sample);

static inline size_t pa_sample_label(const struct pa_sample *sample, size_t position)
{
    return (size_t)(int32_t)sample->truths[position];
}

#endif
