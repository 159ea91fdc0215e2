/* The page and the report in headless Chromium, driven through its DevTools pipe. */
#include "samples.h"

#include <pautoml/support.h>

#include <stdlib.h>
#include <unistd.h>

enum {
    EXIT_SKIPPED = 77,
    PATIENCE_SECONDS = 120
};

/* Markup that would leave a trace if it were ever taken for markup. */
#define LABEL "<img src=x>"

static struct process browser;
static char session[80]; /* The member that addresses a message to the page. */

/* Gives the reply, which lasts until the next call. */
static const char *call(const char *method, const char *parameters)
{
    static int id;
    char start[32];
    snprintf(start, sizeof start, "{\"id\":%d,", ++id);
    fprintf(browser.in, "%s%s\"method\":\"%s\",\"params\":{%s}}%c", start, session, method,
            parameters, 0);
    fflush(browser.in);
    const char *reply = NULL;
    do {
        reply = read_until(&browser, '\0');
        ck_assert_msg(reply != NULL, "Chromium ended: %.2000s", read_text("browser.log"));
    } while (strncmp(reply, start, strlen(start)) != 0);
    return reply;
}

/* Copies `"key":"value"` out of a reply. */
static void copy_member(char *out, size_t size, const char *reply, const char *key,
                        const char *after)
{
    HAS(reply, key);
    const char *member = strstr(reply, key);
    snprintf(out, size, "%.*s%s", (int)(strchr(member + strlen(key), '"') + 1 - member), member,
             after);
}

static void open_browser(void)
{
    char line[512];
    snprintf(line, sizeof line,
             "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
             "--disable-background-networking --disable-component-update --user-data-dir=profile "
             "--remote-debugging-pipe %s 3<&0 4>&1 >browser.log 2>&1",
             geteuid() == 0 ? "--no-sandbox" : "");
    browser = start_process(line);
    char target[100];
    copy_member(target, sizeof target, call("Target.createTarget", "\"url\":\"about:blank\""),
                "\"targetId\":\"", ",\"flatten\":true");
    copy_member(session, sizeof session, call("Target.attachToTarget", target), "\"sessionId\":\"",
                ",");
}

static void close_browser(void)
{
    session[0] = '\0';
    call("Browser.close", "");
    finish_process(&browser);
}

static void visit(const char *scheme, const char *place, const char *name)
{
    char parameters[512];
    snprintf(parameters, sizeof parameters, "\"url\":\"%s%.*s%s\"", scheme,
             (int)strcspn(place, "\n"), place, name);
    call("Page.navigate", parameters);
}

/* `script` has no double quotes. */
static const char *evaluate(const char *script)
{
    char parameters[512];
    snprintf(parameters, sizeof parameters, "\"expression\":\"%s\"", script);
    return call("Runtime.evaluate", parameters);
}

/* Waits until a person could read `words` on the page. */
static void await_text(const char *words)
{
    const double deadline = pautoml_clock() + PATIENCE_SECONDS;
    const char *text = NULL;
    while (strstr(text = evaluate("document.body.innerText"), words) == NULL &&
           pautoml_clock() < deadline) {
        usleep(20000);
    }
    HAS(text, words);
}

static void press(const char *key)
{
    char parameters[64];
    snprintf(parameters, sizeof parameters, "\"type\":\"keyDown\",\"key\":\"%s\"", key);
    call("Input.dispatchKeyEvent", parameters);
}

static void check_layout(void)
{
    call("Emulation.setDeviceMetricsOverride",
         "\"width\":375,\"height\":700,\"deviceScaleFactor\":1,\"mobile\":false");
    HAS(evaluate("document.documentElement.scrollWidth <= innerWidth"), "true");
    HAS(evaluate("document.images.length === 0 && document.querySelector('svg .line') !== null"),
        "true");
    HAS(evaluate("/NaN|undefined|null|object "
                 "/.test(document.querySelector('main:not([hidden])').innerHTML)"),
        "false");
}

static void answer_by_keys_and_mouse(void)
{
    await_text("Question 1 of 10");
    await_text("Some rows on which they differ");
    check_layout();
    press("ArrowLeft");
    await_text("Question 2 of 10");
    evaluate("document.querySelector('[data-answer=right]').click()");
    await_text("Question 3 of 10");
    evaluate("document.body.replaceChildren(); location.reload()");
    await_text("Question 3 of 10");
    press("u");
    await_text("Question 2 of 10");
    press("f");
    await_text("Your model is ready");
}

/* `detail` is text that only this kind of task shows. */
static void check_page_and_report(const char *const *labels, const char *detail)
{
    write_sample("train.csv", 1300, 1, labels);
    struct process fit = start_process(QUICK_FIT " --web --save-preference p --report r.html 2>&1");
    visit("", await_words(&fit, "http://"), "");
    await_text(detail);
    answer_by_keys_and_mouse();
    ck_assert_int_eq(finish_process(&fit), 0);
    HAS(RUNS("pautoml inspect p").out, "from 1 answer,");

    visit("file://", RUNS("pwd").out, "/r.html");
    await_text("Permutation importance");
    await_text("Leaderboard");
    check_layout();
}

START_TEST(a_person_can_answer_about_any_kind_of_task)
{
    const char *letters[] = {LABEL, "B", "C", "D", "E", "F", "G", "H", "I", "J", "K", "L", "M", "N",
                             "O",   "P", "Q", "R", "S", "T", "U", "V", "W", "X", "Y", "Z", NULL};
    open_browser();
    check_page_and_report((const char *[]){"fine", LABEL, NULL}, LABEL);
    check_page_and_report(letters, "20 more classes");
    check_page_and_report(NULL, "How far off each is");
    close_browser();
}
END_TEST

void add_tests(TCase *tests)
{
    if (system("command -v chromium >/dev/null") != 0) {
        puts("cli_browser is skipped: chromium is not on the PATH");
        exit(EXIT_SKIPPED);
    }
    use_scratch_folder(tests);
    tcase_add_test(tests, a_person_can_answer_about_any_kind_of_task);
}
