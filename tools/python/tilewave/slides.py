"""`tilewave nuclei`, whose own parser reads the options."""

import os
import shutil
import tempfile
import warnings
from collections.abc import Iterable
from typing import Any

from . import _core, session
from .results import Nuclei, read_nuclei, read_summary
from .session import FilePath


def _parse(words: Iterable[FilePath]) -> Any:
    return _core.parse([os.fsencode(word) for word in ["tilewave", "nuclei", *words]])


def _words(options: dict[str, Any]) -> list[str]:
    known = str(_parse(["--help"]).text).replace(",", " ").replace("{", " ").split()
    words = []
    for key, value in options.items():
        name = key.replace("_", "-")
        if name in ("dry-run", "ranks", "report", "dot", "rank-timeout", "help"):
            raise _core.UsageError(f"--{name} is only for the command")
        if isinstance(value, bool):
            if f"--{name}" not in known and f"--no-{name}" not in known:
                raise _core.UsageError(f"unknown option {key}")
            flag = f"--{name}" if value else f"--no-{name}"
            words += [flag] if flag in known else []
        elif value is not None:
            is_list = isinstance(value, Iterable) and not isinstance(value, str)
            words.append(f"--{name}={','.join(map(str, value)) if is_list else value}")
    return words


def _run(inputs: list[FilePath], output: FilePath, options: dict[str, Any], wants_one: bool) -> Any:
    progress = options.pop("progress", False if options.get("quiet") else None)
    session.start(memory=options.pop("memory", None), scratch=options.pop("scratch", None))
    paths = [
        os.path.join(".", path) if os.fspath(path).startswith("-") else path for path in inputs
    ]
    request = _parse([*paths, *_words(options | {"output": os.fspath(output)})])
    runtime = session.runtime()
    outcomes = session.run(
        "nuclei", lambda job: runtime.run_nuclei(request, wants_one, job), progress
    )
    for text in outcomes.warnings + ([] if wants_one else outcomes.failures):
        warnings.warn(text, stacklevel=3)
    return outcomes


def nuclei(path: FilePath, output: FilePath | None = None, **options: Any) -> Nuclei:
    """Segments and measures the nuclei of a slide. Every rank gets the table.

    The options are those of `tilewave nuclei --help`, such as mpp=0.25, features="full",
    neighbours_um=[25, 50] or tissue_mask=False. With `output`, the files stay there.
    """
    if output is None:
        options.setdefault("write", "table,parquet")
    folder = output or session.on_first_rank(lambda: tempfile.mkdtemp(prefix="tilewave-"))
    try:
        outcomes = _run([path], folder, options, wants_one=True)

        def read() -> Nuclei:
            if not outcomes.directories:
                raise _core.Error(outcomes.failures[0])
            return read_nuclei(outcomes.directories[0])

        result = session.on_first_rank(read)
    finally:
        if output is None:
            shutil.rmtree(folder, ignore_errors=True)
    result.directory = result.directory if output else None
    return result


def cohort(inputs: FilePath | Iterable[FilePath], output: FilePath, **options: Any) -> Any:
    """The same for slides, folders and lists of them. Gives summary.csv as a pandas table.

    A slide that fails gives a warning, and a row in failures.csv.
    """
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    _run(paths, output, options, wants_one=False)

    def read() -> Any:
        if not os.path.exists(os.path.join(output, "summary.csv")):
            raise _core.Error(f"no slide has results; see {os.path.join(output, 'failures.csv')}")
        return read_summary(output)

    return session.on_first_rank(read)
