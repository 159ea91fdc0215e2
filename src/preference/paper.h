/* The mode that follows Kulbach, Philipp and Thoma's "Personalized Automated Machine Learning". */
#ifndef PA_PAPER_H
#define PA_PAPER_H

#include <pautoml/segments.h>

/* The paper's nine, or for regression those of them that apply and the mean absolute error. */
const char *const *pa_paper_metrics(const pautoml_task *task, size_t *count);

pautoml_status pa_check_mode(pautoml_preference_mode mode, pautoml_error *error);

#endif
