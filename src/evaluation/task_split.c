/* What the host says about how a task is to be split. */
#include "base/error.h"
#include "evaluation/for_search.h"
#include "evaluation/task.h"

bool pa_fold_copy(struct pa_fold *copy, const struct pa_fold *fold)
{
    *copy = *fold;
    copy->training = pa_duplicate(fold->training, fold->training_count, sizeof(uint32_t));
    copy->validation = pa_duplicate(fold->validation, fold->validation_count, sizeof(uint32_t));
    return copy->training != NULL && copy->validation != NULL;
}

void pa_folds_release(struct pa_fold *folds, size_t count)
{
    for (size_t fold = 0; fold < count; fold++) {
        free(folds[fold].training);
        free(folds[fold].validation);
    }
    free(folds);
}

/* Numbers the groups in order of appearance. Returns how many there are, or 0 without memory. */
static size_t renumber_groups(const int64_t *groups, size_t rows, uint32_t *numbers)
{
    const size_t slot_count = 2 * rows;
    uint32_t *slots = PA_NEW(uint32_t, slot_count); /* A group's first row plus one. */
    size_t count = 0;
    for (size_t row = 0; slots != NULL && row < rows; row++) {
        size_t slot = pa_mix(0, (uint64_t)groups[row]) % slot_count;
        while (slots[slot] != 0 && groups[slots[slot] - 1] != groups[row]) {
            slot = (slot + 1) % slot_count;
        }
        if (slots[slot] == 0) {
            slots[slot] = (uint32_t)row + 1;
            numbers[row] = (uint32_t)count++;
        }
        numbers[row] = numbers[slots[slot] - 1];
    }
    free(slots);
    return count;
}

pautoml_status pautoml_task_set_groups(pautoml_task *task, const int64_t *groups, size_t rows,
                                       pautoml_error *error)
{
    PA_NOT_NULL(task);
    PA_NOT_NULL(groups);
    PA_TRY(pa_task_check_length(task, rows, "groups", error));
    uint32_t *numbers = PA_NEW(uint32_t, rows);
    const size_t count = numbers != NULL ? renumber_groups(groups, rows, numbers) : 0;
    if (count == 0) {
        free(numbers);
        return PA_OUT_OF_MEMORY(error);
    }
    free(task->groups);
    task->groups = numbers;
    task->group_count = count;
    return PAUTOML_OK;
}

pautoml_status pautoml_task_set_times(pautoml_task *task, const double *times, size_t rows,
                                      pautoml_error *error)
{
    PA_NOT_NULL(task);
    PA_NOT_NULL(times);
    PA_TRY(pa_task_check_length(task, rows, "times", error));
    for (size_t row = 0; row < rows; row++) {
        PA_REQUIRE(isfinite(times[row]), "row %zu has the time %g; times must be finite", row,
                   times[row]);
    }
    double *copy = pa_duplicate(times, rows, sizeof *times);
    PA_ALLOCATED(copy);
    free(task->times);
    task->times = copy;
    return PAUTOML_OK;
}

static void drop_own_folds(pautoml_task *task)
{
    pa_folds_release(task->own_folds, task->own_fold_count);
    task->own_folds = NULL;
    task->own_fold_count = 0;
}

pautoml_status pautoml_task_set_fold_count(pautoml_task *task, size_t folds, pautoml_error *error)
{
    PA_NOT_NULL(task);
    PA_REQUIRE(folds >= 2 && folds <= PA_MAX_FOLDS,
               "got %zu folds; ask for 2 to %d, or for a holdout", folds, PA_MAX_FOLDS);
    drop_own_folds(task);
    task->split = PA_SPLIT_FOLDS;
    task->fold_count = folds;
    return PAUTOML_OK;
}

pautoml_status pautoml_task_set_holdout(pautoml_task *task, double validation_share,
                                        pautoml_error *error)
{
    return pautoml_task_set_holdouts(task, 1, validation_share, error);
}

pautoml_status pautoml_task_set_holdouts(pautoml_task *task, size_t count, double share,
                                         pautoml_error *error)
{
    PA_NOT_NULL(task);
    PA_REQUIRE(count >= 1 && count <= PA_MAX_FOLDS, "got %zu holdouts; ask for 1 to %d", count,
               PA_MAX_FOLDS);
    PA_REQUIRE(share > 0 && share * (double)count < 1,
               "a holdout's share is %g, and must be between 0 and %g", share, 1 / (double)count);
    drop_own_folds(task);
    task->split = PA_SPLIT_HOLDOUT;
    task->fold_count = count;
    task->holdout_share = share;
    return PAUTOML_OK;
}

enum role {
    TRAINS = 1,
    VALIDATES = 2,
    VALIDATED_BEFORE = 4
};

static pautoml_status mark_roles(unsigned char *roles, const pautoml_task *task,
                                 const uint32_t *training, size_t training_count,
                                 const uint32_t *validation, size_t validation_count,
                                 pautoml_error *error)
{
    for (size_t fold = 0; fold < task->own_fold_count; fold++) {
        for (size_t i = 0; i < task->own_folds[fold].validation_count; i++) {
            roles[task->own_folds[fold].validation[i]] = VALIDATED_BEFORE;
        }
    }
    for (size_t i = 0; i < validation_count; i++) {
        PA_REQUIRE(roles[validation[i]] == 0, "row %u is validated twice; give it to one fold",
                   validation[i]);
        roles[validation[i]] = VALIDATES;
    }
    for (size_t i = 0; i < training_count; i++) {
        PA_REQUIRE(roles[training[i]] != VALIDATES,
                   "row %u is on both sides of a fold; take it out of one", training[i]);
        PA_REQUIRE(roles[training[i]] != TRAINS,
                   "row %u is in a fold's training rows twice; give it a weight instead",
                   training[i]);
        roles[training[i]] = TRAINS;
    }
    return PAUTOML_OK;
}

static uint32_t *rows_in_role(const unsigned char *roles, size_t rows, enum role role, size_t count)
{
    uint32_t *chosen = PA_NEW(uint32_t, count);
    for (size_t row = 0, next = 0; chosen != NULL && row < rows; row++) {
        if (roles[row] == role) {
            chosen[next++] = (uint32_t)row;
        }
    }
    return chosen;
}

static pautoml_status append_fold(pautoml_task *task, const unsigned char *roles,
                                  size_t training_count, size_t validation_count,
                                  pautoml_error *error)
{
    size_t capacity = task->own_fold_count;
    const struct pa_fold fold = {
        rows_in_role(roles, task->rows, TRAINS, training_count), training_count,
        rows_in_role(roles, task->rows, VALIDATES, validation_count), validation_count};
    if (fold.training == NULL || fold.validation == NULL ||
        !PA_RESERVE(task->own_folds, capacity, task->own_fold_count + 1)) {
        free(fold.training);
        free(fold.validation);
        return PA_OUT_OF_MEMORY(error);
    }
    task->own_folds[task->own_fold_count++] = fold;
    task->split = PA_SPLIT_OWN;
    return PAUTOML_OK;
}

pautoml_status pautoml_task_add_fold(pautoml_task *task, const uint32_t *training,
                                     size_t training_count, const uint32_t *validation,
                                     size_t validation_count, pautoml_error *error)
{
    PA_NOT_NULL(task);
    PA_NOT_NULL(training);
    PA_NOT_NULL(validation);
    PA_REQUIRE(task->own_fold_count < PA_MAX_FOLDS, "a task takes at most %d folds", PA_MAX_FOLDS);
    PA_TRY(pa_task_check_rows(task, training, training_count, error));
    PA_TRY(pa_task_check_rows(task, validation, validation_count, error));
    unsigned char *roles = PA_NEW(unsigned char, task->rows);
    PA_ALLOCATED(roles);
    pautoml_status status =
        mark_roles(roles, task, training, training_count, validation, validation_count, error);
    if (status == PAUTOML_OK) {
        status = append_fold(task, roles, training_count, validation_count, error);
    }
    free(roles);
    return status;
}

bool pa_task_splits_by_time(const pautoml_task *task)
{
    return task->times != NULL && task->split != PA_SPLIT_OWN;
}
