/* The options of every subcommand that reads a table. They fill a `struct read_options`. */
#ifndef CLI_READING_H
#define CLI_READING_H

#include "cli/options.h"
#include "cli/table/reader.h"

#define CLI_READING_TITLE "Reading the table (each is worked out from the file unless given)"

/* How the file is laid out. */
extern const struct cli_option cli_reading_options[];

/* What each column holds. Only training needs them, since a model remembers. */
extern const struct cli_option cli_column_type_options[];

#endif
