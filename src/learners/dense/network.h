/* A trained stack of layers that ends in scores. With one layer it is a linear model. */
#ifndef PA_NETWORK_H
#define PA_NETWORK_H

#include "learners/dense/layer.h"

#define PA_MAX_LAYERS 5

struct pa_network {
    size_t outputs;
    size_t depth;
    struct pa_layer layers[PA_MAX_LAYERS];
};

/* A hidden unit gives `x * pa_gate(x)`: a rectifier with a rounded corner, and no exponential. */
#define PA_GATE_SLOPE 0.25F

static inline float pa_gate(float x)
{
    const float gate = 0.5F + PA_GATE_SLOPE * x;
    const float capped = gate < 1 ? gate : 1;
    return capped > 0 ? capped : 0;
}

/* All zeros. Clear it even after a failure. */
pautoml_status pa_network_init(struct pa_network *network, const struct pa_examples *examples,
                               size_t hidden_layers, size_t width, pautoml_error *error);
void pa_network_clear(struct pa_network *network);

/* For `struct pa_learner`. */
pautoml_status pa_network_predict(const void *model, const struct pa_features *features,
                                  float *predictions, pautoml_error *error);
size_t pa_network_bytes(const void *model);
void pa_network_write(const void *model, pautoml_writer *writer);
pautoml_status pa_network_read(void **model, pautoml_reader *reader, size_t columns, size_t outputs,
                               pautoml_error *error);
void pa_network_free(void *model);

#endif
