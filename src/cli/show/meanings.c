/* The metrics in plain words, for a person who cannot name them. */
#include "cli/show/views.h"

#include "base/memory.h"

static const struct meaning {
    const char *metric;
    const char *words;
    const char *of_many_classes; /* If it differs. */
} MEANINGS[] = {
    {"accuracy", "share of rows right", NULL},
    {"balanced_accuracy", "share right, each class alike", NULL},
    {"precision", "share of its alarms that are real", "averaged over the classes"},
    {"recall", "share of real cases that it finds", "averaged over the classes"},
    {"specificity", "share of the rest that it clears", "averaged over the classes"},
    {"f1", "precision and recall in one", NULL},
    {"mcc", "agreement; 0 is chance, 1 perfect", NULL},
    {"flagged", "share of rows that it flags", NULL},
    {"missed", "share of all rows that are misses", NULL},
    {"false_alarms", "share of all rows wrongly flagged", NULL},
    {"roc_auc", "ranking; 0.5 is chance, 1 perfect", NULL},
    {"average_precision", "precision over all thresholds", NULL},
    {"log_loss", "error of its probabilities", NULL},
    {"brier", "squared error of probabilities", NULL},
    {"mae", "average error", NULL},
    {"rmse", "error, large ones stressed", NULL},
    {"r2", "share of the variation explained", NULL},
    {"over", "average overshoot", NULL},
    {"under", "average shortfall", NULL},
    {"over_rms", "overshoot, large ones stressed", NULL},
    {"under_rms", "shortfall, large ones stressed", NULL},
    {"under_share", "share of rows where it runs short", NULL},
    {"max_error", "the worst error", NULL},
    {"latency", "seconds to predict a row", NULL},
    {"size", "bytes", NULL},
};

const char *metric_meaning(const char *metric, size_t classes)
{
    if (strncmp(metric, "gap:", strlen("gap:")) == 0) {
        return "widest gap between cohorts";
    }
    const size_t length = strcspn(metric, ":");
    for (size_t i = 0; i < PA_COUNT_OF(MEANINGS); i++) {
        const struct meaning *meaning = &MEANINGS[i];
        if (strlen(meaning->metric) == length && strncmp(meaning->metric, metric, length) == 0) {
            const bool is_averaged = classes > 2 && metric[length] == '\0';
            return is_averaged && meaning->of_many_classes != NULL ? meaning->of_many_classes
                                                                   : meaning->words;
        }
    }
    return "";
}
