/* The tree learners. */
#ifndef PA_TREES_FAMILY_H
#define PA_TREES_FAMILY_H

#include "base/memory.h"
#include "learners/trees/trees.h"

extern const struct pa_learner pa_boost_learner;
extern const struct pa_learner pa_xgboost_learner;
extern const struct pa_learner pa_forest_learner;
extern const struct pa_learner pa_extra_learner;
extern const struct pa_learner pa_tree_learner;

/* The job's value of a numeric hyperparameter, held within its range. */
double pa_setting(const struct pa_fit *fit, const struct pa_parameter *parameter);

/* Whether the job has the second of a hyperparameter's two choices. */
bool pa_second_choice(const struct pa_fit *fit, const struct pa_parameter *parameter);

/* The members that every tree learner has in common. */
#define PA_TREE_LEARNER(table)                                                                     \
    .parameters = (table), .parameter_count = PA_COUNT_OF(table), .predict = pa_trees_predict,     \
    .bytes = pa_trees_bytes, .write = pa_trees_write, .read = pa_trees_read, .free = pa_trees_free

#endif
