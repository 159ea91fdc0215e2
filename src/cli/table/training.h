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
    struct oddity misfits; /* Of categories that are mostly numbers or dates. */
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

/* Counts and surveys every column's texts, afresh. */
pautoml_status survey_columns(struct training_details *details, pautoml_error *error);

/* Each reads a column as the type that it has been given. */
pautoml_status read_values(struct training_details *details, struct reading *reading,
                           pautoml_error *error);
pautoml_status read_levels(struct training_details *details, struct reading *reading,
                           struct levels *levels, pautoml_error *error);

/* Settles the task, and with it the rows that stay. */
pautoml_status read_target(struct training_data *data, pautoml_error *error);

/* `levels` is scratch space, which the caller clears. */
pautoml_status add_value_feature(struct training_data *data, struct reading *reading,
                                 pautoml_error *error);
pautoml_status add_label_feature(struct training_data *data, struct reading *reading,
                                 struct levels *levels, pautoml_error *error);

#endif
