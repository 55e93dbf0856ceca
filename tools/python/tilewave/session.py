"""The process's one runtime, and the waiting for its runs."""

import atexit
import os
import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

from . import _core

T = TypeVar("T")
FilePath = str | os.PathLike[str]

_runtime: Any = None
_settings: tuple[str, str] = ("", "")
_process = 0
_running = threading.Lock()
# What the user's functions have raised on this rank's workers, in the current run.
raised: list[BaseException] = []


def start(*, memory: str | None = None, scratch: FilePath | None = None) -> None:
    """Starts StarPU and MPI, with each rank's budget, such as "2G", and a directory to spill to.

    Without this call, the first run starts them with the defaults.
    """
    global _runtime, _settings, _process
    asked = (memory or "", os.fspath(scratch or ""))
    if _runtime is None:
        # Else StarPU would take Ctrl-C from the interpreter.
        os.environ.setdefault("STARPU_CATCH_SIGNALS", "0")
        _runtime, _settings, _process = _core.start(*asked), asked, os.getpid()
        atexit.register(_stop)
    elif _process != os.getpid():
        raise _core.UsageError(
            "workers do not survive a fork; start processes by 'spawn', or use mpirun"
        )
    elif any(new and new != old for new, old in zip(asked, _settings, strict=True)):
        raise _core.UsageError(
            "memory and scratch cannot change; call tilewave.start before the first run"
        )


def _stop() -> None:
    global _runtime
    if _process == os.getpid():
        _runtime = None
    else:
        # Ending it would wait for the parent's threads.
        _core.abandon(_runtime)


def runtime() -> Any:
    start()
    return _runtime


def rank() -> int:
    """This process's number under mpirun, from 0."""
    return int(runtime().rank)


def ranks() -> int:
    return int(runtime().ranks)


def on_first_rank(work: Callable[[], T]) -> T:
    """Gives every rank what that returns, or raises."""
    if ranks() == 1:
        return work()
    outcome: tuple[Any, Exception | None] = (None, None)
    try:
        outcome = (work() if rank() == 0 else None, None)
    except Exception as error:
        outcome = (None, error)
    value, failure = pickle.loads(runtime().from_first_rank(pickle.dumps(outcome)))
    if failure is not None:
        raise failure
    result: T = value
    return result


def run(title: str, work: Callable[[Any], T], progress: bool | None) -> T:
    """Calls `work(job)` on another thread, since only this one hears Ctrl-C."""
    from tqdm import tqdm

    if progress is None:
        progress = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    shown = {"disable": not progress or rank() != 0, "bar_format": "{l_bar}{bar}| {remaining} left"}
    if not _running.acquire(blocking=False):
        raise _core.UsageError("another run is under way; runs follow one another")
    job = _core.Job()
    try:
        with (
            ThreadPoolExecutor(1) as thread,
            tqdm(desc=title, total=1, delay=0.5, leave=False, **shown) as bar,
        ):
            future = thread.submit(work, job)
            try:
                while not wait([future], 0.1).done:
                    bar.update(job.progress - bar.n)
            finally:
                job.stop()
        if raised and future.exception() is not None:
            raise raised[0]
        return future.result()
    finally:
        raised.clear()
        _running.release()
