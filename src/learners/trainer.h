/* The search's callbacks for the default learners. */
#ifndef PA_TRAINER_H
#define PA_TRAINER_H

#include "learners/member.h"

struct pa_trainer {
    struct pa_dataset dataset;
    struct pa_cache *cache;
    bool uses_processor_time;
};

/* `trainer` must outlive the search. */
pautoml_status pa_trainer_attach(struct pa_trainer *trainer, pautoml_search *search,
                                 pautoml_error *error);

/* Both callbacks in one step, for a job with no search at hand. */
pautoml_status pa_trainer_perform(struct pa_member **out, struct pa_trainer *trainer,
                                  pautoml_job *job, double *predictions, pautoml_error *error);

#endif
