/* Copies the trees of an XGBoost model that was trained on codes into our own format. */
#ifndef PA_TREES_XGBOOST_IMPORT_H
#define PA_TREES_XGBOOST_IMPORT_H

#include "learners/trees/trees.h"

/* Adds the first `count` trees of `bytes`, a model in XGBoost's UBJSON format. */
pautoml_status pa_xgboost_import(struct pa_trees *trees, size_t count, size_t feature_count,
                                 const char *bytes, size_t size, pautoml_error *error);

#endif
