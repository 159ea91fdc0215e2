#include "preference/paper.h"

#include "base/error.h"
#include "base/memory.h"

const char *const *pa_paper_metrics(const pautoml_task *task, size_t *count)
{
    static const char *const of_classes[] = {
        "explained_variance", "f1",  "hamming_loss", "jaccard", "log_loss",
        "max_error",          "mse", "precision",    "recall"};
    static const char *const of_values[] = {"explained_variance", "mae", "max_error", "mse"};
    if (pautoml_task_class_count(task) == 0) {
        *count = PA_COUNT_OF(of_values);
        return of_values;
    }
    *count = PA_COUNT_OF(of_classes);
    return of_classes;
}

pautoml_status pa_check_mode(pautoml_preference_mode mode, pautoml_error *error)
{
    PA_REQUIRE(mode == PAUTOML_PREFERENCE_DEFAULT || mode == PAUTOML_PREFERENCE_PAPER,
               "there is no preference mode %d; give PAUTOML_PREFERENCE_DEFAULT or _PAPER", mode);
    return PAUTOML_OK;
}
