#include "preference/prior.h"

#include "base/numeric.h"

enum gene {
    KIND,
    LABEL,
    AMOUNT,
    STRENGTH,
    VARIANT,
    ROUNDNESS,
    VAGUENESS
};

/* A unit's parameter takes this many values, so that a population's terms merge into a few. */
static const double LEVELS = 48;

/* Keeps a wish with a floor or a cap from being blind to what lies beyond it. */
static const double BACKGROUND = 0.03;

/* The share of floors that are a multiple of 5%. */
static const double ROUND_FLOORS = 0.5;

/* Scales a free metric that is the whole wish: one standard deviation of it is this much. */
static const double POINTS_A_DEVIATION = 0.1;

struct draw {
    struct pa_wish *wish;
    const struct pa_frame *frame;
    const double *genes;
};

struct kind {
    double share;
    void (*make)(const struct draw *draw);
};

static double level(double gene)
{
    return (floor(gene * LEVELS) + 0.5) / LEVELS;
}

static double between(double low, double high, double gene)
{
    return low + gene * (high - low);
}

static double log_between(double low, double high, double gene)
{
    return low * exp(gene * log(high / low));
}

static void add_pair(const struct draw *d, enum pa_unit unit, size_t a, size_t b, double k,
                     double weight)
{
    d->wish->terms[d->wish->term_count++] =
        (struct pa_term){unit, (uint32_t)a, (uint32_t)b, k, weight};
}

static void add_unit(const struct draw *d, enum pa_unit unit, size_t metric, double k,
                     double weight)
{
    add_pair(d, unit, metric, metric, k, weight);
}

static void add_linear(const struct draw *d, size_t metric, double weight)
{
    add_unit(d, PA_UNIT_LINEAR, metric, 0, weight);
}

static void read_as(const struct draw *d, enum pa_reading reading, double amount)
{
    d->wish->reading = reading;
    d->wish->amount = amount;
}

/* ---- Classes ---- */

static size_t of_class(const struct draw *d, enum pa_class_metric metric)
{
    return pa_class_metric(d->frame, d->wish->label, metric);
}

static double class_share(const struct draw *d)
{
    return pa_clamp(d->frame->shares[d->wish->label], 1e-6, 1 - 1e-6);
}

static double odds_against(const struct draw *d)
{
    return (1 - class_share(d)) / class_share(d);
}

static double steepness(const struct draw *d)
{
    return log_between(2, 20, d->genes[STRENGTH]);
}

static void add_f_beta(const struct draw *d, double weight)
{
    const double beta = log_between(0.2, 5, level(d->genes[AMOUNT]));
    add_pair(d, PA_UNIT_HARMONIC, of_class(d, PA_RECALL), of_class(d, PA_PRECISION),
             beta * beta / (1 + beta * beta), weight);
    read_as(d, PA_READ_F_BETA, beta);
}

/* Floors lie anywhere that the segments reach, more often near the top and at round numbers. */
static void add_floor(const struct draw *d, enum pa_class_metric metric, enum pa_reading reading)
{
    const struct pa_axis *axis = &d->frame->axes[of_class(d, metric)];
    double knot = between(axis->low, axis->high, sqrt(level(d->genes[AMOUNT])));
    if (d->genes[ROUNDNESS] < ROUND_FLOORS) {
        knot = pa_clamp(round(20 * knot) / 20, 0.05, 0.95);
    }
    add_unit(d, PA_UNIT_FLOOR, of_class(d, metric), knot, steepness(d));
    read_as(d, reading, knot);
}

/* A cap on rows lies between a fraction of the class's own share and a few times it. */
static void add_cap(const struct draw *d, enum pa_class_metric metric, double least,
                    enum pa_reading reading)
{
    const double share = class_share(d);
    const double knot =
        log_between(least * share, fmin(8 * share, (1 + share) / 2), level(d->genes[AMOUNT]));
    add_unit(d, PA_UNIT_CAP, of_class(d, metric), knot, steepness(d) / sqrt(share));
    read_as(d, reading, knot);
}

static void two_class_cost(const struct draw *d)
{
    const double odds = odds_against(d);
    const double ratio = log_between(fmin(odds, 1) / 8, fmax(odds * 8, 50), d->genes[AMOUNT]);
    /* At a ratio equal to the odds, this is balanced accuracy. */
    const double scale = 2 * sqrt(ratio * class_share(d) * (1 - class_share(d)));
    add_linear(d, of_class(d, PA_MISSED), -ratio / scale);
    add_linear(d, of_class(d, PA_FALSE_ALARMS), -1 / scale);
    read_as(d, PA_READ_MISS_COST, ratio);
}

static void two_class_rates(const struct draw *d)
{
    const double ratio = log_between(0.2, 5, d->genes[AMOUNT]);
    add_linear(d, of_class(d, PA_RECALL), ratio / (1 + ratio));
    add_linear(d, PA_SPECIFICITY, 1 / (1 + ratio));
    read_as(d, PA_READ_MISS_COST, ratio * odds_against(d));
}

static void two_class_familiar(const struct draw *d)
{
    const size_t metric = (size_t)(d->genes[AMOUNT] * PA_FIRST_CLASS_METRIC);
    add_linear(d, metric, 1);
    if (metric == PA_ACCURACY || metric == PA_BALANCED_ACCURACY) {
        read_as(d, PA_READ_MISS_COST, metric == PA_ACCURACY ? 1 : odds_against(d));
    } else if (metric == PA_F1) {
        read_as(d, PA_READ_F_BETA, 1);
    }
}

static void two_class_f_beta(const struct draw *d)
{
    add_f_beta(d, 1);
}

static void two_class_recall_floor(const struct draw *d)
{
    add_linear(d, d->genes[VARIANT] < 0.6 ? of_class(d, PA_PRECISION) : PA_SPECIFICITY, 1);
    add_linear(d, PA_BALANCED_ACCURACY, BACKGROUND);
    add_floor(d, PA_RECALL, PA_READ_RECALL_FLOOR);
}

static void add_recall(const struct draw *d)
{
    add_linear(d, of_class(d, PA_RECALL), 1);
    add_linear(d, PA_BALANCED_ACCURACY, d->frame->classes.count == 2 ? BACKGROUND : 0.3);
}

static void precision_floor(const struct draw *d)
{
    add_recall(d);
    add_floor(d, PA_PRECISION, PA_READ_PRECISION_FLOOR);
}

static void alarm_cap(const struct draw *d)
{
    add_recall(d);
    add_cap(d, PA_FALSE_ALARMS, 0.02, PA_READ_ALARM_CAP);
}

static void flagged_cap(const struct draw *d)
{
    add_recall(d);
    add_cap(d, PA_FLAGGED, 0.15, PA_READ_FLAGGED_CAP);
}

/* What is wanted of all the classes, beside any that stands out. */
static void add_overall(const struct draw *d, double weight)
{
    const double gene = d->genes[VARIANT];
    add_linear(d, gene < 0.5 ? PA_ACCURACY : (gene < 0.8 ? PA_BALANCED_ACCURACY : PA_F1), weight);
}

static void many_class_familiar(const struct draw *d)
{
    if (d->genes[AMOUNT] < 0.8) {
        add_overall(d, 1);
    } else {
        add_linear(d, PA_ACCURACY, d->genes[STRENGTH]);
        add_linear(d, PA_BALANCED_ACCURACY, 1 - d->genes[STRENGTH]);
    }
}

static void add_class_cost(const struct draw *d, enum pa_class_metric metric, double most,
                           enum pa_reading reading)
{
    const double ratio = log_between(2, most, d->genes[AMOUNT]);
    const double scale = 1 + (ratio - 1) * class_share(d);
    add_overall(d, 1 / scale);
    add_linear(d, of_class(d, metric), (1 - ratio) / scale);
    read_as(d, reading, ratio);
}

static void many_class_miss_cost(const struct draw *d)
{
    add_class_cost(d, PA_MISSED, fmax(40, 3 * odds_against(d)), PA_READ_MISS_COST);
}

static void many_class_alarm_cost(const struct draw *d)
{
    add_class_cost(d, PA_FALSE_ALARMS, 20, PA_READ_ALARM_COST);
}

static void many_class_f_beta(const struct draw *d)
{
    const double weight = between(0.3, 0.97, d->genes[STRENGTH]);
    add_overall(d, 1 - weight);
    add_f_beta(d, weight);
}

static void many_class_recall_floor(const struct draw *d)
{
    add_overall(d, 1);
    add_floor(d, PA_RECALL, PA_READ_RECALL_FLOOR);
}

/* The rarer a class, the likelier it is to be the one that matters. */
static size_t draw_label(const struct pa_frame *frame, double gene)
{
    const double even = 1 / (double)frame->classes.count;
    double total = 0;
    for (size_t label = 0; label < frame->classes.count; label++) {
        total += 1 / (frame->shares[label] + even);
    }
    size_t label = 0;
    for (double left = gene * total; label + 1 < frame->classes.count; label++) {
        left -= 1 / (frame->shares[label] + even);
        if (left < 0) {
            break;
        }
    }
    return label;
}

/* ---- Regression ---- */

/* The reciprocal of the least error, which makes a loss relative. */
static double per_best(const struct draw *d, size_t metric)
{
    const struct pa_axis *axis = &d->frame->axes[metric];
    const double best = fmax(axis->low, 1e-6 * axis->high);
    return best > 1e-300 ? 1 / best : 1;
}

/* The powers of 4t(1 - t) below approximate the least such loss of normal errors. */
static void shortfall_cost(const struct draw *d)
{
    const double ratio = log_between(1.0 / 30, 30, d->genes[AMOUNT]);
    const double t = ratio / (1 + ratio);
    const double scale = 2 * per_best(d, PA_MAE) / pow(4 * t * (1 - t), 0.8);
    add_linear(d, PA_UNDER, -t * scale);
    add_linear(d, PA_OVER, (t - 1) * scale);
    read_as(d, PA_READ_SHORTFALL_COST, ratio);
}

static void squared_shortfall_cost(const struct draw *d)
{
    const double ratio = log_between(1.0 / 50, 50, level(d->genes[AMOUNT]));
    const double t = ratio / (1 + ratio);
    add_pair(d, PA_UNIT_QUADRATIC, PA_UNDER_RMS, PA_OVER_RMS, t,
             M_SQRT2 * per_best(d, PA_RMSE) / cbrt(4 * t * (1 - t)));
    read_as(d, PA_READ_SQUARED_SHORTFALL_COST, ratio);
}

static void regression_familiar(const struct draw *d)
{
    const size_t metric = d->genes[AMOUNT] < 0.5 ? PA_RMSE : PA_MAE;
    add_linear(d, metric, -per_best(d, metric));
    read_as(d, metric == PA_MAE ? PA_READ_SHORTFALL_COST : PA_READ_SQUARED_SHORTFALL_COST, 1);
}

static void side_cap(const struct draw *d)
{
    const double cap = log_between(0.03, 0.4, level(d->genes[AMOUNT]));
    const bool on_short = d->genes[VARIANT] < 0.6;
    add_linear(d, PA_MAE, -per_best(d, PA_MAE));
    add_unit(d, on_short ? PA_UNIT_CAP : PA_UNIT_FLOOR, PA_UNDER_SHARE, on_short ? cap : 1 - cap,
             2 * steepness(d));
    read_as(d, on_short ? PA_READ_SHORT_CAP : PA_READ_OVER_CAP, cap);
}

static void worst_error(const struct draw *d)
{
    const double weight = between(0.2, 0.95, d->genes[AMOUNT]);
    add_linear(d, PA_RMSE, (weight - 1) * per_best(d, PA_RMSE));
    add_linear(d, PA_MAX_ERROR, -weight * per_best(d, PA_MAX_ERROR));
    read_as(d, PA_READ_WORST_ERROR, weight);
}

/* ---- Free metrics ---- */

enum shape {
    STRAIGHT,
    HINGED,
    LOGARITHMIC
};

static const double *genes_of(const struct draw *d, size_t metric)
{
    return d->genes + PA_FIXED_GENES + 2 * (metric - d->frame->standard_count);
}

/* A standard deviation of the metric is worth `points`. With no known direction, the `place` gene
 * picks one, and a hinge becomes an ideal value. */
static void add_free(const struct draw *d, size_t metric, enum shape shape, double points,
                     double place)
{
    const struct pa_axis *axis = &d->frame->axes[metric];
    const double weight = points / axis->deviation;
    if (!isfinite(weight)) {
        return;
    }
    const bool wide = axis->low > 0 && axis->high > 10 * axis->low && axis->high < 1e30 * axis->low;
    const double knot = (wide ? log_between : between)(axis->low, axis->high, level(place));
    const double guess = place < 0.5 ? -1 : 1;
    const double sign = axis->direction != PAUTOML_DIRECTION_UNKNOWN ? axis->direction : guess;
    if (shape == HINGED) {
        if (axis->direction != PAUTOML_LOWER_IS_BETTER) {
            add_unit(d, PA_UNIT_FLOOR, metric, knot, weight);
        }
        if (axis->direction != PAUTOML_HIGHER_IS_BETTER) {
            add_unit(d, PA_UNIT_CAP, metric, knot, weight);
        }
    } else if (shape == LOGARITHMIC && wide) {
        add_unit(d, PA_UNIT_LOG, metric, axis->low / 10,
                 3 * sign * points / log(axis->high / axis->low));
    } else {
        add_linear(d, metric, sign * weight);
    }
}

/* A host that adds a metric expects it to matter, though seldom more than the errors do. */
static void add_extras(const struct draw *d)
{
    for (size_t metric = d->frame->standard_count; metric < d->frame->metrics.count; metric++) {
        const double *genes = genes_of(d, metric);
        const double matters = (genes[0] - 0.3) / 0.7;
        if (matters >= 0) {
            const double shape = floor(3 * genes[1]);
            add_free(d, metric, (enum shape)shape, log_between(0.002, 0.5, matters),
                     3 * genes[1] - shape);
        }
    }
}

static size_t draw_metric(const struct draw *d, enum gene gene)
{
    return (size_t)(d->genes[gene] * (double)d->frame->metrics.count);
}

static void one_metric(const struct draw *d)
{
    const size_t metric = draw_metric(d, LABEL);
    const bool ideal =
        d->frame->axes[metric].direction == PAUTOML_DIRECTION_UNKNOWN && d->genes[VARIANT] < 0.5;
    add_free(d, metric, ideal ? HINGED : STRAIGHT, POINTS_A_DEVIATION, d->genes[AMOUNT]);
}

static void one_metric_and_a_limit(const struct draw *d)
{
    const size_t metric = draw_metric(d, LABEL);
    add_free(d, metric, STRAIGHT, POINTS_A_DEVIATION, genes_of(d, metric)[1]);
    add_free(d, draw_metric(d, VARIANT), HINGED, POINTS_A_DEVIATION * steepness(d),
             d->genes[AMOUNT]);
}

/* Raising uniform weights to a power leaves few that count. */
static void blend(const struct draw *d)
{
    double weights[PA_MAX_FREE_METRICS] = {0};
    double total = 1e-300;
    for (size_t metric = 0; metric < d->frame->metrics.count; metric++) {
        weights[metric] = genes_of(d, metric)[0];
        for (int squarings = (int)(5 * d->genes[STRENGTH]); squarings > 0; squarings--) {
            weights[metric] *= weights[metric];
        }
        total += weights[metric];
    }
    const enum shape shape = d->genes[VARIANT] < 0.8 ? STRAIGHT : LOGARITHMIC;
    for (size_t metric = 0; metric < d->frame->metrics.count; metric++) {
        add_free(d, metric, shape, POINTS_A_DEVIATION * weights[metric] / total,
                 genes_of(d, metric)[1]);
    }
}

static bool is_a_rate(const struct pa_frame *frame, size_t metric)
{
    return metric != SIZE_MAX && frame->axes[metric].direction == PAUTOML_HIGHER_IS_BETTER &&
           frame->axes[metric].low >= 0 && frame->axes[metric].high <= 1;
}

static void f_beta_by_name(const struct draw *d)
{
    const size_t recall = pa_names_find(&d->frame->metrics, "recall");
    const size_t precision = pa_names_find(&d->frame->metrics, "precision");
    if (is_a_rate(d->frame, recall) && is_a_rate(d->frame, precision)) {
        add_pair(d, PA_UNIT_HARMONIC, recall, precision, level(d->genes[AMOUNT]), 1);
    } else {
        blend(d);
    }
}

/* ---- The mixture ---- */

/* Each list's shares sum to 1, and a zero ends it. */
static const struct kind *kinds_for(const struct pa_frame *frame)
{
    static const struct kind of_two_classes[] = {{0.22, two_class_cost},
                                                 {0.06, two_class_rates},
                                                 {0.16, two_class_familiar},
                                                 {0.16, two_class_f_beta},
                                                 {0.12, two_class_recall_floor},
                                                 {0.11, precision_floor},
                                                 {0.07, alarm_cap},
                                                 {0.10, flagged_cap},
                                                 {0, NULL}};
    static const struct kind of_many_classes[] = {{0.22, many_class_familiar},
                                                  {0.32, many_class_miss_cost},
                                                  {0.08, many_class_alarm_cost},
                                                  {0.20, many_class_f_beta},
                                                  {0.11, many_class_recall_floor},
                                                  {0.04, precision_floor},
                                                  {0.03, flagged_cap},
                                                  {0, NULL}};
    static const struct kind of_regression[] = {
        {0.40, shortfall_cost},      {0.32, squared_shortfall_cost},
        {0.14, regression_familiar}, {0.09, side_cap},
        {0.05, worst_error},         {0, NULL}};
    static const struct kind of_free_metrics[] = {{0.35, one_metric},
                                                  {0.40, blend},
                                                  {0.15, one_metric_and_a_limit},
                                                  {0.10, f_beta_by_name},
                                                  {0, NULL}};
    if (frame->standard_count == 0) {
        return of_free_metrics;
    }
    if (frame->classes.count == 0) {
        return of_regression;
    }
    return frame->classes.count == 2 ? of_two_classes : of_many_classes;
}

size_t pa_gene_count(const struct pa_frame *frame)
{
    return PA_FIXED_GENES + 2 * pa_free_count(frame);
}

static struct draw begin(struct pa_wish *wish, const struct pa_frame *frame, const double *genes)
{
    const struct draw draw = {wish, frame, genes};
    wish->term_count = 0;
    wish->label = frame->positive;
    read_as(&draw, PA_READ_OVERALL, 1);
    return draw;
}

void pa_wish_from_genes(struct pa_wish *wish, const struct pa_frame *frame, const double *genes)
{
    const struct draw draw = begin(wish, frame, genes);
    if (frame->standard_count > 0 && frame->classes.count > 2) {
        wish->label = draw_label(frame, genes[LABEL]);
    }
    const struct kind *kind = kinds_for(frame);
    for (double left = genes[KIND]; left >= kind->share && kind[1].make != NULL; kind++) {
        left -= kind->share;
    }
    kind->make(&draw);
    if (frame->standard_count > 0) {
        add_extras(&draw);
    }
}

double pa_vagueness_from_genes(const double *genes)
{
    return log_between(0.001, 0.15, genes[VAGUENESS]);
}

void pa_wish_neutral(struct pa_wish *wish, const struct pa_frame *frame)
{
    const struct draw draw = begin(wish, frame, NULL);
    if (frame->standard_count > 0 && frame->classes.count > 0) {
        add_linear(&draw, PA_BALANCED_ACCURACY, 1);
    } else if (frame->standard_count > 0) {
        add_linear(&draw, PA_RMSE, -per_best(&draw, PA_RMSE));
    }
    for (size_t metric = 0; frame->standard_count == 0 && metric < frame->metrics.count; metric++) {
        if (frame->axes[metric].direction != PAUTOML_DIRECTION_UNKNOWN) {
            add_free(&draw, metric, STRAIGHT, POINTS_A_DEVIATION / (double)frame->metrics.count, 0);
        }
    }
}
