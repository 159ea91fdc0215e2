/* The learners that take scaled numbers. A failed `fit` may leave a model for its caller to free.
 */
#ifndef PA_DENSE_FAMILY_H
#define PA_DENSE_FAMILY_H

#include "learners/learner.h"

extern const struct pa_learner pa_linear_learner;
extern const struct pa_learner pa_mlp_learner;
extern const struct pa_learner pa_kernel_learner;
extern const struct pa_learner pa_neighbours_learner;
extern const struct pa_learner pa_bayes_learner;

static inline double pa_hyperparameter(const struct pa_fit *fit, const char *key)
{
    return pautoml_config_number(fit->config, key, 0);
}

#endif
