#include "cli/show/views.h"

#include "base/memory.h"
#include "base/numeric.h"

enum {
    MOST_FAMILIAR_METRICS = 8,
    RESIDUAL_BINS = 24,
    MOST_CURVE_POINTS = 200,
    ROWS_SHOWN = 6,
    COLUMNS_SHOWN = 30,
    /* A large file keeps the text of only some rows, so that many may have to be looked at. */
    ROWS_LOOKED_AT = 2000
};

struct metric_names familiar_metrics(size_t classes)
{
    static const char *const regression[] = {"rmse", "mae", "r2"};
    static const char *const binary[] = {"accuracy", "balanced_accuracy", "precision", "recall",
                                         "f1",       "specificity",       "mcc"};
    static const char *const multiclass[] = {"accuracy", "balanced_accuracy", "f1", "mcc"};
    if (classes == 0) {
        return (struct metric_names){regression, PA_COUNT_OF(regression)};
    }
    return classes == 2 ? (struct metric_names){binary, PA_COUNT_OF(binary)}
                        : (struct metric_names){multiclass, PA_COUNT_OF(multiclass)};
}

static size_t class_count(const pautoml_segments *segments)
{
    return pautoml_task_class_count(pautoml_segments_task(segments));
}

/* One number a validation row, to be freed. */
static double *segment_predictions(const pautoml_segments *segments, size_t segment)
{
    size_t count = 0;
    pautoml_segments_rows(segments, &count);
    double *predictions = PA_NEW(double, count);
    if (pautoml_segments_predictions(segments, segment, predictions, count, NULL) != PAUTOML_OK) {
        free(predictions);
        return NULL;
    }
    return predictions;
}

/* Each decided class as probabilities of 0 and 1, to be freed. Takes over `decisions`. */
static double *as_certainties(double *decisions, size_t count, size_t classes)
{
    double *probabilities = decisions != NULL ? PA_NEW(double, count *classes) : NULL;
    for (size_t i = 0; probabilities != NULL && i < count; i++) {
        probabilities[i * classes + (size_t)decisions[i]] = 1;
    }
    free(decisions);
    return probabilities;
}

static bool compute_familiar(const pautoml_segments *segments, size_t segment, double *values)
{
    const size_t classes = class_count(segments);
    const struct metric_names names = familiar_metrics(classes);
    size_t count = 0;
    const uint32_t *rows = pautoml_segments_rows(segments, &count);
    double *predictions = segment_predictions(segments, segment);
    if (classes > 0) {
        predictions = as_certainties(predictions, count, classes);
    }
    const pautoml_status status =
        pautoml_metrics_compute(pautoml_segments_task(segments), names.items, names.count, rows,
                                count, predictions, NULL, values, NULL);
    free(predictions);
    return status == PAUTOML_OK;
}

static json_t *metrics_view(const pautoml_segments *segments, size_t segment)
{
    const struct metric_names names = familiar_metrics(class_count(segments));
    double familiar[MOST_FAMILIAR_METRICS];
    if (!compute_familiar(segments, segment, familiar)) {
        return NULL;
    }
    json_t *metrics = json_object();
    for (size_t m = 0; m < names.count; m++) {
        metrics = with_field(metrics, names.items[m], number_json(familiar[m]));
    }
    const double *values = pautoml_segments_values(segments, segment);
    for (size_t m = 0; m < pautoml_segments_metric_count(segments); m++) {
        metrics =
            with_field(metrics, pautoml_segments_metric_name(segments, m), number_json(values[m]));
    }
    return metrics;
}

static json_t *confusion_view(const pautoml_segments *segments, size_t segment)
{
    const size_t classes = class_count(segments);
    double *counts = PA_NEW(double, classes *classes);
    const pautoml_status status =
        pautoml_segments_confusion(segments, segment, counts, classes * classes, NULL);
    json_t *view = status == PAUTOML_OK ? confusion_json(counts, classes) : NULL;
    free(counts);
    return view;
}

static json_t *segment_view(const pautoml_segments *segments, size_t segment)
{
    json_t *view = json_object();
    if (class_count(segments) > 0) {
        view = with_field(view, "confusion", confusion_view(segments, segment));
    }
    return with_field(view, "metrics", metrics_view(segments, segment));
}

static json_t *side_view(const pautoml_segments *segments, size_t segment, const char *const *words,
                         size_t word_count)
{
    json_t *phrases = json_array();
    for (size_t i = 0; i < word_count; i++) {
        phrases = with_item(phrases, text_json(words[i]));
    }
    return with_field(segment_view(segments, segment), "words", phrases);
}

static json_t *description_view(const pautoml_segments *segments, size_t segment)
{
    pautoml_buffer *words = NULL;
    if (segment == PAUTOML_NO_SEGMENT) {
        return json_null();
    }
    const pautoml_status status = pautoml_segments_describe(&words, segments, segment, NULL);
    return status == PAUTOML_OK ? buffer_json(words) : NULL;
}

json_t *with_classes(json_t *view, const pautoml_task *task)
{
    json_t *labels = json_array();
    for (size_t label = 0; label < pautoml_task_class_count(task); label++) {
        labels = with_item(labels, text_json(pautoml_task_class_name(task, label)));
    }
    view = with_field(view, "labels", labels);
    if (pautoml_task_class_count(task) == 2) {
        const char *positive = pautoml_task_class_name(task, pautoml_task_positive_class(task));
        view = with_field(view, "positive", text_json(positive));
    }
    return view;
}

json_t *question_view(const pautoml_interview *interview, size_t asked_before, size_t questions)
{
    const pautoml_question *question = pautoml_interview_question(interview);
    const pautoml_segments *segments = pautoml_interview_segments(interview);
    const size_t words = question->difference_count;
    json_t *view =
        json_pack("{sI}", "question", (json_int_t)asked_before + (json_int_t)question->number);
    if (class_count(segments) > 0) {
        view = with_classes(view, pautoml_segments_task(segments));
    }
    view =
        with_field(view, "left", side_view(segments, question->left, question->left_words, words));
    view = with_field(view, "right",
                      side_view(segments, question->right, question->right_words, words));
    const size_t incumbent = pautoml_segments_incumbent(segments);
    if (incumbent != PAUTOML_NO_SEGMENT) {
        view = with_field(view, "incumbent",
                          with_field(segment_view(segments, incumbent), "description",
                                     description_view(segments, incumbent)));
    }
    view = with_field(view, "denominator", text_json(question->denominator));
    view = with_field(view, "questions", json_integer((json_int_t)questions));
    return with_field(view, "settled", json_boolean(pautoml_interview_is_settled(interview)));
}

static json_t *point_view(const pautoml_segments *segments, size_t segment, const size_t *axes)
{
    const double *values = pautoml_segments_values(segments, segment);
    return values != NULL ? numbers_json((double[]){values[axes[0]], values[axes[1]]}, 2)
                          : json_null();
}

json_t *curve_view(const pautoml_segments *segments, size_t segment)
{
    size_t axes[2];
    size_t on_curve[MOST_CURVE_POINTS];
    size_t count = 0;
    if (pautoml_segments_curve(segments, segment, axes, on_curve, MOST_CURVE_POINTS, &count,
                               NULL) != PAUTOML_OK ||
        count < 2) {
        return json_null();
    }
    json_t *points = json_array();
    for (size_t i = 0; i < count; i++) {
        points = with_item(points, point_view(segments, on_curve[i], axes));
    }
    return json_pack("{s[ss] so so so}", "axes", pautoml_segments_metric_name(segments, axes[0]),
                     pautoml_segments_metric_name(segments, axes[1]), "points", points, "choice",
                     point_view(segments, segment, axes), "incumbent",
                     point_view(segments, pautoml_segments_incumbent(segments), axes));
}

static json_t *residuals_view(const pautoml_segments *segments, const pautoml_question *question)
{
    double edges[RESIDUAL_BINS + 1];
    double left[RESIDUAL_BINS];
    double right[RESIDUAL_BINS];
    if (pautoml_segments_residuals(segments, question->left, edges, left, RESIDUAL_BINS, NULL) !=
            PAUTOML_OK ||
        pautoml_segments_residuals(segments, question->right, edges, right, RESIDUAL_BINS, NULL) !=
            PAUTOML_OK) {
        return json_null();
    }
    return json_pack("{so so so}", "edges", numbers_json(edges, RESIDUAL_BINS + 1), "left",
                     numbers_json(left, RESIDUAL_BINS), "right",
                     numbers_json(right, RESIDUAL_BINS));
}

/* The file's cells in `row`, or its header for SIZE_MAX, without the target. */
static json_t *cells_view(const struct training_data *data, size_t row)
{
    json_t *cells = json_array();
    for (size_t c = 0; c < pa_min_size(training_data_column_count(data), COLUMNS_SHOWN); c++) {
        const char *name = training_data_column_name(data, c);
        if (strcmp(name, data->target) != 0) {
            cells = with_item(cells,
                              text_json(row == SIZE_MAX ? name : training_data_cell(data, row, c)));
        }
    }
    return cells;
}

static json_t *outcome_view(const pautoml_task *task, double value)
{
    return pautoml_task_class_count(task) > 0
               ? text_json(pautoml_task_class_name(task, (size_t)value))
               : number_json(value);
}

static json_t *row_view(const pautoml_task *task, const struct training_data *data, size_t row,
                        double left, double right)
{
    const double truth = pautoml_task_class_count(task) > 0 ? pautoml_task_labels(task)[row]
                                                            : pautoml_task_targets(task)[row];
    return json_pack("{so so so so}", "truth", outcome_view(task, truth), "left",
                     outcome_view(task, left), "right", outcome_view(task, right), "cells",
                     cells_view(data, row));
}

/* Up to ROWS_SHOWN positions where the sides differ and the file's text was kept. */
static size_t find_rows_to_show(const pautoml_segments *segments, const pautoml_question *question,
                                const struct training_data *data, size_t *positions)
{
    size_t count = 0;
    const uint32_t *rows = pautoml_segments_rows(segments, &count);
    size_t kept = 0;
    for (size_t wanted = ROWS_SHOWN; kept < ROWS_SHOWN && wanted <= ROWS_LOOKED_AT; wanted *= 4) {
        if (pautoml_segments_differing_rows(segments, question->left, question->right, positions,
                                            wanted, &count, NULL) != PAUTOML_OK) {
            return 0;
        }
        kept = 0;
        for (size_t i = 0; i < count; i++) {
            positions[kept] = positions[i];
            kept += training_data_cell(data, rows[positions[i]], 0) != NULL;
        }
    }
    return pa_min_size(kept, ROWS_SHOWN);
}

static json_t *differing_rows_view(const pautoml_segments *segments,
                                   const pautoml_question *question,
                                   const struct training_data *data)
{
    size_t positions[ROWS_LOOKED_AT];
    size_t count = 0;
    const uint32_t *rows = pautoml_segments_rows(segments, &count);
    count = find_rows_to_show(segments, question, data, positions);
    double *left = segment_predictions(segments, question->left);
    double *right = segment_predictions(segments, question->right);
    json_t *view = left != NULL && right != NULL ? json_array() : NULL;
    for (size_t i = 0; view != NULL && i < count; i++) {
        const size_t at = positions[i];
        view = with_item(
            view, row_view(pautoml_segments_task(segments), data, rows[at], left[at], right[at]));
    }
    free(left);
    free(right);
    return view;
}

json_t *with_question_details(json_t *question, const pautoml_interview *interview,
                              const struct training_data *data)
{
    const pautoml_question *open = pautoml_interview_question(interview);
    const pautoml_segments *segments = pautoml_interview_segments(interview);
    const size_t choice = pautoml_interview_choice(interview);
    if (class_count(segments) == 0) {
        question = with_field(question, "residuals", residuals_view(segments, open));
    }
    question = with_field(question, "columns", cells_view(data, SIZE_MAX));
    question = with_field(question, "rows", differing_rows_view(segments, open, data));
    question = with_field(question, "curve", curve_view(segments, choice));
    question = with_field(question, "choice", description_view(segments, choice));
    return with_field(question, "learned",
                      preference_view(pautoml_interview_preference(interview)));
}
