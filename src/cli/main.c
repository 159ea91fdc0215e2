#include "cli/commands.h"

#include "base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_USAGE = 2
};

static const struct cli_command *const COMMANDS[] = {
    &cli_fit_command,
    &cli_predict_command,
    &cli_evaluate_command,
    &cli_inspect_command,
    &cli_matrix_command,
    &cli_replay_command,
    NULL,
};

static void print_overview(FILE *out)
{
    fputs("pautoml learns what you want from a few questions, and finds the best model for it.\n\n"
          "Usage: pautoml COMMAND [options]\n\nCommands:\n",
          out);
    for (const struct cli_command *const *command = COMMANDS; *command != NULL; command++) {
        fprintf(out, "  %-10s%s\n", (*command)->name, (*command)->summary);
    }
    fputs("\nExamples:\n"
          "  pautoml fit train.csv --target fraud -o fraud.model\n"
          "  pautoml predict fraud.model new.csv > predictions.csv\n\n"
          "\"pautoml COMMAND --help\" lists a command's options.\n"
          "The exit code is 0 on success, 1 on a failure and 2 for a wrong command line.\n",
          out);
}

static const struct cli_command *find_command(const char *name)
{
    const struct cli_command *const *command = COMMANDS;
    while (*command != NULL && strcmp((*command)->name, name) != 0) {
        command++;
    }
    return *command;
}

static int run(const struct cli_command *command, char **arguments)
{
    pautoml_error error = {0};
    pautoml_status status = cli_run(command, arguments, &error);
    if (status == PAUTOML_OK && (fflush(stdout) != 0 || ferror(stdout))) {
        status = PA_FAIL(&error, PAUTOML_ERR_IO, "cannot write the output: %s", strerror(errno));
    }
    if (status == PAUTOML_OK) {
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "pautoml %s: %s\n", command->name, error.message);
    if (status != PAUTOML_ERR_ARGUMENT) {
        return EXIT_FAILURE;
    }
    fprintf(stderr, "See \"pautoml %s --help\".\n", command->name);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (cli_choice("--version|version", argv[1]) != SIZE_MAX) {
        printf("pautoml %s\n", pautoml_version());
        return EXIT_SUCCESS;
    }
    const bool wants_help = cli_choice("--help|-h|help", argv[1]) != SIZE_MAX;
    if (wants_help && argc == 2) {
        print_overview(stdout);
        return EXIT_SUCCESS;
    }
    const char *name = argv[wants_help ? 2 : 1];
    const struct cli_command *command = find_command(name);
    if (command == NULL) {
        fprintf(stderr, "pautoml: unknown command \"%s\"\nSee \"pautoml --help\".\n", name);
        return EXIT_USAGE;
    }
    return run(command, wants_help ? (char *[]){"--help", NULL} : argv + 2);
}
