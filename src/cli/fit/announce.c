/* The settings that `fit` took, said before it starts. */
#include "cli/fit/fit.h"

#include "cli/show/terminal.h"

static void print_goal(const struct fit *fit)
{
    const struct fit_settings *settings = fit->settings;
    const size_t questions = fit->judge.questions;
    fputs("  metric          ", stderr);
    if (fit->preference != NULL) {
        const size_t answers = pautoml_ranknet_judgement_count(fit->preference);
        fprintf(stderr, "learned from %zu saved answer%s", answers, plural(answers));
        fprintf(stderr, questions > 0 ? ", and up to %zu more\n" : "\n", questions);
    } else if (questions > 0) {
        fprintf(stderr, "learned from up to %zu question%s%s\n", questions, plural(questions),
                fit->hint != NULL ? ", starting from saved answers" : "");
    } else {
        fprintf(stderr, "%s%s\n", fit_metric(fit),
                settings->metric != NULL ? "" : " (choose with --metric NAME or --ask 10)");
    }
    for (size_t i = 0; i < settings->limits.count; i++) {
        fprintf(stderr, "  hard limit      %s\n", settings->limits.items[i]);
    }
    if (pautoml_task_class_count(fit->task) == 2) {
        fputs("  positive class  ", stderr);
        print_text(stderr,
                   pautoml_task_class_name(fit->task, pautoml_task_positive_class(fit->task)));
        const bool is_given = settings->positive != NULL || fit->preference != NULL;
        fputs(is_given ? "\n" : " (the rarer; change with --positive)\n", stderr);
    }
}

static void print_budget(const struct fit *fit)
{
    const struct fit_settings *settings = fit->settings;
    if (settings->trials > 0) {
        fprintf(stderr, "  budget          %zu trial%s", settings->trials,
                plural(settings->trials));
    } else {
        fprintf(stderr, "  budget          %g s", fit->budget);
    }
    fprintf(stderr, " on %zu thread%s, seed %zu\n", fit->threads, plural(fit->threads),
            settings->seed);
}

void fit_print_settings(const struct fit *fit)
{
    print_heading(stderr, "Settings");
    if (fit->search != NULL) {
        print_budget(fit);
    }
    print_goal(fit);
    fprintf(stderr, "  split           %s\n\n", fit->split);
}
