#include "cli/labels.h"

#include "base/error.h"

#include <string.h>
#include <strings.h>

pautoml_status find_class(size_t *label, const pautoml_task *task, const char *name,
                          const char *option, pautoml_error *error)
{
    const size_t classes = pautoml_task_class_count(task);
    *label = SIZE_MAX;
    for (size_t k = 0; k < classes; k++) {
        const char *known = pautoml_task_class_name(task, k);
        if (strcmp(known, name) == 0 || (*label == SIZE_MAX && strcasecmp(known, name) == 0)) {
            *label = k;
        }
    }
    if (*label != SIZE_MAX) {
        return PAUTOML_OK;
    }
    pa_describe(error, PAUTOML_ERR_ARGUMENT, "%s: there is no class \"%s\"; the classes are",
                option, name);
    for (size_t k = 0; k < classes; k++) {
        pa_describe(error, PAUTOML_ERR_ARGUMENT, "%s%s \"%s\"", error->message, k > 0 ? "," : "",
                    pautoml_task_class_name(task, k));
    }
    return PAUTOML_ERR_ARGUMENT;
}

pautoml_status set_positive_class(pautoml_task *task, const char *name, pautoml_error *error)
{
    if (name == NULL) {
        return PAUTOML_OK;
    }
    PA_REQUIRE(pautoml_task_class_count(task) > 0,
               "--positive needs classes, and this is a regression");
    PA_REQUIRE(
        pautoml_task_class_count(task) == 2,
        "--positive needs two classes, not %zu; name the class in a metric, as in \"recall:%s\"",
        pautoml_task_class_count(task), name);
    size_t label = 0;
    PA_TRY(find_class(&label, task, name, "--positive", error));
    return pautoml_task_set_positive_class(task, label, error);
}
