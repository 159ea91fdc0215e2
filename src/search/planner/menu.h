/* The configurations known in advance: starting points, a matrix's columns, and first tries. */
#ifndef PA_MENU_H
#define PA_MENU_H

#include "search/planner/history.h"

struct pa_entry {
    pautoml_config *config;
    const char *name; /* NULL for the first try of an algorithm that nothing else uses. */
    size_t column;    /* PAUTOML_NOT_FOUND unless the matrix has measured it. */
    size_t family;
    bool started;
};

/* Starting points come first and first tries last. */
struct pa_menu {
    struct pa_names texts;
    struct pa_entry *entries;
    double *points; /* One for each entry. */
    size_t count;
    size_t column_count; /* Entries that have a column. */
};

/* `menu` is zeroed, and is to be cleared even after a failure. `matrix` may be NULL. */
pautoml_status pa_menu_init(struct pa_menu *menu, const struct pa_history *history,
                            const pautoml_matrix *matrix, pautoml_error *error);
void pa_menu_clear(struct pa_menu *menu);

/* NULL if `config` is not on the menu. */
struct pa_entry *pa_menu_find(const struct pa_menu *menu, const pautoml_config *config);

#endif
