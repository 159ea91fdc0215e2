/** Metrics, by name. docs/metrics.md lists them. */
#ifndef PAUTOML_METRICS_H
#define PAUTOML_METRICS_H

#include <pautoml/task.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum pautoml_direction {
    PAUTOML_LOWER_IS_BETTER = -1,
    PAUTOML_DIRECTION_UNKNOWN = 0,
    PAUTOML_HIGHER_IS_BETTER = 1
} pautoml_direction;

/** A host's metric over `count` of the task's `rows`. `decisions` is NULL for regression. NaN means
 * undefined. */
typedef double (*pautoml_metric_fn)(void *data, const uint32_t *rows, size_t count,
                                    const double *predictions, const int32_t *decisions);

/** `destroy`, which may be NULL, runs when the task and all copies of it are gone. */
PAUTOML_API pautoml_status pautoml_task_add_metric(pautoml_task *task, const char *name,
                                                   pautoml_direction direction,
                                                   pautoml_metric_fn metric, void *data,
                                                   pautoml_destroy_fn destroy,
                                                   pautoml_error *error);

/** Fails, listing the names that would do, if `name` is unknown or does not suit the task. */
PAUTOML_API pautoml_status pautoml_metric_direction(const pautoml_task *task, const char *name,
                                                    pautoml_direction *direction,
                                                    pautoml_error *error);

/**
 * Computes `metric_count` metrics, sharing one pass among those made from the confusion matrix.
 *
 * `rows` names the task's rows that `predictions` are for; NULL is the first `count`. NULL
 * `decisions` are the most probable classes.
 */
PAUTOML_API pautoml_status pautoml_metrics_compute(const pautoml_task *task,
                                                   const char *const *names, size_t metric_count,
                                                   const uint32_t *rows, size_t count,
                                                   const double *predictions,
                                                   const int32_t *decisions, double *values,
                                                   pautoml_error *error);

#ifdef __cplusplus
}
#endif

#endif
