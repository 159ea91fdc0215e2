/* The tree learners. */
#ifndef PA_TREES_FAMILY_H
#define PA_TREES_FAMILY_H

#include "base/memory.h"
#include "base/numeric.h"
#include "learners/trees/trees.h"

extern const struct pa_learner pa_boost_learner;
extern const struct pa_learner pa_xgboost_learner;
extern const struct pa_learner pa_forest_learner;
extern const struct pa_learner pa_extra_learner;
extern const struct pa_learner pa_tree_learner;

/* The job's value of a numeric hyperparameter, held within its range. */
static inline double pa_setting(const struct pa_fit *fit, const struct pa_parameter *parameter)
{
    return pa_clamp(pautoml_config_number(fit->config, parameter->key, parameter->initial),
                    parameter->low, parameter->high);
}

/* Whether the job has the second of a hyperparameter's two choices. */
static inline bool pa_second_choice(const struct pa_fit *fit, const struct pa_parameter *parameter)
{
    const char *value = pautoml_config_value(fit->config, parameter->key);
    return value != NULL && strcmp(value, parameter->choices[1]) == 0;
}

static inline pautoml_status pa_trees_out_of_time(pautoml_error *error)
{
    return pautoml_error_set(error, PAUTOML_ERR_CANCELLED, "ran out of time before the first tree");
}

/* The members that every tree learner has in common. */
#define PA_TREE_LEARNER(table)                                                                     \
    .parameters = (table), .parameter_count = PA_COUNT_OF(table), .predict = pa_trees_predict,     \
    .bytes = pa_trees_bytes, .write = pa_trees_write, .read = pa_trees_read, .free = pa_trees_free

#endif
