/* Trees in a model file. Breadth-first order implies every link, so none is stored and no file can
 * hold a cycle. Like fields are stored together, which is smaller and quicker to compress. */
#include "learners/trees/trees.h"

#include "base/error.h"
#include "base/memory.h"

/* No sum of values within this limit can overflow. */
#define VALUE_LIMIT 1e12F
#define CHUNK 1024

enum field {
    SPANS,
    FEATURES,
    LOWS,
    LEAVES
};

static void write_field(pautoml_writer *writer, const struct pa_trees *trees, enum field field)
{
    static const size_t widths[] = {[SPANS] = 1, [FEATURES] = 2, [LOWS] = 1, [LEAVES] = 4};
    static const size_t offsets[] = {[SPANS] = offsetof(struct pa_node, span),
                                     [FEATURES] = offsetof(struct pa_node, feature),
                                     [LOWS] = offsetof(struct pa_node, low),
                                     [LEAVES] = offsetof(struct pa_node, vector)};
    const size_t width = widths[field];
    uint32_t chunk[CHUNK];
    size_t count = 0;
    for (size_t i = 0; i < trees->roots[trees->count]; i++) {
        const struct pa_node *node = &trees->nodes[i];
        memcpy((char *)chunk + count * width, (const char *)node + offsets[field], width);
        count += field == SPANS || (field == LEAVES) == (node->span == PA_LEAF);
        if (count == CHUNK) {
            pautoml_write_array(writer, chunk, count, width);
            count = 0;
        }
    }
    pautoml_write_array(writer, chunk, count, width);
}

void pa_trees_write(const void *model, pautoml_writer *writer)
{
    const struct pa_trees *trees = model;
    const struct pa_cuts *cuts = &trees->cuts;
    pautoml_write_u64(writer, trees->logits);
    pautoml_write_u64(writer, trees->vector_leaves);
    pautoml_write_f64(writer, trees->scale);
    for (size_t k = 0; k < trees->width; k++) {
        pautoml_write_f64(writer, trees->base[k]);
    }
    pautoml_write_u64(writer, cuts->count);
    pautoml_write_array(writer, cuts->columns, cuts->count, sizeof *cuts->columns);
    pautoml_write_array(writer, cuts->starts, cuts->count + 1, sizeof *cuts->starts);
    pautoml_write_array(writer, cuts->edges, cuts->starts[cuts->count], sizeof *cuts->edges);
    pautoml_write_u64(writer, trees->vector_count);
    pautoml_write_array(writer, trees->vectors, trees->vector_count * trees->width,
                        sizeof *trees->vectors);
    pautoml_write_u64(writer, trees->count);
    pautoml_write_u64(writer, trees->roots[trees->count] - trees->count);
    for (enum field field = SPANS; field <= LEAVES; field++) {
        write_field(writer, trees, field);
    }
}

static float read_value(pautoml_reader *reader)
{
    const double value = pautoml_read_f64(reader);
    return pautoml_read_check(reader, fabs(value) <= VALUE_LIMIT) ? (float)value : 0;
}

static void read_cuts(struct pa_cuts *cuts, pautoml_reader *reader, size_t columns)
{
    const size_t count = pautoml_read_count(reader, 2 * sizeof(uint32_t));
    cuts->columns = pautoml_read_array(reader, count, sizeof *cuts->columns);
    cuts->starts = pautoml_read_array(reader, count + 1, sizeof *cuts->starts);
    if (!pautoml_read_check(reader, count <= PA_MAX_FEATURES)) {
        return;
    }
    for (size_t feature = 0; feature < count; feature++) {
        pautoml_read_check(reader, cuts->columns[feature] < columns &&
                                       cuts->starts[feature] <= cuts->starts[feature + 1] &&
                                       pa_edge_count(cuts, feature) <= PA_MAX_EDGES);
    }
    cuts->edges = pautoml_read_array(reader, cuts->starts[count], sizeof *cuts->edges);
    cuts->count = count;
}

/* The fields of the nodes, as they were written. */
struct fields {
    size_t split_count;
    size_t node_count;
    uint8_t *spans;
    uint16_t *features;
    uint8_t *lows;
    uint32_t *leaves;
};

static bool is_sound(const struct pa_trees *trees, struct pa_node node)
{
    if (node.span != PA_LEAF) {
        return node.feature < trees->cuts.count;
    }
    return trees->vector_leaves ? node.vector < trees->vector_count
                                : fabsf(node.value) <= VALUE_LIMIT;
}

/* Whether the fields make exactly `trees->count` sound trees. */
static bool link_nodes(struct pa_trees *trees, const struct fields *fields)
{
    size_t splits = 0;
    uint32_t end = 0;
    for (size_t tree = 0; tree < trees->count; tree++) {
        for (uint32_t i = end++; i < end; i++) {
            struct pa_node node = {.span = fields->spans[i]};
            if (node.span == PA_LEAF) {
                node.vector = fields->leaves[i - splits];
            } else if (splits < fields->split_count) {
                node.feature = fields->features[splits];
                node.low = fields->lows[splits++];
                node.left = end;
                end += 2;
            } else {
                return false;
            }
            if (!is_sound(trees, node)) {
                return false;
            }
            trees->nodes[i] = node;
        }
        trees->roots[tree + 1] = end;
    }
    return end == fields->node_count;
}

static pautoml_status read_nodes(struct pa_trees *trees, struct fields *fields,
                                 pautoml_reader *reader, pautoml_error *error)
{
    /* Each tree has a root, and each split adds two children. */
    const size_t count = pautoml_read_count(reader, 1);
    const size_t children = pautoml_read_count(reader, 1);
    fields->split_count = children / 2;
    fields->node_count = count + children;
    pautoml_read_check(reader, fields->node_count < UINT32_MAX);
    fields->spans = pautoml_read_array(reader, fields->node_count, 1);
    fields->features = pautoml_read_array(reader, fields->split_count, sizeof(uint16_t));
    fields->lows = pautoml_read_array(reader, fields->split_count, 1);
    fields->leaves = pautoml_read_array(reader, count + fields->split_count, sizeof(uint32_t));
    PA_TRY(pautoml_reader_status(reader, error));
    if (!PA_RESERVE(trees->roots, trees->root_capacity, count + 1) ||
        !PA_RESERVE(trees->nodes, trees->node_capacity, fields->node_count)) {
        return PA_OUT_OF_MEMORY(error);
    }
    trees->count = count;
    pautoml_read_check(reader, link_nodes(trees, fields));
    return pautoml_reader_status(reader, error);
}

pautoml_status pa_trees_read(void **model, pautoml_reader *reader, size_t columns, size_t outputs,
                             pautoml_error *error)
{
    PA_TRY(pa_trees_create(model, outputs, error));
    struct pa_trees *trees = *model;
    trees->logits = pautoml_read_u64(reader) != 0;
    trees->vector_leaves = pautoml_read_u64(reader) != 0;
    pautoml_read_check(reader, !trees->vector_leaves || trees->width > 1);
    trees->scale = read_value(reader);
    for (size_t k = 0; k < trees->width; k++) {
        trees->base[k] = read_value(reader);
    }
    read_cuts(&trees->cuts, reader, columns);
    trees->vector_count = pautoml_read_count(reader, trees->width * sizeof(int16_t));
    trees->vectors =
        pautoml_read_array(reader, trees->vector_count * trees->width, sizeof(int16_t));
    struct fields fields = {0};
    const pautoml_status status = read_nodes(trees, &fields, reader, error);
    free(fields.spans);
    free(fields.features);
    free(fields.lows);
    free(fields.leaves);
    return status;
}
