#ifndef PA_AUTOML_H
#define PA_AUTOML_H

#include "learners/trainer.h"

#include <pautoml/learners.h>

struct pautoml_automl {
    const pautoml_table *table;
    struct pa_trainer trainer;
    pautoml_search *search;
};

#endif
