/* Ranks features by how much of the target's variance their bins explain, beyond chance. */
#include "learners/features/mapping.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"

#define MAX_SCORED_ROWS 8192
#define ROWS_A_BIN 60
#define MAX_BINS 8

/* A bin for each level, and the last for missing values. */
#define BIN_SLOTS (PA_MAX_LEVELS + 1)

/* Weighted sums of the target, or of each class's indicator. */
struct bins {
    size_t outputs;
    double weights[BIN_SLOTS];
    double *sums; /* [BIN_SLOTS][outputs] */
    double squares;
};

static size_t quantile_edges(const struct pa_features *features, size_t column, float *edges)
{
    const size_t bins = pa_min_size(pa_max_size(features->rows / ROWS_A_BIN, 3), MAX_BINS);
    struct pa_column_sample sample;
    pa_sample_column(&sample, features, column);
    for (size_t i = 1; i < bins; i++) {
        edges[i - 1] = pa_sample_quantile(&sample, (double)i / (double)bins);
    }
    /* A column that is mostly at its largest value would otherwise fill a single bin. */
    if (edges[bins - 2] == pa_sample_quantile(&sample, 1)) {
        edges[bins - 2] = nextafterf(edges[bins - 2], -INFINITY);
    }
    return bins - 1;
}

static void fill_bins(struct bins *bins, const struct pa_examples *training, size_t column)
{
    const struct pa_features *features = &training->features;
    const bool is_code = features->levels[column] > 0;
    float edges[MAX_BINS];
    const size_t edge_count = is_code ? 0 : quantile_edges(features, column, edges);
    *bins = (struct bins){.outputs = bins->outputs, .sums = bins->sums};
    memset(bins->sums, 0, BIN_SLOTS * bins->outputs * sizeof(double));
    const size_t rows = pa_min_size(features->rows, MAX_SCORED_ROWS);
    for (size_t i = 0; i < rows; i++) {
        const size_t row = pa_spread_row(i, rows, features->rows);
        const float value = features->values[row * features->columns + column];
        size_t bin = isnan(value) ? BIN_SLOTS - 1 : (is_code ? (size_t)value : 0);
        for (size_t edge = 0; edge < edge_count; edge++) {
            bin += value > edges[edge];
        }
        const double target = training->classes > 0 ? 1 : training->targets[row];
        const size_t output = training->classes > 0 ? (size_t)training->labels[row] : 0;
        bins->weights[bin] += training->weights[row];
        bins->sums[bin * bins->outputs + output] += training->weights[row] * target;
        bins->squares += training->weights[row] * target * target;
    }
}

/* (chi^2 - df) / sqrt(df), so that columns with few and with many bins compare. */
static double score(const struct bins *bins)
{
    double weight = 0;
    double degrees = -1;
    for (size_t bin = 0; bin < BIN_SLOTS; bin++) {
        weight += bins->weights[bin];
        degrees += bins->weights[bin] > 0;
    }
    double by_bin = 0;
    double by_mean = 0;
    for (size_t output = 0; output < bins->outputs; output++) {
        double total = 0;
        for (size_t bin = 0; bin < BIN_SLOTS; bin++) {
            const double sum = bins->sums[bin * bins->outputs + output];
            by_bin += sum != 0 ? sum * sum / bins->weights[bin] : 0;
            total += sum;
        }
        by_mean += total * total / weight;
    }
    const double variance = (bins->squares - by_mean) / weight;
    return degrees > 0 && variance > 0 ? ((by_bin - by_mean) / variance - degrees) / sqrt(degrees)
                                       : -INFINITY;
}

static pautoml_status keep_best(struct pa_mapping *mapping, struct pa_ranked *ranking,
                                struct bins *bins, const struct pa_examples *training, size_t count,
                                const pautoml_job *job, pautoml_error *error)
{
    for (size_t column = 0; column < training->features.columns; column++) {
        PA_TRY(pa_check_time(job, error));
        fill_bins(bins, training, column);
        ranking[column] = (struct pa_ranked){-score(bins), column};
    }
    qsort(ranking, training->features.columns, sizeof *ranking, pa_compare_ranked);
    for (size_t i = 0; i < pa_min_size(count, training->features.columns); i++) {
        const struct pa_output copy = {
            .input = (uint32_t)ranking[i].index, .shape = PA_SHAPE_COPY, .fill = NAN};
        PA_TRY(pa_mapping_add(mapping, copy, error));
    }
    return PAUTOML_OK;
}

pautoml_status pa_selection_fit(struct pa_mapping *mapping, const struct pa_examples *training,
                                size_t count, const pautoml_job *job, pautoml_error *error)
{
    struct bins bins = {.outputs = pa_output_count(training)};
    bins.sums = PA_NEW(double, BIN_SLOTS *bins.outputs);
    struct pa_ranked *ranking = PA_NEW(struct pa_ranked, training->features.columns);
    const pautoml_status status =
        bins.sums != NULL && ranking != NULL
            ? keep_best(mapping, ranking, &bins, training, count, job, error)
            : PA_OUT_OF_MEMORY(error);
    free(ranking);
    free(bins.sums);
    return status;
}
