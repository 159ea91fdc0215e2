#include "learners/trees/trees.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"

/* Trees that would fade below this are dropped. */
#define LEAST_SHARE 0.1

pautoml_status pa_trees_create(void **model, size_t outputs, pautoml_error *error)
{
    struct pa_trees *trees = *model = PA_NEW(struct pa_trees, 1);
    PA_ALLOCATED(trees);
    trees->outputs = outputs;
    trees->width = outputs > 2 ? pa_round_up(outputs, PA_MAX_WIDTH) : 1;
    trees->scale = 1;
    PA_ALLOCATED(trees->base = PA_NEW(float, trees->width));
    PA_ALLOCATED(trees->roots = PA_NEW(uint32_t, 1));
    return PAUTOML_OK;
}

void pa_trees_free(void *model)
{
    struct pa_trees *trees = model;
    if (trees != NULL) {
        pa_cuts_clear(&trees->cuts);
        free(trees->base);
        free(trees->roots);
        free(trees->nodes);
        free(trees->vectors);
        free(trees);
    }
}

size_t pa_trees_bytes(const void *model)
{
    const struct pa_trees *trees = model;
    const size_t edges = trees->cuts.count > 0 ? trees->cuts.starts[trees->cuts.count] : 0;
    return sizeof *trees + (trees->width + edges) * sizeof(float) +
           (trees->count + 2 * trees->cuts.count) * sizeof(uint32_t) +
           trees->roots[trees->count] * sizeof *trees->nodes +
           trees->vector_count * trees->width * sizeof *trees->vectors;
}

pautoml_status pa_trees_set_base(struct pa_trees *trees, const struct pa_examples *training,
                                 double times, pautoml_error *error)
{
    if (training->classes == 0) {
        return PAUTOML_OK; /* Targets are centred. */
    }
    const size_t rows = training->features.rows;
    double *shares = PA_NEW(double, training->classes);
    PA_ALLOCATED(shares);
    for (size_t row = 0; row < rows; row++) {
        shares[training->labels[row]] += training->weights[row] / (double)rows;
    }
    if (trees->width == 1) {
        trees->base[0] = (float)(times * (trees->logits ? log(shares[1] / shares[0]) : shares[1]));
    } else {
        for (size_t k = 0; k < trees->width; k++) {
            const double share = k < training->classes ? shares[k] : 0;
            trees->base[k] = (float)(times * (trees->logits ? log(share + 1e-13) : share));
        }
    }
    free(shares);
    return PAUTOML_OK;
}

static int16_t nearest_unit(float value)
{
    return (int16_t)(value + copysignf(0.5F, value));
}

pautoml_status pa_trees_add_vector(struct pa_trees *trees, struct pa_node *leaf,
                                   const float *values, float factor, pautoml_error *error)
{
    const size_t width = trees->width;
    if (!PA_RESERVE(trees->vectors, trees->vector_capacity, (trees->vector_count + 1) * width)) {
        return PA_OUT_OF_MEMORY(error);
    }
    int16_t *vector = &trees->vectors[trees->vector_count * width];
#pragma omp simd
    for (size_t k = 0; k < width; k++) {
        vector[k] = nearest_unit(values[k] * factor);
    }
    *leaf = (struct pa_node){.vector = (uint32_t)trees->vector_count++, .span = PA_LEAF};
    return PAUTOML_OK;
}

pautoml_status pa_trees_add(struct pa_trees *trees, const struct pa_node *draft, size_t count,
                            pautoml_error *error)
{
    const uint32_t root = trees->roots[trees->count];
    if (!PA_RESERVE(trees->roots, trees->root_capacity, trees->count + 2) ||
        !PA_RESERVE(trees->nodes, trees->node_capacity, root + count)) {
        return PA_OUT_OF_MEMORY(error);
    }
    struct pa_node *nodes = trees->nodes;
    uint32_t end = root;
    nodes[end++] = draft[0];
    for (uint32_t i = root; i < end; i++) {
        if (nodes[i].span != PA_LEAF) {
            memcpy(&nodes[end], &draft[nodes[i].left], 2 * sizeof *nodes);
            nodes[i].left = end;
            end += 2;
        }
    }
    trees->roots[++trees->count] = end;
    return PAUTOML_OK;
}

static void scale_leaves(struct pa_trees *trees, size_t tree, float factor)
{
    for (size_t i = trees->roots[tree]; factor < 1 && i < trees->roots[tree + 1]; i++) {
        struct pa_node *node = &trees->nodes[i];
        if (node->span == PA_LEAF && trees->vector_leaves) {
            int16_t *vector = &trees->vectors[node->vector * trees->width];
            for (size_t k = 0; k < trees->width; k++) {
                vector[k] = nearest_unit(factor * (float)vector[k]);
            }
        } else if (node->span == PA_LEAF) {
            node->value *= factor;
        }
    }
}

size_t pa_trees_fade(struct pa_trees *trees, struct pa_stopping *stopping, size_t trees_a_round)
{
    pa_stopping_share_out(stopping);
    const struct pa_checkpoint *checkpoints = stopping->checkpoints;
    size_t tree = 0;
    for (size_t i = 0; i < stopping->count && checkpoints[i].share >= LEAST_SHARE; i++) {
        for (; tree < checkpoints[i].round * trees_a_round; tree++) {
            scale_leaves(trees, tree, (float)checkpoints[i].share);
        }
    }
    return tree;
}

/* A boundary is the first code on its upper side. Boundary `b` of 2 or more is edge `b - 2`. */
struct renumbering {
    bool used;
    uint16_t feature;
    uint16_t boundaries[PA_CODE_COUNT + 1]; /* First whether each is tested, then its new number. */
};

static void keep_tested_edges(struct pa_cuts *kept, struct renumbering *renumbering,
                              const struct pa_cuts *cuts, size_t feature)
{
    uint32_t end = kept->starts[kept->count];
    uint16_t *boundaries = renumbering->boundaries;
    uint16_t next = 2;
    boundaries[0] = 0;
    boundaries[1] = 1;
    for (size_t edge = 0; edge + 2 <= PA_CODE_COUNT; edge++) {
        const bool tested = boundaries[edge + 2] != 0 && edge < pa_edge_count(cuts, feature);
        boundaries[edge + 2] = next;
        if (tested) {
            kept->edges[end++] = cuts->edges[cuts->starts[feature] + edge];
            next++;
        }
    }
    renumbering->feature = (uint16_t)kept->count;
    kept->columns[kept->count++] = cuts->columns[feature];
    kept->starts[kept->count] = end;
}

static void renumber(struct pa_trees *trees, struct renumbering *features,
                     const struct pa_cuts *cuts)
{
    struct pa_node *nodes = trees->nodes;
    const size_t node_count = trees->roots[trees->count];
    trees->vector_count = 0;
    for (size_t i = 0; i < node_count; i++) {
        if (nodes[i].span != PA_LEAF) {
            struct renumbering *feature = &features[nodes[i].feature];
            feature->used = true;
            feature->boundaries[nodes[i].low] = 1;
            feature->boundaries[nodes[i].low + nodes[i].span + 1] = 1;
        } else if (trees->vector_leaves) {
            trees->vector_count = pa_max_size(trees->vector_count, nodes[i].vector + 1);
        }
    }
    for (size_t feature = 0; feature < cuts->count; feature++) {
        if (features[feature].used) {
            keep_tested_edges(&trees->cuts, &features[feature], cuts, feature);
        }
    }
    for (size_t i = 0; i < node_count; i++) {
        if (nodes[i].span != PA_LEAF) {
            const struct renumbering *feature = &features[nodes[i].feature];
            const uint16_t end = feature->boundaries[nodes[i].low + nodes[i].span + 1];
            nodes[i].feature = feature->feature;
            nodes[i].low = (uint8_t)feature->boundaries[nodes[i].low];
            nodes[i].span = (uint8_t)(end - 1 - nodes[i].low);
        }
    }
}

static void *shrunk(void *items, size_t count, size_t size)
{
    void *smaller = realloc(items, pa_max_size(count, 1) * size);
    return smaller != NULL ? smaller : items;
}

pautoml_status pa_trees_finish(struct pa_trees *trees, size_t count, const struct pa_cuts *cuts,
                               pautoml_error *error)
{
    struct pa_cuts *kept = &trees->cuts;
    PA_ALLOCATED(kept->columns = PA_NEW(uint32_t, cuts->count));
    PA_ALLOCATED(kept->starts = PA_NEW(uint32_t, cuts->count + 1));
    PA_ALLOCATED(kept->edges = PA_NEW(float, cuts->starts[cuts->count]));
    struct renumbering *features = PA_NEW(struct renumbering, cuts->count);
    PA_ALLOCATED(features);
    trees->count = count;
    renumber(trees, features, cuts);
    free(features);
    kept->edges = shrunk(kept->edges, kept->starts[kept->count], sizeof *kept->edges);
    trees->nodes = shrunk(trees->nodes, trees->roots[count], sizeof *trees->nodes);
    trees->vectors = shrunk(trees->vectors, trees->vector_count * trees->width, sizeof(int16_t));
    return PAUTOML_OK;
}
