#include "learners/trees/family.h"

#include "base/numeric.h"

double pa_setting(const struct pa_fit *fit, const struct pa_parameter *parameter)
{
    return pa_clamp(pautoml_config_number(fit->config, parameter->key, parameter->initial),
                    parameter->low, parameter->high);
}

bool pa_second_choice(const struct pa_fit *fit, const struct pa_parameter *parameter)
{
    const char *value = pautoml_config_value(fit->config, parameter->key);
    return value != NULL && strcmp(value, parameter->choices[1]) == 0;
}

static const struct pa_learner *const learners[] = {&pa_boost_learner, &pa_extra_learner,
                                                    &pa_forest_learner, &pa_xgboost_learner,
                                                    &pa_tree_learner};

static const char *const starts[] = {
    "model=boost boost.rate=0.2",
    "model=extra",
    "model=boost boost.growth=oblivious boost.leaves=64 boost.min_leaf=1 boost.l2=3",
    "model=forest",
    "model=boost boost.rate=0.05 boost.thresholds=random",
    "model=boost boost.rate=0.05 boost.leaves=64",
    "model=xgboost",
    "model=tree",
};

const struct pa_family pa_tree_family = {learners, PA_COUNT_OF(learners), starts,
                                         PA_COUNT_OF(starts)};
