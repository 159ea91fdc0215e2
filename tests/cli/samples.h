/* Small made-up tables with a known signal, and enough noise for a real trade-off. */
#ifndef SAMPLES_H
#define SAMPLES_H

#include "process.h"

/* A short, reproducible search of the table "train.csv". */
#define QUICK_FIT "pautoml fit train.csv --target y -o m --trials 2 --threads 2 --folds 2"

/*
 * The columns are id, signal, noise, colour and y. The classes of y are `labels`, up to a NULL, and
 * the second of two is a quarter of the rows. With no labels, y is 100 + 10 * signal, plus noise.
 */
void write_sample(const char *path, size_t rows, uint64_t seed, const char *const *labels);

/* With the classes "fine" and "fraud". */
void write_fraud_sample(const char *path, size_t rows, uint64_t seed);

#endif
