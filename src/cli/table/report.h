/* Warnings that training and prediction share. */
#ifndef CLI_TABLE_REPORT_H
#define CLI_TABLE_REPORT_H

#include "cli/table/notation.h"

/* If there are such cells: `Warning: column "age", line 7: "forty" (and 2 more) ` and `remark`. */
void warn_of_oddity(FILE *out, const char *column, const struct oddity *oddity, const char *remark);
void warn_of_findings(FILE *out, const char *column, pautoml_column_type type,
                      const struct value_findings *findings);
void report_rows_without_target(FILE *out, size_t rows);

#endif
