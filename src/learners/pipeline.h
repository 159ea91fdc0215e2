/* Runs the preprocessing that a configuration names on a job's rows, each step once a fold. */
#ifndef PA_PIPELINE_H
#define PA_PIPELINE_H

#include "learners/cache.h"
#include "learners/features/stage.h"
#include "learners/fold.h"

/* What a search trains on. */
struct pa_dataset {
    const pautoml_task *task;
    struct pa_schema *schema;
    struct pa_source *sources;
};

/* All borrowed from the cache, until `shared` is released. */
struct pa_prepared {
    const struct pa_fold *fold;
    struct pa_stage *stage; /* NULL if there is nothing to learn: no target or no feature varies. */
    struct pa_examples training;
    struct pa_examples validation;
};

/* Adds the preprocessing steps. Those for dense learners are active for `dense_models`. */
pautoml_status pa_pipeline_add_steps(pautoml_space *space, const char *const *dense_models,
                                     size_t count, pautoml_error *error);

pautoml_status pa_pipeline_prepare(struct pa_prepared *prepared, const struct pa_dataset *dataset,
                                   const struct pa_learner *learner, const pautoml_job *job,
                                   struct pa_shared *shared, pautoml_error *error);

#endif
