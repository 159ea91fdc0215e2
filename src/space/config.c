#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "space/space.h"

struct pautoml_config {
    char *text;
    char *pairs; /* A copy of the text, cut into "key\0value\0" pieces. */
    const char **keys;
    size_t count;
};

static const char BLANKS[] = " \t\r\n";

bool pa_is_word(const char *text)
{
    for (const char *c = text; *c != '\0'; c++) {
        if ((unsigned char)*c <= ' ' || *c == '=') {
            return false;
        }
    }
    return *text != '\0';
}

/* Copies `text` with one space between its words, and counts them. */
static size_t copy_words(char *out, const char *text)
{
    size_t count = 0;
    for (text += strspn(text, BLANKS); *text != '\0'; text += strspn(text, BLANKS)) {
        const size_t length = strcspn(text, BLANKS);
        if (count++ > 0) {
            *out++ = ' ';
        }
        memcpy(out, text, length);
        out += length;
        text += length;
    }
    return count;
}

static pautoml_status cut_pairs(pautoml_config *config, size_t count, pautoml_error *error)
{
    for (char *pair = config->pairs; config->count < count;) {
        const size_t length = strcspn(pair, " ");
        pair[length] = '\0';
        char *sign = strchr(pair, '=');
        PA_REQUIRE(sign != NULL && sign != pair && sign[1] != '\0',
                   "\"%.100s\" in a configuration is not a pair; write key=value, with no spaces",
                   pair);
        *sign = '\0';
        PA_REQUIRE(pautoml_config_value(config, pair) == NULL,
                   "\"%.100s\" appears twice in a configuration; keep one", pair);
        config->keys[config->count++] = pair;
        pair += length + 1;
    }
    return PAUTOML_OK;
}

static pautoml_status read_text(pautoml_config *config, const char *text, pautoml_error *error)
{
    config->text = PA_NEW(char, strlen(text) + 1);
    PA_ALLOCATED(config->text);
    const size_t count = copy_words(config->text, text);
    if (count > PA_MAX_DIMENSIONS) {
        return PA_FAIL(error, PAUTOML_ERR_TOO_LARGE,
                       "a configuration has %zu pairs; the limit is %d", count, PA_MAX_DIMENSIONS);
    }
    config->pairs = strdup(config->text);
    config->keys = PA_NEW(const char *, count);
    PA_ALLOCATED(config->pairs);
    PA_ALLOCATED(config->keys);
    return cut_pairs(config, count, error);
}

pautoml_status pautoml_config_parse(pautoml_config **out, const char *text, pautoml_error *error)
{
    PA_CLEAR_OUT(out);
    PA_NOT_NULL(text);
    pautoml_config *config = PA_NEW(pautoml_config, 1);
    PA_ALLOCATED(config);
    const pautoml_status status = read_text(config, text, error);
    if (status != PAUTOML_OK) {
        pautoml_config_free(config);
        return status;
    }
    *out = config;
    return PAUTOML_OK;
}

void pautoml_config_free(pautoml_config *config)
{
    if (config != NULL) {
        free(config->text);
        free(config->pairs);
        free(config->keys);
        free(config);
    }
}

const char *pautoml_config_text(const pautoml_config *config)
{
    return config != NULL ? config->text : NULL;
}

size_t pautoml_config_count(const pautoml_config *config)
{
    return config != NULL ? config->count : 0;
}

const char *pautoml_config_key(const pautoml_config *config, size_t index)
{
    return index < pautoml_config_count(config) ? config->keys[index] : NULL;
}

const char *pautoml_config_value(const pautoml_config *config, const char *key)
{
    for (size_t i = 0; key != NULL && i < pautoml_config_count(config); i++) {
        if (strcmp(config->keys[i], key) == 0) {
            return config->keys[i] + strlen(key) + 1;
        }
    }
    return NULL;
}

double pautoml_config_number(const pautoml_config *config, const char *key, double fallback)
{
    const char *value = pautoml_config_value(config, key);
    double number = 0;
    return value != NULL && pa_parse_number(value, &number) ? number : fallback;
}
