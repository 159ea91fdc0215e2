#include "preference/frame.h"

#include "base/error.h"
#include "base/text.h"
#include "evaluation/for_preference.h"

pautoml_status pa_frame_set_task(struct pa_frame *frame, const pautoml_task *task,
                                 pautoml_error *error)
{
    const size_t classes = pautoml_task_class_count(task);
    for (size_t label = 0; label < classes; label++) {
        if (pa_names_intern(&frame->classes, pautoml_task_class_name(task, label)) != label) {
            return PA_OUT_OF_MEMORY(error);
        }
    }
    frame->positive = classes == 2 ? pautoml_task_positive_class(task) : 0;
    frame->shares = pa_duplicate(pa_task_class_shares(task), classes, sizeof(double));
    PA_ALLOCATED(frame->shares);
    frame->target = strdup(pautoml_task_target_name(task));
    PA_ALLOCATED(frame->target);
    return PAUTOML_OK;
}

pautoml_status pa_frame_copy(struct pa_frame *copy, const struct pa_frame *frame,
                             pautoml_error *error)
{
    *copy = (struct pa_frame){
        .axes = pa_duplicate(frame->axes, frame->metrics.count, sizeof *frame->axes),
        .standard_count = frame->standard_count,
        .shares = pa_duplicate(frame->shares, frame->classes.count, sizeof *frame->shares),
        .positive = frame->positive,
        .target = frame->target != NULL ? strdup(frame->target) : NULL};
    const bool copied = copy->axes != NULL && copy->shares != NULL &&
                        (copy->target != NULL || frame->target == NULL) &&
                        pa_names_add_all(&copy->metrics, &frame->metrics) &&
                        pa_names_add_all(&copy->classes, &frame->classes);
    return copied ? PAUTOML_OK : PA_OUT_OF_MEMORY(error);
}

void pa_frame_clear(struct pa_frame *frame)
{
    pa_names_clear(&frame->metrics);
    pa_names_clear(&frame->classes);
    free(frame->axes);
    free(frame->shares);
    free(frame->target);
    *frame = (struct pa_frame){0};
}

size_t pa_standard_count(size_t classes)
{
    if (classes == 0) {
        return PA_REGRESSION_METRICS;
    }
    return classes == 2 ? PA_SPECIFICITY + 1
                        : PA_FIRST_CLASS_METRIC + classes * PA_CLASS_METRICS + 2;
}

static void add_standard_name(struct pa_text *text, const struct pa_names *classes, size_t metric)
{
    static const char *const of_values[] = {"rmse",     "mae",       "over",      "under",
                                            "over_rms", "under_rms", "max_error", "under_share"};
    static const char *const overall[] = {"accuracy", "balanced_accuracy", "f1", "mcc"};
    static const char *const of_class[] = {"recall", "precision", "missed", "false_alarms",
                                           "flagged"};
    if (classes->count == 0 || metric < PA_FIRST_CLASS_METRIC) {
        pa_text_add(text, "%s", (classes->count == 0 ? of_values : overall)[metric]);
        return;
    }
    const size_t label = (metric - PA_FIRST_CLASS_METRIC) / PA_CLASS_METRICS;
    const char *name = of_class[(metric - PA_FIRST_CLASS_METRIC) % PA_CLASS_METRICS];
    if (classes->count > 2 && label < classes->count) {
        pa_text_add(text, "%s:%s", name, classes->items[label]);
    } else {
        pa_text_add(text, "%s", metric == PA_SPECIFICITY ? "specificity" : name);
    }
}

pautoml_status pa_frame_name_standard(const struct pa_frame *frame, struct pa_names *names,
                                      size_t *positions, pautoml_error *error)
{
    for (size_t metric = 0; metric < pa_standard_count(frame->classes.count); metric++) {
        struct pa_text text = {0};
        add_standard_name(&text, &frame->classes, metric);
        char *name = pa_text_take(&text);
        positions[metric] = name != NULL ? pa_names_intern(names, name) : SIZE_MAX;
        free(name);
        if (positions[metric] == SIZE_MAX) {
            return PA_OUT_OF_MEMORY(error);
        }
    }
    return PAUTOML_OK;
}

static const char *kind_of_task(size_t classes)
{
    return classes > 0 ? "classification" : "regression";
}

pautoml_status pa_frame_check_kind(const struct pa_frame *frame, const pautoml_task *task,
                                   pautoml_error *error)
{
    const size_t classes = pautoml_task_class_count(task);
    if (frame->target != NULL && (classes == 0) != (frame->classes.count == 0)) {
        return PA_FAIL(error, PAUTOML_ERR_MISMATCH,
                       "the preference is for %s of \"%s\", and this task is %s; answer questions "
                       "about this task instead",
                       kind_of_task(frame->classes.count), frame->target, kind_of_task(classes));
    }
    return PAUTOML_OK;
}

pautoml_status pa_frame_check_classes(const struct pa_frame *frame, const pautoml_task *task,
                                      pautoml_error *error)
{
    if (frame->target == NULL || task == NULL) {
        return PAUTOML_OK;
    }
    PA_TRY(pa_frame_check_kind(frame, task, error));
    const size_t classes = pautoml_task_class_count(task);
    for (size_t label = 0; label < classes; label++) {
        const char *name = pautoml_task_class_name(task, label);
        if (pa_names_find(&frame->classes, name) == SIZE_MAX) {
            return PA_FAIL(
                error, PAUTOML_ERR_MISMATCH,
                "the preference is for other classes, such as \"%s\", and knows no class "
                "\"%s\"; answer questions about these classes instead",
                frame->classes.items[frame->positive], name);
        }
    }
    for (size_t known = 0; classes < frame->classes.count; known++) {
        size_t label = 0;
        while (label < classes &&
               strcmp(pautoml_task_class_name(task, label), frame->classes.items[known]) != 0) {
            label++;
        }
        if (label == classes) {
            return PA_FAIL(error, PAUTOML_ERR_MISMATCH,
                           "the preference has a class \"%s\" that this task lacks; answer "
                           "questions about these classes instead",
                           frame->classes.items[known]);
        }
    }
    const char *positive = pautoml_task_class_name(task, pautoml_task_positive_class(task));
    if (classes == 2 && strcmp(positive, frame->classes.items[frame->positive]) != 0) {
        return PA_FAIL(error, PAUTOML_ERR_MISMATCH,
                       "the preference's positive class is \"%s\", and this task's is \"%s\"; make "
                       "the first the positive class",
                       frame->classes.items[frame->positive], positive);
    }
    return PAUTOML_OK;
}

pautoml_status pa_frame_check_direction(const struct pa_frame *frame, size_t metric,
                                        pautoml_direction direction, pautoml_error *error)
{
    if (frame->axes[metric].direction != direction) {
        return PA_FAIL(error, PAUTOML_ERR_MISMATCH,
                       "the preference's metric \"%s\" has the direction %d, and this one has %d; "
                       "give it the same direction",
                       frame->metrics.items[metric], frame->axes[metric].direction, direction);
    }
    return PAUTOML_OK;
}

static void write_names(pautoml_writer *writer, const struct pa_names *names)
{
    pautoml_write_u64(writer, names->count);
    for (size_t i = 0; i < names->count; i++) {
        pautoml_write_text(writer, names->items[i]);
    }
}

void pa_frame_write(pautoml_writer *writer, const struct pa_frame *frame)
{
    write_names(writer, &frame->metrics);
    write_names(writer, &frame->classes);
    pautoml_write_u64(writer, frame->standard_count);
    pautoml_write_u64(writer, frame->positive);
    pautoml_write_u64(writer, frame->target != NULL);
    pautoml_write_text(writer, frame->target);
    pautoml_write_array(writer, frame->shares, frame->classes.count, sizeof(double));
    for (size_t metric = 0; metric < frame->metrics.count; metric++) {
        const struct pa_axis *axis = &frame->axes[metric];
        const double numbers[] = {axis->direction, axis->low, axis->high, axis->mean,
                                  axis->deviation};
        pautoml_write_array(writer, numbers, PA_COUNT_OF(numbers), sizeof(double));
    }
}

/* Each name is followed, further on, by at least one number. */
static pautoml_status read_names(pautoml_reader *reader, struct pa_names *names,
                                 pautoml_error *error)
{
    const size_t count = pautoml_read_count(reader, 1 + sizeof(double));
    for (size_t i = 0; i < count; i++) {
        const size_t index = pa_names_intern(names, pautoml_read_text(reader));
        if (index == SIZE_MAX) {
            return PA_OUT_OF_MEMORY(error);
        }
        if (!pautoml_read_check(reader, index == i)) {
            break;
        }
    }
    return pautoml_reader_status(reader, error);
}

static void read_axis(pautoml_reader *reader, struct pa_axis *axis)
{
    const double direction = pautoml_read_f64(reader);
    axis->direction = (direction > 0) - (direction < 0);
    axis->low = pautoml_read_f64(reader);
    axis->high = pautoml_read_f64(reader);
    axis->mean = pautoml_read_f64(reader);
    axis->deviation = pautoml_read_f64(reader);
    pautoml_read_check(reader, isfinite(axis->low) && isfinite(axis->high) &&
                                   axis->low <= axis->high && isfinite(axis->mean) &&
                                   isfinite(axis->deviation) && axis->deviation >= 0);
}

static bool is_consistent(const struct pa_frame *frame, bool has_task)
{
    const size_t classes = frame->classes.count;
    const bool layout = frame->standard_count == 0 ||
                        (has_task && frame->standard_count == pa_standard_count(classes));
    return layout && classes != 1 && (has_task || classes == 0) &&
           frame->positive <= (classes == 2) && frame->metrics.count > 0 &&
           frame->standard_count <= frame->metrics.count &&
           pa_free_count(frame) <= PA_MAX_FREE_METRICS;
}

pautoml_status pa_frame_read(pautoml_reader *reader, struct pa_frame *frame, pautoml_error *error)
{
    PA_TRY(read_names(reader, &frame->metrics, error));
    PA_TRY(read_names(reader, &frame->classes, error));
    frame->standard_count = pautoml_read_u64(reader);
    frame->positive = pautoml_read_u64(reader);
    const bool has_task = pautoml_read_u64(reader) != 0;
    const char *target = pautoml_read_text(reader);
    frame->shares = pautoml_read_array(reader, frame->classes.count, sizeof(double));
    pautoml_read_check(reader, is_consistent(frame, has_task));
    PA_TRY(pautoml_reader_status(reader, error));
    if (has_task) {
        frame->target = strdup(target);
        PA_ALLOCATED(frame->target);
    }
    for (size_t label = 0; label < frame->classes.count; label++) {
        pautoml_read_check(reader, frame->shares[label] >= 0 && frame->shares[label] <= 1);
    }
    frame->axes = PA_NEW(struct pa_axis, frame->metrics.count);
    PA_ALLOCATED(frame->axes);
    for (size_t metric = 0; metric < frame->metrics.count; metric++) {
        read_axis(reader, &frame->axes[metric]);
    }
    return pautoml_reader_status(reader, error);
}
