"""Ctrl-C during a search."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ._ffi import NULL, Pointer, lib

_state = threading.local()


@contextmanager
def cancelling(search: Pointer) -> Iterator[None]:
    """Ctrl-C cancels `search` at once, and KeyboardInterrupt follows when the block has ended.

    Raised any sooner, it could land in a metric that the best solution so far still needs. A
    second Ctrl-C does not wait. A program that has its own handler keeps it.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    presses = 0

    def on_interrupt(*_: object) -> None:
        nonlocal presses
        presses += 1
        if presses > 1 or getattr(_state, "is_waiting", False):
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, on_interrupt)
    try:
        lib.glue_cancel_on_interrupt(search)
        yield
    finally:
        lib.glue_cancel_on_interrupt(NULL)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if presses > 0:
            raise KeyboardInterrupt from None


@contextmanager
def waiting_for_a_person() -> Iterator[None]:
    """Ctrl-C raises at once here, or else it would not end a prompt."""
    _state.is_waiting = True
    try:
        yield
    finally:
        _state.is_waiting = False
