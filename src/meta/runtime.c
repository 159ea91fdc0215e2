/*
 * log seconds = a quadratic in the shape, for each column, plus a miss. The misses of one table are
 * strongly correlated across columns, so a few timings correct all the others.
 */
#include "meta/runtime.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"

enum {
    TERMS = 8,
    MISS_RANK = 12,
    CENSORED_REFITS = 2
};

static const double SHORTEST_SECONDS = 1e-6;

/* In datasets: how firmly a column's polynomial is held to the one that all columns share. */
static const double RIDGE = 1;
static const double INTERCEPT_RIDGE = 1e-3;

/* A run that timed out would have needed at least this much more, in log seconds. */
static const double TIME_OUT_MARGIN = 0.4;

/* Deviations in log seconds: of another machine, and the least of one timing. */
static const double MACHINE_DEVIATION = 1;
static const double TIMING_DEVIATION = 0.15;

struct timings {
    struct pa_grid log_seconds;
    bool *timed_out;
    double *terms; /* rows x TERMS */
};

struct normal_equations {
    double gram[TERMS * TERMS];
    double moments[TERMS];
};

static void expand(const struct pa_shape_scale *scale, struct pa_shape shape, double *terms)
{
    const double r = pa_shape_standard(scale, shape, PA_ROWS);
    const double f = pa_shape_standard(scale, shape, PA_FEATURES);
    const double c = pa_shape_standard(scale, shape, PA_CLASSES);
    /* Halving the quadratic terms makes the ridge prefer a power law. */
    const double values[TERMS] = {1, r, f, c, r * r / 2, r * f / 2, f * f / 2, r * c / 2};
    memcpy(terms, values, sizeof values);
}

static double log_seconds(double seconds)
{
    return log(seconds < SHORTEST_SECONDS ? SHORTEST_SECONDS : seconds);
}

/* Keeps the datasets that have a timing. Returns whether any run timed out. */
static bool read_timings(struct timings *timings, const struct pa_shape_scale *scale,
                         const struct pa_selection *selection)
{
    struct pa_grid *grid = &timings->log_seconds;
    bool censored = false;
    for (size_t i = 0; i < selection->count; i++) {
        double *row = grid->cells + grid->rows * grid->columns;
        bool *timed_out = timings->timed_out + grid->rows * grid->columns;
        pa_matrix_read_seconds(selection->matrix, selection->datasets[i], row, timed_out);
        bool timed = false;
        for (size_t j = 0; j < grid->columns; j++) {
            if (!isnan(row[j])) {
                row[j] = log_seconds(row[j]) + (timed_out[j] ? TIME_OUT_MARGIN : 0);
                censored |= timed_out[j];
                timed = true;
            }
        }
        expand(scale, pa_matrix_shape(selection->matrix, selection->datasets[i]),
               timings->terms + grid->rows * TERMS);
        grid->rows += timed;
    }
    return censored;
}

PA_VECTORIZED static void accumulate(struct normal_equations *equations,
                                     const struct timings *timings, bool with_time_outs)
{
    const struct pa_grid *grid = &timings->log_seconds;
    for (size_t i = 0; i < grid->rows; i++) {
        const double *terms = timings->terms + i * TERMS;
        double outer[TERMS * TERMS];
        for (size_t cell = 0; cell < PA_COUNT_OF(outer); cell++) {
            outer[cell] = terms[cell / TERMS] * terms[cell % TERMS];
        }
        for (size_t j = 0; j < grid->columns; j++) {
            const double value = grid->cells[i * grid->columns + j];
            if (!isnan(value) && (with_time_outs || !timings->timed_out[i * grid->columns + j])) {
                pa_add_scaled(equations[j].gram, 1, outer, PA_COUNT_OF(outer));
                pa_add_scaled(equations[j].moments, value, terms, TERMS);
            }
        }
    }
}

static void solve_towards(struct normal_equations equations, const double *centre,
                          double *coefficients)
{
    for (size_t a = 0; a < TERMS; a++) {
        const double ridge = a == 0 ? INTERCEPT_RIDGE : RIDGE;
        equations.gram[a * TERMS + a] += ridge;
        coefficients[a] = equations.moments[a] + ridge * centre[a];
    }
    pa_cholesky(equations.gram, TERMS);
    pa_cholesky_solve(equations.gram, TERMS, coefficients);
}

static pautoml_status regress(double *coefficients, const struct timings *timings,
                              bool with_time_outs, pautoml_error *error)
{
    const size_t columns = timings->log_seconds.columns;
    struct normal_equations *equations = PA_NEW(struct normal_equations, columns);
    PA_ALLOCATED(equations);
    accumulate(equations, timings, with_time_outs);
    struct normal_equations pooled = {0};
    for (size_t j = 0; j < columns; j++) {
        pa_add_scaled(pooled.gram, 1, equations[j].gram, PA_COUNT_OF(pooled.gram));
        pa_add_scaled(pooled.moments, 1, equations[j].moments, TERMS);
    }
    const double origin[TERMS] = {0};
    double shared[TERMS];
    solve_towards(pooled, origin, shared);
    for (size_t j = 0; j < columns; j++) {
        solve_towards(equations[j], shared, coefficients + j * TERMS);
    }
    free(equations);
    return PAUTOML_OK;
}

/* A time-out is only a lower bound, so it moves up to a longer prediction. */
static void raise_time_outs(const struct timings *timings, const double *coefficients)
{
    const struct pa_grid *grid = &timings->log_seconds;
    for (size_t cell = 0; cell < grid->rows * grid->columns; cell++) {
        if (timings->timed_out[cell]) {
            const double predicted = pa_dot(timings->terms + cell / grid->columns * TERMS,
                                            coefficients + cell % grid->columns * TERMS, TERMS);
            grid->cells[cell] = fmax(grid->cells[cell], predicted);
        }
    }
}

/* An unknown miss is its row's mean. Rows are taken as timed on a faster and a slower machine in
 * turn, so that one component is the speed of the host's. */
PA_VECTORIZED static void keep_misses(const struct timings *timings, const double *coefficients)
{
    const struct pa_grid *grid = &timings->log_seconds;
    for (size_t i = 0; i < grid->rows; i++) {
        double *row = grid->cells + i * grid->columns;
        double sum = 0;
        double known = 0;
        for (size_t j = 0; j < grid->columns; j++) {
            row[j] -= pa_dot(timings->terms + i * TERMS, coefficients + j * TERMS, TERMS);
            sum += isnan(row[j]) ? 0 : row[j];
            known += !isnan(row[j]);
        }
        const double machine = i % 2 == 0 ? MACHINE_DEVIATION : -MACHINE_DEVIATION;
        for (size_t j = 0; j < grid->columns; j++) {
            row[j] = (isnan(row[j]) ? sum / known : row[j]) + machine;
        }
    }
}

static pautoml_status fit_timings(struct pa_runtime *runtime, struct timings *timings,
                                  const struct pa_selection *selection, pautoml_error *error)
{
    const struct pa_grid *grid = &timings->log_seconds;
    const bool censored = read_timings(timings, &runtime->scale, selection);
    if (grid->rows == 0) {
        return PAUTOML_OK;
    }
    runtime->columns = grid->columns;
    runtime->coefficients = PA_NEW(double, (grid->columns * TERMS));
    PA_ALLOCATED(runtime->coefficients);
    /* Time-outs sit at their limit, so they would flatten a first fit for good. */
    PA_TRY(regress(runtime->coefficients, timings, false, error));
    for (int refit = 0; censored && refit < CENSORED_REFITS; refit++) {
        raise_time_outs(timings, runtime->coefficients);
        PA_TRY(regress(runtime->coefficients, timings, true, error));
    }
    keep_misses(timings, runtime->coefficients);
    const size_t rank = pa_min_size(MISS_RANK, pa_min_size(grid->rows, grid->columns));
    PA_TRY(pa_factorize(&runtime->factors, grid, rank, true, error));
    PA_TRY(pa_gaussian_fit(&runtime->misses, grid, &runtime->factors,
                           TIMING_DEVIATION * TIMING_DEVIATION, error));
    memset(runtime->misses.mean, 0, rank * sizeof *runtime->misses.mean);
    return PAUTOML_OK;
}

pautoml_status pa_runtime_fit(struct pa_runtime *runtime, const struct pa_selection *selection,
                              pautoml_error *error)
{
    *runtime = (struct pa_runtime){.scale = pa_shape_scale_fit(selection)};
    const size_t columns = pautoml_matrix_config_count(selection->matrix);
    struct timings timings = {{0, columns, PA_NEW(double, (selection->count * columns))},
                              PA_NEW(bool, (selection->count * columns)),
                              PA_NEW(double, (selection->count * TERMS))};
    const pautoml_status status =
        timings.log_seconds.cells != NULL && timings.timed_out != NULL && timings.terms != NULL
            ? fit_timings(runtime, &timings, selection, error)
            : PA_OUT_OF_MEMORY(error);
    free(timings.log_seconds.cells);
    free(timings.timed_out);
    free(timings.terms);
    return status;
}

void pa_runtime_clear(struct pa_runtime *runtime)
{
    free(runtime->coefficients);
    pa_factors_clear(&runtime->factors);
    pa_gaussian_clear(&runtime->misses);
}

pautoml_status pa_runtime_predict(const struct pa_runtime *runtime, struct pa_shape shape,
                                  const double *timings, double *seconds, pautoml_error *error)
{
    double terms[TERMS];
    expand(&runtime->scale, shape, terms);
    /* A quadratic cannot be trusted past the shapes it was fitted on: there, cost is linear. */
    const double beyond = pa_shape_excess(&runtime->scale, shape, PA_ROWS) +
                          pa_shape_excess(&runtime->scale, shape, PA_FEATURES);
    struct pa_belief belief;
    PA_TRY(pa_belief_create(&belief, &runtime->misses, error));
    for (size_t j = 0; j < runtime->columns; j++) {
        if (timings != NULL && !isnan(timings[j])) {
            const double expected = pa_dot(terms, runtime->coefficients + j * TERMS, TERMS);
            pa_belief_observe(&belief, j, log_seconds(timings[j]) - expected - beyond);
        }
    }
    for (size_t j = 0; j < runtime->columns; j++) {
        const double expected = pa_dot(terms, runtime->coefficients + j * TERMS, TERMS);
        seconds[j] = timings != NULL && !isnan(timings[j])
                         ? timings[j]
                         : exp(expected + beyond + pa_belief_mean(&belief, j));
    }
    pa_belief_clear(&belief);
    return PAUTOML_OK;
}
