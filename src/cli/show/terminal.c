#include "cli/show/terminal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    USUAL_WIDTH = 80,
    WIDEST_PARAGRAPH = 100
};

bool terminal_is_live(FILE *out)
{
    const char *kind = getenv("TERM");
    return isatty(fileno(out)) && (kind == NULL || strcmp(kind, "dumb") != 0);
}

int terminal_width(FILE *out)
{
    struct winsize size = {0};
    return ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                         : USUAL_WIDTH;
}

void terminal_style(FILE *out, enum style style)
{
    if (terminal_is_live(out) && getenv("NO_COLOR") == NULL) {
        fprintf(out, "\033[%dm", (int)style);
    }
}

static const char *next_character(const char *text)
{
    do {
        text++;
    } while (((unsigned char)*text & 0xC0U) == 0x80U);
    return text;
}

static int width_between(const char *start, const char *end)
{
    int width = 0;
    for (; start < end; start = next_character(start)) {
        width++;
    }
    return width;
}

int text_width(const char *text)
{
    return width_between(text, text + strlen(text));
}

static bool is_control(const char *character)
{
    const unsigned char *bytes = (const unsigned char *)character;
    return bytes[0] < 0x20U || bytes[0] == 0x7FU || (bytes[0] == 0xC2U && bytes[1] < 0xA0U);
}

static void print_characters(FILE *out, const char *text, int count)
{
    for (; count > 0; count--) {
        const char *next = next_character(text);
        if (is_control(text)) {
            fputc(' ', out);
        } else {
            fwrite(text, 1, (size_t)(next - text), out);
        }
        text = next;
    }
}

void print_text(FILE *out, const char *text)
{
    print_characters(out, text, text_width(text));
}

void print_cell(FILE *out, const char *text, int width)
{
    const int spare = abs(width) - text_width(text);
    if (spare < 0) {
        print_characters(out, text, abs(width) - 1);
        fputs("…", out);
        return;
    }
    fprintf(out, "%*s", width > 0 ? spare : 0, "");
    print_text(out, text);
    fprintf(out, "%*s", width > 0 ? 0 : spare, "");
}

void print_paragraphs(FILE *out, const char *text, int indent)
{
    /* Lines in a file stay whole, so that they can be searched. */
    const double limit =
        isatty(fileno(out)) ? fmin(terminal_width(out), WIDEST_PARAGRAPH) : INFINITY;
    int column = 0;
    while (*text != '\0') {
        const char *end = text + strcspn(text, " \n");
        const int width = width_between(text, end);
        if (column > 0 && column + 1 + width >= limit) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s", column == 0 ? indent : 1, "") + width;
        print_characters(out, text, width);
        text = end + (*end != '\0');
        if (*end == '\n' || *text == '\0') {
            fputc('\n', out);
            column = 0;
        }
    }
}

void print_heading(FILE *out, const char *text)
{
    fputc('\n', out);
    terminal_style(out, STYLE_BOLD);
    print_text(out, text);
    terminal_style(out, STYLE_PLAIN);
    fputc('\n', out);
}

struct number_text count_text(double count)
{
    struct number_text result = {{0}};
    if (count >= 0.05 && count < 0.95) {
        snprintf(result.text, sizeof result.text, "%.1f", count);
        return result;
    }
    char digits[24];
    snprintf(digits, sizeof digits, "%.0f", count);
    char *out = result.text;
    for (const char *digit = digits; *digit != '\0'; digit++) {
        if (digit > digits && strlen(digit) % 3 == 0) {
            *out++ = ',';
        }
        *out++ = *digit;
    }
    return result;
}

struct number_text metric_text(double value)
{
    struct number_text result = {"-"};
    const double size = fabs(value);
    if (size >= 1000 && size < 1e12) {
        snprintf(result.text, sizeof result.text, "%.0f", value);
    } else if (size == 0 || (size >= 0.01 && size < 10)) {
        snprintf(result.text, sizeof result.text, "%.3f", value);
    } else if (!isnan(value)) {
        snprintf(result.text, sizeof result.text, "%.*g", size < 1 ? 2 : 4, value);
    }
    return result;
}
