#include "cli/show/tables.h"

#include "cli/show/terminal.h"

#include <math.h>
#include <string.h>

enum {
    WIDEST_LABEL = 22,
    WIDEST_KEY = 40,
    NUMBER_WIDTH = 9,
    VALUE_WIDTH = 8,
    LONGEST_MEANING = 33
};

static int label_width(const json_t *labels)
{
    int width = NUMBER_WIDTH;
    for (size_t i = 0; i < json_array_size(labels); i++) {
        width = (int)fmax(width, text_width(text_of(json_array_get(labels, i))));
    }
    return (int)fmin(width, WIDEST_LABEL);
}

int key_width(json_t *object)
{
    int width = 1;
    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at)) {
        width = (int)fmax(width, text_width(json_object_iter_key(at)));
    }
    return (int)fmin(width, WIDEST_KEY);
}

static double count_at(const json_t *confusion, size_t truth, size_t decided)
{
    return json_number_value(json_array_get(json_array_get(confusion, truth), decided));
}

static void print_whole_matrix(FILE *out, const json_t *labels, const json_t *confusion, int width)
{
    const size_t classes = json_array_size(labels);
    fprintf(out, "  %*s", width + 6, "predicted:");
    for (size_t decided = 0; decided < classes; decided++) {
        fputs("  ", out);
        print_cell(out, text_of(json_array_get(labels, decided)), width);
    }
    for (size_t truth = 0; truth < classes; truth++) {
        fputs("\n  truly ", out);
        print_cell(out, text_of(json_array_get(labels, truth)), -width);
        for (size_t decided = 0; decided < classes; decided++) {
            fprintf(out, "  %*s", width, count_text(count_at(confusion, truth, decided)).text);
        }
    }
    fputc('\n', out);
}

static void print_class_line(FILE *out, const json_t *labels, const json_t *confusion, size_t truth,
                             int width)
{
    double missed = 0;
    double most = 0;
    size_t mistaken_for = SIZE_MAX;
    for (size_t decided = 0; decided < json_array_size(labels); decided++) {
        const double count = decided != truth ? count_at(confusion, truth, decided) : 0;
        missed += count;
        if (count > most) {
            most = count;
            mistaken_for = decided;
        }
    }
    fputs("  ", out);
    print_cell(out, text_of(json_array_get(labels, truth)), -width);
    fprintf(out, "%*s%*s   ", NUMBER_WIDTH, count_text(count_at(confusion, truth, truth)).text,
            NUMBER_WIDTH, count_text(missed).text);
    print_text(out, text_of(json_array_get(labels, mistaken_for)));
    fputc('\n', out);
}

void print_confusion(FILE *out, const json_t *labels, const json_t *confusion)
{
    const size_t classes = json_array_size(labels);
    const int width = label_width(labels);
    if (classes == 2 || (classes + 1) * (size_t)(width + 2) + 6 <= (size_t)terminal_width(out)) {
        print_whole_matrix(out, labels, confusion, width);
        return;
    }
    fprintf(out, "  %-*s%*s%*s   most often taken for\n", width, "class", NUMBER_WIDTH, "found",
            NUMBER_WIDTH, "missed");
    for (size_t truth = 0; truth < classes; truth++) {
        print_class_line(out, labels, confusion, truth, width);
    }
}

static int interval_text(char *out, size_t size, const json_t *estimate)
{
    const double low = number_at(estimate, "low");
    const double high = number_at(estimate, "high");
    return low < high
               ? snprintf(out, size, "%s to %s", metric_text(low).text, metric_text(high).text)
               : snprintf(out, size, "%s", "");
}

static void print_estimates(FILE *out, json_t *estimates)
{
    const int width = key_width(estimates);
    int interval_width = (int)strlen("95% interval");
    bool has_incumbent = false;
    char interval[2 * sizeof(struct number_text) + 4];
    const char *metric = NULL;
    json_t *estimate = NULL;
    json_object_foreach(estimates, metric, estimate)
    {
        interval_width =
            (int)fmax(interval_width, interval_text(interval, sizeof interval, estimate));
        has_incumbent |= !isnan(number_at(estimate, "incumbent"));
    }
    terminal_style(out, STYLE_FAINT);
    fprintf(out, "  %*s %*s  %-*s%s\n", width, "", VALUE_WIDTH, "expected",
            has_incumbent ? interval_width : 0, "95% interval", has_incumbent ? "  incumbent" : "");
    terminal_style(out, STYLE_PLAIN);
    json_object_foreach(estimates, metric, estimate)
    {
        interval_text(interval, sizeof interval, estimate);
        fputs("  ", out);
        print_cell(out, metric, -width);
        int column = 2 + width;
        column += fprintf(out, " %*s  %-*s", VALUE_WIDTH,
                          metric_text(number_at(estimate, "value")).text, interval_width, interval);
        if (has_incumbent) {
            column += fprintf(out, "  %*s", NUMBER_WIDTH,
                              metric_text(number_at(estimate, "incumbent")).text);
        }
        const char *meaning = text_at(estimate, "meaning");
        if (*meaning != '\0' && terminal_width(out) - column >= 2 + LONGEST_MEANING) {
            terminal_style(out, STYLE_FAINT);
            fprintf(out, "  %s", meaning);
            terminal_style(out, STYLE_PLAIN);
        }
        fputc('\n', out);
    }
}

void print_solution(FILE *out, const json_t *solution)
{
    if (*text_at(solution, "learned") != '\0') {
        print_heading(out, "What it learned from your answers");
        print_paragraphs(out, text_at(solution, "learned"), 2);
    }
    print_heading(out, "What the model will do");
    print_paragraphs(out, text_at(solution, "errors"), 2);
    print_paragraphs(out, text_at(solution, "behaviour"), 2);
    print_paragraphs(out, text_at(solution, "limits"), 2);
    print_paragraphs(out, text_at(solution, "prevalence"), 2);
    const json_t *confusion = json_object_get(solution, "confusion");
    if (confusion != NULL) {
        fprintf(out, "\n  Of %s new rows, expect:\n", count_text(number_at(solution, "per")).text);
        print_confusion(out, json_object_get(solution, "labels"), confusion);
    }
    print_heading(out, "Expected on new rows");
    print_estimates(out, json_object_get(solution, "estimates"));
}
