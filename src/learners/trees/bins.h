/* A fold's training rows as codes, built once and shared by every tree learner. */
#ifndef PA_TREES_BINS_H
#define PA_TREES_BINS_H

#include "learners/trees/cuts.h"

struct pa_feature {
    bool categorical;
    bool has_missing;
    /* Where each code lies between 0 and 255: by rank among codes, by rank among rows and by value,
     * averaged. Coarser bins are cut evenly on this scale, so common values and tails keep theirs.
     */
    uint8_t positions[PA_CODE_COUNT];
};

/* Columns that never vary are left out, so there may be no features. */
struct pa_bins {
    struct pa_cuts cuts;
    struct pa_codes training;
    struct pa_feature *features;
};

pautoml_status pa_bins_get(const struct pa_bins **out, const struct pa_fit *fit,
                           pautoml_error *error);

static inline const uint8_t *pa_bins_column(const struct pa_bins *bins, size_t feature)
{
    return &bins->training.codes[feature * bins->training.stride];
}

#endif
