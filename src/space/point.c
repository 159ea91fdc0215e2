/* Points of a space: positions within ranges, active dimensions, and to and from text. */
#include "base/error.h"
#include "base/numeric.h"
#include "base/text.h"
#include "space/space.h"

/* A real is rounded to at least this many steps across its range. */
#define RESOLUTION 5000.0

static double to_scale(const struct pa_dimension *dimension, double value)
{
    return dimension->logarithmic ? log(value) : value;
}

/* An integer owns the half step on either side of it, so that its bounds are drawn as often. */
static void scaled_range(const struct pa_dimension *dimension, double *from, double *width)
{
    const double margin = dimension->kind == PA_INTEGER ? 0.5 : 0;
    *from = to_scale(dimension, dimension->low - margin);
    *width = to_scale(dimension, dimension->high + margin) - *from;
}

double pa_dimension_position(const struct pa_dimension *dimension, double value)
{
    double from = 0;
    double width = 0;
    scaled_range(dimension, &from, &width);
    return width > 0 ? (to_scale(dimension, value) - from) / width : 0;
}

/* To the power of ten at or below `step`. Dividing by a power keeps the decimal digits exact. */
static double round_decimal(double value, double step)
{
    const double exponent = floor(log10(step));
    const double power = pow(10, fabs(exponent));
    const double rounded =
        exponent < 0 ? round(value * power) / power : round(value / power) * power;
    return isfinite(rounded) ? rounded : value;
}

double pa_dimension_value(const struct pa_dimension *dimension, double position)
{
    if (!pa_is_number(dimension)) {
        const double count = (double)dimension->choices.count;
        return pa_clamp(floor(position * count), 0, count - 1);
    }
    double from = 0;
    double width = 0;
    scaled_range(dimension, &from, &width);
    const double scaled = from + pa_clamp(position, 0, 1) * width;
    const double value = dimension->logarithmic ? exp(scaled) : scaled;
    const double step = (dimension->logarithmic ? value : 1) * width / RESOLUTION;
    const double rounded =
        dimension->kind == PA_INTEGER ? round(value) : round_decimal(value, step);
    return pa_clamp(rounded, dimension->low, dimension->high) + 0.0; /* Never minus zero. */
}

bool pa_dimension_is_active(const struct pa_dimension *dimension, const double *point)
{
    bool holds = true;
    for (size_t i = 0; i < dimension->condition_count; i++) {
        const struct pa_condition *condition = &dimension->conditions[i];
        if (i == 0 || condition->group != condition[-1].group) {
            if (!holds) {
                return false;
            }
            holds = false;
        }
        holds = holds || point[condition->parent] == (double)condition->value;
    }
    return holds;
}

void pa_point_settle(const pautoml_space *space, double *point, struct pa_random *random)
{
    for (size_t i = 0; i < pa_space_size(space); i++) {
        const size_t d = space->order[i];
        const struct pa_dimension *dimension = &space->dimensions[d];
        if (!pa_dimension_is_active(dimension, point)) {
            point[d] = NAN;
        } else if (isnan(point[d])) {
            point[d] = random != NULL ? pa_dimension_value(dimension, pa_random_uniform(random))
                                      : dimension->initial;
        }
    }
}

static pautoml_status read_value(const struct pa_dimension *dimension, const char *key,
                                 const char *text, double *value, pautoml_error *error)
{
    if (!pa_is_number(dimension)) {
        const size_t choice = pa_names_find(&dimension->choices, text);
        PA_REQUIRE(choice != SIZE_MAX, "%s=%s is not in the space; use a value such as \"%s\"", key,
                   text, dimension->choices.items[0]);
        *value = (double)choice;
        return PAUTOML_OK;
    }
    const bool whole = dimension->kind == PA_INTEGER;
    PA_REQUIRE(pa_parse_number(text, value) && *value >= dimension->low &&
                   *value <= dimension->high && (!whole || *value == floor(*value)),
               "%s=%s is not in the space; use %s from %.15g to %.15g", key, text,
               whole ? "an integer" : "a number", dimension->low, dimension->high);
    *value += 0.0;
    return PAUTOML_OK;
}

pautoml_status pa_point_read(const pautoml_space *space, const pautoml_config *config,
                             double *point, pautoml_error *error)
{
    for (size_t d = 0; d < pa_space_size(space); d++) {
        point[d] = NAN;
    }
    for (size_t i = 0; i < pautoml_config_count(config); i++) {
        const char *key = pautoml_config_key(config, i);
        const size_t d = pa_names_find(&space->keys, key);
        PA_REQUIRE(d != SIZE_MAX, "the space has no step or hyperparameter \"%s\"; add it first",
                   key);
        PA_TRY(read_value(&space->dimensions[d], key, pautoml_config_value(config, key), &point[d],
                          error));
    }
    pa_point_settle(space, point, NULL);
    for (size_t i = 0; i < pautoml_config_count(config); i++) {
        const char *key = pautoml_config_key(config, i);
        PA_REQUIRE(!isnan(point[pa_names_find(&space->keys, key)]),
                   "\"%s\" is not active in \"%.200s\"; choose its algorithm and meet its "
                   "conditions, or leave it out",
                   key, pautoml_config_text(config));
    }
    return PAUTOML_OK;
}

/* With 15 digits if they read back as the same number. */
static void write_number(struct pa_text *text, double value)
{
    const size_t start = text->length;
    double read = 0;
    pa_text_add(text, "%.15g", value);
    if (!text->failed && !(pa_parse_number(text->chars + start, &read) && read == value)) {
        text->length = start;
        pa_text_add(text, "%.17g", value);
    }
}

pautoml_status pa_point_write(pautoml_config **out, const pautoml_space *space, const double *point,
                              pautoml_error *error)
{
    struct pa_text text = {0};
    for (size_t d = 0; d < pa_space_size(space); d++) {
        const struct pa_dimension *dimension = &space->dimensions[d];
        if (isnan(point[d])) {
            continue;
        }
        pa_text_add(&text, " %s=", space->keys.items[d]);
        if (dimension->kind == PA_REAL) {
            write_number(&text, point[d]);
        } else if (dimension->kind == PA_INTEGER) {
            pa_text_add(&text, "%lld", (long long)point[d]);
        } else {
            pa_text_add(&text, "%s", dimension->choices.items[(size_t)point[d]]);
        }
    }
    char *chars = pa_text_take(&text);
    PA_ALLOCATED(chars);
    const pautoml_status status = pautoml_config_parse(out, chars, error);
    free(chars);
    return status;
}

pautoml_status pa_space_complete(pautoml_config **out, const pautoml_space *space, const char *text,
                                 pautoml_error *error)
{
    *out = NULL;
    if (pa_space_size(space) == 0) {
        return pautoml_config_parse(out, text, error);
    }
    pautoml_config *given = NULL;
    PA_TRY(pautoml_config_parse(&given, text, error));
    double *point = PA_NEW(double, pa_space_size(space));
    pautoml_status status =
        point != NULL ? pa_point_read(space, given, point, error) : PA_OUT_OF_MEMORY(error);
    if (status == PAUTOML_OK) {
        status = pa_point_write(out, space, point, error);
    }
    free(point);
    pautoml_config_free(given);
    return status;
}
