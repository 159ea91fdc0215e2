#include "learners/trees/trees.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"
#include "learners/trees/wide.h"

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
    PA_ALLOCATED(trees->starts = PA_NEW(struct pa_start, 1));
    return PAUTOML_OK;
}

void pa_trees_free(void *model)
{
    struct pa_trees *trees = model;
    if (trees != NULL) {
        pa_cuts_clear(&trees->cuts);
        free(trees->base);
        free(trees->starts);
        free(trees->splits);
        free(trees->leaves);
        free(trees->vectors);
        free(trees);
    }
}

size_t pa_trees_bytes(const void *model)
{
    const struct pa_trees *trees = model;
    const struct pa_start end = trees->starts[trees->count];
    const size_t edges = trees->cuts.count > 0 ? trees->cuts.starts[trees->cuts.count] : 0;
    return sizeof *trees + (trees->width + edges) * sizeof(float) +
           2 * trees->cuts.count * sizeof(uint32_t) + trees->count * sizeof end +
           end.split * sizeof *trees->splits + end.leaf * sizeof *trees->leaves +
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

pautoml_status pa_trees_append(struct pa_trees *trees, size_t splits, size_t leaves,
                               pautoml_error *error)
{
    const size_t split_end = trees->starts[trees->count].split + splits + 1;
    const size_t leaf_end = trees->starts[trees->count].leaf + leaves;
    if (leaf_end + split_end > UINT32_MAX ||
        !PA_RESERVE(trees->starts, trees->start_capacity, trees->count + 2) ||
        !PA_RESERVE(trees->splits, trees->split_capacity, split_end) ||
        !PA_RESERVE(trees->leaves, trees->leaf_capacity, leaf_end + PA_TABLE_PADDING)) {
        return PA_OUT_OF_MEMORY(error);
    }
    trees->splits[split_end - 1] = PA_END_OF_TREE;
    trees->starts[++trees->count] = (struct pa_start){(uint32_t)split_end, (uint32_t)leaf_end};
    return PAUTOML_OK;
}

struct copy {
    const struct pa_node *draft;
    struct pa_node *next_split;
    union pa_leaf *leaves;
    uint16_t leaf_count;
};

/* The growers' limits on depth bound the recursion. */
static void copy_subtree(struct copy *copy, struct pa_node node)
{
    for (; node.span != PA_LEAF; node = copy->draft[node.left + 1]) {
        struct pa_node *split = copy->next_split++;
        *split = node;
        split->from = copy->leaf_count;
        copy_subtree(copy, copy->draft[node.left]);
        split->to = copy->leaf_count;
    }
    copy->leaves[copy->leaf_count++].vector = node.vector;
}

pautoml_status pa_trees_add(struct pa_trees *trees, const struct pa_node *draft, size_t count,
                            pautoml_error *error)
{
    const struct pa_start start = trees->starts[trees->count];
    PA_TRY(pa_trees_append(trees, count / 2, count / 2 + 1, error));
    struct copy copy = {draft, &trees->splits[start.split], &trees->leaves[start.leaf], 0};
    copy_subtree(&copy, draft[0]);
    return PAUTOML_OK;
}

pautoml_status pa_trees_add_oblivious(struct pa_trees *trees, const struct pa_node *splits,
                                      size_t depth, const struct pa_node *draft,
                                      const uint16_t *cells, pautoml_error *error)
{
    const struct pa_start start = trees->starts[trees->count];
    const size_t leaves = (size_t)1 << depth;
    PA_TRY(pa_trees_append(trees, depth, leaves, error));
    memcpy(&trees->splits[start.split], splits, depth * sizeof *splits);
    for (size_t i = 0; i < leaves; i++) {
        trees->leaves[start.leaf + i].vector = draft[cells[i]].vector;
    }
    return PAUTOML_OK;
}

/* A boosted tree has a run of vectors to itself, but its leaves may share them. */
static void scale_vectors(struct pa_trees *trees, const union pa_leaf *leaves, size_t count,
                          float factor)
{
    size_t first = SIZE_MAX;
    size_t last = 0;
    for (size_t i = 0; i < count; i++) {
        first = pa_min_size(first, leaves[i].vector);
        last = pa_max_size(last, leaves[i].vector);
    }
    int16_t *vectors = trees->vectors;
    const size_t end = (last + 1) * trees->width;
#pragma omp simd
    for (size_t k = first * trees->width; k < end; k++) {
        vectors[k] = nearest_unit(factor * (float)vectors[k]);
    }
}

static void scale_leaves(struct pa_trees *trees, size_t tree, float factor)
{
    union pa_leaf *leaves = &trees->leaves[trees->starts[tree].leaf];
    const size_t count = pa_leaf_count(trees, tree);
    if (trees->vector_leaves) {
        scale_vectors(trees, leaves, count, factor);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        leaves[i].value = pa_drop_bytes(factor * leaves[i].value, trees->dropped_bytes);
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
    struct pa_node *nodes = trees->splits;
    const size_t node_count = trees->starts[trees->count].split;
    for (size_t i = 0; i < node_count; i++) {
        if (nodes[i].span != PA_LEAF) {
            struct renumbering *feature = &features[nodes[i].feature];
            feature->used = true;
            feature->boundaries[nodes[i].low] = 1;
            feature->boundaries[nodes[i].low + nodes[i].span + 1] = 1;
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
    const struct pa_start end = trees->starts[count];
    trees->splits = shrunk(trees->splits, end.split, sizeof *trees->splits);
    trees->leaves = shrunk(trees->leaves, end.leaf + PA_TABLE_PADDING, sizeof *trees->leaves);
    trees->vector_count = 0;
    for (size_t i = 0; trees->vector_leaves && i < end.leaf; i++) {
        trees->vector_count = pa_max_size(trees->vector_count, trees->leaves[i].vector + 1);
    }
    trees->vectors = shrunk(trees->vectors, trees->vector_count * trees->width, sizeof(int16_t));
    return PAUTOML_OK;
}
