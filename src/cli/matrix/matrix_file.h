/* Error matrices in files: our own, or CSV with a row a dataset and a column a configuration. */
#ifndef CLI_MATRIX_MATRIX_FILE_H
#define CLI_MATRIX_MATRIX_FILE_H

#include <pautoml/matrix.h>

/* Only `losses` is needed. The others go with a CSV file. */
struct matrix_sources {
    const char *losses;
    const char *runtimes; /* --runtimes: seconds, laid out as the losses are */
    const char *datasets; /* --datasets: a row a dataset, with its rows, features and classes */
    const char *metric;   /* --metric: what the losses measure */
};

pautoml_status matrix_file_load(pautoml_matrix **out, const struct matrix_sources *sources,
                                pautoml_error *error);

#endif
