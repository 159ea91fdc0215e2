/** The segment generator: the outcomes that a person can be shown. */
#ifndef PAUTOML_SEGMENTS_H
#define PAUTOML_SEGMENTS_H

#include <pautoml/pool.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A segment is a solution with its metrics. The handle is a snapshot, and keeps no reference to
 * its pool. */
typedef struct pautoml_segments pautoml_segments;

typedef enum pautoml_preference_mode {
    PAUTOML_PREFERENCE_DEFAULT =
        0, /**< One ensemble at many decision rules, chosen pairs, a monotone network. */
    PAUTOML_PREFERENCE_PAPER =
        1 /**< As published: every model, random pairs, a network with hidden layers. */
} pautoml_preference_mode;

/** `extra_metrics` join the ones that the mode brings: "latency", "size", a `gap:`, the host's own.
 */
PAUTOML_API pautoml_status pautoml_segments_create(pautoml_segments **out, const pautoml_pool *pool,
                                                   pautoml_preference_mode mode,
                                                   const char *const *extra_metrics,
                                                   size_t extra_count, pautoml_error *error);

/** Segments that are only metric `values`, `[count][metric_count]`. */
PAUTOML_API pautoml_status pautoml_segments_from_values(pautoml_segments **out,
                                                        const char *const *metrics,
                                                        const pautoml_direction *directions,
                                                        size_t metric_count, const double *values,
                                                        size_t count, pautoml_error *error);
PAUTOML_API void pautoml_segments_free(pautoml_segments *segments);

PAUTOML_API size_t pautoml_segments_count(const pautoml_segments *segments);
PAUTOML_API size_t pautoml_segments_metric_count(const pautoml_segments *segments);
PAUTOML_API const char *pautoml_segments_metric_name(const pautoml_segments *segments,
                                                     size_t metric);
PAUTOML_API const double *pautoml_segments_values(const pautoml_segments *segments, size_t segment);

/** NULL if the segments are only values. */
PAUTOML_API const pautoml_task *pautoml_segments_task(const pautoml_segments *segments);
PAUTOML_API const uint32_t *pautoml_segments_rows(const pautoml_segments *segments, size_t *count);

/** Fills `classes * classes` counts of validation rows, rows being true classes. */
PAUTOML_API pautoml_status pautoml_segments_confusion(const pautoml_segments *segments,
                                                      size_t segment, double *counts, size_t count,
                                                      pautoml_error *error);

/** Fills one number a validation row: the class decided, or the value predicted. */
PAUTOML_API pautoml_status pautoml_segments_predictions(const pautoml_segments *segments,
                                                        size_t segment, double *predictions,
                                                        size_t count, pautoml_error *error);

/** Up to `capacity` telling positions among the validation rows at which two segments differ. */
PAUTOML_API pautoml_status pautoml_segments_differing_rows(const pautoml_segments *segments,
                                                           size_t left, size_t right,
                                                           size_t *positions, size_t capacity,
                                                           size_t *count, pautoml_error *error);

#ifdef __cplusplus
}
#endif

#endif
