/* The prior's CSV files, as the build compiles them in. */
#ifndef PA_PRIOR_SHEETS_H
#define PA_PRIOR_SHEETS_H

#include <math.h>
#include <stddef.h>

#define PA_MAX_PRIOR_LAYERS 2

/* In place of a loss. NaN is a missing cell. */
#define PA_FAILED_CELL (-1)
#define PA_TIMED_OUT_CELL (-2)

struct pa_prior_dataset {
    const char *name;
    size_t rows;
    size_t features;
    size_t classes;
};

struct pa_prior_sheets {
    const struct pa_prior_dataset *datasets;
    size_t dataset_count;
    const char *const *configs;
    size_t config_count;
    struct {
        const char *metric;
        const float *losses; /* [datasets][configs], as are the seconds. */
    } layers[PA_MAX_PRIOR_LAYERS];
    size_t layer_count;
    const float *seconds;
};

extern const struct pa_prior_sheets pa_classification_prior;
extern const struct pa_prior_sheets pa_regression_prior;

#endif
