/* Finds leaves without a branch that depends on the data. A row's sums are the same to the last
 * bit whether it comes alone or in a batch. */
#include "learners/trees/trees.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"

/* Rows, or trees, that are followed at once. A multiple of PA_ROW_BLOCK. */
#define LANES 512

/* Fewer rows than this are taken one at a time. */
#define MIN_BATCH 8

/* Applies every split of a small tree to every row, in vectors of one byte a row. */
PA_INLINE void sweep(uint32_t *at, size_t rows, const struct pa_node *nodes, uint32_t root,
                     uint32_t end, const uint8_t *codes, size_t stride)
{
    _Alignas(PA_ROW_BLOCK) uint8_t places[LANES] = {0};
    for (uint32_t index = root; index < end; index++) {
        const struct pa_node node = nodes[index];
        if (node.span == PA_LEAF) {
            continue;
        }
        const uint8_t here = (uint8_t)(index - root);
        const uint8_t left = (uint8_t)(node.left - root);
        const uint8_t right = left + 1;
        const uint8_t *column = &codes[node.feature * stride];
        for (size_t first = 0; first < rows; first += PA_ROW_BLOCK) {
#pragma omp simd
            for (size_t i = 0; i < PA_ROW_BLOCK; i++) {
                const uint8_t child = pa_goes_right(node, column[first + i]) ? right : left;
                const uint8_t place = places[first + i];
                places[first + i] = place == here ? child : place;
            }
        }
    }
    for (size_t i = 0; i < rows; i++) {
        at[i] = root + places[i];
    }
}

/* Moves each lane from its node in `at` down to a leaf, a level at a time so that loads overlap.
 * Lane `i` reads row `i * row_step`. */
PA_INLINE void walk(uint32_t *at, size_t lanes, const struct pa_node *nodes, const uint8_t *codes,
                    size_t stride, size_t row_step)
{
    uint16_t moving[LANES];
    size_t count = 0;
    for (size_t lane = 0; lane < lanes; lane++) {
        moving[count] = (uint16_t)lane;
        count += nodes[at[lane]].span != PA_LEAF;
    }
    while (count > 0) {
        size_t still = 0;
        for (size_t i = 0; i < count; i++) {
            const size_t lane = moving[i];
            const struct pa_node node = nodes[at[lane]];
            const uint8_t code = codes[node.feature * stride + lane * row_step];
            at[lane] = node.left + pa_goes_right(node, code);
            moving[still] = (uint16_t)lane;
            still += nodes[at[lane]].span != PA_LEAF;
        }
        count = still;
    }
}

/* Lane `i` adds to `sums + i * step`. */
PA_INLINE void add_vectors(float *sums, size_t step, const struct pa_trees *trees,
                           const uint32_t *at, size_t lanes)
{
    const size_t width = trees->width;
    for (size_t lane = 0; lane < lanes; lane++) {
        const int16_t *v = &trees->vectors[trees->nodes[at[lane]].vector * width];
        for (size_t k = 0; k < width; k += PA_MAX_WIDTH, v += PA_MAX_WIDTH) {
            typedef int32_t whole __attribute__((vector_size(32)));
            const whole leaf = {v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]};
            *(pa_octet *)&sums[lane * step + k] += __builtin_convertvector(leaf, pa_octet);
        }
    }
}

PA_VECTORIZED static void accumulate_block(const struct pa_trees *trees, size_t tree,
                                           const uint8_t *codes, size_t stride, size_t rows,
                                           float *sums)
{
    const struct pa_node *nodes = trees->nodes;
    const uint32_t root = trees->roots[tree];
    const size_t width = trees->width;
    uint32_t at[LANES];
    if (trees->roots[tree + 1] - root <= UINT8_MAX) {
        sweep(at, rows, nodes, root, trees->roots[tree + 1], codes, stride);
    } else {
        for (size_t i = 0; i < rows; i++) {
            at[i] = root;
        }
        walk(at, rows, nodes, codes, stride, 1);
    }
    if (trees->vector_leaves) {
        add_vectors(sums, width, trees, at, rows);
        return;
    }
    sums += width > 1 ? tree % trees->outputs : 0;
    for (size_t i = 0; i < rows; i++) {
        sums[i * width] += nodes[at[i]].value;
    }
}

void pa_trees_accumulate(const struct pa_trees *trees, size_t tree, const struct pa_codes *codes,
                         float *sums)
{
    for (size_t first = 0; first < codes->rows; first += LANES) {
        accumulate_block(trees, tree, &codes->codes[first], codes->stride,
                         pa_min_size(LANES, codes->rows - first), &sums[first * trees->width]);
    }
}

PA_VECTORIZED static void accumulate_row(const struct pa_trees *trees, const uint8_t *codes,
                                         float *restrict sums)
{
    uint32_t at[LANES];
    for (size_t first = 0; first < trees->count; first += LANES) {
        const size_t count = pa_min_size(LANES, trees->count - first);
        memcpy(at, &trees->roots[first], count * sizeof *at);
        walk(at, count, trees->nodes, codes, 1, 0);
        if (trees->vector_leaves) {
            add_vectors(sums, 0, trees, at, count);
        } else if (trees->width == 1) {
            for (size_t i = 0; i < count; i++) {
                sums[0] += trees->nodes[at[i]].value;
            }
        } else {
            for (size_t i = 0; i < count; i++) {
                sums[(first + i) % trees->outputs] += trees->nodes[at[i]].value;
            }
        }
    }
}

float *pa_trees_new_sums(const struct pa_trees *trees, size_t rows)
{
    float *sums = pa_alloc(rows, trees->width * sizeof *sums);
    for (size_t k = 0; sums != NULL && k < rows * trees->width; k++) {
        sums[k] = k < trees->width ? trees->base[k] : sums[k - trees->width];
    }
    return sums;
}

PA_INLINE void link_binary(const struct pa_trees *trees, const float *sums, size_t rows,
                           float *predictions)
{
    const float scale = trees->scale;
    const bool logits = trees->logits;
#pragma omp simd
    for (size_t row = 0; row < rows; row++) {
        const float score = scale * sums[row];
        const float share = score < 0 ? 0 : (score > 1 ? 1 : score);
        const float positive = logits ? pa_bounded_exp(score) : share;
        const float negative = logits ? 1 : 1 - share;
        predictions[2 * row] = negative / (negative + positive);
        predictions[2 * row + 1] = positive / (negative + positive);
    }
}

PA_INLINE void link_classes(const struct pa_trees *trees, const float *sums, float *probabilities)
{
    const float scale = trees->scale;
    const bool logits = trees->logits;
    const size_t classes = trees->outputs;
    float total = 0;
    for (size_t first = 0; first < classes; first += PA_MAX_WIDTH) {
        float odds[PA_MAX_WIDTH];
#pragma omp simd
        for (size_t k = 0; k < PA_MAX_WIDTH; k++) {
            const float score = scale * sums[first + k];
            odds[k] = logits ? pa_bounded_exp(score) : (score > 1e-12F ? score : 1e-12F);
        }
        for (size_t k = 0; k < PA_MAX_WIDTH && first + k < classes; k++) {
            probabilities[first + k] = odds[k];
            total += odds[k];
        }
    }
    for (size_t k = 0; k < classes; k++) {
        probabilities[k] /= total;
    }
}

PA_VECTORIZED static void link_rows(const struct pa_trees *trees, const float *sums, size_t rows,
                                    float *predictions)
{
    if (trees->outputs == 1) {
        for (size_t row = 0; row < rows; row++) {
            predictions[row] = trees->scale * sums[row];
        }
    } else if (trees->outputs == 2) {
        link_binary(trees, sums, rows, predictions);
    } else {
        for (size_t row = 0; row < rows; row++) {
            link_classes(trees, &sums[row * trees->width], &predictions[row * trees->outputs]);
        }
    }
}

void pa_trees_link(const struct pa_trees *trees, const float *sums, size_t rows, float *predictions)
{
    link_rows(trees, sums, rows, predictions);
}

static pautoml_status sum_each_row(const struct pa_trees *trees, const struct pa_features *features,
                                   float *sums, pautoml_error *error)
{
    uint8_t *codes = PA_NEW(uint8_t, trees->cuts.count);
    PA_ALLOCATED(codes);
    for (size_t row = 0; row < features->rows; row++) {
        pa_cuts_encode_row(codes, &trees->cuts, &features->values[row * features->columns]);
        accumulate_row(trees, codes, &sums[row * trees->width]);
    }
    free(codes);
    return PAUTOML_OK;
}

static pautoml_status sum_batch(const struct pa_trees *trees, const struct pa_features *features,
                                float *sums, pautoml_error *error)
{
    struct pa_codes codes;
    const pautoml_status status = pa_cuts_encode(&codes, &trees->cuts, features, NULL, error);
    for (size_t tree = 0; status == PAUTOML_OK && tree < trees->count; tree++) {
        pa_trees_accumulate(trees, tree, &codes, sums);
    }
    free(codes.codes);
    return status;
}

pautoml_status pa_trees_predict(const void *model, const struct pa_features *features,
                                float *predictions, pautoml_error *error)
{
    const struct pa_trees *trees = model;
    float *sums = pa_trees_new_sums(trees, features->rows);
    PA_ALLOCATED(sums);
    const pautoml_status status = features->rows < MIN_BATCH
                                      ? sum_each_row(trees, features, sums, error)
                                      : sum_batch(trees, features, sums, error);
    link_rows(trees, sums, features->rows, predictions);
    free(sums);
    return status;
}
