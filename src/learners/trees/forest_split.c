#include "learners/trees/forest_split.h"

#include "base/numeric.h"

/* One feature within a node. `low` and `high` leave out missing values. */
struct range {
    size_t feature;
    unsigned low;
    unsigned high;
    bool has_missing;
    bool categorical;
};

struct candidate {
    float gain;
    struct pa_node split;
};

enum way {
    MISSING_LEFT,
    MISSING_RIGHT,
    ONE_CATEGORY
};

PA_INLINE struct range gather(uint8_t *restrict codes, const struct pa_bins *bins, size_t feature,
                              const struct pa_sample *sample)
{
    const uint8_t *column = pa_bins_column(bins, feature);
    const uint32_t *rows = sample->rows;
    const size_t count = sample->count;
    unsigned below_low = UINT8_MAX; /* The missing code wraps round to the top. */
    unsigned high = 0;
    for (size_t i = 0; i < count; i++) {
        const unsigned code = column[rows[i]];
        codes[i] = (uint8_t)code;
        below_low = code - 1 < below_low ? code - 1 : below_low;
        high = code > high ? code : high;
    }
    const struct pa_feature *about = &bins->features[feature];
    return (struct range){feature, below_low + 1, high,
                          about->has_missing && memchr(codes, PA_MISSING_CODE, count) != NULL,
                          about->categorical};
}

/* With centred targets, the fall in squared error is in proportion to |sum|^2 / (left * right). */
PA_INLINE float gain_of(const float *left, const struct pa_sample *sample, size_t width)
{
    float squares = left[1] * left[1];
    for (size_t k = 2; k < width; k += 2) {
        squares += left[k] * left[k] + left[k + 1] * left[k + 1];
    }
    const float right = sample->weight - left[0];
    const float lighter = left[0] < right ? left[0] : right;
    /* Nearly no gain still beats no split, which is how a tree gets through an exclusive or. */
    const float gain = squares / (left[0] * right) + 1e-20F;
    return lighter >= sample->least_weight ? gain : 0;
}

/* Gains are never negative, so their bits order as they do, and the choice can ride below them. */
PA_INLINE uint64_t better(uint64_t best, float gain, enum way way, unsigned slot)
{
    uint32_t bits = 0;
    memcpy(&bits, &gain, sizeof bits);
    const uint64_t entry = (uint64_t)bits << 32U | (way * PA_SLOTS + slot);
    return entry > best ? entry : best;
}

/* Slot 0 is for missing values. Returns the occupied slots, one bit each. */
PA_INLINE uint64_t fill_slots(struct pa_splitter *splitter, const struct pa_sample *sample,
                              unsigned low, unsigned shift, size_t width)
{
    const uint8_t *codes = splitter->codes;
    const float *stats = sample->stats;
    const size_t count = sample->count;
    const unsigned offset = (1U << shift) - low;
    uint64_t occupied = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t slot = ((codes[i] + offset) >> shift) & -(unsigned)(codes[i] != 0);
        pa_add_scaled(&splitter->slots[slot * width], &stats[i * width], 1, width);
        occupied |= (uint64_t)1 << slot;
    }
    return occupied;
}

/* Empties the slots, and returns the best as `better` packs it. */
PA_INLINE uint64_t scan_slots(float *slots, uint64_t occupied, const struct pa_sample *sample,
                              bool categories, size_t width)
{
    float left[PA_MAX_WIDTH] = {0};
    float present[PA_MAX_WIDTH] = {0};
    pa_add_scaled(present, slots, -1, width);
    uint64_t best = 0;
    for (uint64_t rest = occupied; rest != 0; rest &= rest - 1) {
        const unsigned slot = (unsigned)__builtin_ctzll(rest);
        float *sums = &slots[slot * width];
        pa_add_scaled(left, sums, 1, width);
        best = better(best, gain_of(left, sample, width), MISSING_LEFT, slot);
        if (occupied & 1U) {
            pa_add_scaled(present, sums, 1, width);
            best = better(best, gain_of(present, sample, width), MISSING_RIGHT, slot);
        }
        if (categories) {
            best = better(best, gain_of(sums, sample, width), ONE_CATEGORY, slot);
        }
        memset(sums, 0, width * sizeof *sums);
    }
    return best;
}

PA_INLINE struct candidate best_threshold(struct pa_splitter *splitter,
                                          const struct pa_sample *sample, struct range range,
                                          size_t width)
{
    const unsigned spread = range.high - range.low;
    const unsigned shift =
        (spread >= PA_SLOTS - 1) + (spread >= 2 * (PA_SLOTS - 1)) + (spread >= 4 * (PA_SLOTS - 1));
    const uint64_t occupied = fill_slots(splitter, sample, range.low, shift, width);
    const uint64_t best =
        scan_slots(splitter->slots, occupied, sample, range.categorical && shift == 0, width);

    struct candidate candidate;
    const uint32_t bits = (uint32_t)(best >> 32U);
    memcpy(&candidate.gain, &bits, sizeof bits);
    const unsigned slot = best % PA_SLOTS;
    const enum way way = (uint32_t)best / PA_SLOTS;
    const uint64_t above = occupied >> slot >> 1U;
    if (slot == 0 || (way != ONE_CATEGORY && above == 0)) {
        candidate.split = pa_split_on(range.feature, PA_MISSING_CODE, PA_MISSING_CODE);
    } else if (way == ONE_CATEGORY) {
        candidate.split = pa_split_on(range.feature, range.low + slot - 1, range.low + slot - 1);
    } else {
        /* Halfway across the gap to the next occupied slot. */
        const unsigned gap = (unsigned)__builtin_ctzll(above) << shift;
        candidate.split = pa_split_on(range.feature, way == MISSING_RIGHT,
                                      range.low + (slot << shift) - 1 + gap / 2);
    }
    return candidate;
}

/* The last code that goes left, drawn evenly over the values or else over their ranks. */
PA_INLINE size_t random_code(const struct pa_cuts *cuts, struct range range, uint64_t fraction,
                             bool by_value)
{
    const size_t choices = range.high - range.low;
    if (!by_value) {
        return range.low + (fraction * choices >> 32U);
    }
    const float *edges = &cuts->edges[cuts->starts[range.feature] + range.low - 1];
    const float share = (float)fraction * 0x1p-32F;
    const float value = edges[0] * (1 - share) + edges[choices - 1] * share;
    size_t nearest = 0;
    for (size_t open = choices; open > 1; open -= open / 2) {
        const float *above = &edges[nearest + open / 2];
        nearest += (open / 2) & -(size_t)(above[-1] / 2 + above[0] / 2 <= value);
    }
    return range.low + nearest;
}

PA_INLINE struct candidate random_threshold(struct pa_splitter *splitter,
                                            const struct pa_sample *sample, struct range range,
                                            bool by_value, size_t width)
{
    const uint8_t *codes = splitter->codes;
    const uint64_t bits = pa_random_bits(&splitter->random);
    const uint64_t fraction = bits >> 32U;
    struct pa_node split;
    if (range.categorical) {
        const uint8_t code = codes[fraction * sample->count >> 32U];
        split = pa_split_on(range.feature, code, code);
    } else if (range.has_missing && (range.low == range.high || bits % 8 == 0)) {
        split = pa_split_on(range.feature, PA_MISSING_CODE, PA_MISSING_CODE);
    } else {
        split = pa_split_on(range.feature, range.has_missing && (bits & 8U),
                            random_code(&splitter->bins->cuts, range, fraction, by_value));
    }
    static const float is_left[] = {1, 0};
    float left[PA_MAX_WIDTH] = {0};
    for (size_t i = 0; i < sample->count; i++) {
        pa_add_scaled(left, &sample->stats[i * width], is_left[pa_goes_right(split, codes[i])],
                      width);
    }
    return (struct candidate){gain_of(left, sample, width), split};
}

PA_INLINE struct pa_node choose(struct pa_splitter *splitter, const struct pa_sample *sample,
                                size_t *constant_count, size_t width)
{
    struct candidate best = {0, {.span = PA_LEAF}};
    uint32_t *features = splitter->features;
    const size_t total = splitter->bins->cuts.count;
    size_t constants = *constant_count;
    /* Half of an extra tree's nodes follow the published method on raw values and one-hot levels.
     * The rest draw a rank or a level, which outliers and rare levels do not sway. */
    const bool published = pa_random_bits(&splitter->random) % 2 == 0;
    /* Every split of two rows is as good as any other. */
    const size_t tries = sample->count > 2 ? splitter->tries : 1;
    /* Constants come first, then the features tried here, then those not yet drawn. */
    for (size_t next = constants; next < total && next - constants < tries; next++) {
        const size_t drawn = next + pa_random_below(&splitter->random, total - next);
        const uint32_t feature = features[drawn];
        features[drawn] = features[next];
        features[next] = feature;
        const struct range range = gather(splitter->codes, splitter->bins, feature, sample);
        if (range.low > range.high || (range.low == range.high && !range.has_missing)) {
            features[next] = features[constants];
            features[constants++] = feature;
            continue;
        }
        const struct candidate candidate =
            splitter->random_thresholds && !(range.categorical && published)
                ? random_threshold(splitter, sample, range, published, width)
                : best_threshold(splitter, sample, range, width);
        best = candidate.gain > best.gain ? candidate : best;
    }
    *constant_count = constants;
    return best.split;
}

PA_VECTORIZED static struct pa_node choose_at_width(struct pa_splitter *splitter,
                                                    struct pa_sample sample, size_t *constant_count)
{
    switch (sample.width) {
    case 2:
        return choose(splitter, &sample, constant_count, 2);
    case 4:
        return choose(splitter, &sample, constant_count, 4);
    default:
        return choose(splitter, &sample, constant_count, PA_MAX_WIDTH);
    }
}

struct pa_node pa_splitter_choose(struct pa_splitter *splitter, const struct pa_sample *sample,
                                  size_t *constant_count)
{
    return choose_at_width(splitter, *sample, constant_count);
}
