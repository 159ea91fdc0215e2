/* What reading a training file found, shared by the reading, its report and the model's notes. */
#ifndef CLI_TABLE_TRAINING_H
#define CLI_TABLE_TRAINING_H

#include "cli/table/examples.h"
#include "cli/table/guess.h"

enum role {
    ROLE_FEATURE,
    ROLE_TARGET,
    ROLE_WEIGHTS,
    ROLE_GROUPS,
    ROLE_TIME,
    ROLE_INCUMBENT,
    ROLE_DROPPED,
    ROLE_IDENTIFIER,
    ROLE_EMPTY
};

/* The --time that stands for the rows' own order. */
#define ROW_ORDER "row-order"

/* How one column of the file was read. */
struct reading {
    enum role role;
    pautoml_column_type type;
    bool type_is_given;
    struct column *column; /* NULL if it is not needed. */
    struct survey survey;
    struct notation notation;
    struct value_findings findings;
    struct oddity respelled;
    struct oddity not_numbers; /* Of categories that are mostly numbers. */
    size_t missing;
    size_t level_count;
    enum identity identity;
    bool leaks;
};

struct training_details {
    struct grid grid;
    struct reading *readings; /* [the sheet's width] */
    struct reading *target;
    struct reading *cohorts; /* Or NULL. */
    struct levels classes;
    struct evidence evidence;
    struct examples examples;
    bool task_is_guessed;
    bool has_groups;
    bool has_time;
};

/* Gives each column its role and any type that an option names, and adds it to the grid. */
pautoml_status assign_roles(struct training_details *details, const struct read_options *options,
                            const struct column_roles *roles, pautoml_error *error);

#endif
