/* Rank by cross-validation. By the prefix property, one fit for each fold scores every rank. */
#include "meta/rank.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"
#include "base/random.h"
#include "meta/completion.h"

enum {
    HIGHEST_RANK = 32,
    FOLDS = 10,
    /* Folds are left unplayed once this many cells have been scored. */
    ENOUGH_CELLS = 10000,
    /* A larger grid is thinned to this many rows or columns. */
    LONGEST_SIDE = 1000
};

/* A lower rank wins if its squared error is within this share of the best, or is lost in the
 * precision of the completion. */
static const double SLACK = 0.05;
static const double PRECISION = 1e-6;

struct validation {
    const struct pa_grid *grid;
    struct pa_grid training;
    size_t highest;
    size_t scored;
    double errors[HIGHEST_RANK + 1]; /* By rank. */
};

static double known_value(const struct validation *v, size_t cell)
{
    const size_t row = cell / v->training.columns * v->grid->rows / v->training.rows;
    const size_t column = cell % v->training.columns * v->grid->columns / v->training.columns;
    return v->grid->cells[row * v->grid->columns + column];
}

static bool is_held_out(size_t cell, size_t fold)
{
    return pa_mix(0, cell) % FOLDS == fold;
}

static void score_ranks(struct validation *v, const struct pa_factors *factors, size_t fold)
{
    for (size_t cell = 0; cell < v->training.rows * v->training.columns; cell++) {
        double miss = is_held_out(cell, fold) ? known_value(v, cell) : NAN;
        if (isnan(miss)) {
            continue;
        }
        const double *left = factors->left + cell / v->training.columns * v->highest;
        const double *right = factors->right + cell % v->training.columns * v->highest;
        v->scored++;
        v->errors[0] += miss * miss;
        for (size_t k = 0; k < v->highest; k++) {
            miss -= left[k] * right[k];
            v->errors[k + 1] += miss * miss;
        }
    }
}

static pautoml_status play_fold(struct validation *v, size_t fold, pautoml_error *error)
{
    for (size_t cell = 0; cell < v->training.rows * v->training.columns; cell++) {
        v->training.cells[cell] = is_held_out(cell, fold) ? NAN : known_value(v, cell);
    }
    PA_TRY(pa_complete(&v->training, v->highest, NULL, error));
    struct pa_factors factors;
    const pautoml_status status = pa_factorize(&factors, &v->training, v->highest, false, error);
    if (status == PAUTOML_OK) {
        score_ranks(v, &factors, fold);
    }
    pa_factors_clear(&factors);
    return status;
}

static size_t lowest_good_rank(const struct validation *v)
{
    double best = INFINITY;
    for (size_t rank = 1; rank <= v->highest; rank++) {
        best = fmin(best, v->errors[rank]);
    }
    size_t rank = 1;
    while (rank < v->highest && v->errors[rank] > (1 + SLACK) * best + PRECISION * v->errors[0]) {
        rank++;
    }
    return rank;
}

/* Above it, the factors would have more values than the grid has known cells. */
static size_t highest_rank(const struct pa_grid *grid)
{
    size_t known = 0;
    for (size_t cell = 0; cell < grid->rows * grid->columns; cell++) {
        known += !isnan(grid->cells[cell]);
    }
    return pa_min_size(HIGHEST_RANK, known / (grid->rows + grid->columns) + 1);
}

pautoml_status pa_choose_rank(size_t *rank, const struct pa_grid *grid, pautoml_error *error)
{
    const size_t rows = pa_min_size(grid->rows, LONGEST_SIDE);
    const size_t columns = pa_min_size(grid->columns, LONGEST_SIDE);
    struct validation v = {.grid = grid,
                           .training = {rows, columns, PA_NEW(double, (rows * columns))},
                           .highest = highest_rank(grid)};
    PA_ALLOCATED(v.training.cells);
    pautoml_status status = PAUTOML_OK;
    for (size_t fold = 0; status == PAUTOML_OK && fold < FOLDS && v.scored < ENOUGH_CELLS; fold++) {
        status = play_fold(&v, fold, error);
    }
    *rank = lowest_good_rank(&v);
    free(v.training.cells);
    return status;
}
