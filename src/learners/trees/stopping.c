#include "learners/trees/stopping.h"

#include "base/error.h"
#include "base/memory.h"

/* A gain below this share of the starting loss is not worth more rounds. */
#define TOLERANCE 2e-4

pautoml_status pa_stopping_init(struct pa_stopping *stopping, struct pa_fit *fit, double rate,
                                pautoml_error *error)
{
    *stopping = (struct pa_stopping){.fit = fit, .patience = (size_t)(8 + 2 / rate)};
    stopping->current =
        pa_alloc(fit->validation->features.rows, pa_output_count(fit->training) * sizeof(float));
    PA_ALLOCATED(stopping->current);
    return PAUTOML_OK;
}

/* Returns the sum of `losses`. */
static double sum_losses(double *losses, const struct pa_examples *validation,
                         const float *predictions)
{
    for (size_t row = 0; row < validation->features.rows; row++) {
        double loss = 0;
        if (validation->classes == 0) {
            const double miss = (double)predictions[row] - validation->targets[row];
            loss = miss * miss;
        } else if (validation->labels[row] >= 0) {
            loss = -logf(predictions[row * validation->classes + validation->labels[row]] + 1e-7F);
        }
        losses[row % PA_PARTS] += validation->weights[row] * loss;
    }
    double total = 0;
    for (size_t part = 0; part < PA_PARTS; part++) {
        total += losses[part];
    }
    return total;
}

/* Hands over the predictions of the parts that are `chosen`. */
static void keep_parts(const struct pa_stopping *stopping, const bool *chosen)
{
    struct pa_fit *fit = stopping->fit;
    const size_t outputs = pa_output_count(fit->training);
    for (size_t row = 0; row < fit->validation->features.rows; row++) {
        for (size_t k = 0; chosen[row % PA_PARTS] && k < outputs; k++) {
            fit->predictions[row * outputs + k] = stopping->current[row * outputs + k];
        }
    }
    fit->predicted = true;
}

bool pa_stopping_check(struct pa_stopping *stopping, size_t round)
{
    double losses[PA_PARTS] = {0};
    const double total = sum_losses(losses, stopping->fit->validation, stopping->current);
    bool chosen[PA_PARTS];
    for (size_t part = 0; part < PA_PARTS; part++) {
        chosen[part] = round == 0 || total - losses[part] < stopping->best_without[part];
        if (chosen[part]) {
            stopping->best_without[part] = total - losses[part];
        }
    }
    keep_parts(stopping, chosen);
    if (round == 0) {
        stopping->tolerance = TOLERANCE * total;
    }
    if (round == 0 || total < stopping->best_loss) {
        stopping->best_loss = total;
        stopping->best_round = round;
    }
    if (round == 0 || total < stopping->progress_loss - stopping->tolerance) {
        stopping->progress_loss = total;
        stopping->last_progress = round;
    }
    return round < stopping->last_progress + stopping->patience + stopping->last_progress / 8;
}
