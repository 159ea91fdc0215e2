#ifndef FIXTURES_H
#define FIXTURES_H

#include "testing.h"

enum {
    MAX_ROWS = 4000,
    MAX_CLASSES = 4,
    MODELS = 3
};

/* Rows drawn from a known distribution, and a pool of models that see it through more and more
 * noise. The first is the best, the slowest and the largest. */
struct world {
    size_t rows;
    size_t classes;
    int32_t labels[MAX_ROWS];
    double targets[MAX_ROWS];
    double predictions[MODELS][MAX_ROWS * MAX_CLASSES];
    pautoml_task *task;
    pautoml_pool *pool;
};

/* Classes "ok", "fraud", "theft" and "error"; each but the first has the share `share`. Their
 * centres are `separation` standard deviations apart. */
struct world *classes_world(size_t rows, size_t classes, double share, double separation);
struct world *regression_world(size_t rows, double unit);

/* Makes the pool again, after a change to the task. */
void refill_pool(struct world *world);
void free_world(struct world *world);

pautoml_segments *default_segments(const struct world *world);
pautoml_interview *start_interview(const struct world *world, const pautoml_ranknet *start);
double value_of(const pautoml_segments *segments, size_t segment, const char *metric);

typedef double (*utility_fn)(const pautoml_segments *segments, size_t segment);

double miss_costs_ten(const pautoml_segments *segments, size_t segment);
double false_alarm_costs_three(const pautoml_segments *segments, size_t segment);
double shortfall_costs_nine(const pautoml_segments *segments, size_t segment);

pautoml_answer honest_answer(const pautoml_interview *interview, utility_fn utility);
void answer_honestly(pautoml_interview *interview, utility_fn utility, size_t count);

/* How far the interview's choice falls short of the best segment. */
double regret(const pautoml_interview *interview, utility_fn utility);

/* Frees `buffer`. The text lasts until the next call. */
const char *text_of(pautoml_buffer *buffer);
const char *explanation(const pautoml_ranknet *ranknet);

#define CONTAINS(text, words)                                                                      \
    ck_assert_msg(strstr((text), (words)) != NULL, "\"%s\" is not in \"%s\"", (words), (text))

#endif
