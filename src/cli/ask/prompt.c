#include "cli/ask/prompt.h"

#include "base/numeric.h"
#include "cli/show/terminal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    INDENT = 2,
    NARROWEST_SIDE = 24,
    GUTTER = 4
};

static const struct side {
    const char *key;
    const char *title;
    enum style style;
} SIDES[] = {{"left", "Left", STYLE_LEFT}, {"right", "Right", STYLE_RIGHT}};

static const json_t *words_of(const json_t *question, size_t side)
{
    return json_object_get(json_object_get(question, SIDES[side].key), "words");
}

static const char *phrase_of(const json_t *question, size_t side, size_t index)
{
    return text_of(json_array_get(words_of(question, side), index));
}

static int widest_phrase(const json_t *question)
{
    int width = NARROWEST_SIDE;
    for (size_t i = 0; i < 2 * json_array_size(words_of(question, 0)); i++) {
        width = (int)fmax(width, text_width(phrase_of(question, i % 2, i / 2)));
    }
    return width;
}

static void print_title(FILE *out, size_t side, int width)
{
    terminal_style(out, STYLE_BOLD);
    terminal_style(out, SIDES[side].style);
    fprintf(out, "%-*s", width, SIDES[side].title);
    terminal_style(out, STYLE_PLAIN);
}

/* A phrase that is being printed line by line, and the other side's at the same word. */
struct phrase {
    size_t side;
    const char *rest;
    const char *theirs;
};

static struct phrase start_phrase(const json_t *question, size_t side, size_t index)
{
    return (struct phrase){side, phrase_of(question, side, index),
                           phrase_of(question, 1 - side, index)};
}

/* Prints the next line, picking out the numbers that differ from the other side's. Gives its width.
 */
static int print_line(FILE *out, struct phrase *phrase, int width)
{
    const char *start = phrase->rest;
    const char *end = end_of_line(start, width);
    while (phrase->rest < end) {
        const size_t length = pa_min_size(strcspn(phrase->rest, " "), (size_t)(end - phrase->rest));
        const size_t their_length = strcspn(phrase->theirs, " ");
        const bool stands_out =
            isdigit((unsigned char)*phrase->rest) &&
            (length != their_length || strncmp(phrase->rest, phrase->theirs, length) != 0);
        if (stands_out) {
            terminal_style(out, STYLE_BOLD);
            terminal_style(out, SIDES[phrase->side].style);
        }
        print_span(out, phrase->rest, phrase->rest + length);
        if (stands_out) {
            terminal_style(out, STYLE_PLAIN);
        }
        phrase->rest += length;
        fputs(phrase->rest < end ? " " : "", out);
        phrase->rest += *phrase->rest == ' ';
        phrase->theirs += their_length + (phrase->theirs[their_length] == ' ');
    }
    phrase->rest += *phrase->rest == '\n'; /* A class's name may hold one. */
    return span_width(start, end);
}

/* A phrase that runs on to another line is indented there. */
static void print_side_by_side(FILE *out, const json_t *question, int width)
{
    fprintf(out, "\n%*s", INDENT, "");
    print_title(out, 0, width + GUTTER);
    print_title(out, 1, 0);
    fputc('\n', out);
    for (size_t i = 0; i < json_array_size(words_of(question, 0)); i++) {
        struct phrase left = start_phrase(question, 0, i);
        struct phrase right = start_phrase(question, 1, i);
        for (int hang = 0; *left.rest != '\0' || *right.rest != '\0'; hang = INDENT) {
            fprintf(out, "%*s", INDENT + hang, "");
            const int printed = print_line(out, &left, width - hang);
            fprintf(out, "%*s", width + GUTTER - printed, "");
            print_line(out, &right, width - hang);
            fputc('\n', out);
        }
    }
}

static void print_one_by_one(FILE *out, const json_t *question)
{
    for (size_t side = 0; side < 2; side++) {
        fprintf(out, "\n%*s", INDENT, "");
        print_title(out, side, 0);
        fputc('\n', out);
        for (size_t i = 0; i < json_array_size(words_of(question, side)); i++) {
            print_paragraphs(out, phrase_of(question, side, i), 2 * INDENT);
        }
    }
}

/* `text` is shown up to its first line's end, unless it is empty. */
static void print_remark(FILE *out, const char *lead, const char *text)
{
    char *remark = NULL;
    if (*text != '\0' && asprintf(&remark, "%s%.*s", lead, (int)strcspn(text, "\n"), text) >= 0) {
        fputc('\n', out);
        terminal_style(out, STYLE_FAINT);
        print_paragraphs(out, remark, INDENT);
        terminal_style(out, STYLE_PLAIN);
        free(remark);
    }
}

static void print_remarks(FILE *out, const json_t *question)
{
    print_remark(out,
                 "Today's model: ", text_at(json_object_get(question, "incumbent"), "description"));
    if (json_is_true(json_object_get(question, "can_undo"))) {
        print_remark(out, "So far: ", text_at(question, "learned"));
    }
    if (json_is_true(json_object_get(question, "settled"))) {
        print_remark(out, "", "More answers are unlikely to change the choice. You can finish.");
    }
}

void print_question(FILE *out, const json_t *question)
{
    const char *denominator = text_at(question, "denominator");
    char heading[160];
    snprintf(heading, sizeof heading, "Question %.0f of %.0f. Which would you rather have%s%s?",
             number_at(question, "question"), number_at(question, "questions"),
             *denominator != '\0' ? ", " : "", denominator);
    fputc('\n', out);
    terminal_style(out, STYLE_BOLD);
    print_paragraphs(out, heading, 0);
    terminal_style(out, STYLE_PLAIN);

    const int room = (terminal_width(out) - 1 - INDENT - GUTTER) / 2;
    if (room >= NARROWEST_SIDE) {
        print_side_by_side(out, question, (int)fmin(room, widest_phrase(question)));
    } else {
        print_one_by_one(out, question);
    }
    print_remarks(out, question);
}

void print_prompt(FILE *out, const json_t *question)
{
    fprintf(out, "\n[l]eft  [r]ight  [t]ie  [s]kip  %s[d]etails  [f]inish > ",
            json_is_true(json_object_get(question, "can_undo")) ? "[u]ndo  " : "");
    fflush(out);
}
