/* What the relaxed solver and the discrete choices share. */
#ifndef PA_DESIGN_H
#define PA_DESIGN_H

#include <pautoml/design.h>

/* The arguments of <pautoml/design.h>. */
struct pa_design {
    const double *features;
    size_t count;
    size_t rank;
    const double *costs;
    double budget;
};

pautoml_status pa_design_check(const struct pa_design *design, pautoml_error *error);

static inline double pa_design_cost(const struct pa_design *design, size_t candidate)
{
    return design->costs != NULL ? design->costs[candidate] : 1;
}

#endif
