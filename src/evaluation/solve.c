/* From a pool and an objective to a solution. */
#include "base/error.h"
#include "evaluation/estimates.h"
#include "evaluation/for_search.h"

static pautoml_status fail_limits(const pautoml_objective *objective,
                                  const struct pa_verdict *verdict, pautoml_error *error)
{
    const struct pa_limit *limit = &objective->limits[verdict->worst_limit];
    const char *metric = objective->metrics.items[limit->metric];
    const char *sign = limit->bound == PAUTOML_AT_LEAST ? ">=" : "<=";
    if (isnan(verdict->worst_value)) {
        return PA_FAIL(error, PAUTOML_ERR_LIMITS_UNMET,
                       "no model can be shown to meet %s %s %g: its %s is unknown or undefined",
                       metric, sign, limit->value, metric);
    }
    if (pa_limit_excess(limit, verdict->worst_value) > 0) {
        return PA_FAIL(error, PAUTOML_ERR_LIMITS_UNMET,
                       "no model meets %s %s %g%s: the nearest has %.4g; loosen the limit", metric,
                       sign, limit->value,
                       objective->limit_count > 1 ? " beside the other limits" : "",
                       verdict->worst_value);
    }
    return PA_FAIL(
        error, PAUTOML_ERR_LIMITS_UNMET,
        "no model meets %s %s %g with %g%% confidence: the nearest has %.4g, but may have "
        "%.4g on new rows; loosen the limit, lower its confidence or give more rows",
        metric, sign, limit->value, 100 * limit->confidence, verdict->worst_value,
        verdict->worst_bound);
}

static pautoml_status name_members(pautoml_solution *solution, const pautoml_pool *pool,
                                   const struct pa_ensemble *ensemble, pautoml_error *error)
{
    pautoml_member members[PA_MAX_MEMBERS];
    for (size_t m = 0; m < ensemble->count; m++) {
        members[m] = (pautoml_member){.config = pool->candidates[ensemble->members[m]].name,
                                      .fold = PAUTOML_ALL_ROWS,
                                      .weight = ensemble->weights[m]};
    }
    return pa_solution_set_members(solution, members, ensemble->count, error);
}

pautoml_status pautoml_pool_solve(pautoml_solution **out, const pautoml_pool *pool,
                                  const pautoml_objective *objective, pautoml_error *error)
{
    PA_CLEAR_OUT(out);
    PA_NOT_NULL(pool);
    PA_TRY(pautoml_objective_check(objective, pool->task, error));
    PA_TRY(pa_pool_check_not_empty(pool, error));
    struct pa_recipe recipe;
    PA_TRY(pa_recipe_fit(&recipe, pool, objective, NULL, NULL, error));
    if (recipe.verdict.excess > 0) {
        return fail_limits(objective, &recipe.verdict, error);
    }
    if (recipe.verdict.loss == INFINITY) {
        return PA_FAIL(error, PAUTOML_ERR_NO_MODEL,
                       "the objective \"%s\" is NaN or infinite for every model; choose another",
                       objective->name);
    }
    pautoml_solution *solution = pa_solution_create(pool->task, objective, &recipe.rule);
    PA_ALLOCATED(solution);
    solution->calibration = recipe.calibration;
    pautoml_status status = name_members(solution, pool, &recipe.ensemble, error);
    if (status == PAUTOML_OK) {
        status = pa_estimate(solution, pool, objective, &recipe, error);
    }
    if (status != PAUTOML_OK) {
        pautoml_solution_free(solution);
        return status;
    }
    *out = solution;
    return PAUTOML_OK;
}

double pa_pool_solve_seconds(const pautoml_pool *pool, const pautoml_objective *objective,
                             double assess_seconds)
{
    const double rows = (double)pool->row_count;
    const double scans = 3.0 * (double)pool->count + 22 * fmin((double)pool->count, 32);
    const double fit = rows * (0.4e-9 * scans + 40e-9 * (double)pool->outputs +
                               20e-9 * (double)objective->metrics.count);
    /* A host's metric also judges resamples, and each candidate alone, at times more than once. */
    const size_t host_judgings = pool->task->host_metric_names.count > 0 ? 10 + 2 * pool->count : 0;
    return 1e-3 + (double)(1 + pa_cross_fit_parts(pool)) * (fit + assess_seconds) +
           (double)host_judgings * assess_seconds;
}
