/* Sorts a sample of rows by the feature. If neighbours then differ in the target far less than
 * random pairs do, the feature alone predicts it. */
#include "cli/table/leak.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"
#include "base/random.h"

enum {
    SCREENED_ROWS = 200, /* Enough to clear nearly every column. */
    CONFIRMED_ROWS = 5000,
    MIN_PAIRS = 20,
    MIN_RANDOM_CHANGES = 10
};

/* Of neighbours' differences to those of random pairs. */
static const double CLEARING_RATIO = 0.15;
static const double LEAK_RATIO = 0.01;

static double value_at(struct series series, size_t row)
{
    return series.numbers != NULL ? series.numbers[row] : series.codes[row];
}

struct sample {
    size_t count;
    uint32_t *rows;
    struct pa_ranked *sorted;
    double *outcomes; /* Classes, or the ranks of amounts, so that a long tail hides no leak. */
};

static void sort_by(struct sample *sample, struct series series)
{
    for (size_t i = 0; i < sample->count; i++) {
        sample->sorted[i] = (struct pa_ranked){value_at(series, sample->rows[i]), i};
    }
    qsort(sample->sorted, sample->count, sizeof *sample->sorted, pa_compare_ranked);
}

static void find_outcomes(struct sample *sample, struct series target)
{
    if (target.numbers == NULL) {
        for (size_t i = 0; i < sample->count; i++) {
            sample->outcomes[i] = target.codes[sample->rows[i]];
        }
        return;
    }
    sort_by(sample, target);
    for (size_t i = 0, rank = 0; i < sample->count; i++) {
        rank = sample->sorted[i].key == sample->sorted[rank].key ? rank : i;
        sample->outcomes[sample->sorted[i].index] = (double)rank;
    }
}

static double difference(const struct sample *sample, size_t classes, size_t one, size_t other)
{
    const double gap = sample->outcomes[one] - sample->outcomes[other];
    return classes == 0 ? gap * gap : gap != 0;
}

/* Evenly spread rows in random order, so that a file sorted by its target proves nothing. */
static void draw_rows(uint32_t *drawn, size_t count, size_t rows)
{
    for (size_t i = 0; i < count; i++) {
        drawn[i] = (uint32_t)((uint64_t)i * rows / count);
    }
    struct pa_random random = {0};
    pa_shuffle(&random, drawn, count);
}

/* NaN if the sample is too small to tell. */
static double neighbour_ratio(struct sample *sample, struct series feature, size_t classes)
{
    const size_t count = sample->count;
    const struct pa_ranked *ranked = sample->sorted;
    sort_by(sample, feature);
    double near = 0;
    double apart = 0;
    size_t pairs = 0;
    size_t random_changes = 0;
    for (size_t i = 1; i < count; i++) {
        if (feature.numbers != NULL || ranked[i].key == ranked[i - 1].key) {
            const double random = difference(sample, classes, i, i - 1);
            near += difference(sample, classes, ranked[i].index, ranked[i - 1].index);
            apart += random;
            random_changes += random > 0;
            pairs++;
        }
    }
    /* Even a perfect number changes class once at each boundary. */
    const size_t boundaries = feature.numbers != NULL && classes > 0 ? classes - 1 : 0;
    const bool enough = pairs >= pa_max_size(MIN_PAIRS, count / 2) &&
                        random_changes >= MIN_RANDOM_CHANGES + 2 * boundaries;
    return enough ? (near - (double)boundaries) / apart : NAN;
}

pautoml_status gives_target_away(struct series feature, struct series target, size_t classes,
                                 size_t rows, bool *leaks, pautoml_error *error)
{
    const size_t sizes[] = {pa_min_size(rows, SCREENED_ROWS), pa_min_size(rows, CONFIRMED_ROWS)};
    struct sample sample = {.rows = PA_NEW(uint32_t, sizes[1]),
                            .sorted = PA_NEW(struct pa_ranked, sizes[1]),
                            .outcomes = PA_NEW(double, sizes[1])};
    const bool had_memory = sample.rows != NULL && sample.sorted != NULL && sample.outcomes != NULL;
    double ratio = NAN;
    for (size_t i = 0; had_memory && i < PA_COUNT_OF(sizes) && !(ratio > CLEARING_RATIO); i++) {
        sample.count = sizes[i];
        draw_rows(sample.rows, sample.count, rows);
        find_outcomes(&sample, target);
        ratio = neighbour_ratio(&sample, feature, classes);
    }
    *leaks = ratio < LEAK_RATIO;
    free(sample.rows);
    free(sample.sorted);
    free(sample.outcomes);
    return had_memory ? PAUTOML_OK : PA_OUT_OF_MEMORY(error);
}
