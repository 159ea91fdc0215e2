#include "evaluation/rule.h"

#include "base/numeric.h"
#include "base/text.h"

void pa_decider_init(struct pa_decider *decider, const struct pa_rule *rule,
                     const pautoml_task *task)
{
    decider->rule = *rule;
    decider->classes = task->classes;
    decider->never_negative = task->never_negative;
    decider->boost = task->classes > 0 ? exp(rule->shift) : 1;
    for (size_t k = 0; k < task->classes; k++) {
        decider->multipliers[k] = task->shares[k] > 0 ? pow(task->shares[k], -rule->tilt) : 1;
    }
}

size_t pa_decide_class(const struct pa_decider *decider, const double *probabilities)
{
    size_t best = 0;
    double highest = -1;
    for (size_t k = 0; k < decider->classes; k++) {
        const double score = probabilities[k] * decider->multipliers[k] *
                             (k == decider->rule.label ? decider->boost : 1);
        best = score > highest ? k : best;
        highest = score > highest ? score : highest;
    }
    return best;
}

PA_VECTORIZED static void decide_values(const struct pa_decider *decider, const double *values,
                                        size_t count, double *restrict results)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        results[i] = pa_decide_value(decider, values[i]);
    }
}

void pa_rule_apply(const struct pa_rule *rule, const pautoml_task *task, const double *predictions,
                   size_t count, double *results)
{
    struct pa_decider decider;
    pa_decider_init(&decider, rule, task);
    if (task->classes == 0) {
        decide_values(&decider, predictions, count, results);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        results[i] = (double)pa_decide_class(&decider, predictions + i * task->classes);
    }
}

void pa_rule_numbers(const struct pa_rule *rule, const pautoml_task *task, double *numbers)
{
    struct pa_decider decider;
    pa_decider_init(&decider, rule, task);
    numbers[0] = 1 + rule->tilt;
    numbers[1] = rule->shift;
    for (size_t k = 0; k < task->classes; k++) {
        numbers[k] = decider.multipliers[k] * (k == rule->label ? decider.boost : 1);
    }
}

static void describe_value(struct pa_text *text, const struct pa_rule *rule, bool never_negative)
{
    pa_text_add(text, "the predicted value");
    if (rule->tilt != 0) {
        pa_text_add(text, " times %.4g", 1 + rule->tilt);
    }
    if (rule->shift != 0) {
        pa_text_add(text, " %s %.4g", rule->shift > 0 ? "plus" : "minus", fabs(rule->shift));
    }
    pa_text_add(text, "%s", never_negative ? ", never below 0" : "");
}

static void describe_class(struct pa_text *text, const struct pa_rule *rule, const char *name)
{
    pa_text_add(text, "the most probable class");
    if (rule->tilt != 0) {
        pa_text_add(text, " after dividing each probability by its class's share");
    }
    if (rule->tilt != 0 && rule->tilt != 1) {
        pa_text_add(text, " to the power %.3g", rule->tilt);
    }
    if (rule->shift != 0) {
        pa_text_add(text, ", counting that of \"%s\" %.3g times", name, exp(rule->shift));
    }
}

char *pa_rule_describe(const struct pa_rule *rule, const pautoml_task *task)
{
    struct pa_text text = {0};
    const char *name = pautoml_task_class_name(task, rule->label);
    if (task->classes == 0) {
        describe_value(&text, rule, task->never_negative);
    } else if (task->classes == 2 && rule->shift != 0) {
        const int digits = 3 + (int)fmax(0, -rule->shift / M_LN10); /* 0.99987 is not 1. */
        pa_text_add(&text, "\"%s\" when its probability is above %.*g", name, digits,
                    pa_sigmoid(-rule->shift));
    } else {
        describe_class(&text, rule, name);
    }
    return pa_text_take(&text);
}
