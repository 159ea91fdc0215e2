/* The smallest few of many distances. */
#ifndef PA_NEAREST_H
#define PA_NEAREST_H

#include <stddef.h>
#include <stdint.h>

#define PA_MAX_NEIGHBOURS 64

struct pa_neighbour {
    float distance; /* Squared. */
    uint32_t row;
};

/* Fills `count` in rising order; ties keep the earlier row. `distances` has `pa_padded(rows)`
 * entries, and its padding is overwritten. */
void pa_find_nearest(struct pa_neighbour *nearest, size_t count, float *distances, size_t rows);

#endif
