#include "learners/trees/cuts.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"
#include "learners/trees/vectors.h"
#include "learners/trees/wide.h"

/* Rows that are encoded together. A multiple of PA_ROW_BLOCK. */
#define STRETCH 512

void pa_cuts_clear(struct pa_cuts *cuts)
{
    free(cuts->columns);
    free(cuts->starts);
    free(cuts->edges);
}

static void encode_stretch(const struct pa_codes *out, const struct pa_cuts *cuts,
                           const struct pa_features *features, size_t first)
{
    const size_t rows = pa_min_size(STRETCH, features->rows - first);
    const size_t stride = features->columns;
    float values[STRETCH] = {0};
    for (size_t feature = 0; feature < cuts->count; feature++) {
        const float *column = &features->values[first * stride + cuts->columns[feature]];
#pragma GCC unroll 8
        for (size_t i = 0; i < rows; i++) {
            values[i] = column[i * stride];
        }
        pa_encode_values(&out->codes[feature * out->stride + first], values,
                         pa_round_up(rows, PA_ROW_BLOCK), &cuts->edges[cuts->starts[feature]],
                         pa_edge_count(cuts, feature));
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
    for (size_t first = 0; first < features->rows; first += STRETCH) {
        if (job != NULL) {
            PA_TRY(pa_check_time(job, error));
        }
        encode_stretch(out, cuts, features, first);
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
