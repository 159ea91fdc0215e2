/* pautoml matrix build: measures configurations of the default learners on tables. */
#ifndef CLI_MATRIX_BUILD_H
#define CLI_MATRIX_BUILD_H

#include "cli/options.h"
#include "cli/table/reader.h"

/* Zero is each one's default. */
struct build_settings {
    const char *target;
    const char *task;
    const char *catalog;
    double cell_seconds;
    bool cpu_time;
    size_t folds;
    size_t threads;
    size_t seed;
    struct read_options reading;
};

/* Goes on from the matrix at `path`, if there is one. `metrics` are the layers of a new one. */
pautoml_status matrix_build(const char *path, const struct cli_list *tables,
                            const struct cli_list *metrics, const struct build_settings *settings,
                            pautoml_error *error);

#endif
