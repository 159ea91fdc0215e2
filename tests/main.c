#include "testing.h"

#include <stdlib.h>

/* Only catches hangs: no test is about speed. */
enum {
    TIMEOUT_SECONDS = 300
};

pautoml_error err;

void expect_status(pautoml_status got, pautoml_status wanted, const char *words, const char *file,
                   int line)
{
    ck_assert_msg(got == wanted, "%s:%d: %s, not %s: %s", file, line, pautoml_status_name(got),
                  pautoml_status_name(wanted), got == PAUTOML_OK ? "" : err.message);
    ck_assert_msg(words == NULL || strstr(err.message, words) != NULL,
                  "%s:%d: \"%s\" is not in \"%s\"", file, line, words, err.message);
}

int main(int argc, char **argv)
{
    (void)argc;
    Suite *suite = suite_create(argv[0]);
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
