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
