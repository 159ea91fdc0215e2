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
static const double CLEARING_RATIO = 0.3;
static const double CLASS_LEAK_RATIO = 0.01;
static const double VALUE_LEAK_RATIO = 0.002;

static double value_at(struct series series, size_t row)
{
    return series.numbers != NULL ? series.numbers[row] : series.codes[row];
}

static double difference(struct series target, size_t row, size_t other)
{
    const double gap = value_at(target, row) - value_at(target, other);
    return target.numbers != NULL ? gap * gap : gap != 0;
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
static double neighbour_ratio(struct series feature, struct series target, size_t classes,
                              const uint32_t *drawn, struct pa_ranked *ranked, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ranked[i] = (struct pa_ranked){value_at(feature, drawn[i]), i};
    }
    qsort(ranked, count, sizeof *ranked, pa_compare_ranked);
    double near = 0;
    double apart = 0;
    size_t pairs = 0;
    size_t random_changes = 0;
    for (size_t i = 1; i < count; i++) {
        if (feature.numbers != NULL || ranked[i].key == ranked[i - 1].key) {
            const double random = difference(target, drawn[i], drawn[i - 1]);
            near += difference(target, drawn[ranked[i].index], drawn[ranked[i - 1].index]);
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
    uint32_t *drawn = PA_NEW(uint32_t, sizes[1]);
    struct pa_ranked *ranked = PA_NEW(struct pa_ranked, sizes[1]);
    const bool had_memory = drawn != NULL && ranked != NULL;
    double ratio = NAN;
    for (size_t i = 0; had_memory && i < PA_COUNT_OF(sizes) && !(ratio > CLEARING_RATIO); i++) {
        draw_rows(drawn, sizes[i], rows);
        ratio = neighbour_ratio(feature, target, classes, drawn, ranked, sizes[i]);
    }
    *leaks = ratio < (classes > 0 ? CLASS_LEAK_RATIO : VALUE_LEAK_RATIO);
    free(drawn);
    free(ranked);
    return had_memory ? PAUTOML_OK : PA_OUT_OF_MEMORY(error);
}
