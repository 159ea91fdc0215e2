/* A fitted scorer as an objective. */
#include "base/error.h"
#include "preference/scorer.h"

static double score(void *scorer, const double *values, size_t count)
{
    (void)count;
    return pa_scorer_score(scorer, values);
}

static void destroy(void *scorer)
{
    if (scorer != NULL) {
        pa_scorer_clear(scorer);
    }
    free(scorer);
}

static pautoml_status check_metrics(const struct pa_frame *frame, const pautoml_task *task,
                                    pautoml_error *error)
{
    PA_TRY(pa_frame_check_classes(frame, task, error));
    for (size_t metric = frame->standard_count; metric < frame->metrics.count; metric++) {
        const char *name = frame->metrics.items[metric];
        pautoml_direction direction = PAUTOML_DIRECTION_UNKNOWN;
        pautoml_error cause;
        if (pautoml_metric_direction(task, name, &direction, &cause) != PAUTOML_OK) {
            return PA_FAIL(error, PAUTOML_ERR_MISMATCH,
                           "the preference weighs \"%s\", which this task lacks: %.400s", name,
                           cause.message);
        }
        PA_TRY(pa_frame_check_direction(frame, metric, direction, error));
    }
    return PAUTOML_OK;
}

/* Lists the metrics that the scorer reads, and renumbers its terms to match, so that no other is
 * ever computed. */
static bool keep_used_metrics(struct pa_scorer *scorer, const struct pa_names *all,
                              struct pa_names *used)
{
    if (scorer->network != NULL || scorer->term_count == 0) {
        return pa_names_add_all(used, all);
    }
    for (struct pa_term *term = scorer->terms; term < scorer->terms + scorer->term_count; term++) {
        const size_t a = pa_names_intern(used, all->items[term->a]);
        const size_t b = pa_names_intern(used, all->items[term->b]);
        if (a == SIZE_MAX || b == SIZE_MAX) {
            return false;
        }
        term->a = (uint32_t)a;
        term->b = (uint32_t)b;
    }
    return true;
}

pautoml_status pautoml_ranknet_objective(pautoml_objective **out, const pautoml_ranknet *ranknet,
                                         const pautoml_task *task, pautoml_error *error)
{
    PA_CLEAR_OUT(out);
    PA_NOT_NULL(ranknet);
    PA_NOT_NULL(task);
    PA_TRY(pa_check_fitted(ranknet, error));
    PA_TRY(check_metrics(&ranknet->frame, task, error));
    struct pa_scorer *scorer = PA_NEW(struct pa_scorer, 1);
    PA_ALLOCATED(scorer);
    struct pa_names used = {0};
    pautoml_status status = pa_scorer_copy(scorer, &ranknet->scorer, error);
    if (status == PAUTOML_OK && !keep_used_metrics(scorer, &ranknet->frame.metrics, &used)) {
        status = PA_OUT_OF_MEMORY(error);
    }
    if (status == PAUTOML_OK) {
        status = pautoml_objective_create_custom(out, "preference", (const char *const *)used.items,
                                                 used.count, score, scorer, destroy, error);
    }
    if (status != PAUTOML_OK) {
        destroy(scorer);
    }
    pa_names_clear(&used);
    return status;
}
