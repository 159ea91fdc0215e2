#include "command.h"

#include <ftw.h>
#include <pautoml/support.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_TEXTS = 1024
};

static char *folder;
static pautoml_buffer *texts[MOST_TEXTS];
static size_t text_count;

static void enter_folder(void)
{
    const char *parent = getenv("TMPDIR");
    ck_assert_int_gt(asprintf(&folder, "%s/pautoml-test-XXXXXX", parent ? parent : "/tmp"), 0);
    ck_assert_ptr_nonnull(mkdtemp(folder));
    ck_assert_int_eq(chdir(folder), 0);

    char *path = NULL;
    const int length = (int)(strlen(PAUTOML_COMMAND) - strlen("/pautoml"));
    ck_assert_int_gt(asprintf(&path, "%.*s:%s", length, PAUTOML_COMMAND, getenv("PATH")), 0);
    setenv("PATH", path, 1);
    free(path);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

static void leave_folder(void)
{
    while (text_count > 0) {
        pautoml_buffer_free(texts[--text_count]);
    }
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(folder);
}

void use_scratch_folder(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    OK(pautoml_file_write(path, bytes, size, &err));
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

const char *read_text(const char *path)
{
    ck_assert_uint_lt(text_count, MOST_TEXTS);
    OK(pautoml_file_read(&texts[text_count], path, &err));
    return pautoml_buffer_data(texts[text_count++]);
}

bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

struct result run(const char *format, ...)
{
    char *line = NULL;
    char *redirected = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&line, format, arguments);
    va_end(arguments);
    ck_assert_int_gt(length, 0);
    ck_assert_int_gt(asprintf(&redirected, "(%s\n) </dev/null >.out 2>.err", line), 0);
    const int status = system(redirected);
    free(redirected);
    free(line);
    ck_assert(WIFEXITED(status));
    return (struct result){WEXITSTATUS(status), read_text(".out"), read_text(".err")};
}

void expect_words(const char *text, const char *words, bool wanted, const char *file, int line)
{
    ck_assert_msg((strstr(text, words) != NULL) == wanted, "%s:%d: \"%s\" is %s:\n%.3000s", file,
                  line, words, wanted ? "not in" : "in", text);
}

struct result expect_exit(struct result result, int code, const char *words, const char *file,
                          int line)
{
    ck_assert_msg(result.code == code, "%s:%d: exit code %d, not %d:\n%.3000s", file, line,
                  result.code, code, result.err);
    expect_words(result.err, words, true, file, line);
    return result;
}
