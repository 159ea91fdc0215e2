#include "learners/features/mapping.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numeric.h"

/* Squaring this still fits a float. */
#define LARGEST_SQUASHED 1e9F
#define STRIP_ROWS 16
#define WORDS_IN(type) (sizeof(type) / sizeof(uint32_t))

pautoml_status pa_mapping_add(struct pa_mapping *mapping, struct pa_output output,
                              pautoml_error *error)
{
    if (!PA_RESERVE(mapping->outputs, mapping->capacity, mapping->count + 1)) {
        return PA_OUT_OF_MEMORY(error);
    }
    mapping->outputs[mapping->count++] = output;
    return PAUTOML_OK;
}

static float clip(float value, float limit)
{
    value = value < limit ? value : limit;
    return value > -limit ? value : -limit;
}

static float interpolate(const struct pa_curve *curve, float value)
{
    size_t low = 0;
    for (size_t step = PA_KNOTS / 2; step > 0; step /= 2) {
        low += curve->knots[low + step] <= value ? step : 0;
    }
    if (low == PA_KNOTS - 1 || value <= curve->knots[low]) {
        return curve->values[low];
    }
    const float share = (value - curve->knots[low]) / (curve->knots[low + 1] - curve->knots[low]);
    return curve->values[low] + share * (curve->values[low + 1] - curve->values[low]);
}

static inline float map(uint32_t shape, const struct pa_output *output,
                        const struct pa_curve *curve, float value)
{
    const float z = (value - output->centre) * output->scale;
    switch (shape) {
    case PA_SHAPE_CLIP:
        return clip(z, output->limit);
    case PA_SHAPE_SQUASH: {
        const float ratio = clip(z / output->limit, LARGEST_SQUASHED);
        return output->limit * ratio / sqrtf(1 + ratio * ratio);
    }
    case PA_SHAPE_EQUALS:
        return (float)(value == output->centre);
    case PA_SHAPE_MISSING:
        return 0;
    case PA_SHAPE_CURVE:
        return interpolate(curve, value);
    default:
        return value;
    }
}

/* `shape` is a constant once inlined, so the loop has no branch. */
static inline void map_strip(uint32_t shape, const struct pa_output *output, const float *in,
                             float *out)
{
#pragma omp simd
    for (size_t i = 0; i < STRIP_ROWS; i++) {
        const float mapped = map(shape, output, NULL, in[i]);
        out[i] = isnan(in[i]) ? output->fill : mapped;
    }
}

PA_VECTORIZED static void apply_to_strip(const struct pa_mapping *mapping, const float *input,
                                         size_t columns, size_t rows, float *values)
{
    const struct pa_curve *curve = mapping->curves;
    float in[STRIP_ROWS] = {0};
    float out[STRIP_ROWS];
    for (size_t i = 0; i < mapping->count; i++) {
        const struct pa_output output = mapping->outputs[i];
        if (i == 0 || output.input != mapping->outputs[i - 1].input) {
            for (size_t row = 0; row < rows; row++) {
                in[row] = input[row * columns + output.input];
            }
        }
        if (rows == STRIP_ROWS && output.shape == PA_SHAPE_CLIP) {
            map_strip(PA_SHAPE_CLIP, &output, in, out);
        } else if (rows == STRIP_ROWS && output.shape == PA_SHAPE_SQUASH) {
            map_strip(PA_SHAPE_SQUASH, &output, in, out);
        } else if (rows == STRIP_ROWS && output.shape == PA_SHAPE_EQUALS) {
            map_strip(PA_SHAPE_EQUALS, &output, in, out);
        } else {
            for (size_t row = 0; row < rows; row++) {
                out[row] =
                    isnan(in[row]) ? output.fill : map(output.shape, &output, curve, in[row]);
            }
        }
        for (size_t row = 0; row < rows; row++) {
            values[row * mapping->count + i] = out[row];
        }
        if (output.shape == PA_SHAPE_CURVE) {
            curve++;
        }
    }
}

void pa_mapping_apply(const struct pa_mapping *mapping, const struct pa_features *input,
                      float *values)
{
    for (size_t first = 0; first < input->rows; first += STRIP_ROWS) {
        apply_to_strip(mapping, input->values + first * input->columns, input->columns,
                       pa_min_size(STRIP_ROWS, input->rows - first),
                       values + first * mapping->count);
    }
}

void pa_mapping_levels(const struct pa_mapping *mapping, const uint32_t *input_levels,
                       uint32_t *levels)
{
    for (size_t i = 0; i < mapping->count; i++) {
        const struct pa_output *output = &mapping->outputs[i];
        levels[i] = output->shape == PA_SHAPE_COPY ? input_levels[output->input] : 0;
    }
}

size_t pa_mapping_bytes(const struct pa_mapping *mapping)
{
    return mapping->count * sizeof(struct pa_output) +
           mapping->curve_count * sizeof(struct pa_curve);
}

void pa_mapping_write(const struct pa_mapping *mapping, pautoml_writer *writer)
{
    pautoml_write_u64(writer, mapping->count);
    pautoml_write_array(writer, mapping->outputs, mapping->count * WORDS_IN(struct pa_output),
                        sizeof(uint32_t));
    pautoml_write_array(writer, mapping->curves, mapping->curve_count * WORDS_IN(struct pa_curve),
                        sizeof(uint32_t));
}

pautoml_status pa_mapping_read(struct pa_mapping *mapping, pautoml_reader *reader, size_t inputs,
                               pautoml_error *error)
{
    mapping->count = pautoml_read_count(reader, sizeof(struct pa_output));
    mapping->outputs =
        pautoml_read_array(reader, mapping->count * WORDS_IN(struct pa_output), sizeof(uint32_t));
    for (size_t i = 0; mapping->outputs != NULL && i < mapping->count; i++) {
        const struct pa_output *output = &mapping->outputs[i];
        pautoml_read_check(reader, output->input < inputs && output->shape <= PA_SHAPE_CURVE);
        mapping->curve_count += output->shape == PA_SHAPE_CURVE;
    }
    mapping->curves = pautoml_read_array(reader, mapping->curve_count * WORDS_IN(struct pa_curve),
                                         sizeof(uint32_t));
    return pautoml_reader_status(reader, error);
}

void pa_mapping_clear(struct pa_mapping *mapping)
{
    free(mapping->outputs);
    free(mapping->curves);
    *mapping = (struct pa_mapping){0};
}

/* Bits that order as the floats do. */
static uint32_t sort_key(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31U ? ~bits : bits | 0x80000000U;
}

/* A radix sort: `qsort` here would be most of a fold's set-up on a wide table. */
static void sort_sample(struct pa_column_sample *sample)
{
    float other[PA_COLUMN_SAMPLE];
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint16_t starts[257] = {0};
        for (size_t i = 0; i < sample->count; i++) {
            other[i] = sample->sorted[i];
            starts[(sort_key(other[i]) >> shift & 0xFFU) + 1]++;
        }
        for (size_t digit = 1; digit < 256; digit++) {
            starts[digit] += starts[digit - 1];
        }
        for (size_t i = 0; i < sample->count; i++) {
            sample->sorted[starts[sort_key(other[i]) >> shift & 0xFFU]++] = other[i];
        }
    }
}

void pa_sample_column(struct pa_column_sample *sample, const struct pa_features *features,
                      size_t column)
{
    const size_t rows = pa_min_size(features->rows, PA_COLUMN_SAMPLE);
    sample->count = 0;
    for (size_t i = 0; i < rows; i++) {
        const size_t row = pa_spread_row(i, rows, features->rows);
        sample->sorted[sample->count] = features->values[row * features->columns + column];
        sample->count += !isnan(sample->sorted[sample->count]);
    }
    sample->missing = rows - sample->count;
    sort_sample(sample);
}

float pa_sample_quantile(const struct pa_column_sample *sample, double share)
{
    return sample->count > 0 ? sample->sorted[(size_t)(share * (double)(sample->count - 1) + 0.5)]
                             : 0;
}
