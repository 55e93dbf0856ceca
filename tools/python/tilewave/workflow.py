"""A graph of operations on whole images."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable
from typing import Any, Generic, Literal, TypeVar, overload

import numpy as np

from . import _core, session
from .arrays import Array, as_pixels, as_shown
from .nodes import Image, Node, Objects, Regions, Statistic, Table, apply
from .results import Rows, rows_of
from .session import FilePath

T = TypeVar("T")
# Adds an output to the graph, and returns what gives its value after the run.
Output = Callable[[], Callable[[], Any]]


class Result(Generic[T]):
    """A value that every rank has once its workflow has run."""

    def __init__(self) -> None:
        self._values: list[T] = []

    def get(self) -> T:
        if not self._values:
            raise _core.UsageError("a result was asked for before its workflow had run")
        return self._values[0]


def _choice(name: str, value: str, choices: list[str]) -> int:
    if value not in choices:
        raise _core.UsageError(f"{name} must be {' or '.join(choices)}, not {value!r}")
    return choices.index(value)


class Workflow:
    """Building it checks everything, but computes nothing. All ranks must build the same one."""

    def __init__(self) -> None:
        self._core = _core.Workflow()
        self._outputs: list[tuple[Output, Result[Any]]] = []

    def read(
        self,
        source: FilePath | Array,
        *,
        mpp: float | None = None,
        axes: str | None = None,
        level: int = 0,
        scene: int | None = None,
        plane: int | None = None,
        stored_values: bool = False,
    ) -> Image:
        """A file, or an array, which is read where it lies and so must not change until the run.

        `axes` are an array's, such as "zyx" or "cyx". The other options are for files.
        """
        if isinstance(source, str | os.PathLike):
            return Image(self, self._core.read(source, level, mpp, scene, plane, stored_values))
        array = np.asarray(source)
        image = Image(self, self._core.lend(as_pixels(array, axes), mpp))
        return image != 0 if array.dtype == bool else image

    def write(
        self,
        node: Image | Objects | Regions | Table,
        path: FilePath,
        *,
        zarr_version: Literal["0.4", "0.5"] = "0.4",
    ) -> None:
        """Has the next run write it, in the format that the name ends in."""
        version = _choice("zarr_version", zarr_version, ["0.4", "0.5"])
        written = node.to_image() if isinstance(node, Objects | Regions) else node

        def output() -> Callable[[], None]:
            self._core.write(written._core, path, version)
            return lambda: None

        self._ask_for(output)

    @overload
    def collect(self, node: Table) -> Result[Rows]: ...
    @overload
    def collect(self, node: Image | Objects | Regions | Statistic) -> Result[Array]: ...
    def collect(self, node: Node) -> Result[Any]:
        """Has the next run give it to every rank."""
        return self._ask_for(self._output_of(node))

    def run(
        self,
        *,
        tile: int | None = None,
        devices: Literal["all", "cpu", "gpu"] = "all",
        skip_bad_tiles: bool = False,
        progress: bool | None = None,
    ) -> dict[str, Any]:
        """Computes what has been written or collected since the last run, and gives the report."""
        options = (tile or 0, _choice("devices", devices, ["all", "cpu", "gpu"]), skip_bad_tiles)
        report = self._run(self._outputs, options, progress)
        self._outputs = []
        return report

    @overload
    def compute(self, node: Table) -> Rows: ...
    @overload
    def compute(self, node: Image | Objects | Regions | Statistic) -> Array: ...
    def compute(self, node: Node) -> Any:
        """Runs for this alone. Other outputs wait for `run`."""
        result: Result[Any] = Result()
        self._run([(self._output_of(node), result)], (0, 0, False), None)
        return result.get()

    def to_dot(self) -> str:
        """The graph as it would run, in Graphviz's language."""
        self._declare(self._outputs)
        return str(self._core.to_dot())

    def _repr_svg_(self) -> str | None:
        if shutil.which("dot") is None:
            return None
        command = ["dot", "-Tsvg"]
        return subprocess.run(
            command, input=self.to_dot(), capture_output=True, text=True, check=True
        ).stdout

    def _output_of(self, node: Node) -> Output:
        if isinstance(node, Objects | Regions):
            node = node.to_image()
        is_mask = isinstance(node, Image) and node.dtype == bool
        core = apply("cast", node, type="uint8")._core if is_mask else node._core

        def output() -> Callable[[], Any]:
            if isinstance(node, Table):
                rows = self._core.collect_rows(core)
                return lambda: rows_of(*rows.get())
            if isinstance(node, Statistic):
                numbers = self._core.collect_numbers(core)
                return lambda: np.array(numbers.get())
            pixels = np.empty(core.shape, core.type)
            self._core.collect_into(core, pixels)
            return lambda: as_shown(pixels.view(bool) if is_mask else pixels)

        return output

    def _declare(self, outputs: list[tuple[Output, Result[Any]]]) -> list[Callable[[], Any]]:
        self._core.forget_outputs()
        return [output() for output, _ in outputs]

    def _ask_for(self, output: Output) -> Result[Any]:
        output()  # For its errors. A run declares all outputs afresh.
        self._outputs.append((output, Result()))
        return self._outputs[-1][1]

    def _run(
        self,
        outputs: list[tuple[Output, Result[Any]]],
        options: tuple[int, int, bool],
        progress: bool | None,
    ) -> dict[str, Any]:
        runtime = session.runtime()

        def work(job: Any) -> str:
            try:
                values = self._declare(outputs)
                report: str = runtime.run(self._core, *options, job)
            finally:
                self._core.forget_outputs()
            for (_, result), value in zip(outputs, values, strict=True):
                result._values = [value()]
            return report

        return dict(json.loads(session.run("workflow", work, progress)))
