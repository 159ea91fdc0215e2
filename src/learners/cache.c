#include "learners/cache.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/random.h"

#include <pthread.h>

/* Keeps the list short enough to walk, however small the items are. */
#define MAX_ENTRIES 512

struct pa_cache_entry {
    struct pa_cache_entry *next;
    uint64_t key;
    void *item; /* NULL until it is built. */
    void (*free)(void *item);
    size_t bytes;
    double seconds; /* To build it from nothing. */
    size_t users;
    bool building;
};

struct pa_cache {
    pthread_mutex_t lock;
    pthread_cond_t built;
    struct pa_cache_entry *entries; /* Most recently used first. */
    size_t entry_count;
    size_t bytes;
    size_t byte_limit;
};

struct pa_cache *pa_cache_create(size_t byte_limit)
{
    struct pa_cache *cache = PA_NEW(struct pa_cache, 1);
    if (cache == NULL || pthread_mutex_init(&cache->lock, NULL) != 0) {
        free(cache);
        return NULL;
    }
    if (pthread_cond_init(&cache->built, NULL) != 0) {
        pthread_mutex_destroy(&cache->lock);
        free(cache);
        return NULL;
    }
    cache->byte_limit = byte_limit;
    return cache;
}

static void drop(struct pa_cache *cache, struct pa_cache_entry **link)
{
    struct pa_cache_entry *entry = *link;
    *link = entry->next;
    cache->bytes -= entry->bytes;
    cache->entry_count--;
    if (entry->item != NULL) {
        entry->free(entry->item);
    }
    free(entry);
}

void pa_cache_free(struct pa_cache *cache)
{
    if (cache == NULL) {
        return;
    }
    while (cache->entries != NULL) {
        drop(cache, &cache->entries);
    }
    pthread_cond_destroy(&cache->built);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static void evict(struct pa_cache *cache)
{
    while (cache->bytes > cache->byte_limit || cache->entry_count > MAX_ENTRIES) {
        struct pa_cache_entry **oldest = NULL;
        for (struct pa_cache_entry **link = &cache->entries; *link != NULL; link = &(*link)->next) {
            oldest = (*link)->users == 0 ? link : oldest;
        }
        if (oldest == NULL) {
            return;
        }
        drop(cache, oldest);
    }
}

/* Finds or adds the entry, moves it to the front and counts one more user. */
static struct pa_cache_entry *hold(struct pa_cache *cache, const struct pa_cache_request *request)
{
    struct pa_cache_entry **link = &cache->entries;
    while (*link != NULL && (*link)->key != request->key) {
        link = &(*link)->next;
    }
    struct pa_cache_entry *entry = *link;
    if (entry != NULL) {
        *link = entry->next;
    } else {
        entry = PA_NEW(struct pa_cache_entry, 1);
        if (entry == NULL) {
            return NULL;
        }
        entry->key = request->key;
        entry->free = request->free;
        cache->entry_count++;
    }
    entry->next = cache->entries;
    cache->entries = entry;
    entry->users++;
    return entry;
}

/* Called and left with the lock held, but builds without it. */
static pautoml_status build(struct pa_shared *shared, struct pa_cache_entry *entry,
                            const struct pa_cache_request *request, pautoml_error *error)
{
    struct pa_cache *cache = shared->cache;
    const double started = pautoml_thread_clock() + shared->saved_seconds;
    entry->building = true;
    pthread_mutex_unlock(&cache->lock);
    void *item = NULL;
    size_t bytes = 0;
    const pautoml_status status = request->build(&item, &bytes, request->context, error);
    if (status != PAUTOML_OK && item != NULL) {
        request->free(item);
    }
    pthread_mutex_lock(&cache->lock);
    entry->building = false;
    if (status == PAUTOML_OK) {
        entry->item = item;
        entry->bytes = bytes;
        entry->seconds = pautoml_thread_clock() + shared->saved_seconds - started;
        cache->bytes += bytes;
        evict(cache);
    }
    pthread_cond_broadcast(&cache->built);
    return status;
}

pautoml_status pa_cache_get(const void **item, struct pa_shared *shared,
                            const struct pa_cache_request *request, pautoml_error *error)
{
    struct pa_cache *cache = shared->cache;
    if (!PA_RESERVE(shared->held, shared->held_capacity, shared->held_count + 1)) {
        return PA_OUT_OF_MEMORY(error);
    }
    pthread_mutex_lock(&cache->lock);
    struct pa_cache_entry *entry = hold(cache, request);
    if (entry == NULL) {
        pthread_mutex_unlock(&cache->lock);
        return PA_OUT_OF_MEMORY(error);
    }
    shared->held[shared->held_count++] = entry;
    while (entry->building) {
        pthread_cond_wait(&cache->built, &cache->lock);
    }
    shared->saved_seconds += entry->seconds;
    const pautoml_status status =
        entry->item == NULL ? build(shared, entry, request, error) : PAUTOML_OK;
    *item = entry->item;
    pthread_mutex_unlock(&cache->lock);
    return status;
}

void pa_shared_release(struct pa_shared *shared)
{
    pthread_mutex_lock(&shared->cache->lock);
    for (size_t i = 0; i < shared->held_count; i++) {
        shared->held[i]->users--;
    }
    evict(shared->cache);
    pthread_mutex_unlock(&shared->cache->lock);
    free(shared->held);
    *shared = (struct pa_shared){.cache = shared->cache};
}

struct learners_work {
    const struct pa_fit *fit;
    const struct pa_shared_kind *kind;
    uint64_t variant;
};

static pautoml_status build_for_learner(void **item, size_t *bytes, const void *context,
                                        pautoml_error *error)
{
    const struct learners_work *work = context;
    const pautoml_status status = work->kind->build(item, bytes, work->fit, work->variant, error);
    if (status != PAUTOML_OK) {
        *item = NULL;
    }
    return status;
}

pautoml_status pa_shared_get(const void **item, const struct pa_fit *fit,
                             const struct pa_shared_kind *kind, uint64_t variant,
                             pautoml_error *error)
{
    const struct learners_work work = {fit, kind, variant};
    const uint64_t key = pa_mix(pa_mix(fit->shared->features_key, (uintptr_t)kind), variant);
    const struct pa_cache_request request = {key, build_for_learner, kind->free, &work};
    return pa_cache_get(item, fit->shared, &request, error);
}
