#include "cli/ask/prompt.h"

#include "cli/show/tables.h"
#include "cli/show/terminal.h"
#include "cli/show/views.h"

#include <math.h>

enum {
    NARROWEST_SIDE = 30,
    GUTTER = 4
};

static const json_t *part_of(const json_t *question, const char *side, const char *part)
{
    return json_object_get(json_object_get(question, side), part);
}

static int widest_phrase(const json_t *words)
{
    int width = NARROWEST_SIDE;
    for (size_t i = 0; i < json_array_size(words); i++) {
        width = (int)fmax(width, text_width(text_of(json_array_get(words, i))));
    }
    return width;
}

static void print_side_by_side(FILE *out, const json_t *left, const json_t *right, int width)
{
    terminal_style(out, STYLE_BOLD);
    fprintf(out, "\n  %-*sRight\n", width, "Left");
    terminal_style(out, STYLE_PLAIN);
    for (size_t i = 0; i < json_array_size(left); i++) {
        fputs("  ", out);
        print_cell(out, text_of(json_array_get(left, i)), -width);
        print_text(out, text_of(json_array_get(right, i)));
        fputc('\n', out);
    }
}

static void print_side(FILE *out, const char *title, const json_t *words)
{
    print_heading(out, title);
    for (size_t i = 0; i < json_array_size(words); i++) {
        print_paragraphs(out, text_of(json_array_get(words, i)), 4);
    }
}

static void print_remarks(FILE *out, const json_t *question)
{
    const json_t *incumbent = part_of(question, "incumbent", "description");
    terminal_style(out, STYLE_FAINT);
    if (incumbent != NULL) {
        fputs("\n  Today's model:\n", out);
        print_paragraphs(out, text_of(incumbent), 2);
    }
    if (json_is_true(json_object_get(question, "settled"))) {
        fputc('\n', out);
        print_paragraphs(out, "More answers are unlikely to change the choice. You can finish.", 2);
    }
    terminal_style(out, STYLE_PLAIN);
}

void print_question(FILE *out, const json_t *question)
{
    const char *denominator = text_at(question, "denominator");
    terminal_style(out, STYLE_BOLD);
    fprintf(out, "\nQuestion %.0f of %.0f.", number_at(question, "question"),
            number_at(question, "questions"));
    terminal_style(out, STYLE_PLAIN);
    fprintf(out, " Which would you rather have%s%s?\n", *denominator != '\0' ? ", " : "",
            denominator);

    const json_t *left = part_of(question, "left", "words");
    const json_t *right = part_of(question, "right", "words");
    const int width = widest_phrase(left) + GUTTER;
    if (2 + width + widest_phrase(right) < terminal_width(out)) {
        print_side_by_side(out, left, right, width);
    } else {
        print_side(out, "  Left", left);
        print_side(out, "  Right", right);
    }
    print_remarks(out, question);
}

void print_question_details(FILE *out, const json_t *question)
{
    const json_t *labels = json_object_get(question, "labels");
    if (labels != NULL) {
        print_heading(out, "Left, on rows held out of training");
        print_confusion(out, labels, part_of(question, "left", "confusion"));
        print_heading(out, "Right, on the same rows");
        print_confusion(out, labels, part_of(question, "right", "confusion"));
    }
    const struct metric_names names = familiar_metrics(json_array_size(labels));
    fprintf(out, "\n  %-18s %10s %10s\n", "", "Left", "Right");
    for (size_t m = 0; m < names.count; m++) {
        const char *name = names.items[m];
        fprintf(out, "  %-18s %10s %10s\n", name,
                metric_text(number_at(part_of(question, "left", "metrics"), name)).text,
                metric_text(number_at(part_of(question, "right", "metrics"), name)).text);
    }
}

void print_prompt(FILE *out, const json_t *question)
{
    fprintf(out, "\n[l]eft  [r]ight  [t]ie  [s]kip  %s[d]etails  [f]inish > ",
            json_is_true(json_object_get(question, "can_undo")) ? "[u]ndo  " : "");
    fflush(out);
}
