/*
 * Sequential Monte Carlo. Many draws from the prior are weighed by the answers and resampled. If
 * too few of them would survive, the likelihood comes in by stages, with Metropolis steps between.
 */
#include "preference/population.h"

#include "base/error.h"
#include "base/numeric.h"

enum {
    DRAWS = 8192,
    DRAWS_A_CLASS = 2048,
    MAX_DRAWS = 32768,
    MEMBERS = 1024,
    /* So many answers leave a narrow posterior, which fewer members describe as well. */
    MANY_ANSWERS = 200,
    MEMBERS_FOR_MANY_ANSWERS = 256,
    MAX_STAGES = 60,
    FACTORS_A_LOGARITHM = 64 /* A product of this many cannot underflow. */
};

/* How likely it is that a person thinks as the one whose answers are hints. */
static const double TRUST_IN_HINTS = 0.75;

/* Judgements laid out for scoring: every preferred side, then every other side. */
struct evidence {
    size_t count;
    double *columns; /* `[metrics][2 * count]` */
    double *tied;
    double *scores;
};

struct sampler {
    const struct pa_frame *frame;
    size_t gene_count;
    uint64_t seed;
    struct pa_random random;
    struct evidence own;
    struct evidence hints;
    double hint_log_evidence;
    /* The draws, and after the first stage the members. A draw's genes follow from its index. */
    size_t count;
    double *genes;
    double *log_likelihoods;
    double *weights;
};

static bool gather_evidence(struct evidence *evidence, const struct pa_answers *answers,
                            size_t first, size_t end)
{
    const size_t count = pa_count_judgements(answers, first, end);
    evidence->count = count;
    evidence->columns = PA_NEW(double, 2 * count * answers->width);
    evidence->tied = PA_NEW(double, count);
    evidence->scores = PA_NEW(double, 2 * count);
    if (evidence->columns == NULL || evidence->tied == NULL || evidence->scores == NULL) {
        return false;
    }
    for (size_t answer = first, i = 0; answer < end; answer++) {
        if (answers->verdicts[answer] == PAUTOML_ANSWER_SKIP) {
            continue;
        }
        const size_t winner = answers->verdicts[answer] == PAUTOML_ANSWER_RIGHT;
        for (size_t metric = 0; metric < answers->width; metric++) {
            double *column = evidence->columns + 2 * count * metric;
            column[i] = pa_answer_side(answers, answer, winner)[metric];
            column[count + i] = pa_answer_side(answers, answer, 1 - winner)[metric];
        }
        evidence->tied[i++] = answers->verdicts[answer] == PAUTOML_ANSWER_TIE;
    }
    return true;
}

static void clear_evidence(struct evidence *evidence)
{
    free(evidence->columns);
    free(evidence->tied);
    free(evidence->scores);
}

/* A tie is half a judgement each way, so squares are multiplied: p p, or p (1 - p). */
PA_VECTORIZED static double log_likelihood_of(const struct evidence *evidence,
                                              const struct pa_wish *wish, double vagueness)
{
    const size_t count = evidence->count;
    double *scores = evidence->scores;
    pa_terms_score_columns(wish->terms, wish->term_count, evidence->columns, 2 * count, scores);
    const double sharpness = 1 / vagueness;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const double p = pa_chance_of_picking((scores[i] - scores[count + i]) * sharpness);
        scores[i] = p * (p + evidence->tied[i] * (1 - 2 * p));
    }
    double sum = 0;
    for (size_t first = 0; first < count; first += FACTORS_A_LOGARITHM) {
        double product = 1;
        for (size_t i = first; i < pa_min_size(first + FACTORS_A_LOGARITHM, count); i++) {
            product *= scores[i];
        }
        sum += log(product) / 2;
    }
    /* Values that overflow a wish's score say nothing for it. */
    return isnan(sum) ? -3 * (double)count : sum;
}

static double log_likelihood(const struct sampler *s, const double *genes)
{
    struct pa_wish wish;
    pa_wish_from_genes(&wish, s->frame, genes);
    const double vagueness = pa_vagueness_from_genes(genes);
    const double own = log_likelihood_of(&s->own, &wish, vagueness);
    if (s->hints.count == 0) {
        return own;
    }
    const double fit = exp(log_likelihood_of(&s->hints, &wish, vagueness) - s->hint_log_evidence);
    return own + log(1 - TRUST_IN_HINTS + TRUST_IN_HINTS * fit);
}

static void draw_genes(const struct sampler *s, size_t draw, double *genes)
{
    struct pa_random random = {pa_mix(s->seed, draw)};
    for (size_t gene = 0; gene < s->gene_count; gene++) {
        genes[gene] = pa_random_uniform(&random);
    }
}

/* The hints make a prior of their own, which must be normalised before it is mixed with ours. */
static void weigh_hints(struct sampler *s)
{
    double total = 0;
    for (size_t draw = 0; draw < s->count; draw++) {
        double genes[PA_MAX_GENES];
        struct pa_wish wish;
        draw_genes(s, draw, genes);
        pa_wish_from_genes(&wish, s->frame, genes);
        total += exp(log_likelihood_of(&s->hints, &wish, pa_vagueness_from_genes(genes)));
    }
    s->hint_log_evidence = log(total / (double)s->count);
}

/* Weighs by the likelihood to the power `step`, and returns the effective number of draws. */
static double weigh(struct sampler *s, double step)
{
    double top = -INFINITY;
    for (size_t i = 0; i < s->count; i++) {
        top = s->log_likelihoods[i] > top ? s->log_likelihoods[i] : top;
    }
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < s->count; i++) {
        s->weights[i] = exp(step * (s->log_likelihoods[i] - top));
        sum += s->weights[i];
        squares += s->weights[i] * s->weights[i];
    }
    return sum * sum / squares;
}

/* Systematic resampling, which keeps each draw as often as its weight says, to within one. */
static bool resample(struct sampler *s, size_t members)
{
    double *genes = PA_NEW(double, members * s->gene_count);
    double *log_likelihoods = PA_NEW(double, members);
    if (genes == NULL || log_likelihoods == NULL) {
        free(genes);
        free(log_likelihoods);
        return false;
    }
    double total = 0;
    for (size_t i = 0; i < s->count; i++) {
        total += s->weights[i];
    }
    const double offset = pa_random_uniform(&s->random);
    double passed = s->weights[0];
    for (size_t member = 0, source = 0; member < members; member++) {
        while (passed < total * ((double)member + offset) / (double)members &&
               source + 1 < s->count) {
            passed += s->weights[++source];
        }
        double *own = genes + member * s->gene_count;
        if (s->genes == NULL) {
            draw_genes(s, source, own);
        } else {
            memcpy(own, s->genes + source * s->gene_count, s->gene_count * sizeof *own);
        }
        log_likelihoods[member] = s->log_likelihoods[source];
    }
    free(s->genes);
    free(s->log_likelihoods);
    s->genes = genes;
    s->log_likelihoods = log_likelihoods;
    s->count = members;
    return true;
}

/* A few genes move, by a step whose size is itself random. Their range is a circle. */
static void propose(struct sampler *s, const double *genes, double *proposal)
{
    const double reach = ldexp(1, -(int)pa_random_below(&s->random, 7));
    const double chance = fmax(0.25, 2.5 / (double)s->gene_count);
    for (size_t gene = 0; gene < s->gene_count; gene++) {
        const double dice = pa_random_uniform(&s->random) / chance;
        const double moved = genes[gene] + (dice < 1 ? reach * (dice - 0.5) : 0);
        const double wrapped = moved - floor(moved);
        proposal[gene] = wrapped < 1 ? wrapped : 0;
    }
}

static void move_members(struct sampler *s, double power)
{
    for (size_t member = 0; member < s->count; member++) {
        double *genes = s->genes + member * s->gene_count;
        for (size_t step = 0; step < 1 + s->gene_count / 3; step++) {
            double proposal[PA_MAX_GENES];
            propose(s, genes, proposal);
            const double proposed = log_likelihood(s, proposal);
            if (log(pa_random_uniform(&s->random)) <
                power * (proposed - s->log_likelihoods[member])) {
                memcpy(genes, proposal, s->gene_count * sizeof *genes);
                s->log_likelihoods[member] = proposed;
            }
        }
    }
}

static bool temper(struct sampler *s, size_t members)
{
    double left = 1;
    for (int stage = 0; left > 0; stage++) {
        double step = left;
        while (weigh(s, step) < 0.3 * (double)members && stage < MAX_STAGES) {
            step *= 0.6;
        }
        left -= step;
        if (!resample(s, members)) {
            return false;
        }
        if (stage > 0 || left > 0) {
            move_members(s, 1 - left);
        }
    }
    return true;
}

static bool sample(struct sampler *s, const struct pa_answers *answers)
{
    s->count = pa_min_size(pa_max_size(DRAWS, DRAWS_A_CLASS * s->frame->classes.count), MAX_DRAWS);
    s->log_likelihoods = PA_NEW(double, s->count);
    s->weights = PA_NEW(double, s->count);
    if (s->log_likelihoods == NULL || s->weights == NULL ||
        !gather_evidence(&s->hints, answers, 0, answers->hint_count) ||
        !gather_evidence(&s->own, answers, answers->hint_count, answers->count)) {
        return false;
    }
    if (s->hints.count > 0) {
        weigh_hints(s);
    }
    for (size_t draw = 0; draw < s->count && s->own.count + s->hints.count > 0; draw++) {
        double genes[PA_MAX_GENES];
        draw_genes(s, draw, genes);
        s->log_likelihoods[draw] = log_likelihood(s, genes);
    }
    return temper(s, s->own.count > MANY_ANSWERS ? MEMBERS_FOR_MANY_ANSWERS : MEMBERS);
}

pautoml_status pa_population_fit(struct pa_population *population, const struct pa_frame *frame,
                                 const struct pa_answers *answers, uint64_t seed,
                                 pautoml_error *error)
{
    struct sampler s = {
        .frame = frame, .gene_count = pa_gene_count(frame), .seed = seed, .random = {seed}};
    const bool sampled = sample(&s, answers);
    clear_evidence(&s.own);
    clear_evidence(&s.hints);
    free(s.log_likelihoods);
    free(s.weights);
    if (!sampled) {
        free(s.genes);
        return PA_OUT_OF_MEMORY(error);
    }
    pa_population_clear(population);
    *population = (struct pa_population){s.count, s.gene_count, s.genes};
    return PAUTOML_OK;
}

void pa_population_clear(struct pa_population *population)
{
    free(population->genes);
    *population = (struct pa_population){0};
}

void pa_population_interests(const struct pa_population *population, const struct pa_frame *frame,
                             double *interests)
{
    memset(interests, 0, frame->classes.count * sizeof *interests);
    for (size_t member = 0; member < population->count && frame->classes.count > 0; member++) {
        struct pa_wish wish;
        pa_wish_from_genes(&wish, frame, pa_genes(population, member));
        interests[wish.label] += (wish.reading != PA_READ_OVERALL) / (double)population->count;
    }
}

pautoml_status pa_population_mean(const struct pa_population *population,
                                  const struct pa_frame *frame, struct pa_term **terms,
                                  size_t *term_count, pautoml_error *error)
{
    struct pa_term *all = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (size_t member = 0; member < population->count; member++) {
        struct pa_wish wish;
        pa_wish_from_genes(&wish, frame, pa_genes(population, member));
        if (!PA_RESERVE(all, capacity, count + wish.term_count + 1) || all == NULL) {
            free(all);
            return PA_OUT_OF_MEMORY(error);
        }
        for (size_t i = 0; i < wish.term_count; i++) {
            all[count] = wish.terms[i];
            all[count++].weight /= (double)population->count;
        }
    }
    *term_count = pa_terms_merge(all, count);
    *terms = all;
    return PAUTOML_OK;
}
