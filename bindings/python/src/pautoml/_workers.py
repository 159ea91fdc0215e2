"""Where jobs run: on threads, or on a Dask cluster."""

import ctypes
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from .jobs import Job, Result, Trainer, perform

Deliver: TypeAlias = Callable[[Job, Result | BaseException], None]
Abandon: TypeAlias = Callable[[], None]
Start: TypeAlias = Callable[[Job, Deliver], Abandon]


@contextmanager
def on_threads(trainer: Trainer, keeps_models: bool) -> Iterator[Start]:
    """A thread a job, so that the caller stays free to keep the budget and to hear Ctrl-C."""

    def start(job: Job, deliver: Deliver) -> Abandon:
        # Keeps the thread alive, and its number its own, while it is being abandoned.
        last_word = threading.Lock()
        outcome_is_open = True

        def work() -> None:
            nonlocal outcome_is_open
            outcome: Result | BaseException
            try:
                outcome = perform(trainer, job, keeps_models)
            except BaseException as exception:
                outcome = exception
            with last_word:
                outcome_is_open = False
            deliver(job, outcome)

        def abandon() -> None:
            """Ends the trainer at its next line of Python, as Ctrl-C would."""
            with last_word:
                if outcome_is_open:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
                    )

        thread = threading.Thread(target=work, name=f"pautoml-job-{job.id}", daemon=True)
        thread.start()
        return abandon

    yield start


def _perform_on_worker(name: str, job: Job, keeps_model: bool) -> Result:
    from distributed import get_worker

    holder: Any = get_worker().plugins[name]
    return perform(holder.trainer, job, keeps_model)


@contextmanager
def on_dask(client: Any, trainer: Trainer, keeps_models: bool) -> Iterator[Start]:
    """The trainer, with its data, goes to each worker once, and to any that joins later.

    A plugin does that. Scattered data would die with its workers, or be dropped and sent again.
    """
    from distributed import WorkerPlugin

    class Holder(WorkerPlugin):
        def __init__(self, trainer: Trainer) -> None:
            self.trainer = trainer

    def start(job: Job, deliver: Deliver) -> Abandon:
        def collect(future: Any) -> None:
            try:
                deliver(job, future.result())
            except BaseException as exception:
                deliver(job, exception)

        future = client.submit(_perform_on_worker, name, job, keeps_models, key=f"{name}-{job.id}")
        future.add_done_callback(collect)
        return lambda: future.cancel()

    name = f"pautoml-{uuid.uuid4().hex}"
    try:
        client.register_plugin(Holder(trainer), name=name)
        yield start
    finally:
        client.unregister_worker_plugin(name)
