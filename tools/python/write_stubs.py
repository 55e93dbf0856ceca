"""Writes the type stubs of the operations, from their declarations. Usage: write_stubs.py FILE"""

import inspect
import itertools
import sys
import textwrap
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import tilewave
from tilewave import operations
from tilewave.nodes import apply

HEADER = """\
from typing import Any, Literal

from numpy.typing import ArrayLike

from .nodes import Image, Objects, Regions, Statistic, Table
from .session import FilePath
"""


def samples() -> dict[str, list[Any]]:
    flow = tilewave.Workflow()
    images = [
        flow.read(np.zeros((8, 8, channels), dtype), mpp=0.5)
        for dtype in [np.uint8, np.int32, np.float32]
        for channels in [1, 3, 4]
    ]
    return {
        "Image": [*images, images[0] > 0],
        "Objects": [apply("label", images[0] > 0)],
        "Regions": [apply("regions", images[1])],
        "Statistic": [apply("mean", images[0])],
    }


def result_of(function: Callable[..., Any], inputs: dict[str, list[Any]]) -> str:
    """A declaration does not say what kind its result is, so this tries it."""
    parameters = inspect.signature(function).parameters.values()
    choices = [inputs.get(p.annotation, []) for p in parameters if p.kind == p.POSITIONAL_ONLY]
    named = [p for p in parameters if p.kind == p.KEYWORD_ONLY]
    required = {p.name: 1 for p in named if p.default is p.empty}
    trials = [
        required,
        *(required | {p.name: 1} for p in named),
        dict.fromkeys(required, np.eye(2, 3)),
    ]
    for arguments, nodes in itertools.product(trials, itertools.product(*choices)):
        with suppress(tilewave.Error):
            return type(function(*nodes, **arguments)).__name__
    return "Any"


def stub_of(function: Callable[..., Any], inputs: dict[str, list[Any]]) -> str:
    parameters = inspect.signature(function).parameters.values()
    leading = [f"{p.name}: {p.annotation}" for p in parameters if p.kind == p.POSITIONAL_ONLY]
    named = [
        f"{p.name}: {p.annotation}{'' if p.default is p.empty else ' = ...'}"
        for p in parameters
        if p.kind == p.KEYWORD_ONLY
    ]
    words = ", ".join([*leading, "/", *(["*", *named] if named else [])])
    text = textwrap.indent(f'r"""{function.__doc__}\n"""', "    ")
    return f"def {function.__name__}({words}) -> {result_of(function, inputs)}:\n{text}\n"


def main() -> None:
    inputs = samples()
    stubs = [stub_of(getattr(operations, name), inputs) for name in operations.__all__]
    Path(sys.argv[1]).write_text("\n".join([HEADER, f"__all__ = {operations.__all__}\n", *stubs]))


if __name__ == "__main__":
    main()
