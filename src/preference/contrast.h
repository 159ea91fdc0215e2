/* How plainly two segments differ. */
#ifndef PA_CONTRAST_H
#define PA_CONTRAST_H

#include "preference/snapshot.h"

/*
 * The difference in one aspect, in units of the least that a person can tell and that sampling
 * noise does not explain. Positive if `left` has the better value, or the higher where neither is.
 */
double pa_aspect_contrast(const pautoml_segments *segments, const struct pa_aspect *aspect,
                          size_t left, size_t right);

/* For each side, the largest contrast that may speak for it. 0 if it is better in no way. */
struct pa_contrast {
    double left;
    double right;
};

struct pa_contrast pa_contrast_of(const pautoml_segments *segments, size_t left, size_t right);

#endif
