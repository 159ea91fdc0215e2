/* What can be refused before the table is read, so that no search is spent in vain. */
#include "cli/fit/fit.h"

#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

struct named_path {
    const char *option;
    const char *path;
};

static bool tunes_search(const struct fit_settings *s)
{
    return s->budget > 0 || s->trials > 0 || s->folds > 0 || s->refit || s->resume ||
           s->matrix != NULL || s->append_matrix != NULL;
}

static pautoml_status check_combinations(const struct fit *fit, pautoml_error *error)
{
    const struct fit_settings *s = fit->settings;
    const bool asks = fit->judge.questions > 0;
    PA_REQUIRE(s->budget == 0 || s->trials == 0, "give --budget or --trials, not both");
    PA_REQUIRE(s->metric == NULL || s->preference == NULL,
               "give --metric or --preference, not both");
    PA_REQUIRE(s->metric == NULL || !asks,
               "--metric names the metric and questions learn it; leave out one of them");
    PA_REQUIRE(s->like == NULL || (s->preference == NULL && !s->paper && asks),
               "--like is where new questions start; leave out --preference, --paper and --ask 0");
    PA_REQUIRE(s->cutoff == NULL || s->roles.incumbent != NULL, "--cutoff goes with --incumbent");
    PA_REQUIRE(
        s->candidates == NULL || !tunes_search(s),
        "--candidates trains nothing, so it takes no budget, folds, matrix, --refit or --resume");
    PA_REQUIRE(s->folds != 1, "--folds is 2 or more");
    PA_REQUIRE(!s->json || !s->web, "give --json or --web, not both");
    PA_REQUIRE(!s->json || strcmp(fit->path, "-") != 0,
               "--json takes its answers from standard input, so the table must be a file");
    PA_REQUIRE(s->port == 0 || s->web, "--port goes with --web");
    PA_REQUIRE(s->port <= UINT16_MAX, "--port is at most %d, not %zu", UINT16_MAX, s->port);
    PA_REQUIRE(asks || (!s->paper && s->consider.count == 0),
               "--%s is about the questions; add --ask N", s->paper ? "paper" : "consider");
    PA_REQUIRE(asks || s->preference != NULL || s->save_preference == NULL,
               "--save-preference needs answers to save; add --ask N");
    PA_REQUIRE(s->confidence == 0 || s->limits.count > 0, "--confidence goes with --require");
    PA_REQUIRE(s->confidence == 0 || (s->confidence >= 0.5 && s->confidence < 1),
               "--confidence is from 0.5 to under 1, such as 0.9, not %g", s->confidence);
    return PAUTOML_OK;
}

/* Where a file is, or would be, whatever links and dots lead to it. False if there is no folder. */
static bool resolve(const char *path, char resolved[PATH_MAX])
{
    char folder[PATH_MAX];
    char name[PATH_MAX];
    if (realpath(path, resolved) != NULL) {
        return true;
    }
    snprintf(folder, sizeof folder, "%s", path);
    snprintf(name, sizeof name, "%s", path);
    if (errno != ENOENT || *path == '\0' || path[strlen(path) - 1] == '/' ||
        realpath(dirname(folder), resolved) == NULL) {
        return false;
    }
    const size_t length = strlen(resolved);
    snprintf(resolved + length, PATH_MAX - length, "/%s", basename(name));
    return true;
}

/* 0, or why not. Files are replaced by renaming, so it is the folder that must take a new one. */
static int why_unwritable(const char *path)
{
    struct stat about;
    if (stat(path, &about) == 0) {
        if (S_ISDIR(about.st_mode)) {
            return EISDIR;
        }
        if (access(path, W_OK) != 0) {
            return errno;
        }
        if (!S_ISREG(about.st_mode)) {
            return 0;
        }
    }
    char resolved[PATH_MAX];
    if (!resolve(path, resolved)) {
        return errno;
    }
    char probe[PATH_MAX + sizeof "/.pautoml-XXXXXX"];
    snprintf(probe, sizeof probe, "%s/.pautoml-XXXXXX", dirname(resolved));
    const int file = mkstemp(probe);
    if (file < 0) {
        return errno;
    }
    close(file);
    unlink(probe);
    return 0;
}

static bool are_one_file(const char *path, const char *other)
{
    char first[PATH_MAX];
    char second[PATH_MAX];
    return other != NULL && resolve(path, first) && resolve(other, second) &&
           strcmp(first, second) == 0;
}

static pautoml_status check_writable(const struct named_path *output, pautoml_error *error)
{
    PA_REQUIRE(strcmp(output->path, "-") != 0, "%s takes a file, and cannot be standard output",
               output->option);
    const int reason = why_unwritable(output->path);
    return reason == 0 ? PAUTOML_OK
                       : PA_FAIL(error, PAUTOML_ERR_IO, "cannot write \"%s\" (%s): %s",
                                 output->path, output->option, strerror(reason));
}

static bool holds_model(const char *path)
{
    pautoml_model *model = NULL;
    const bool loaded = pautoml_model_load(&model, path, NULL) == PAUTOML_OK;
    pautoml_model_free(model);
    return loaded;
}

/* An output may replace the input that it carries on: saved answers, or an error matrix. */
static bool carries_on(const struct fit_settings *s, const char *output, const char *input)
{
    if (input == s->matrix) {
        return output == s->append_matrix;
    }
    if (input != s->preference && input != s->like) {
        return false;
    }
    return output == s->output || (output == s->save_preference && !holds_model(input));
}

static pautoml_status check_outputs(const struct fit *fit, pautoml_error *error)
{
    enum {
        INPUTS = 5
    };
    const struct fit_settings *s = fit->settings;
    const struct named_path files[] = {{"the table", fit->path},
                                       {"the checkpoint", fit->checkpoint},
                                       {"--preference", s->preference},
                                       {"--like", s->like},
                                       {"--matrix", s->matrix},
                                       [INPUTS] = {"-o", s->output},
                                       {"--report", s->report},
                                       {"--save-preference", s->save_preference},
                                       {"--append-matrix", s->append_matrix}};
    for (size_t i = INPUTS; i < PA_COUNT_OF(files); i++) {
        if (files[i].path == NULL) {
            continue;
        }
        PA_TRY(check_writable(&files[i], error));
        for (size_t earlier = 0; earlier < i; earlier++) {
            const char *path = files[i].path;
            const char *other = files[earlier].path;
            PA_REQUIRE(!are_one_file(path, other) || carries_on(s, path, other),
                       "%s and %s are both \"%s\"; give %s another file", files[i].option,
                       files[earlier].option, path, files[i].option);
        }
    }
    return PAUTOML_OK;
}

pautoml_status fit_check_settings(const struct fit *fit, pautoml_error *error)
{
    PA_TRY(check_combinations(fit, error));
    return check_outputs(fit, error);
}
