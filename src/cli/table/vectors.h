/*
 * The steps of reading that are taken once a cell, on sixteen bytes at a time. A branch on each
 * character is mispredicted once a cell, which costs more than all the rest.
 */
#ifndef CLI_TABLE_VECTORS_H
#define CLI_TABLE_VECTORS_H

#include "cli/table/numbers.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    VECTOR_BYTES = 16,
    CELL_PADDING = 2 * VECTOR_BYTES /* What these functions may touch on either side of a text. */
};

#ifdef __SSE2__
#include <emmintrin.h>

static inline __m128i load_vector(const void *bytes)
{
    return _mm_loadu_si128(bytes);
}

/* Ones in the last `count` bytes. */
static inline __m128i last_bytes(size_t count)
{
    static const int64_t EDGE[] = {0, 0, -1, -1};
    return load_vector((const char *)EDGE + count);
}

static inline __m128i bytes_equal(__m128i bytes, char c)
{
    return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c));
}

/* Copies text up to `stop` or a line's end, which must come, and returns its length. */
static inline size_t copy_until(char *out, const char *text, char stop)
{
    for (size_t length = 0;; length += VECTOR_BYTES) {
        const __m128i bytes = load_vector(text + length);
        _mm_storeu_si128((void *)(out + length), bytes);
        const int stops = _mm_movemask_epi8(bytes_equal(bytes, stop) | bytes_equal(bytes, '\n') |
                                            bytes_equal(bytes, '\r'));
        if (stops != 0) {
            return length + (size_t)__builtin_ctz((unsigned)stops);
        }
    }
}

/* The last `count` digits before `end` as a number. All but the last `unmoved` stand one place
 * further back, beyond the decimal mark. Any other character sets a bit of `*faults`. */
static inline int64_t join_digits(const char *end, size_t count, size_t unmoved, int *faults)
{
    const char *window = end - VECTOR_BYTES;
    const __m128i joined = (load_vector(window) & last_bytes(unmoved)) |
                           (load_vector(window - 1) & ~last_bytes(unmoved));
    const __m128i digits = _mm_sub_epi8(joined, _mm_set1_epi8('0')) & last_bytes(count);
    *faults |= _mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(127 - 9)));
    const __m128i twos = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 * 256 + 1)), 8);
    const __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(65536 + 100));
    const __m128i eights =
        _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(65536 + 10000));
    return (int64_t)_mm_cvtsi128_si32(eights) * 100000000 +
           _mm_cvtsi128_si32(_mm_srli_epi64(eights, 32));
}

/* The 17 to 32 `characters` before `end`, where a program printed all of a double's digits. */
static inline bool parse_long_fraction(const char *end, size_t characters, char decimal,
                                       size_t negative, double *value)
{
    const char *middle = end - VECTOR_BYTES;
    /* The mark comes early, and a predicted branch finds it sooner than a vector would. */
    size_t decimals = characters - 1;
    while (decimals > 0 && *(end - decimals - 1) != decimal) {
        decimals--;
    }
    if (decimals == 0 || decimals > MAX_EXACT_POWER) {
        return false;
    }
    const size_t last_decimals = decimals < VECTOR_BYTES ? decimals : VECTOR_BYTES;
    int faults = 0;
    const int64_t high =
        join_digits(middle, characters - 1 - VECTOR_BYTES, decimals - last_decimals, &faults);
    const int64_t low = join_digits(end, VECTOR_BYTES, last_decimals, &faults);
    const int64_t shift = INT64_C(10000000000000000);
    if (faults != 0 || high >= INT64_MAX / shift ||
        !divide_by_power_of_ten((uint64_t)(high * shift + low), decimals, value)) {
        return false;
    }
    *value *= POWERS_OF_TEN[negative][0];
    return true;
}

/* Reads the likes of -12.5, rounded correctly. False for any other text, which may still be a
 * number, and for a code such as 01234. */
static inline bool parse_common_number(const char *text, size_t length, char decimal, double *value)
{
    const char *end = text + length;
    const size_t negative = text[0] == '-';
    const size_t characters = length - negative;
    if (characters - 1 >= VECTOR_BYTES) {
        return characters - 1 < 2 * VECTOR_BYTES &&
               parse_long_fraction(end, characters, decimal, negative, value);
    }
    const unsigned marks = (unsigned)_mm_movemask_epi8(
        bytes_equal(load_vector(end - VECTOR_BYTES), decimal) & last_bytes(characters));
    const size_t unmoved = (size_t)__builtin_clz(marks << VECTOR_BYTES | 1U << (VECTOR_BYTES - 1));
    const size_t count = characters - (marks != 0);
    int faults = 0;
    *value = (double)join_digits(end, count, unmoved, &faults) /
             POWERS_OF_TEN[negative][unmoved % VECTOR_BYTES];
    const bool leading_zero = ((unsigned)(text[0] ^ '0') | marks | (length == 1)) == 0;
    return faults == 0 && count > 0 && !leading_zero;
}

#else

static inline size_t copy_until(char *out, const char *text, char stop)
{
    const size_t length = strcspn(text, (const char[]){stop, '\n', '\r', '\0'});
    memcpy(out, text, length);
    return length;
}

static inline bool parse_common_number(const char *text, size_t length, char decimal, double *value)
{
    (void)text, (void)length, (void)decimal, (void)value;
    return false;
}

#endif
#endif
