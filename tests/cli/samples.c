#include "samples.h"

#include "base/random.h"

void write_sample(const char *path, size_t rows, uint64_t seed, const char *const *labels)
{
    size_t classes = 0;
    while (labels != NULL && labels[classes] != NULL) {
        classes++;
    }
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fputs("id,signal,noise,colour,y\n", file);
    struct pa_random random = {seed};
    for (size_t row = 0; row < rows; row++) {
        const size_t label = classes > 2 ? row % classes : row % 4 == 3;
        const double signal = 1.5 * (double)label + pa_random_normal(&random);
        const double noise = pa_random_normal(&random);
        fprintf(file, "row-%zu,%.4f,%.4f,%s,", row, signal, noise, row % 3 == 0 ? "red" : "blue");
        if (classes > 0) {
            fprintf(file, "%s\n", labels[label]);
        } else {
            fprintf(file, "%.3f\n", 100 + 10 * signal + 3 * pa_random_normal(&random));
        }
    }
    ck_assert_int_eq(fclose(file), 0);
}

void write_fraud_sample(const char *path, size_t rows, uint64_t seed)
{
    write_sample(path, rows, seed, (const char *[]){"fine", "fraud", NULL});
}
