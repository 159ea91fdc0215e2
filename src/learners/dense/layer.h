/* An affine map: the part that linear models, perceptrons, distances and projections share. */
#ifndef PA_LAYER_H
#define PA_LAYER_H

#include "learners/dense/product.h"
#include "learners/learner.h"

/* How many rows the dense learners take at a time, so that their buffers stay in the cache. */
#define PA_BLOCK_ROWS 48

struct pa_layer {
    size_t inputs;
    size_t outputs;
    size_t stride;  /* `outputs`, padded. */
    float *weights; /* [inputs + 1][stride]. The last row is the bias. */
};

/* All zeros. */
pautoml_status pa_layer_init(struct pa_layer *layer, size_t inputs, size_t outputs,
                             pautoml_error *error);
void pa_layer_clear(struct pa_layer *layer);

static inline float *pa_layer_bias(const struct pa_layer *layer)
{
    return layer->weights + layer->inputs * layer->stride;
}

/* Floats in `weights`. */
static inline size_t pa_layer_size(const struct pa_layer *layer)
{
    return (layer->inputs + 1) * layer->stride;
}

/* Fills [rows][stride]. */
void pa_layer_apply(const struct pa_layer *layer, const float *input, size_t input_stride,
                    size_t rows, float *output);

/* Adds [input 1]' * `slopes` to the weights. With slopes of a loss, this sums its gradient. */
void pa_layer_accumulate(const struct pa_layer *sums, const float *input, size_t input_stride,
                         size_t rows, const float *slopes);

void pa_layer_write(const struct pa_layer *layer, pautoml_writer *writer);
pautoml_status pa_layer_read(struct pa_layer *layer, pautoml_reader *reader, size_t inputs,
                             pautoml_error *error);

#endif
