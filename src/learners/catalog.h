/* The default learners as one space. */
#ifndef PA_CATALOG_H
#define PA_CATALOG_H

#include "learners/learner.h"

/* NULL for an unknown name, or a NULL one. */
const struct pa_learner *pa_find_learner(const char *name);

/* Each starting point is named by its text as its family lists it. Free `*out` even after a
 * failure. */
pautoml_status pa_catalog_space(pautoml_space **out, bool classify, pautoml_error *error);

#endif
