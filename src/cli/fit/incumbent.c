/* --incumbent and --cutoff: the predictions of the model that is in use today. */
#include "cli/fit/fit.h"

#include "base/error.h"
#include "base/memory.h"
#include "cli/labels.h"

#include <math.h>

/* Which scores are decided as the positive class. */
struct cutoff {
    double value; /* NaN if the scores are probabilities, with no cutoff given. */
    bool is_upper;
    bool is_strict;
};

static pautoml_status read_cutoff(struct cutoff *cutoff, const struct fit *fit,
                                  pautoml_error *error)
{
    const char *text = fit->settings->cutoff;
    *cutoff = (struct cutoff){.value = NAN};
    if (text == NULL) {
        return PAUTOML_OK;
    }
    PA_REQUIRE(pautoml_task_class_count(fit->task) == 2 && fit->data.incumbent_values != NULL,
               "--cutoff needs two classes, and scores in the --incumbent column");
    const bool has_sign = *text == '<' || *text == '>';
    cutoff->is_upper = *text == '<';
    cutoff->is_strict = has_sign && text[1] != '=';
    const char *number = text + (has_sign ? 2 - cutoff->is_strict : 0);
    char *end = NULL;
    cutoff->value = strtod(number, &end);
    PA_REQUIRE(end > number && *end == '\0' && isfinite(cutoff->value),
               "--cutoff takes a number or a comparison, such as 0.2 or '<650', not \"%s\"", text);
    return PAUTOML_OK;
}

static bool is_flagged(const struct cutoff *cutoff, double score)
{
    return score == cutoff->value ? !cutoff->is_strict
                                  : (score < cutoff->value) == cutoff->is_upper;
}

/* Fills one row's outputs, which start as zeros. */
static pautoml_status predict_as_incumbent(const struct fit *fit, const struct cutoff *cutoff,
                                           size_t row, double *outputs, pautoml_error *error)
{
    const size_t classes = pautoml_task_class_count(fit->task);
    if (fit->data.incumbent_labels != NULL) {
        const char *name = fit->data.incumbent_labels[row];
        size_t label = 0;
        PA_TRY(find_class(&label, fit->task, name != NULL ? name : "", "--incumbent", error));
        outputs[label] = 1;
        return PAUTOML_OK;
    }
    const double score = fit->data.incumbent_values[row];
    const double value = isnan(cutoff->value) ? score : is_flagged(cutoff, score);
    if (classes == 0) {
        *outputs = value;
        return PAUTOML_OK;
    }
    if (classes > 2 || !(value >= 0 && value <= 1)) {
        return PA_FAIL(
            error, PAUTOML_ERR_DATA,
            "column \"%s\" (--incumbent) holds %g; it must hold classes or, with two "
            "classes, the positive one's probability from 0 to 1, or scores with --cutoff",
            fit->settings->roles.incumbent, value);
    }
    const size_t positive = pautoml_task_positive_class(fit->task);
    outputs[positive] = value;
    outputs[1 - positive] = 1 - value;
    return PAUTOML_OK;
}

pautoml_status fit_set_incumbent(const struct fit *fit, pautoml_error *error)
{
    if (fit->settings->roles.incumbent == NULL) {
        return PAUTOML_OK;
    }
    struct cutoff cutoff;
    PA_TRY(read_cutoff(&cutoff, fit, error));
    size_t count = 0;
    const uint32_t *rows = pautoml_pool_rows(fit->pool, &count);
    const size_t outputs = pautoml_task_output_count(fit->task);
    double *predictions = PA_NEW(double, count *outputs);
    PA_ALLOCATED(predictions);
    pautoml_status status = PAUTOML_OK;
    for (size_t i = 0; i < count && status == PAUTOML_OK; i++) {
        status = predict_as_incumbent(fit, &cutoff, rows[i], predictions + i * outputs, error);
    }
    if (status == PAUTOML_OK) {
        status = pautoml_pool_set_incumbent(fit->pool, predictions, count * outputs, error);
    }
    free(predictions);
    return status;
}
