/* Allocation that checks for overflow. Everything here is released with `free`. */
#ifndef PA_MEMORY_H
#define PA_MEMORY_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define PA_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed. NULL only on failure, even for no items. */
static inline void *pa_alloc(size_t count, size_t size)
{
    return calloc(count > 0 ? count : 1, size > 0 ? size : 1);
}

#define PA_NEW(type, count) ((type *)pa_alloc((count), sizeof(type)))

static inline void *pa_duplicate(const void *items, size_t count, size_t size)
{
    void *copy = pa_alloc(count, size);
    if (copy != NULL && count > 0) {
        memcpy(copy, items, count * size);
    }
    return copy;
}

/* Makes room for `count` items in the array at `*array_address`, which survives a failure. */
static inline bool pa_reserve(void *array_address, size_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity) {
        return true;
    }
    const size_t wanted = count > 2 * *capacity ? count : 2 * *capacity;
    void *items = NULL;
    memcpy(&items, array_address, sizeof items);
    items = wanted <= SIZE_MAX / size ? realloc(items, wanted * size) : NULL;
    if (items == NULL) {
        return false;
    }
    memcpy(array_address, &items, sizeof items);
    *capacity = wanted;
    return true;
}

#define PA_RESERVE(array, capacity, count)                                                         \
    pa_reserve(&(array), &(capacity), (count), sizeof(__typeof__(*(array))))

#endif
