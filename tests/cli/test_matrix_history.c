/* `fit --matrix` and `fit --append-matrix`. */
#include "samples.h"

START_TEST(a_matrix_decides_what_is_tried_first)
{
    write_fraud_sample("train.csv", 80, 1);
    write_text("e.csv", "dataset,model=boost,model=kernel,model=linear\n"
                        "a,0.6,0.2,0.5\nb,0.7,0.3,0.8\nc,0.5,0.1,0.4\n");
    RUNS(QUICK_FIT " --trials 1 --matrix e.csv --append-matrix tried");
    HAS(RUNS("pautoml matrix export tried").out, "dataset,model=kernel\ntrain.csv:y,0.");
    RUNS("sed -i '1s/kernel,model=linear/linear,model=kernel/' e.csv && rm tried");
    RUNS("pautoml matrix import e.csv --metric log_loss -o ours");
    RUNS(QUICK_FIT " --trials 1 --matrix ours --append-matrix tried");
    HAS(RUNS("pautoml matrix export tried").out, "dataset,model=linear\n");
}
END_TEST

START_TEST(each_table_gets_one_row)
{
    write_fraud_sample("train.csv", 80, 1);
    RUNS(QUICK_FIT " --append-matrix history && " QUICK_FIT " --append-matrix history");
    write_fraud_sample("train.csv", 90, 2);
    RUNS(QUICK_FIT " --matrix history --append-matrix history");
    RUNS("pautoml matrix export history --datasets shapes.csv");
    ck_assert_str_eq(read_text("shapes.csv"),
                     "dataset,rows,features,classes\ntrain.csv:y,80,3,2\ntrain.csv:y (2),90,3,2\n");
}
END_TEST

START_TEST(a_matrix_that_cannot_serve_is_refused_before_the_search)
{
    write_sample("train.csv", 80, 1, NULL);
    write_text("foreign.csv", "dataset,LightGBM_c1\na,0.5\nb,0.25\n");
    EXITS(1, "no column of foreign.csv is a configuration", QUICK_FIT " --matrix foreign.csv");
    RUNS("sed s/LightGBM_c1/model=linear/ foreign.csv | pautoml matrix import - --metric log_loss "
         "-o classes");
    EXITS(1, "no metric of this regression", QUICK_FIT " --matrix classes");
    LACKS(EXITS(1, "no metric of this regression", QUICK_FIT " --append-matrix classes").err,
          "Settings");
    ck_assert(!exists("m"));
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_test(tests, a_matrix_decides_what_is_tried_first);
    tcase_add_test(tests, each_table_gets_one_row);
    tcase_add_test(tests, a_matrix_that_cannot_serve_is_refused_before_the_search);
}
