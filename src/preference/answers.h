/* A scorer's answers, in the order given. */
#ifndef PA_ANSWERS_H
#define PA_ANSWERS_H

#include <pautoml/ranknet.h>

struct pa_answers {
    size_t width; /* Metrics a side. */
    size_t count;
    size_t hint_count; /* The first ones, which came from another person or table. */
    double *values;    /* `[count][2][width]` */
    uint8_t *verdicts; /* Left, right, tie or skip. */
    size_t value_capacity;
    size_t verdict_capacity;
};

static inline const double *pa_answer_side(const struct pa_answers *answers, size_t answer,
                                           size_t side)
{
    return answers->values + (2 * answer + side) * answers->width;
}

/* How many of the answers in [first, end) are not skips. */
static inline size_t pa_count_judgements(const struct pa_answers *answers, size_t first, size_t end)
{
    size_t count = 0;
    for (size_t answer = first; answer < end; answer++) {
        count += answers->verdicts[answer] != PAUTOML_ANSWER_SKIP;
    }
    return count;
}

#endif
