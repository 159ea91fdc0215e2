/* Metrics of the confusion matrix. */
#include "evaluation/metric.h"

bool pa_tally_init(struct pa_tally *tally, size_t classes)
{
    double *numbers = PA_NEW(double, 3 * classes);
    if (numbers != NULL) {
        *tally = (struct pa_tally){classes, 0, numbers, numbers + classes, numbers + 2 * classes};
    }
    return numbers != NULL;
}

void pa_tally_clear(struct pa_tally *tally)
{
    free(tally->hits);
    *tally = (struct pa_tally){0};
}

void pa_tally_empty(struct pa_tally *tally)
{
    memset(tally->hits, 0, 3 * tally->classes * sizeof(double));
    tally->total = 0;
}

void pa_tally_count(struct pa_tally *tally, const struct pa_sample *sample)
{
    pa_tally_empty(tally);
    for (size_t i = 0; i < sample->count; i++) {
        const size_t label = pa_sample_label(sample, i);
        const size_t decision = (size_t)(int32_t)sample->results[i];
        tally->hits[label] += label == decision ? sample->weights[i] : 0;
        tally->actual[label] += sample->weights[i];
        tally->decided[decision] += sample->weights[i];
    }
    for (size_t k = 0; k < tally->classes; k++) {
        tally->total += tally->actual[k];
    }
}

static double total_of(struct pa_class_counts counts)
{
    return counts.hits + counts.misses + counts.false_alarms + counts.rejections;
}

static double precision(struct pa_class_counts counts, double unused)
{
    (void)unused;
    return pa_ratio(counts.hits, counts.hits + counts.false_alarms);
}

static double recall(struct pa_class_counts counts, double unused)
{
    (void)unused;
    return pa_ratio(counts.hits, counts.hits + counts.misses);
}

static double specificity(struct pa_class_counts counts, double unused)
{
    (void)unused;
    return pa_ratio(counts.rejections, counts.rejections + counts.false_alarms);
}

static double fbeta(struct pa_class_counts counts, double beta)
{
    const double hits = (1 + beta * beta) * counts.hits;
    return pa_ratio(hits, hits + beta * beta * counts.misses + counts.false_alarms);
}

static double f1(struct pa_class_counts counts, double unused)
{
    (void)unused;
    return fbeta(counts, 1);
}

static double jaccard(struct pa_class_counts counts, double unused)
{
    (void)unused;
    return pa_ratio(counts.hits, counts.hits + counts.misses + counts.false_alarms);
}

static double flagged(struct pa_class_counts counts, double unused)
{
    (void)unused;
    return pa_ratio(counts.hits + counts.false_alarms, total_of(counts));
}

static double missed(struct pa_class_counts counts, double unused)
{
    (void)unused;
    return pa_ratio(counts.misses, total_of(counts));
}

static double false_alarms(struct pa_class_counts counts, double unused)
{
    (void)unused;
    return pa_ratio(counts.false_alarms, total_of(counts));
}

static double cost(struct pa_class_counts counts, double miss_cost)
{
    return pa_ratio(miss_cost * counts.misses + counts.false_alarms, total_of(counts));
}

static double accuracy(const struct pa_tally *tally)
{
    double hits = 0;
    for (size_t k = 0; k < tally->classes; k++) {
        hits += tally->hits[k];
    }
    return pa_ratio(hits, tally->total);
}

static double hamming_loss(const struct pa_tally *tally)
{
    return 1 - accuracy(tally);
}

static double balanced_accuracy(const struct pa_tally *tally)
{
    double recalls = 0;
    double present = 0;
    for (size_t k = 0; k < tally->classes; k++) {
        if (tally->actual[k] > 0) {
            recalls += tally->hits[k] / tally->actual[k];
            present++;
        }
    }
    return pa_ratio(recalls, present);
}

static double balanced_error(const struct pa_tally *tally)
{
    return 1 - balanced_accuracy(tally);
}

/* Gorodkin's form for any number of classes: the correlation of truths and decisions. */
static double mcc(const struct pa_tally *tally)
{
    double decided_total = 0;
    for (size_t k = 0; k < tally->classes; k++) {
        decided_total += tally->decided[k];
    }
    double covariance = 0;
    double actual_variance = 0;
    double decided_variance = 0;
    for (size_t k = 0; k < tally->classes; k++) {
        covariance += tally->hits[k] * tally->total - tally->actual[k] * tally->decided[k];
        actual_variance += tally->actual[k] * (tally->total - tally->actual[k]);
        decided_variance += tally->decided[k] * (decided_total - tally->decided[k]);
    }
    return pa_ratio(covariance, sqrt(actual_variance * decided_variance));
}

static double of_class(const struct pa_metric *metric, const struct pa_tally *tally, size_t label)
{
    const double false_alarm_weight = tally->decided[label] - tally->hits[label];
    const struct pa_class_counts counts = {
        .hits = tally->hits[label],
        .misses = tally->actual[label] - tally->hits[label],
        .false_alarms = false_alarm_weight,
        .rejections = fmax(0, tally->total - tally->actual[label] - false_alarm_weight)};
    return metric->kind->of_class(counts, metric->parameter);
}

double pa_metric_of_tally(const struct pa_metric *metric, const struct pa_tally *tally)
{
    if (metric->kind->of_tally != NULL) {
        return metric->kind->of_tally(tally);
    }
    if (metric->label != PA_EVERY_CLASS) {
        return of_class(metric, tally, metric->label);
    }
    /* As in scikit-learn: classes that occur or are decided count, an undefined value as 0. */
    double sum = 0;
    double present = 0;
    for (size_t k = 0; k < tally->classes; k++) {
        if (tally->actual[k] > 0 || tally->decided[k] > 0) {
            const double value = of_class(metric, tally, k);
            sum += isnan(value) ? 0 : value;
            present++;
        }
    }
    return pa_ratio(sum, present);
}

#define HIGHER PAUTOML_HIGHER_IS_BETTER, PA_FROM_TALLY
#define LOWER PAUTOML_LOWER_IS_BETTER, PA_FROM_TALLY

enum {
    CLASS_SHARE = PA_TAKES_CLASS | PA_IS_SHARE,
    MEAN_SHARE = CLASS_SHARE | PA_AVERAGES_CLASSES
};

const struct pa_metric_kind PA_CONFUSION_METRICS[] = {
    {"accuracy", HIGHER, PA_IS_SHARE, .of_tally = accuracy},
    {"balanced_accuracy", HIGHER, PA_IS_SHARE, .of_tally = balanced_accuracy},
    {"balanced_error", LOWER, PA_IS_SHARE, .of_tally = balanced_error},
    {"hamming_loss", LOWER, PA_IS_SHARE, .of_tally = hamming_loss},
    {"mcc", HIGHER, 0, .of_tally = mcc},
    {"f1", HIGHER, MEAN_SHARE, .of_class = f1},
    {"fbeta", HIGHER, MEAN_SHARE | PA_TAKES_NUMBER, .of_class = fbeta},
    {"jaccard", HIGHER, MEAN_SHARE, .of_class = jaccard},
    {"precision", HIGHER, MEAN_SHARE | PA_IS_ONE_SIDED, .of_class = precision},
    {"recall", HIGHER, MEAN_SHARE | PA_IS_ONE_SIDED, .of_class = recall},
    {"specificity", HIGHER, MEAN_SHARE | PA_IS_ONE_SIDED, .of_class = specificity},
    {"flagged", LOWER, CLASS_SHARE | PA_IS_ONE_SIDED, .of_class = flagged},
    {"missed", LOWER, CLASS_SHARE | PA_IS_ONE_SIDED, .of_class = missed},
    {"false_alarms", LOWER, CLASS_SHARE | PA_IS_ONE_SIDED, .of_class = false_alarms},
    {"cost", LOWER, PA_TAKES_CLASS | PA_TAKES_NUMBER, .of_class = cost},
    {0}};
