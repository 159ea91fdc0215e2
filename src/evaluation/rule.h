/* A decision rule made ready to apply without its task. */
#ifndef PA_RULE_H
#define PA_RULE_H

#include "evaluation/for_preference.h"
#include "evaluation/task.h"

struct pa_decider {
    struct pa_rule rule;
    size_t classes;
    bool never_negative;
    double boost;                       /* exp(shift) */
    double multipliers[PA_MAX_CLASSES]; /* share^-tilt */
};

void pa_decider_init(struct pa_decider *decider, const struct pa_rule *rule,
                     const pautoml_task *task);

/* The class with the highest score; of several, the first. */
size_t pa_decide_class(const struct pa_decider *decider, const double *probabilities);

static inline double pa_decide_value(const struct pa_decider *decider, double value)
{
    const double moved = value * (1 + decider->rule.tilt) + decider->rule.shift;
    return decider->never_negative && moved < 0 ? 0.0 : moved;
}

/* In words, to be freed by the caller. NULL when out of memory. */
char *pa_rule_describe(const struct pa_rule *rule, const pautoml_task *task);

#endif
