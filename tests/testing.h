#ifndef TESTING_H
#define TESTING_H

#include <check.h>
#include <pautoml/pautoml.h>
#include <string.h>

/** Each test file defines this, to add its tests. */
void add_tests(TCase *tests);

/** The error that `OK` and `FAILS` report. Pass `&err` to the call. */
extern pautoml_error err;

void expect_status(pautoml_status got, pautoml_status wanted, const char *words, const char *file,
                   int line);

#define OK(call) expect_status((call), PAUTOML_OK, NULL, __FILE__, __LINE__)

/** The call gives exactly `status`, with `words` in its message. */
#define FAILS(call, status, words) expect_status((call), (status), (words), __FILE__, __LINE__)

#endif
