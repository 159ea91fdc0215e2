/* Writes cells of CSV. The caller writes the commas and line ends. */
#ifndef CLI_TABLE_WRITER_H
#define CLI_TABLE_WRITER_H

#include <stdio.h>

/* Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers such as -1 stay
 * as they are. */
void write_text_cell(FILE *out, const char *text);

/* Reads back as exactly `value`. NaN is an empty cell. */
void write_number_cell(FILE *out, double value);

#endif
