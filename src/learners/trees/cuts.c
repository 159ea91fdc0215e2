#include "learners/trees/cuts.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"
#include "learners/trees/vectors.h"

/* Up to here, comparing with every edge in vectors beats a binary search. */
#define FEW_EDGES 48

void pa_cuts_clear(struct pa_cuts *cuts)
{
    free(cuts->columns);
    free(cuts->starts);
    free(cuts->edges);
}

PA_INLINE void count_edges(int32_t *below, const float *values, const float *edges, size_t count)
{
    for (size_t edge = 0; edge < count; edge++) {
#pragma omp simd
        for (size_t i = 0; i < PA_ROW_BLOCK; i++) {
            below[i] += edges[edge] <= values[i];
        }
    }
}

/* The rows search in step, without branches, so that their loads overlap. */
PA_INLINE void search_edges(int32_t *below, const float *values, const float *edges, size_t count)
{
    for (int32_t open = (int32_t)count + 1; open > 1; open -= open / 2) {
        const int32_t half = open / 2;
#pragma omp simd
        for (size_t i = 0; i < PA_ROW_BLOCK; i++) {
            below[i] += half & -(int32_t)(edges[below[i] + half - 1] <= values[i]);
        }
    }
}

PA_VECTORIZED static void encode_block(const struct pa_codes *out, const struct pa_cuts *cuts,
                                       const struct pa_features *features, size_t first)
{
    const size_t rows = pa_min_size(PA_ROW_BLOCK, features->rows - first);
    float values[PA_ROW_BLOCK] = {0};
    for (size_t feature = 0; feature < cuts->count; feature++) {
        const float *column = &features->values[first * features->columns + cuts->columns[feature]];
        for (size_t i = 0; i < rows; i++) {
            values[i] = column[i * features->columns];
        }
        int32_t below[PA_ROW_BLOCK] = {0};
        const float *edges = &cuts->edges[cuts->starts[feature]];
        const size_t count = pa_edge_count(cuts, feature);
        if (count <= FEW_EDGES) {
            count_edges(below, values, edges, count);
        } else {
            search_edges(below, values, edges, count);
        }
        uint8_t *codes = &out->codes[feature * out->stride + first];
#pragma omp simd
        for (size_t i = 0; i < PA_ROW_BLOCK; i++) {
            codes[i] = isnan(values[i]) ? PA_MISSING_CODE : (uint8_t)(below[i] + 1);
        }
    }
}

pautoml_status pa_cuts_encode(struct pa_codes *out, const struct pa_cuts *cuts,
                              const struct pa_features *features, const pautoml_job *job,
                              pautoml_error *error)
{
    out->rows = features->rows;
    out->stride = pa_round_up(features->rows, PA_ROW_BLOCK);
    out->codes = pa_alloc(cuts->count, out->stride);
    PA_ALLOCATED(out->codes);
    for (size_t first = 0; first < features->rows; first += PA_ROW_BLOCK) {
        if (job != NULL) {
            PA_TRY(pa_check_time(job, error));
        }
        encode_block(out, cuts, features, first);
    }
    return PAUTOML_OK;
}

void pa_cuts_encode_row(uint8_t *codes, const struct pa_cuts *cuts, const float *row)
{
    for (size_t feature = 0; feature < cuts->count; feature++) {
        const float value = row[cuts->columns[feature]];
        const float *edges = &cuts->edges[cuts->starts[feature]];
        size_t below = 0;
        for (size_t open = pa_edge_count(cuts, feature) + 1; open > 1; open -= open / 2) {
            below += (open / 2) & -(size_t)(edges[below + open / 2 - 1] <= value);
        }
        codes[feature] = isnan(value) ? PA_MISSING_CODE : (uint8_t)(below + 1);
    }
}
