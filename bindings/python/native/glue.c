#include <Python.h>

#include "glue.h"

#include <signal.h>

static pautoml_search *volatile watched;
static volatile PyOS_sighandler_t pythons_handler;

static void on_interrupt(int number)
{
    pautoml_search_cancel(watched);
    pythons_handler(number);
}

void glue_cancel_on_interrupt(pautoml_search *search)
{
    watched = search;
    if (search != NULL) {
        pythons_handler = PyOS_getsig(SIGINT);
        PyOS_setsig(SIGINT, on_interrupt);
    }
}

pautoml_status glue_predict_numbers(const pautoml_model *model, const double *values, size_t rows,
                                    size_t row_step, size_t column_step, double *predictions,
                                    int32_t *decisions, pautoml_error *error)
{
    pautoml_table *table = NULL;
    pautoml_status status = pautoml_table_create(&table, rows, error);
    for (size_t i = 0; status == PAUTOML_OK && i < pautoml_model_column_count(model); i++) {
        status = pautoml_table_add_numbers(table, pautoml_model_column_name(model, i),
                                           values + i * column_step, rows, row_step, error);
    }
    if (status == PAUTOML_OK) {
        status = pautoml_model_predict(model, table, rows, predictions, decisions, error);
    }
    pautoml_table_free(table);
    return status;
}
