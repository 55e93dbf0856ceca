"""What a workflow will compute. These hold no data until they are asked for it."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, NoReturn, Self, overload

import numpy as np

from . import _core
from .arrays import Array, axes_of

if TYPE_CHECKING:
    from .results import Rows
    from .workflow import Workflow


class Node:
    def __init__(self, workflow: Workflow, core: Any) -> None:
        self.workflow = workflow
        self._core = core

    def __repr__(self) -> str:
        return f"<tilewave.{type(self).__name__}>"


def _argument(value: Any) -> float | str | Array:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, type | np.dtype):
        return str(np.dtype(value).name).replace("bool", "binary")
    numbers = np.asarray(value, float)
    return float(numbers) if numbers.ndim == 0 else np.array(numbers, ndmin=3, order="C")


def wrap(workflow: Workflow, core: Any) -> Any:
    return KINDS[core.kind](workflow, core)


def apply(name: str, /, *inputs: Node, **arguments: Any) -> Any:
    """By the names of `tilewave apply`."""
    for given in inputs:
        if not isinstance(given, Node):
            raise TypeError(
                f"{name} takes parts of a workflow, not {type(given).__name__}; see Workflow.read"
            )
    values = {key: _argument(value) for key, value in arguments.items()}
    return wrap(inputs[0].workflow, _core.apply(name, [given._core for given in inputs], values))


class _Operand:
    """Python's operators, for images and for columns."""

    __array_ufunc__ = None  # So that NumPy's numbers leave it to these.

    def _combine(self, name: str, other: Any, is_reversed: bool = False) -> Self:
        raise NotImplementedError

    def __add__(self, other: Self | Statistic | float) -> Self:
        return self._combine("add", other)

    def __radd__(self, other: Statistic | float) -> Self:
        return self._combine("add", other)

    def __sub__(self, other: Self | Statistic | float) -> Self:
        return self._combine("subtract", other)

    def __rsub__(self, other: Statistic | float) -> Self:
        return self._combine("subtract", other, is_reversed=True)

    def __mul__(self, other: Self | Statistic | float) -> Self:
        return self._combine("multiply", other)

    def __rmul__(self, other: Statistic | float) -> Self:
        return self._combine("multiply", other)

    def __truediv__(self, other: Self | Statistic | float) -> Self:
        return self._combine("divide", other)

    def __rtruediv__(self, other: Statistic | float) -> Self:
        return self._combine("divide", other, is_reversed=True)

    def __gt__(self, other: Self | Statistic | float) -> Self:
        return self._combine("gt", other)

    def __ge__(self, other: Self | Statistic | float) -> Self:
        return self._combine("ge", other)

    def __lt__(self, other: Self | Statistic | float) -> Self:
        return self._combine("lt", other)

    def __le__(self, other: Self | Statistic | float) -> Self:
        return self._combine("le", other)

    def __eq__(self, other: Self | Statistic | float) -> Self:  # type: ignore[override]
        return self._combine("eq", other)

    def __ne__(self, other: Self | Statistic | float) -> Self:  # type: ignore[override]
        return self._combine("ne", other)

    def __and__(self, other: Self) -> Self:
        return self._combine("and", other)

    def __or__(self, other: Self) -> Self:
        return self._combine("or", other)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "it is neither true nor false; use &, | and ~, with parentheses around comparisons"
        )


class Image(Node, _Operand):
    """Its arithmetic keeps the type, and integers saturate."""

    @property
    def shape(self) -> tuple[int, ...]:
        """Slices if there are several, rows, columns, and channels if there are several."""
        return tuple(self._core.shape["zyxc".index(axis)] for axis in axes_of(self._core.shape))

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._core.type.replace("binary", "bool"))

    @property
    def mpp(self) -> tuple[float, float] | None:
        """Micrometres per pixel, along x and y."""
        size: tuple[float, float] | None = self._core.mpp
        return size

    @property
    def channel_names(self) -> list[str]:
        return list(self._core.channel_names)

    def to_numpy(self) -> Array:
        """Computes just this, now."""
        return self.workflow.compute(self)

    def _combine(self, name: str, other: Any, is_reversed: bool = False) -> Self:
        result: Self
        if name in ("gt", "ge", "lt", "le", "eq", "ne"):
            if isinstance(other, Node):
                test = "compare" if isinstance(other, Image) else "threshold-at"
                result = apply(test, self, other, relation=name)
            else:
                result = apply("threshold", self, value=float(other), relation=name)
            return result
        name += {"subtract": "-from", "divide": "-into"}[name] if is_reversed else ""
        if isinstance(other, Statistic):
            result = apply(f"{name}-statistic", self, other)
        elif isinstance(other, Image) or name in ("and", "or", "xor"):
            result = apply(name, self, other)
        else:
            result = apply(f"{name}-number", self, value=float(other))
        return result

    def __xor__(self, other: Self) -> Self:
        return self._combine("xor", other)

    def __invert__(self) -> Image:
        result: Image = apply("invert", self)
        return result

    def __repr__(self) -> str:
        return f"<tilewave.Image {self.shape} of {self.dtype}>"

    def _repr_png_(self) -> bytes:
        from .pictures import picture_of

        return picture_of(self)


class Objects(Node):
    """Disjoint sets of pixels, numbered from 1 in the raster order of their first pixels."""

    def to_image(self) -> Image:
        image: Image = apply("paint-labels", self)
        return image

    def to_numpy(self) -> Array:
        """Computes their label image, now."""
        return self.to_image().to_numpy()

    def __getitem__(self, condition: Column) -> Objects:
        return Objects(self.workflow, _core.filter(self._core, condition._core))

    def _repr_png_(self) -> bytes:
        return self.to_image()._repr_png_()


class Table(Node):
    """`table["area"]` is a column, and `table[table["area"] > 50]` keeps some rows."""

    @property
    def columns(self) -> list[str]:
        return list(self._core.columns)

    @overload
    def __getitem__(self, key: str) -> Column: ...
    @overload
    def __getitem__(self, key: Column) -> Table: ...
    def __getitem__(self, key: str | Column) -> Column | Table:
        if isinstance(key, str):
            return Column(self.workflow, _core.column(self._core, key))
        return Table(self.workflow, _core.filter(self._core, key._core))

    def join(self, other: Table) -> Table:
        """The columns of both, for the objects that both have."""
        return Table(self.workflow, _core.join(self._core, other._core))

    def with_column(self, name: str, column: Column) -> Table:
        return Table(self.workflow, _core.with_column(self._core, name, column._core))

    def to_pandas(self) -> Any:
        """Computes just this, now."""
        rows: Rows = self.workflow.compute(self)
        return rows.to_pandas()


class Statistic(Node):
    """A few numbers about a whole image, which later operations can use."""

    def to_numpy(self) -> Array:
        """Computes just this, now."""
        return self.workflow.compute(self)


class Regions(Node):
    """Connected sets of pixels that together cover an image."""

    def to_image(self) -> Image:
        image: Image = apply("label-regions", self)
        return image


class Column(_Operand):
    """A value for each row of a table."""

    def __init__(self, workflow: Workflow, core: Any) -> None:
        self.workflow = workflow
        self._core = core

    def paint(self) -> Image:
        """Each object's pixels get its value."""
        return Image(self.workflow, self._core.paint())

    def _combine(self, name: str, other: Any, is_reversed: bool = False) -> Self:
        terms = [self._core, other._core if isinstance(other, Column) else float(other)]
        return type(self)(
            self.workflow, _core.combine(name, *(terms[::-1] if is_reversed else terms))
        )

    def __invert__(self) -> Column:
        return Column(self.workflow, self._core.negated())


# In the order of NodeKind.
KINDS: list[type[Node]] = [Image, Objects, Table, Statistic, Regions]
