/* The server behind --web, spoken to in plain HTTP. */
#include "samples.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <unistd.h>

static struct process fit;
static int port;
static char root[40];

static void start_server(void)
{
    write_fraud_sample("train.csv", 1200, 1);
    fit = start_process(QUICK_FIT " --web --save-preference p 2>&1");
    const char *address = await_words(&fit, "http://127.0.0.1:");
    port = (int)number_after(address, ".1:");
    snprintf(root, sizeof root, "%.34s", strchr(address + strlen("http://"), '/'));
    await_words(&fit, "The first question is waiting");
}

/* The whole response, which lasts until the next request. */
static const char *request(const char *method, const char *folder, const char *name,
                           const char *host)
{
    static char response[1 << 16];
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons((uint16_t)port),
                                        .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int connection = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert_int_eq(connect(connection, (const struct sockaddr *)&address, sizeof address), 0);
    dprintf(connection, "%s %s%s HTTP/1.0\r\nHost: %s:%d\r\n\r\n", method, folder, name, host,
            port);
    FILE *stream = fdopen(connection, "r");
    response[fread(response, 1, sizeof response - 1, stream)] = '\0';
    fclose(stream);
    return response;
}

static int code_of(const char *method, const char *folder, const char *name, const char *host)
{
    return (int)number_after(request(method, folder, name, host), " ");
}

static int answer(int turn, const char *word)
{
    char name[64];
    snprintf(name, sizeof name, "answer?turn=%d&answer=%s", turn, word);
    return code_of("POST", root, name, "localhost");
}

static const char *await_turn(int turn)
{
    char words[32];
    snprintf(words, sizeof words, "\"turn\":%d}", turn);
    const char *state = NULL;
    while (strstr(state = request("GET", root, "state", "localhost"), words) == NULL) {
        usleep(5000);
    }
    return state;
}

START_TEST(only_the_printed_address_is_served)
{
    char listening[32];
    snprintf(listening, sizeof listening, "0100007F:%04X 00000000:0000", port);
    HAS(read_text("/proc/net/tcp"), listening);
    HAS(request("GET", root, "", "127.0.0.1"), "default-src 'none'");
    HAS(request("GET", root, "page.js", "localhost"), "text/javascript");
    ck_assert_int_eq(code_of("GET", "/", "", "localhost"), 403);
    ck_assert_int_eq(code_of("GET", "/00000000000000000000000000000000/", "state", "localhost"),
                     403);
    ck_assert_int_eq(code_of("GET", root, "state", "example.test"), 403);
    ck_assert_int_eq(code_of("GET", root, "state", "localhost.example.test"), 403);
    ck_assert_int_eq(code_of("GET", root, "../train.csv", "localhost"), 404);
    ck_assert_int_eq(code_of("GET", root, "answer?turn=1&answer=left", "localhost"), 405);
    EXITS(1, "try another --port", QUICK_FIT " -o other --web --port %d", port);
    ck_assert_int_eq(answer(1, "stop"), 200);
    ck_assert_int_eq(finish_process(&fit), 0);
}
END_TEST

START_TEST(an_answer_counts_once_and_only_for_its_own_question)
{
    HAS(await_turn(1), "\"row-");
    ck_assert_int_eq(answer(1, "perhaps"), 400);
    ck_assert_int_eq(answer(1, "left"), 200);
    ck_assert_int_eq(answer(1, "left"), 409);
    HAS(await_turn(2), "\"question\":2,");
    ck_assert_int_eq(answer(1, "right"), 409);
    ck_assert_int_eq(answer(2, "stop"), 200);
    ck_assert_int_eq(finish_process(&fit), 0);
    HAS(RUNS("pautoml inspect p").out, "from 1 answer,");
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_checked_fixture(tests, start_server, NULL);
    tcase_add_test(tests, only_the_printed_address_is_served);
    tcase_add_test(tests, an_answer_counts_once_and_only_for_its_own_question);
}
