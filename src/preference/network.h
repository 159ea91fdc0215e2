/* The paper's RankNet: two hidden layers of rectifiers, shared by both sides of a pair. */
#ifndef PA_NETWORK_H
#define PA_NETWORK_H

#include "preference/answers.h"
#include "preference/frame.h"

/* A network is one array: each input's centre and scale, then the weights and biases. */
size_t pa_network_size(size_t inputs);
void pa_network_start(double *network, const struct pa_frame *frame, uint64_t seed);
double pa_network_score(const double *network, size_t inputs, const double *values);

/* Minimises the mean cross-entropy of P(a over b) = sigmoid(s(a) - s(b)), plus `decay / 2` times
 * the squared weights, by Adam. A `brief` run only adjusts a network that is already trained. */
pautoml_status pa_network_train(double *network, const struct pa_answers *answers, double decay,
                                bool brief, uint64_t seed, pautoml_error *error);

#endif
