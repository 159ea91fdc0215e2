#include "cli/ask/interrupt.h"

#include <pautoml/support.h>

#include <signal.h>
#include <stdatomic.h>

/* `timeout` and some shells send one signal twice in a row, which is not insisting. */
static const double SECONDS_BEFORE_INSISTING = 1;

static _Atomic(pautoml_search *) running;
static _Atomic double first_signal_at;

static void on_signal(int number)
{
    if (!was_interrupted()) {
        first_signal_at = pautoml_clock();
    } else if (pautoml_clock() - first_signal_at > SECONDS_BEFORE_INSISTING) {
        signal(number, SIG_DFL);
        raise(number);
    }
    pautoml_search_cancel(running);
}

void interrupt_cancels(pautoml_search *search)
{
    running = search;
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 &&
        hangup.sa_handler != SIG_IGN) { /* Not under nohup. */
        sigaction(SIGHUP, &action, NULL);
    }
    /* A judge or a pager that has gone away must not cost the model. */
    signal(SIGPIPE, SIG_IGN);
}

bool was_interrupted(void)
{
    return first_signal_at > 0;
}
