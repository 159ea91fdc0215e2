/* One trained model with its preprocessing. Its address is the token that the search holds. */
#ifndef PA_MEMBER_H
#define PA_MEMBER_H

#include "learners/pipeline.h"

/* Immutable once its job has ended. */
struct pa_member {
    atomic_size_t references;
    struct pa_stage *stage; /* NULL, as are the next two, for a constant prediction. */
    const struct pa_learner *learner;
    void *model;
    struct pa_restoration restoration;
    float *validated; /* The learner's validation predictions, until the search has taken them. */
};

/* With no `model` yet. Release `*out` even after a failure, as with `pa_member_read`. */
pautoml_status pa_member_create(struct pa_member **out, const struct pa_learner *learner,
                                const struct pa_prepared *prepared, pautoml_error *error);
struct pa_member *pa_member_retain(struct pa_member *member);
void pa_member_release(struct pa_member *member);

/* From the learner's [rows][learned outputs] to the task's [rows][outputs]. */
void pa_member_restore(const struct pa_member *member, const float *learned, size_t rows,
                       double *predictions);

/* `values` are what its stage gave. `learned` is room for [rows][outputs]. */
pautoml_status pa_member_predict(const struct pa_member *member, const float *values, size_t rows,
                                 float *learned, double *predictions, pautoml_error *error);

size_t pa_member_bytes(const struct pa_member *member);

/* Which stage it has is for the caller to store. */
void pa_member_write(const struct pa_member *member, pautoml_writer *writer);
pautoml_status pa_member_read(struct pa_member **out, pautoml_reader *reader,
                              struct pa_stage *stage, size_t outputs, pautoml_error *error);

static inline struct pa_member *pa_member_of_token(uint64_t token)
{
    return (struct pa_member *)(uintptr_t)token;
}

#endif
