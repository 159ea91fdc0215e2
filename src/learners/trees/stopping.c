#include "learners/trees/stopping.h"

#include "base/error.h"
#include "base/memory.h"

/* A gain below this share of the starting loss is not worth more rounds. */
#define TOLERANCE 2e-4

/* Trees that would fade below this are dropped. */
#define LEAST_SHARE 0.1

pautoml_status pa_stopping_init(struct pa_stopping *stopping, struct pa_fit *fit, double rate,
                                size_t max_rounds, pautoml_error *error)
{
    *stopping = (struct pa_stopping){.fit = fit, .patience = (size_t)(8 + 2 / rate)};
    stopping->current =
        pa_alloc(fit->validation->features.rows, pa_output_count(fit->training) * sizeof(float));
    PA_ALLOCATED(stopping->current);
    PA_ALLOCATED(stopping->checkpoints = PA_NEW(struct pa_checkpoint, max_rounds + 1));
    return PAUTOML_OK;
}

void pa_stopping_clear(struct pa_stopping *stopping)
{
    free(stopping->current);
    free(stopping->checkpoints);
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

/* Regression errors are taken as normal, with the variance that fits them best. */
static double surprise_of(const struct pa_examples *validation, double loss)
{
    return validation->classes > 0 ? loss
                                   : (double)validation->features.rows / 2 * log(loss + 1e-30);
}

/* Returns this round's share of the part's weights so far. */
static float add_weight(struct pa_stopping *stopping, size_t part, double surprise)
{
    const double least = stopping->count > 0 ? fmin(surprise, stopping->least[part]) : surprise;
    const double weight = exp(least - surprise);
    stopping->weight[part] =
        weight + stopping->weight[part] * exp(fmin(0, least - stopping->least[part]));
    stopping->least[part] = least;
    return (float)(weight / stopping->weight[part]);
}

static void blend_predictions(const struct pa_stopping *stopping, const float *shares)
{
    struct pa_fit *fit = stopping->fit;
    const size_t outputs = pa_output_count(fit->training);
    const size_t count = fit->validation->features.rows * outputs;
    if (stopping->count == 0) {
        memcpy(fit->predictions, stopping->current, count * sizeof *fit->predictions);
        fit->predicted = true;
        return;
    }
    for (size_t row = 0; row < fit->validation->features.rows; row++) {
        const float share = shares[row % PA_PARTS];
        for (size_t i = row * outputs; i < (row + 1) * outputs; i++) {
            fit->predictions[i] = (1 - share) * fit->predictions[i] + share * stopping->current[i];
        }
    }
}

bool pa_stopping_check(struct pa_stopping *stopping, size_t round)
{
    const struct pa_examples *validation = stopping->fit->validation;
    double losses[PA_PARTS] = {0};
    const double total = sum_losses(losses, validation, stopping->current);
    float shares[PA_PARTS];
    for (size_t part = 0; part < PA_PARTS; part++) {
        shares[part] = add_weight(stopping, part, surprise_of(validation, total - losses[part]));
    }
    blend_predictions(stopping, shares);
    stopping->checkpoints[stopping->count++] =
        (struct pa_checkpoint){round, surprise_of(validation, total)};
    if (round == 0) {
        stopping->tolerance = TOLERANCE * total;
    }
    if (round == 0 || total < stopping->progress_loss - stopping->tolerance) {
        stopping->progress_loss = total;
        stopping->last_progress = round;
    }
    return round < stopping->last_progress + stopping->patience + stopping->last_progress / 8;
}

size_t pa_stopping_fade(const struct pa_stopping *stopping, struct pa_trees *trees,
                        size_t trees_a_round)
{
    const struct pa_checkpoint *checkpoints = stopping->checkpoints;
    double least = INFINITY;
    for (size_t i = 0; i < stopping->count; i++) {
        least = fmin(least, checkpoints[i].surprise);
    }
    double total = 0;
    for (size_t i = 0; i < stopping->count; i++) {
        total += exp(least - checkpoints[i].surprise);
    }
    /* A tree's share is the weight of the checkpoints that include it. */
    double share = 1;
    size_t tree = 0;
    for (size_t i = 0; i < stopping->count && share >= LEAST_SHARE; i++) {
        for (; tree < checkpoints[i].round * trees_a_round; tree++) {
            pa_trees_shrink(trees, tree, (float)share);
        }
        share -= exp(least - checkpoints[i].surprise) / total;
    }
    return tree;
}
