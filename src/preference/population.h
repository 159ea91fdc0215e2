/* The posterior over wishes, as a population of equally likely ones. */
#ifndef PA_POPULATION_H
#define PA_POPULATION_H

#include "preference/answers.h"
#include "preference/prior.h"

/* A zeroed struct is empty. */
struct pa_population {
    size_t count;
    size_t gene_count;
    double *genes; /* `[count][gene_count]` */
};

/* Replaces the population. It depends only on the arguments, so an undo is another fit. */
pautoml_status pa_population_fit(struct pa_population *population, const struct pa_frame *frame,
                                 const struct pa_answers *answers, uint64_t seed,
                                 pautoml_error *error);
void pa_population_clear(struct pa_population *population);

static inline const double *pa_genes(const struct pa_population *population, size_t member)
{
    return population->genes + member * population->gene_count;
}

/* Fills, for each class, the share of the population that singles it out. */
void pa_population_interests(const struct pa_population *population, const struct pa_frame *frame,
                             double *interests);

/* The mean of the population's wishes, as a new array of terms. */
pautoml_status pa_population_mean(const struct pa_population *population,
                                  const struct pa_frame *frame, struct pa_term **terms,
                                  size_t *term_count, pautoml_error *error);

/*
 * The chance of picking the side that is ahead by `margin` times one's vagueness: RankNet's
 * sigmoid, less slips. It takes exp(x) as ((64 + x) / (64 - x))^32, which vectorises.
 */
static inline double pa_chance_of_picking(double margin)
{
    const double slip = 0.05;
    const double x = (margin < -12 ? -12 : (margin > 12 ? 12 : margin)) / 64;
    double up = 1 + x;
    double down = 1 - x;
#pragma GCC unroll 5
    for (int squaring = 0; squaring < 5; squaring++) {
        up *= up;
        down *= down;
    }
    return slip + (1 - 2 * slip) * up / (up + down);
}

#endif
