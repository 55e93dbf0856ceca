import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path


def heed_signals():
    for number in [signal.SIGINT, signal.SIGTERM]:
        signal.signal(number, signal.SIG_DFL)


def is_running(process):
    with suppress(OSError):
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def started(tilewave, *arguments, ranks=1, **options):
    command = tilewave.command(*arguments, ranks=ranks)
    options = {"stdin": subprocess.DEVNULL, "env": tilewave.environment(), **options}
    with subprocess.Popen(command, preexec_fn=heed_signals, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def ranks_of(process, count):
    if count == 1:
        return [process.pid]
    tasks = Path(f"/proc/{process.pid}/task").glob("*/children")
    children = [int(child) for task in tasks for child in task.read_text().split()]
    assert len(children) == count
    return children


def journal_bytes(folder="out"):
    with suppress(OSError):
        return sum(path.stat().st_size for path in Path(folder).glob(".*.journal/*"))
    return 0
