/*
 * The steps of reading that are taken once a cell, on sixteen bytes at a time. A branch on each
 * character is mispredicted once a cell, which costs more than all the rest.
 */
#ifndef CLI_TABLE_VECTORS_H
#define CLI_TABLE_VECTORS_H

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

/* Reads the likes of -12.5, of up to sixteen characters after the sign, rounded correctly. False
 * for any other text, which may still be a number, and for a code such as 01234. */
static inline bool parse_short_number(const char *text, size_t length, char decimal, double *value)
{
    static const double DIVISORS[2][VECTOR_BYTES + 1] = {
        {1e15, 1e14, 1e13, 1e12, 1e11, 1e10, 1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1, 1},
        {-1e15, -1e14, -1e13, -1e12, -1e11, -1e10, -1e9, -1e8, -1e7, -1e6, -1e5, -1e4, -1e3, -1e2,
         -1e1, -1, -1}};
    const size_t negative = text[0] == '-';
    const size_t characters = length - negative;
    if (characters - 1 >= VECTOR_BYTES) {
        return false;
    }
    /* The text ends with the vector. What precedes its mark moves up a place, over the mark. */
    const char *window = text + length - VECTOR_BYTES;
    const __m128i bytes = load_vector(window);
    const int marks = _mm_movemask_epi8(bytes_equal(bytes, decimal) & last_bytes(characters));
    const size_t mark = (size_t)__builtin_ctz((unsigned)marks | 1U << VECTOR_BYTES);
    const size_t digit_count = characters - (marks != 0);
    const __m128i unmoved = last_bytes(marks != 0 ? VECTOR_BYTES - 1 - mark : VECTOR_BYTES);
    const __m128i joined = (bytes & unmoved) | (load_vector(window - 1) & ~unmoved);
    const __m128i digits = _mm_sub_epi8(joined, _mm_set1_epi8('0')) & last_bytes(digit_count);

    const __m128i twos = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 * 256 + 1)), 8);
    const __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(65536 + 100));
    const __m128i eights =
        _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(65536 + 10000));
    const int64_t whole = (int64_t)_mm_cvtsi128_si32(eights) * 100000000 +
                          _mm_cvtsi128_si32(_mm_srli_epi64(eights, 32));
    *value = (double)whole / DIVISORS[negative][mark];
    const int not_digits = _mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(127 - 9)));
    const bool leading_zero = ((text[0] ^ '0') | marks | (length == 1)) == 0;
    return not_digits == 0 && digit_count > 0 && !leading_zero;
}

#else

static inline size_t copy_until(char *out, const char *text, char stop)
{
    const size_t length = strcspn(text, (const char[]){stop, '\n', '\r', '\0'});
    memcpy(out, text, length);
    return length;
}

static inline bool parse_short_number(const char *text, size_t length, char decimal, double *value)
{
    (void)text, (void)length, (void)decimal, (void)value;
    return false;
}

#endif
#endif
