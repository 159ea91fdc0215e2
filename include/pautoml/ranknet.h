/** The RankNet scorer: a metric learned from judgements. Saved, it is a preference file. */
#ifndef PAUTOML_RANKNET_H
#define PAUTOML_RANKNET_H

#include <pautoml/segments.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pautoml_ranknet pautoml_ranknet;

typedef enum pautoml_answer {
    PAUTOML_ANSWER_LEFT = 0, /**< The left one is better. */
    PAUTOML_ANSWER_RIGHT = 1,
    PAUTOML_ANSWER_TIE = 2,
    PAUTOML_ANSWER_SKIP = 3,
    PAUTOML_ANSWER_UNDO = 4, /**< Takes the last answer back. */
    PAUTOML_ANSWER_STOP = 5, /**< No more questions. */
    PAUTOML_ANSWER_LATER = 6 /**< No answer yet: the search goes on, and asks again. */
} pautoml_answer;

/** A scorer of the metrics that `segments` have, with no judgements yet. */
PAUTOML_API pautoml_status pautoml_ranknet_create(pautoml_ranknet **out,
                                                  const pautoml_segments *segments,
                                                  pautoml_preference_mode mode, uint64_t seed,
                                                  pautoml_error *error);
PAUTOML_API pautoml_status pautoml_ranknet_copy(pautoml_ranknet **out,
                                                const pautoml_ranknet *ranknet,
                                                pautoml_error *error);
PAUTOML_API void pautoml_ranknet_free(pautoml_ranknet *ranknet);

PAUTOML_API size_t pautoml_ranknet_metric_count(const pautoml_ranknet *ranknet);
PAUTOML_API const char *pautoml_ranknet_metric_name(const pautoml_ranknet *ranknet, size_t metric);
PAUTOML_API size_t pautoml_ranknet_judgement_count(const pautoml_ranknet *ranknet);

/** Records left, right or tie for two vectors of `count` metrics. */
PAUTOML_API pautoml_status pautoml_ranknet_add(pautoml_ranknet *ranknet, const double *left,
                                               const double *right, size_t count,
                                               pautoml_answer answer, pautoml_error *error);

/** Learns from the judgements so far. */
PAUTOML_API pautoml_status pautoml_ranknet_fit(pautoml_ranknet *ranknet, pautoml_error *error);

/** Higher is better. */
PAUTOML_API pautoml_status pautoml_ranknet_score(const pautoml_ranknet *ranknet,
                                                 const double *values, size_t count, double *score,
                                                 pautoml_error *error);

/**
 * The scorer, as it is now, as an objective for `task`.
 *
 * @retval PAUTOML_ERR_MISMATCH  It was made for other classes or metrics.
 */
PAUTOML_API pautoml_status pautoml_ranknet_objective(pautoml_objective **out,
                                                     const pautoml_ranknet *ranknet,
                                                     const pautoml_task *task,
                                                     pautoml_error *error);

/** What it learned and how sure it is, as a few lines of plain text. */
PAUTOML_API pautoml_status pautoml_ranknet_explain(pautoml_buffer **out,
                                                   const pautoml_ranknet *ranknet,
                                                   pautoml_error *error);

PAUTOML_API pautoml_status pautoml_ranknet_save(const pautoml_ranknet *ranknet, const char *path,
                                                pautoml_error *error);
PAUTOML_API pautoml_status pautoml_ranknet_load(pautoml_ranknet **out, const char *path,
                                                pautoml_error *error);
PAUTOML_API pautoml_status pautoml_ranknet_serialize(pautoml_buffer **out,
                                                     const pautoml_ranknet *ranknet,
                                                     pautoml_error *error);
PAUTOML_API pautoml_status pautoml_ranknet_deserialize(pautoml_ranknet **out, const void *bytes,
                                                       size_t size, pautoml_error *error);

#ifdef __cplusplus
}
#endif

#endif
