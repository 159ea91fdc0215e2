#include "process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

struct process start_process(const char *line)
{
    int input[2];
    int output[2];
    char *replacing = NULL;
    ck_assert_int_eq(pipe2(input, O_CLOEXEC), 0);
    ck_assert_int_eq(pipe2(output, O_CLOEXEC), 0);
    ck_assert_int_gt(asprintf(&replacing, "exec %s", line), 0);
    const pid_t id = fork();
    ck_assert_int_ge(id, 0);
    if (id == 0) {
        dup2(input[0], STDIN_FILENO);
        dup2(output[1], STDOUT_FILENO);
        execl("/bin/sh", "sh", "-c", replacing, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    free(replacing);
    close(input[0]);
    close(output[1]);
    return (struct process){.id = id, .in = fdopen(input[1], "w"), .out = fdopen(output[0], "r")};
}

const char *read_until(struct process *process, char end)
{
    const ssize_t length = getdelim(&process->line, &process->line_capacity, end, process->out);
    return length > 0 ? process->line : NULL;
}

const char *await_words(struct process *process, const char *words)
{
    while (read_until(process, '\n') != NULL) {
        if (strstr(process->line, words) != NULL) {
            return strstr(process->line, words);
        }
    }
    ck_abort_msg("the output ended without \"%s\"", words);
    return "";
}

void send_line(struct process *process, const char *line)
{
    fprintf(process->in, "%s\n", line);
    fflush(process->in);
}

int finish_process(struct process *process)
{
    fclose(process->in);
    while (read_until(process, '\n') != NULL) {
    }
    fclose(process->out);
    free(process->line);
    int status = 0;
    ck_assert_int_eq(waitpid(process->id, &status, 0), process->id);
    ck_assert(WIFEXITED(status));
    return WEXITSTATUS(status);
}

double number_after(const char *text, const char *words)
{
    HAS(text, words);
    return strtod(strstr(text, words) + strlen(words), NULL);
}
