/*
 * Variational Bayesian matrix factorisation, one coordinate at a time (Ilin and Raiko, 2010).
 *
 * Every factor has a mean and a variance, and each component's prior variance is learned. So there
 * is no penalty to tune: components that the known cells cannot support fade away.
 */
#include "meta/completion.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"

/* The first two components are the row and the column means: one side of each is fixed at 1. */
enum {
    ROW_MEAN,
    COLUMN_MEAN,
    MEANS
};

enum {
    FEWEST_SWEEPS = 3,
    MOST_SWEEPS = 300,
    /* While the factors are still far off, their errors would be taken for noise. */
    SWEEPS_BEFORE_PRIORS = 2
};

/* Cells times components times sweeps: a few seconds. */
static const double MOST_WORK = 2e9;
static const double TOLERANCE = 0.01;
static const double SMALLEST_VARIANCE = 1e-10;

/* The rows, or the columns. */
struct side {
    size_t count;
    size_t fixed;   /* The component that is 1 on this side. */
    float *cells;   /* count x the other side's count, NaN where missing. */
    float *means;   /* components x count */
    float *squares; /* components x count: mean^2 + variance. */
    double *priors; /* A variance for each component. */
};

struct completion {
    size_t components;
    size_t known;
    double noise;
    struct side rows;
    struct side columns;
    float *residuals;
    float *mask;
};

static bool create_side(struct side *side, size_t count, size_t others, size_t components,
                        size_t fixed)
{
    *side = (struct side){count,
                          fixed,
                          PA_NEW(float, (count * others)),
                          PA_NEW(float, (components * count)),
                          PA_NEW(float, (components * count)),
                          PA_NEW(double, components)};
    return side->cells != NULL && side->means != NULL && side->squares != NULL &&
           side->priors != NULL;
}

static void clear_side(struct side *side)
{
    free(side->cells);
    free(side->means);
    free(side->squares);
    free(side->priors);
}

static void copy_cells(struct completion *c, const struct pa_grid *grid)
{
    enum {
        TILE = 16
    };
    for (size_t first = 0; first < grid->rows; first += TILE) {
        for (size_t j = 0; j < grid->columns; j++) {
            for (size_t i = first; i < pa_min_size(first + TILE, grid->rows); i++) {
                const float value = (float)grid->cells[i * grid->columns + j];
                c->rows.cells[i * grid->columns + j] = value;
                c->columns.cells[j * grid->rows + i] = value;
            }
        }
    }
}

/* Takes the mean of each line's known cells out of the grid, as the side's own mean component. */
static void remove_means(struct side *side, size_t component, const struct pa_grid *grid)
{
    const bool by_row = component == ROW_MEAN;
    float *sums = side->means + component * side->count;
    float *counts = side->squares + component * side->count;
    for (size_t i = 0; i < grid->rows; i++) {
        for (size_t j = 0; j < grid->columns; j++) {
            const double value = grid->cells[i * grid->columns + j];
            sums[by_row ? i : j] += isnan(value) ? 0 : (float)value;
            counts[by_row ? i : j] += isnan(value) ? 0.0F : 1.0F;
        }
    }
    for (size_t line = 0; line < side->count; line++) {
        sums[line] /= counts[line] > 0 ? counts[line] : 1;
    }
    for (size_t i = 0; i < grid->rows; i++) {
        for (size_t j = 0; j < grid->columns; j++) {
            grid->cells[i * grid->columns + j] -= sums[by_row ? i : j];
        }
    }
}

static void learn_priors(struct side *side, size_t components)
{
    for (size_t k = 0; k < components; k++) {
        double sum = 0;
        for (size_t i = 0; i < side->count; i++) {
            sum += side->squares[k * side->count + i];
        }
        side->priors[k] = sum / (double)side->count + SMALLEST_VARIANCE;
    }
}

static void start_side(struct side *side, const double *factors, size_t rank)
{
    for (size_t i = 0; i < side->count; i++) {
        side->means[side->fixed * side->count + i] = 1;
        for (size_t k = 0; k < rank; k++) {
            side->means[(MEANS + k) * side->count + i] = (float)factors[i * rank + k];
        }
    }
    for (size_t i = 0; i < (MEANS + rank) * side->count; i++) {
        side->squares[i] = side->means[i] * side->means[i];
    }
    learn_priors(side, MEANS + rank);
}

/* Starts from the SVD of what the means leave, with missing cells as 0. Overwrites the grid. */
static pautoml_status start(struct completion *c, const struct pa_grid *grid, pautoml_error *error)
{
    const size_t size = grid->rows * grid->columns;
    remove_means(&c->rows, ROW_MEAN, grid);
    remove_means(&c->columns, COLUMN_MEAN, grid);
    for (size_t cell = 0; cell < size; cell++) {
        grid->cells[cell] = isnan(grid->cells[cell]) ? 0 : grid->cells[cell];
    }
    c->noise = 0.05 * pa_dot(grid->cells, grid->cells, size) / (double)c->known + SMALLEST_VARIANCE;
    struct pa_factors factors;
    const pautoml_status status = pa_factorize(&factors, grid, c->components - MEANS, true, error);
    if (status == PAUTOML_OK) {
        start_side(&c->rows, factors.left, factors.rank);
        start_side(&c->columns, factors.right, factors.rank);
    }
    pa_factors_clear(&factors);
    return status;
}

/* Updates the factors of one line, and returns the expected squared error of its known cells. */
PA_VECTORIZED static double update_line(const struct completion *c, const struct side *side,
                                        const struct side *other, size_t line)
{
    const size_t length = other->count;
    const float *cells = side->cells + line * length;
    float *restrict residuals = c->residuals;
    float *restrict mask = c->mask;
    for (size_t j = 0; j < length; j++) {
        mask[j] = isnan(cells[j]) ? 0.0F : 1.0F;
        residuals[j] = isnan(cells[j]) ? 0.0F : cells[j];
    }
    for (size_t k = 0; k < c->components; k++) {
        const float mean = side->means[k * side->count + line];
        for (size_t j = 0; j < length; j++) {
            residuals[j] -= mask[j] * mean * other->means[k * length + j];
        }
    }
    double error = 0;
    for (size_t k = 0; k < c->components; k++) {
        const float *means = other->means + k * length;
        const float *squares = other->squares + k * length;
        float fit = 0;
        float energy = 0;
        float doubt = 0;
#pragma omp simd reduction(+ : fit, energy, doubt)
        for (size_t j = 0; j < length; j++) {
            fit += residuals[j] * means[j];
            energy += mask[j] * squares[j];
            doubt += mask[j] * (squares[j] - means[j] * means[j]);
        }
        const size_t at = k * side->count + line;
        const double precision = energy + c->noise / side->priors[k];
        const bool fixed = k == side->fixed;
        const double mean = fixed ? 1 : (fit + side->means[at] * (energy - doubt)) / precision;
        const double variance = fixed ? 0 : c->noise / precision;
        const float step = (float)mean - side->means[at];
        for (size_t j = 0; j < length; j++) {
            residuals[j] -= mask[j] * step * means[j];
        }
        side->means[at] = (float)mean;
        side->squares[at] = (float)(mean * mean + variance);
        error += variance * energy + mean * mean * (doubt > 0 ? doubt : 0);
    }
    float squared = 0;
#pragma omp simd reduction(+ : squared)
    for (size_t j = 0; j < length; j++) {
        squared += residuals[j] * residuals[j];
    }
    return error + squared;
}

static double update_side(const struct completion *c, const struct side *side,
                          const struct side *other)
{
    double error = 0;
    for (size_t line = 0; line < side->count; line++) {
        error += update_line(c, side, other, line);
    }
    return error;
}

static void converge(struct completion *c)
{
    const double size = (double)(c->rows.count * c->columns.count);
    const double filled = (double)c->known / size;
    /* Each sweep corrects about the filled share of the error, and less is at stake when few cells
     * are missing. */
    const double tolerance = TOLERANCE * filled * filled / (1 - filled);
    const double sweeps =
        pa_clamp(MOST_WORK / (size * (double)c->components), FEWEST_SWEEPS, MOST_SWEEPS);
    for (int sweep = 1; sweep <= (int)sweeps; sweep++) {
        const double before = c->noise;
        update_side(c, &c->rows, &c->columns);
        c->noise = update_side(c, &c->columns, &c->rows) / (double)c->known + SMALLEST_VARIANCE;
        if (sweep >= SWEEPS_BEFORE_PRIORS) {
            learn_priors(&c->rows, c->components);
            learn_priors(&c->columns, c->components);
        }
        if (sweep >= FEWEST_SWEEPS && fabs(c->noise - before) < tolerance * before) {
            break;
        }
    }
}

/* The known cells are kept aside in full precision, since `start` needs a grid to work in. */
static pautoml_status fit(struct completion *c, const struct pa_grid *grid, pautoml_error *error)
{
    const size_t longer = pa_max_size(grid->rows, grid->columns);
    c->residuals = PA_NEW(float, longer);
    c->mask = PA_NEW(float, longer);
    if (c->residuals == NULL || c->mask == NULL ||
        !create_side(&c->rows, grid->rows, grid->columns, c->components, COLUMN_MEAN) ||
        !create_side(&c->columns, grid->columns, grid->rows, c->components, ROW_MEAN)) {
        return PA_OUT_OF_MEMORY(error);
    }
    copy_cells(c, grid);
    struct pa_grid work = *grid;
    work.cells = pa_duplicate(grid->cells, grid->rows * grid->columns, sizeof(double));
    PA_ALLOCATED(work.cells);
    const pautoml_status status = start(c, &work, error);
    free(work.cells);
    if (status == PAUTOML_OK) {
        converge(c);
    }
    return status;
}

PA_VECTORIZED static void fill_row(const struct completion *c, size_t row, double *cells)
{
    const size_t length = c->columns.count;
    float *restrict predicted = c->residuals;
    memset(predicted, 0, length * sizeof *predicted);
    for (size_t k = 0; k < c->components; k++) {
        const float mean = c->rows.means[k * c->rows.count + row];
        for (size_t j = 0; j < length; j++) {
            predicted[j] += mean * c->columns.means[k * length + j];
        }
    }
    for (size_t j = 0; j < length; j++) {
        cells[j] = isnan(cells[j]) ? predicted[j] : cells[j];
    }
}

pautoml_status pa_complete(const struct pa_grid *grid, size_t rank, double *noise,
                           pautoml_error *error)
{
    const size_t size = grid->rows * grid->columns;
    struct completion c = {.components =
                               MEANS + pa_min_size(rank, pa_min_size(grid->rows, grid->columns))};
    for (size_t cell = 0; cell < size; cell++) {
        c.known += !isnan(grid->cells[cell]);
    }
    pautoml_status status = PAUTOML_OK;
    if (c.known == 0) {
        memset(grid->cells, 0, size * sizeof *grid->cells);
    } else if (c.known < size) {
        status = fit(&c, grid, error);
        for (size_t i = 0; status == PAUTOML_OK && i < grid->rows; i++) {
            fill_row(&c, i, grid->cells + i * grid->columns);
        }
    }
    if (noise != NULL) {
        *noise = c.noise;
    }
    clear_side(&c.rows);
    clear_side(&c.columns);
    free(c.residuals);
    free(c.mask);
    return status;
}
