#include "learners/dense/family.h"

#include "base/memory.h"

static const struct pa_learner *const learners[] = {&pa_linear_learner, &pa_mlp_learner,
                                                    &pa_kernel_learner, &pa_neighbours_learner,
                                                    &pa_bayes_learner};

static const char *const starts[] = {
    "model=linear",     "model=kernel", "model=mlp",
    "model=neighbours", "model=bayes",  "model=linear scale=bins linear.penalty=10",
};

const struct pa_family pa_dense_family = {learners, PA_COUNT_OF(learners), starts,
                                          PA_COUNT_OF(starts)};
