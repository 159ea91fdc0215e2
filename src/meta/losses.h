/* One layer of a matrix made fit to model: failures and diverged cells tamed, row scales found. */
#ifndef PA_LOSSES_H
#define PA_LOSSES_H

#include "meta/linalg.h"
#include "meta/matrix_rows.h"

struct pa_losses {
    struct pa_grid grid; /* Finite, or NaN where missing. Every row has a finite cell. */
    size_t *datasets;    /* Of each row, in the matrix. */
    double *scales;      /* What each row is to be divided by. */
    double typical;      /* The size of a loss in a middling row. */
    bool mixed_scales;   /* Otherwise every row's scale is `typical`. */
};

/* Leaves out datasets with no finite loss. The caller clears `losses`, also after a failure. */
pautoml_status pa_losses_read(struct pa_losses *losses, const struct pa_selection *selection,
                              pautoml_error *error);
void pa_losses_clear(struct pa_losses *losses);

/* Copies the finite values to `finite`, and counts them. */
size_t pa_keep_finite(const double *values, size_t count, double *finite);

/* The median magnitude of the finite values, or NaN if there are none. `scratch` holds `count`. */
double pa_typical_size(const double *values, size_t count, double *scratch);

/* Whether a loss is a failure, or too far beyond the `size` of its row to be anything else. */
bool pa_is_diverged(double loss, double size);

#endif
