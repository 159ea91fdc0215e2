/* The public headers, and the two things that Python cannot do for itself, or not quickly. */
#ifndef PYTHON_GLUE_H
#define PYTHON_GLUE_H

#include <pautoml/candidates.h>
#include <pautoml/learners.h>
#include <pautoml/pautoml.h>
#include <pautoml/support.h>

/*
 * Python's own handler only acts between bytecodes. This makes SIGINT cancel `search` first, until
 * Python sets a handler again. Call it with NULL before `search` is freed.
 */
void glue_cancel_on_interrupt(pautoml_search *search);

/* Predicts from an array of the model's columns, all numbers, whose steps are in doubles. */
pautoml_status glue_predict_numbers(const pautoml_model *model, const double *values, size_t rows,
                                    size_t row_step, size_t column_step, double *predictions,
                                    int32_t *decisions, pautoml_error *error);

#endif
