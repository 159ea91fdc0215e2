/* The gradient is internal, so this test compiles the network into itself. */
#include "preference/network.c" // NOLINT(bugprone-suspicious-include)

#include "testing.h"

enum {
    INPUTS = 3,
    ANSWERS = 6,
    ROOM = 1000
};

static const double DECAY = 0.01;

static double loss_of(const double *network, const struct pa_answers *answers)
{
    const struct layout at = layout_for(INPUTS);
    double loss = 0;
    for (size_t i = at.first; i < at.size; i++) {
        loss += DECAY / 2 * network[i] * network[i];
    }
    for (size_t answer = 0; answer < ANSWERS; answer++) {
        const double lead = pa_network_score(network, INPUTS, pa_answer_side(answers, answer, 0)) -
                            pa_network_score(network, INPUTS, pa_answer_side(answers, answer, 1));
        const double if_side[] = {log1p(exp(-lead)), log1p(exp(lead))};
        const uint8_t verdict = answers->verdicts[answer];
        const double entropy =
            verdict == PAUTOML_ANSWER_TIE ? (if_side[0] + if_side[1]) / 2 : if_side[verdict];
        loss += entropy * (answer < answers->hint_count ? HINT_WEIGHT : 1) / ANSWERS;
    }
    return loss;
}

START_TEST(the_gradient_matches_central_differences)
{
    struct pa_axis axes[INPUTS] = {
        {.mean = 1, .deviation = 2}, {.deviation = 0.5}, {.deviation = 1}};
    const struct pa_frame frame = {.metrics.count = INPUTS, .axes = axes};
    double values[ANSWERS * 2 * INPUTS];
    uint8_t verdicts[ANSWERS] = {0, 1, 2, 0, 1, 2};
    const uint32_t batch[ANSWERS] = {0, 1, 2, 3, 4, 5};
    const struct pa_answers answers = {
        .width = INPUTS, .count = ANSWERS, .hint_count = 1, .values = values, .verdicts = verdicts};
    struct pa_random random = {(uint64_t)_i};
    for (size_t i = 0; i < PA_COUNT_OF(values); i++) {
        values[i] = pa_random_normal(&random);
    }
    double network[ROOM] = {0};
    double gradient[ROOM] = {0};
    ck_assert_uint_le(pa_network_size(INPUTS), ROOM);
    pa_network_start(network, &frame, (uint64_t)_i);
    differentiate(network, &answers, batch, ANSWERS, DECAY, gradient);
    for (size_t i = layout_for(INPUTS).first; i < pa_network_size(INPUTS); i++) {
        const double weight = network[i];
        network[i] = weight + 1e-6;
        const double above = loss_of(network, &answers);
        network[i] = weight - 1e-6;
        const double below = loss_of(network, &answers);
        network[i] = weight;
        ck_assert_double_eq_tol(gradient[i], (above - below) / 2e-6, 1e-8);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_gradient_matches_central_differences, 0, 3);
}
