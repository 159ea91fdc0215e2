/* Reading a matrix a row at a time, and the checks that this folder's functions share. */
#ifndef PA_MATRIX_ROWS_H
#define PA_MATRIX_ROWS_H

#include <pautoml/matrix.h>

/* A failed cell reads as infinity; a missing or timed-out one as NaN. */
void pa_matrix_read_losses(const pautoml_matrix *matrix, size_t layer, size_t dataset,
                           double *losses);
void pa_matrix_read_seconds(const pautoml_matrix *matrix, size_t dataset, double *seconds);

pautoml_status pa_check_index(const char *kind, size_t index, size_t count, pautoml_error *error);
pautoml_status pa_check_row_length(size_t count, size_t configs, pautoml_error *error);
pautoml_status pa_check_seconds(double seconds, pautoml_error *error);

#endif
