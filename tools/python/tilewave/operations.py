"""A function for each operation, made from its declaration. write_stubs.py gives their types."""

import inspect
import keyword
import re
from collections.abc import Callable
from typing import Any

from . import _core
from .nodes import KINDS, apply

_ANNOTATIONS = {
    "switch": "bool",
    "file": "FilePath",
    "text": "str",
    "array": "ArrayLike",
    "whole": "int",
    "number": "float",
}


def _identifier(name: str) -> str:
    name = re.sub(r"\W", "_", name)
    return f"{name}_" if keyword.iskeyword(name) else name


def _literal(text: str) -> int | str:
    return int(text) if text.isdigit() else text


def _default(facts: dict[str, Any]) -> Any:
    text, kind = facts["default"], facts["kind"]
    if text is None:
        return inspect.Parameter.empty
    if kind == "switch":
        return text == "yes"
    if kind in ("number", "whole"):
        return float(text) if kind == "number" else int(float(text))
    return ... if kind == "file" else _literal(text)


def _parameter(facts: dict[str, Any]) -> inspect.Parameter:
    choices = f"Literal{[_literal(choice) for choice in facts['choices']]}"
    return inspect.Parameter(
        _identifier(facts["name"]),
        inspect.Parameter.KEYWORD_ONLY,
        default=_default(facts),
        annotation=_ANNOTATIONS.get(facts["kind"], choices),
    )


def _function(
    name: str, summary: str, inputs: list[tuple[str, int]], parameters: list[dict[str, Any]]
) -> Callable[..., Any]:
    leading = [
        inspect.Parameter(
            _identifier(own), inspect.Parameter.POSITIONAL_ONLY, annotation=KINDS[kind].__name__
        )
        for own, kind in inputs
    ]
    signature = inspect.Signature(leading + [_parameter(facts) for facts in parameters])
    declared = {_identifier(facts["name"]): facts["name"] for facts in parameters}

    def function(*nodes: Any, **arguments: Any) -> Any:
        try:
            signature.bind(*nodes, **arguments)
        except TypeError as error:
            raise TypeError(f"{function.__name__}(): {error}") from None
        return apply(name, *nodes, **{declared[key]: value for key, value in arguments.items()})

    lines = [f"{_identifier(facts['name'])}: {facts['help']}" for facts in parameters]
    function.__name__ = function.__qualname__ = _identifier(name)
    function.__doc__ = "\n".join([f"{summary}.", "", *lines]).strip()
    function.__dict__["__signature__"] = signature
    return function


# Some have the names of Python's own functions, such as sum, so this comes last.
_FUNCTIONS = {_identifier(declared[0]): _function(*declared) for declared in _core.operations()}
__all__ = list(_FUNCTIONS)
globals().update(_FUNCTIONS)
