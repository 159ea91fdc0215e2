/* Runs the built command as a user would, in a folder of the test's own. */
#ifndef COMMAND_H
#define COMMAND_H

#include "testing.h"

#include <stdbool.h>

/* The texts live until the test ends. */
struct result {
    int code;
    const char *out;
    const char *err;
};

/* Gives each test an empty folder to work in, with `pautoml` on its path. Call it in `add_tests`.
 */
void use_scratch_folder(TCase *tests);

/* Runs a shell line, such as "pautoml predict m new.csv". Its standard input is empty. */
__attribute__((format(printf, 1, 2))) struct result run(const char *format, ...);

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);

/* Lives until the test ends. */
const char *read_text(const char *path);
bool exists(const char *path);

struct result expect_exit(struct result result, int code, const char *words, const char *file,
                          int line);

/* The line exits with 0. Gives its result. */
#define RUNS(...) expect_exit(run(__VA_ARGS__), 0, "", __FILE__, __LINE__)

/* The line exits with `code`, and has `words` on standard error. */
#define EXITS(code, words, ...) expect_exit(run(__VA_ARGS__), (code), (words), __FILE__, __LINE__)

void expect_words(const char *text, const char *words, bool wanted, const char *file, int line);

#define HAS(text, words) expect_words((text), (words), true, __FILE__, __LINE__)
#define LACKS(text, words) expect_words((text), (words), false, __FILE__, __LINE__)

#endif
