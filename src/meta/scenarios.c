/*
 * Each past dataset is replayed as if it were the new one, with the same columns observed.
 *
 * 1. Every row, past or new, is put in its own frame: distances from the best of its observed
 *    columns, in a unit taken from how those columns spread, then compressed. Its level and its
 *    table's shape join these as evidence x.
 * 2. A ridge regression over the past rows moves each to the new row's evidence: scenario i's value
 *    of column j is y_ij + b_j'(x - x_i). This is Gaussian conditioning, one path at a time.
 * 3. Scenarios are weighted by a heavy-tailed function of their Mahalanobis distance from x.
 * 4. A column's merit is its weighted improvement over the best so far, each scenario blurred.
 *
 * The constants were chosen by replaying the Oboe and TabRepo matrices.
 */
#include "meta/scenarios.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"

enum {
    /* Past this many observed columns, the best ones are the evidence. */
    MOST_OBSERVED = 32,
    MOST_EVIDENCE = MOST_OBSERVED + 1 + PA_SIDES,
    /* Evidence is handled this many rows at a time, and padded with rows of 0. */
    BLOCK = 4,
    /* Scenarios whose own best column joins the shortlist of a very wide matrix. */
    DRAWN_SCENARIOS = 128
};

_Static_assert(MOST_EVIDENCE % BLOCK == 0, "the evidence is padded to whole blocks");

/* Step 1: how much a standard deviation of level, and of log shape, counts. */
static const float LEVEL_WEIGHT = 0.12F;
static const float SHAPE_WEIGHT = 0.3F;

/* Step 2: the ridge is RIDGE + RIDGE_A_ROW / rows, and more for a noisy observation. */
static const double RIDGE = 0.006;
static const double RIDGE_A_ROW = 0.4;
static const double NOISE_RIDGE = 0.03;

/* Step 3: a weight is (1 + distance^2)^-(SHARPNESS + SHARPNESS_A_COLUMN * columns observed). */
static const double DISTANCE_RIDGE = 0.12;
static const float SHARPNESS = 0.5F;
static const float SHARPNESS_A_COLUMN = 0.135F;

/* Step 4: the blur's half-width, from the column's own deviation and a floor. */
static const float BLUR = 0.6F;
static const float LEAST_BLUR = 0.08F;

/* A greedy choice undervalues what a trial teaches, so it is made as if scenarios lay further apart
 * and the best were a little easier to beat. */
static const float OPTIMISTIC_STRETCH = 1.35F;
static const float OPTIMISTIC_MARGIN = 0.08F;

/* In spreads above the best: what a failure is taken for, and the bar before any result. */
static const float POOR_DISTANCE = 4;
static const double FAILURE_NOISE = 1;

/* Among columns that no scenario expects to improve, the lowest on average comes first. */
static const double TIE_BREAK = 1e-7;

struct observation {
    size_t column;
    float score; /* Infinite for a failure. */
    double noise;
};

/* Arrays of `float` are over scenarios. The place after the last scenario is the new row's. */
struct pa_scenarios {
    const struct pa_past *past;
    struct observation *observed; /* Best first. */
    size_t observed_count;
    size_t *pending;
    size_t pending_count;
    float best;
    float shape[PA_SIDES];
    bool has_shape;

    float *anchors;
    float *inverse_units;
    float *unit_ratios; /* Of a row's unit to the spread that its level suggests. */
    float *weights;
    float *stakes;       /* Weights for improvement, which is worth more where the unit is large. */
    float *bars;         /* The compressed value to beat. */
    float *mean_weights; /* Their product with a column's values is its posterior mean. */

    size_t width;
    float *evidence; /* width x stride */
    float *whitened; /* The same, where the regression's covariance is the identity. */
    float own_whitened[MOST_EVIDENCE];
    double ridges[MOST_EVIDENCE];
    double covariance[MOST_EVIDENCE * MOST_EVIDENCE];
};

static size_t evidence_columns(const struct pa_scenarios *s)
{
    const bool has_result = s->observed_count > 0 && isfinite(s->observed[0].score);
    return has_result ? pa_min_size(s->observed_count, MOST_OBSERVED) : 0;
}

static float *add_evidence(struct pa_scenarios *s, double noise)
{
    s->ridges[s->width] = NOISE_RIDGE * noise;
    return s->evidence + s->width++ * s->past->stride;
}

/* Copies the observed columns into the evidence, and finds each row's best among them. */
PA_VECTORIZED static void gather_observed(struct pa_scenarios *s)
{
    const struct pa_past *past = s->past;
    const size_t stride = past->stride;
    const float lowest = s->observed[0].score;
    float worst = lowest + POOR_DISTANCE * pa_past_spread(past, lowest);
    for (size_t i = 0; i < stride; i++) {
        s->anchors[i] = INFINITY;
    }
    for (size_t k = 0; k < evidence_columns(s); k++) {
        const struct observation *observation = &s->observed[k];
        float *row = add_evidence(s, observation->noise);
        memcpy(row, past->scores + observation->column * stride, stride * sizeof *row);
        row[past->count] = isinf(observation->score) ? worst : observation->score;
        worst = fmaxf(worst, row[past->count]);
        for (size_t i = 0; i < stride; i++) {
            s->anchors[i] = row[i] < s->anchors[i] ? row[i] : s->anchors[i];
        }
    }
}

/* With nothing observed, a past row is anchored at its level, and the new one at their mean. */
static void anchor_at_levels(struct pa_scenarios *s)
{
    const struct pa_past *past = s->past;
    memcpy(s->anchors, past->levels, past->stride * sizeof *s->anchors);
    for (size_t i = 0; i < past->count; i++) {
        s->anchors[past->count] += past->levels[i] / (float)past->count;
    }
}

/* A row's unit lies between the spread that its level suggests and the one that it shows. */
PA_VECTORIZED static void frame_observed(struct pa_scenarios *s)
{
    const size_t stride = s->past->stride;
    const float *restrict anchors = s->anchors;
    float *restrict inverse_units = s->inverse_units;
    float *restrict ratios = s->unit_ratios;
    for (size_t i = 0; i < stride; i++) {
        inverse_units[i] = 1 / pa_past_spread(s->past, anchors[i]);
        ratios[i] = 1;
    }
    for (size_t k = 0; k < s->width; k++) {
        const float *row = s->evidence + k * stride;
        for (size_t i = 0; i < stride; i++) {
            const float distance = (row[i] - anchors[i]) * inverse_units[i];
            ratios[i] += sqrtf(distance < PA_FURTHEST ? distance : PA_FURTHEST);
        }
    }
    const float observed = (float)pa_max_size(s->width, 1);
    for (size_t i = 0; i < stride; i++) {
        ratios[i] /= observed;
        inverse_units[i] /= ratios[i];
    }
    for (size_t k = 0; k < s->width; k++) {
        float *row = s->evidence + k * stride;
        for (size_t i = 0; i < stride; i++) {
            row[i] = pa_compress((row[i] - anchors[i]) * inverse_units[i]);
        }
    }
}

/* Standardised log levels. The new row's is held to the range of the past ones. */
static void add_levels(struct pa_scenarios *s)
{
    const size_t count = s->past->count;
    float *row = add_evidence(s, 0);
    for (size_t i = 0; i <= count; i++) {
        row[i] = logf((s->anchors[i] > 0 ? s->anchors[i] : 0) + (float)s->past->level_offset);
    }
    double sum = 0;
    double squares = 0;
    float lowest = INFINITY;
    float highest = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        sum += row[i];
        squares += (double)row[i] * row[i];
        lowest = row[i] < lowest ? row[i] : lowest;
        highest = row[i] > highest ? row[i] : highest;
    }
    row[count] = (float)pa_clamp(row[count], lowest, highest);
    const double variance = (squares - sum * sum / (double)count) / (double)count;
    const float factor = LEVEL_WEIGHT / (float)sqrt(fmax(variance, 0.01));
    for (size_t i = 0; i <= count; i++) {
        row[i] *= factor;
    }
}

static void add_shapes(struct pa_scenarios *s)
{
    const struct pa_past *past = s->past;
    for (enum pa_side side = PA_ROWS; side < PA_SIDES; side++) {
        if (past->shape_scale.deviation[side] > 0) {
            float *row = add_evidence(s, 0);
            for (size_t i = 0; i < past->count; i++) {
                row[i] = SHAPE_WEIGHT * past->shapes[side * past->stride + i];
            }
            row[past->count] = SHAPE_WEIGHT * s->shape[side];
        }
    }
}

static void gather_evidence(struct pa_scenarios *s)
{
    s->width = 0;
    if (evidence_columns(s) > 0) {
        gather_observed(s);
        frame_observed(s);
        add_levels(s);
    } else {
        anchor_at_levels(s);
        frame_observed(s);
    }
    if (s->has_shape) {
        add_shapes(s);
    }
    while (s->width % BLOCK != 0) {
        memset(add_evidence(s, 0), 0, s->past->stride * sizeof *s->evidence);
    }
}

/* products[b] = rows[b] . values, for a block of rows. */
static inline void dot_block(const float *rows, const float *values, size_t stride, float *products)
{
    float first = 0;
    float second = 0;
    float third = 0;
    float fourth = 0;
#pragma omp simd reduction(+ : first, second, third, fourth)
    for (size_t i = 0; i < stride; i++) {
        first += rows[i] * values[i];
        second += rows[stride + i] * values[i];
        third += rows[2 * stride + i] * values[i];
        fourth += rows[3 * stride + i] * values[i];
    }
    products[0] = first;
    products[1] = second;
    products[2] = third;
    products[3] = fourth;
}

/* values -= factors' rows, for a block of rows. */
static inline void subtract_block(float *values, const float *factors, const float *rows,
                                  size_t stride)
{
#pragma omp simd
    for (size_t i = 0; i < stride; i++) {
        values[i] -= factors[0] * rows[i] + factors[1] * rows[stride + i] +
                     factors[2] * rows[2 * stride + i] + factors[3] * rows[3 * stride + i];
    }
}

/* Centres the evidence on the past rows, and takes its covariance over them. */
PA_VECTORIZED static void measure_covariance(struct pa_scenarios *s)
{
    const size_t count = s->past->count;
    const size_t stride = s->past->stride;
    float own[MOST_EVIDENCE];
    for (size_t a = 0; a < s->width; a++) {
        float *row = s->evidence + a * stride;
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < count; i++) {
            sum += row[i];
        }
        const float mean = sum / (float)count;
        for (size_t i = 0; i <= count; i++) {
            row[i] -= mean;
        }
        own[a] = row[count];
        memset(row + count, 0, (stride - count) * sizeof *row);
    }
    for (size_t a = 0; a < s->width; a++) {
        for (size_t b = 0; b <= a; b += BLOCK) {
            float products[BLOCK];
            dot_block(s->evidence + b * stride, s->evidence + a * stride, stride, products);
            for (size_t k = 0; k < BLOCK; k++) {
                s->covariance[a * s->width + b + k] = products[k] / (double)count;
            }
        }
    }
    for (size_t a = 0; a < s->width; a++) {
        s->evidence[a * stride + count] = own[a];
    }
}

/* whitened = L^-1 evidence, where L L' is the covariance plus a ridge. */
PA_VECTORIZED static void whiten(struct pa_scenarios *s, double ridge)
{
    const size_t stride = s->past->stride;
    double factor[MOST_EVIDENCE * MOST_EVIDENCE];
    memcpy(factor, s->covariance, s->width * s->width * sizeof *factor);
    for (size_t a = 0; a < s->width; a++) {
        factor[a * s->width + a] += ridge + s->ridges[a];
    }
    pa_cholesky(factor, s->width);
    memcpy(s->whitened, s->evidence, s->width * stride * sizeof *s->whitened);
    float values[PA_LONGEST_STRIDE];
    for (size_t a = 0; a < s->width; a++) {
        float *row = s->whitened + a * stride;
        memcpy(values, row, stride * sizeof *values);
        for (size_t b = 0; b < a; b += BLOCK) {
            float factors[BLOCK];
            for (size_t k = 0; k < BLOCK; k++) {
                factors[k] = b + k < a ? (float)factor[a * s->width + b + k] : 0;
            }
            subtract_block(values, factors, s->whitened + b * stride, stride);
        }
        const float inverse = (float)(1 / factor[a * s->width + a]);
        for (size_t i = 0; i < stride; i++) {
            row[i] = values[i] * inverse;
        }
    }
}

PA_VECTORIZED static void weigh(struct pa_scenarios *s)
{
    const size_t count = s->past->count;
    float *restrict weights = s->weights;
    whiten(s, DISTANCE_RIDGE);
    for (size_t i = 0; i < count; i++) {
        weights[i] = 1;
    }
    for (size_t a = 0; a < s->width; a++) {
        const float *row = s->whitened + a * s->past->stride;
        for (size_t i = 0; i < count; i++) {
            weights[i] += (row[i] - row[count]) * (row[i] - row[count]);
        }
    }
    const float power = SHARPNESS + SHARPNESS_A_COLUMN * (float)evidence_columns(s);
    float total = 0;
    float total_stake = 0;
    for (size_t i = 0; i < count; i++) {
        weights[i] = powf(weights[i], -power);
        s->stakes[i] = weights[i] * s->unit_ratios[i];
        total += weights[i];
        total_stake += s->stakes[i];
    }
    for (size_t i = 0; i < count; i++) {
        weights[i] /= total;
        s->stakes[i] /= total_stake;
    }
}

/* Leaves the past rows alone in `whitened`, and folds the regression into `mean_weights`. */
PA_VECTORIZED static void prepare_regression(struct pa_scenarios *s)
{
    const size_t count = s->past->count;
    const size_t stride = s->past->stride;
    whiten(s, RIDGE + RIDGE_A_ROW / (double)count);
    for (size_t a = 0; a < s->width; a++) {
        s->own_whitened[a] = s->whitened[a * stride + count];
        s->whitened[a * stride + count] = 0;
    }
    memcpy(s->mean_weights, s->weights, stride * sizeof *s->weights);
    for (size_t a = 0; a < s->width; a += BLOCK) {
        float offsets[BLOCK];
        dot_block(s->whitened + a * stride, s->weights, stride, offsets);
        for (size_t k = 0; k < BLOCK; k++) {
            offsets[k] = (offsets[k] - s->own_whitened[a + k]) / (float)count;
        }
        subtract_block(s->mean_weights, offsets, s->whitened + a * stride, stride);
    }
}

/* Writes a column in each past row's frame, and returns its posterior mean. */
static inline float frame_column(const struct pa_scenarios *s, size_t column, float *values)
{
    const float *scores = s->past->scores + column * s->past->stride;
    float mean = 0;
#pragma omp simd reduction(+ : mean)
    for (size_t i = 0; i < s->past->stride; i++) {
        values[i] = pa_compress((scores[i] - s->anchors[i]) * s->inverse_units[i]);
        mean += s->mean_weights[i] * values[i];
    }
    return mean;
}

struct moments {
    float mean;
    float variance;
};

/* Writes how far each scenario of a column lies from the posterior mean. */
PA_VECTORIZED static struct moments predict(const struct pa_scenarios *s, size_t column,
                                            float *values)
{
    const size_t stride = s->past->stride;
    const float mean = frame_column(s, column, values);
    const float share = 1 / (float)s->past->count;
    float slopes[MOST_EVIDENCE];
    for (size_t a = 0; a < s->width; a += BLOCK) {
        dot_block(s->whitened + a * stride, values, stride, slopes + a);
    }
    float shift = -mean;
    for (size_t a = 0; a < s->width; a++) {
        slopes[a] *= share;
        shift += slopes[a] * s->own_whitened[a];
    }
    for (size_t a = 0; a < s->width; a += BLOCK) {
        subtract_block(values, slopes + a, s->whitened + a * stride, stride);
    }
    float variance = 0;
#pragma omp simd reduction(+ : variance)
    for (size_t i = 0; i < stride; i++) {
        values[i] += shift;
        variance += s->weights[i] * values[i] * values[i];
    }
    return (struct moments){mean, variance};
}

static void lower_bars(struct pa_scenarios *s, size_t pending_column)
{
    float deviations[PA_LONGEST_STRIDE];
    const float mean = predict(s, pending_column, deviations).mean;
    for (size_t i = 0; i < s->past->count; i++) {
        const float value = mean + OPTIMISTIC_STRETCH * deviations[i];
        s->bars[i] = value < s->bars[i] ? value : s->bars[i];
    }
}

static void set_bars(struct pa_scenarios *s)
{
    const size_t own = s->past->count;
    float distance = POOR_DISTANCE;
    if (evidence_columns(s) > 0) {
        distance = isfinite(s->best) ? (s->best - s->anchors[own]) * s->inverse_units[own] : 0;
    }
    const float bar = pa_compress(distance);
    for (size_t i = 0; i < s->past->stride; i++) {
        s->bars[i] = bar;
    }
    for (size_t k = 0; k < s->pending_count; k++) {
        lower_bars(s, s->pending[k]);
    }
}

static void condition(struct pa_scenarios *s)
{
    gather_evidence(s);
    measure_covariance(s);
    weigh(s);
    prepare_regression(s);
    set_bars(s);
}

/* E max(0, gain + u) = max(0, gain) + max(0, h - |gain|)^2 / 4h, for u uniform within +-h. */
PA_VECTORIZED static double improvement(const struct pa_scenarios *s, size_t column, float stretch,
                                        float margin)
{
    float deviations[PA_LONGEST_STRIDE];
    const struct moments moments = predict(s, column, deviations);
    const float blur = sqrtf(BLUR * BLUR * moments.variance + LEAST_BLUR * LEAST_BLUR);
    const float curvature = 1 / (4 * blur);
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < s->past->stride; i++) {
        const float gain = s->bars[i] + margin - moments.mean - stretch * deviations[i];
        const float inside = blur - fabsf(gain);
        const float overlap = inside > 0 ? inside : 0;
        sum += s->stakes[i] * ((gain > 0 ? gain : 0) + curvature * overlap * overlap);
    }
    return sum + TIE_BREAK / (1 + fabsf(moments.mean));
}

static double merit(const void *scenarios, size_t column)
{
    return improvement(scenarios, column, OPTIMISTIC_STRETCH, OPTIMISTIC_MARGIN);
}

pautoml_status pa_scenarios_create(struct pa_scenarios **out, const struct pa_past *past,
                                   pautoml_error *error)
{
    struct pa_scenarios *s = PA_NEW(struct pa_scenarios, 1);
    PA_ALLOCATED(s);
    float **const arrays[] = {&s->anchors, &s->inverse_units, &s->unit_ratios,  &s->weights,
                              &s->stakes,  &s->bars,          &s->mean_weights, &s->evidence};
    const size_t stride = past->stride;
    s->observed = PA_NEW(struct observation, past->columns);
    s->pending = PA_NEW(size_t, past->columns);
    s->whitened = PA_NEW(float, (2 * (size_t)MOST_EVIDENCE + PA_COUNT_OF(arrays)) * stride);
    if (s->observed == NULL || s->pending == NULL || s->whitened == NULL) {
        pa_scenarios_free(s);
        return PA_OUT_OF_MEMORY(error);
    }
    for (size_t k = 0; k < PA_COUNT_OF(arrays); k++) {
        *arrays[k] = s->whitened + (MOST_EVIDENCE + k) * stride;
    }
    s->past = past;
    s->best = INFINITY;
    condition(s);
    *out = s;
    return PAUTOML_OK;
}

void pa_scenarios_free(struct pa_scenarios *scenarios)
{
    if (scenarios != NULL) {
        free(scenarios->observed);
        free(scenarios->pending);
        free(scenarios->whitened);
        free(scenarios);
    }
}

void pa_scenarios_set_shape(struct pa_scenarios *scenarios, struct pa_shape shape)
{
    scenarios->has_shape = shape.rows > 0;
    for (enum pa_side side = PA_ROWS; side < PA_SIDES; side++) {
        scenarios->shape[side] =
            (float)pa_shape_standard(&scenarios->past->shape_scale, shape, side);
    }
    condition(scenarios);
}

static void end_pending(struct pa_scenarios *s, size_t column)
{
    for (size_t k = 0; k < s->pending_count; k++) {
        if (s->pending[k] == column) {
            s->pending[k] = s->pending[--s->pending_count];
        }
    }
}

void pa_scenarios_start(struct pa_scenarios *scenarios, size_t column)
{
    end_pending(scenarios, column);
    scenarios->pending[scenarios->pending_count++] = column;
    lower_bars(scenarios, column);
}

static void keep_observation(struct pa_scenarios *s, struct observation observation)
{
    size_t place = 0;
    while (place < s->observed_count && s->observed[place].column != observation.column) {
        place++;
    }
    if (place < s->observed_count) {
        if (s->observed[place].noise < observation.noise) {
            return;
        }
        s->observed_count--;
        memmove(s->observed + place, s->observed + place + 1,
                (s->observed_count - place) * sizeof observation);
    }
    for (place = s->observed_count++; place > 0 && s->observed[place - 1].score > observation.score;
         place--) {
        s->observed[place] = s->observed[place - 1];
    }
    s->observed[place] = observation;
}

void pa_scenarios_observe(struct pa_scenarios *scenarios, size_t column, double loss, double noise)
{
    end_pending(scenarios, column);
    if (isinf(loss)) {
        keep_observation(scenarios, (struct observation){column, INFINITY, FAILURE_NOISE});
    } else if (!isnan(loss)) {
        const float score = (float)pa_past_score(scenarios->past, loss);
        keep_observation(scenarios, (struct observation){column, score, noise});
        scenarios->best = noise > 0 ? scenarios->best : fminf(scenarios->best, score);
    }
    condition(scenarios);
}

void pa_scenarios_compete(struct pa_scenarios *scenarios, double loss)
{
    const float score = (float)pa_past_score(scenarios->past, loss);
    if (isfinite(loss) && score < scenarios->best) {
        scenarios->best = score;
        set_bars(scenarios);
    }
}

/* Systematic sampling: the scenarios at evenly spaced points of the cumulative weight. */
static void consider_winners(const struct pa_scenarios *s, const double *weights,
                             struct pa_choice *choice)
{
    double draws = 0.5;
    for (size_t i = 0; i < s->past->count; i++) {
        const size_t column = s->past->winners[i];
        draws += DRAWN_SCENARIOS * (double)s->weights[i];
        if (draws >= 1 && weights[column] > 0) {
            const double value = weights[column] * merit(s, column);
            *choice = value > choice->value ? (struct pa_choice){column, value} : *choice;
        }
        draws -= floor(draws);
    }
}

size_t pa_scenarios_choose(const struct pa_scenarios *scenarios, const double *weights)
{
    const struct pa_past *past = scenarios->past;
    struct pa_choice choice = pa_past_choose(past, weights, merit, scenarios);
    if (past->shortlist < past->columns) {
        consider_winners(scenarios, weights, &choice);
    }
    return choice.column;
}

double pa_scenarios_score(const struct pa_scenarios *scenarios, double loss)
{
    return pa_past_score(scenarios->past, loss);
}

double pa_scenarios_improvement(const struct pa_scenarios *scenarios, size_t column)
{
    return improvement(scenarios, column, 1, 0) / scenarios->inverse_units[scenarios->past->count];
}

PA_VECTORIZED double pa_scenarios_loss(const struct pa_scenarios *scenarios, size_t column)
{
    const size_t own = scenarios->past->count;
    float values[PA_LONGEST_STRIDE];
    const double anchor = scenarios->anchors[own];
    const double score =
        anchor + pa_expand(frame_column(scenarios, column, values)) / scenarios->inverse_units[own];
    return pa_past_loss(scenarios->past, fmax(score, fmin(anchor, 0)));
}
