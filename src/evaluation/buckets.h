/* Counting sort, for rows by class, group, cohort or part. */
#ifndef PA_BUCKETS_H
#define PA_BUCKETS_H

#include <stdint.h>
#include <string.h>

/* Afterwards `order[starts[b]]` up to `order[starts[b + 1]]` are the indices whose key is b,
 * rising. `starts` holds `buckets + 1` numbers. */
static inline void pa_bucket(const uint32_t *keys, size_t count, size_t buckets, uint32_t *order,
                             uint32_t *starts)
{
    memset(starts, 0, (buckets + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        starts[keys[i]]++;
    }
    for (size_t b = 0; b < buckets; b++) {
        starts[b + 1] += starts[b];
    }
    for (size_t i = count; i-- > 0;) {
        order[--starts[keys[i]]] = (uint32_t)i;
    }
}

#endif
