/* Work that jobs share: built once, used from any thread, and dropped when memory is short. */
#ifndef PA_CACHE_H
#define PA_CACHE_H

#include "learners/learner.h"

struct pa_cache;
struct pa_cache_entry;

/* One job's use of the cache. What it gets stays until `pa_shared_release`. */
struct pa_shared {
    struct pa_cache *cache;
    uint64_t features_key; /* Names the features that the job's learner is given. */
    struct pa_cache_entry **held;
    size_t held_count;
    size_t held_capacity;
    double saved_seconds; /* Processor time that other jobs spent on what this one got. */
};

struct pa_cache_request {
    uint64_t key;
    /* May ask the cache for other items. `*item` is freed if it fails. */
    pautoml_status (*build)(void **item, size_t *bytes, const void *context, pautoml_error *error);
    void (*free)(void *item);
    const void *context;
};

/* Items in use are kept even beyond `byte_limit`. NULL when out of memory. */
struct pa_cache *pa_cache_create(size_t byte_limit);
void pa_cache_free(struct pa_cache *cache);

pautoml_status pa_cache_get(const void **item, struct pa_shared *shared,
                            const struct pa_cache_request *request, pautoml_error *error);
void pa_shared_release(struct pa_shared *shared);

#endif
