#include "testing.h"

#include <math.h>

static const char *const KERNELS[] = {"rbf", "poly", "sigmoid"};

/* The step `scale` is added first, yet depends on `model`. */
static pautoml_space *pipeline(void)
{
    pautoml_space *space = NULL;
    OK(pautoml_space_create(&space, &err));
    OK(pautoml_space_add_algorithm(space, "scale", "standard", &err));
    OK(pautoml_space_add_algorithm(space, "scale", "quantile", &err));
    OK(pautoml_space_add_integer(space, "quantile.bins", 2, 99, PAUTOML_SCALE_LOG, 10, &err));
    OK(pautoml_space_add_algorithm(space, "model", "svm", &err));
    OK(pautoml_space_add_algorithm(space, "model", "tree", &err));
    OK(pautoml_space_add_real(space, "svm.c", 1e-3, 1e3, PAUTOML_SCALE_LOG, 1, &err));
    OK(pautoml_space_add_choice(space, "svm.kernel", KERNELS, 3, &err));
    OK(pautoml_space_add_real(space, "svm.shift", -1, 1, PAUTOML_SCALE_LINEAR, 0.1, &err));
    OK(pautoml_space_add_integer(space, "tree.depth", 1, 20, PAUTOML_SCALE_LINEAR, 5, &err));
    OK(pautoml_space_add_condition(space, "svm.shift", "svm.kernel", "poly", &err));
    OK(pautoml_space_add_condition(space, "svm.shift", "scale", "standard", &err));
    OK(pautoml_space_add_condition(space, "svm.shift", "svm.kernel", "sigmoid", &err));
    OK(pautoml_space_add_condition(space, "scale", "model", "svm", &err));
    return space;
}

START_TEST(a_configuration_reads_its_pairs)
{
    pautoml_config *config = NULL;
    OK(pautoml_config_parse(&config, "  model=svm\tsvm.c=2.5e1 \n note=a=b ", &err));
    ck_assert_str_eq(pautoml_config_text(config), "model=svm svm.c=2.5e1 note=a=b");
    ck_assert_uint_eq(pautoml_config_count(config), 3);
    ck_assert_str_eq(pautoml_config_key(config, 1), "svm.c");
    ck_assert_ptr_null(pautoml_config_key(config, 3));
    ck_assert_str_eq(pautoml_config_value(config, "note"), "a=b");
    ck_assert_ptr_null(pautoml_config_value(config, "svm"));
    ck_assert_double_eq(pautoml_config_number(config, "svm.c", 0), 25);
    ck_assert_double_eq(pautoml_config_number(config, "model", -1), -1);
    ck_assert_double_eq(pautoml_config_number(NULL, NULL, -1), -1);
    pautoml_config_free(config);
    FAILS(pautoml_config_parse(&config, "a = 1", &err), PAUTOML_ERR_ARGUMENT, "\"a\"");
    FAILS(pautoml_config_parse(&config, "a=", &err), PAUTOML_ERR_ARGUMENT, "key=value");
    FAILS(pautoml_config_parse(&config, "a=1 a=2", &err), PAUTOML_ERR_ARGUMENT, "twice");
    FAILS(pautoml_config_parse(&config, NULL, &err), PAUTOML_ERR_ARGUMENT, "`text` is NULL");
    ck_assert_ptr_null(config);
}
END_TEST

static const char *const COMPLETED[][2] = {
    {"", "scale=standard model=svm svm.c=1 svm.kernel=rbf"},
    {"tree.depth=1e1 model=tree", "model=tree tree.depth=10"},
    {"svm.kernel=poly", "scale=standard model=svm svm.c=1 svm.kernel=poly svm.shift=0.1"},
    {"svm.kernel=sigmoid svm.shift=-0.0",
     "scale=standard model=svm svm.c=1 svm.kernel=sigmoid svm.shift=0"},
    {"svm.kernel=poly scale=quantile svm.c=0.30000000000000004",
     "scale=quantile quantile.bins=10 model=svm svm.c=0.30000000000000004 svm.kernel=poly"},
};

START_TEST(a_start_gains_the_active_keys_it_leaves_out)
{
    pautoml_space *original = pipeline();
    pautoml_space *space = NULL;
    OK(pautoml_space_copy(&space, original, &err));
    pautoml_space_free(original);
    OK(pautoml_space_add_start(space, NULL, COMPLETED[_i][0], &err));
    ck_assert_str_eq(pautoml_config_text(pautoml_space_start(space, 0)), COMPLETED[_i][1]);
    ck_assert_str_eq(pautoml_space_start_name(space, 0), COMPLETED[_i][1]);
    pautoml_space_free(space);
}
END_TEST

static const char *const REFUSED[][2] = {
    {"model=net", "model=net is not in the space"},
    {"svm.c=2000", "from 0.001 to 1000"},
    {"model=tree tree.depth=2.5", "an integer"},
    {"svm.gamma=1", "no step or hyperparameter \"svm.gamma\""},
    {"tree.depth=3", "\"tree.depth\" is not active"},
    {"model=tree scale=standard", "\"scale\" is not active"},
    {"svm.c=1.0", "already the starting point \"first\""},
};

START_TEST(a_start_outside_the_space_is_refused)
{
    pautoml_space *space = pipeline();
    OK(pautoml_space_add_start(space, "first", "", &err));
    FAILS(pautoml_space_add_start(space, NULL, REFUSED[_i][0], &err), PAUTOML_ERR_ARGUMENT,
          REFUSED[_i][1]);
    ck_assert_uint_eq(pautoml_space_start_count(space), 1);
    pautoml_space_free(space);
}
END_TEST

START_TEST(a_catalog_takes_any_configuration)
{
    pautoml_space *space = NULL;
    pautoml_space *copy = NULL;
    OK(pautoml_space_create(&space, &err));
    OK(pautoml_space_add_start(space, "small one", "size=1  net=x", &err));
    FAILS(pautoml_space_add_start(space, "small one", "size=2", &err), PAUTOML_ERR_ARGUMENT,
          "already named");
    FAILS(pautoml_space_add_algorithm(space, "model", "net", &err), PAUTOML_ERR_STATE, "after");
    OK(pautoml_space_copy(&copy, space, &err));
    pautoml_space_free(space);
    ck_assert_str_eq(pautoml_space_start_name(copy, 0), "small one");
    ck_assert_str_eq(pautoml_config_text(pautoml_space_start(copy, 0)), "size=1 net=x");
    ck_assert_ptr_null(pautoml_space_start(copy, 1));
    pautoml_space_free(copy);
}
END_TEST

#define REFUSES(call, words) FAILS(call, PAUTOML_ERR_ARGUMENT, words)

START_TEST(a_refused_definition_changes_nothing)
{
    const pautoml_scale linear = PAUTOML_SCALE_LINEAR;
    const char *const repeated[] = {"a", "a"};
    pautoml_space *space = pipeline();
    REFUSES(pautoml_space_add_algorithm(space, "model", "my net", &err), "without spaces");
    REFUSES(pautoml_space_add_algorithm(space, "scale", "standard", &err), "already offers");
    REFUSES(pautoml_space_add_algorithm(space, "svm.c", "net", &err), "already has");
    FAILS(pautoml_space_add_algorithm(space, "second", "svm", &err), PAUTOML_ERR_STATE, "svm.c");
    REFUSES(pautoml_space_add_real(space, "net.rate", 0, 1, linear, 0, &err), "no algorithm");
    REFUSES(pautoml_space_add_real(space, "svm.c", 0, 1, linear, 0, &err), "already has");
    REFUSES(pautoml_space_add_real(space, "svm.x", 2, 1, linear, 1, &err), "lower first");
    REFUSES(pautoml_space_add_real(space, "svm.x", 0, INFINITY, linear, 1, &err), "finite");
    REFUSES(pautoml_space_add_real(space, "svm.x", 0, 1, PAUTOML_SCALE_LOG, 1, &err), "above 0");
    REFUSES(pautoml_space_add_real(space, "svm.x", 0, 1, linear, NAN, &err), "initial value");
    REFUSES(pautoml_space_add_integer(space, "svm.x", 0, INT64_MAX, linear, 0, &err), "2^52");
    REFUSES(pautoml_space_add_choice(space, "svm.x", repeated, 0, &err), "no choices");
    REFUSES(pautoml_space_add_choice(space, "svm.x", repeated, 2, &err), "already offers");
    REFUSES(pautoml_space_add_condition(space, "svm.x", "model", "svm", &err), "\"svm.x\"");
    REFUSES(pautoml_space_add_condition(space, "svm.shift", "svm.c", "1", &err), "does not offer");
    REFUSES(pautoml_space_add_condition(space, "model", "scale", "quantile", &err), "depends on");
    REFUSES(pautoml_space_add_condition(space, "model", "model", "svm", &err), "depends on");
    REFUSES(pautoml_space_add_start(NULL, NULL, "", &err), "`space` is NULL");
    OK(pautoml_space_add_start(space, NULL, "", &err));
    ck_assert_str_eq(pautoml_space_start_name(space, 0), COMPLETED[0][1]);
    pautoml_space_free(space);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_configuration_reads_its_pairs);
    tcase_add_loop_test(tests, a_start_gains_the_active_keys_it_leaves_out, 0,
                        sizeof COMPLETED / sizeof *COMPLETED);
    tcase_add_loop_test(tests, a_start_outside_the_space_is_refused, 0,
                        sizeof REFUSED / sizeof *REFUSED);
    tcase_add_test(tests, a_catalog_takes_any_configuration);
    tcase_add_test(tests, a_refused_definition_changes_nothing);
}
