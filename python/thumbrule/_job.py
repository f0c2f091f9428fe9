"""The arguments of a call, in the form that the core reads. They pickle for a cluster."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike, fspath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Names = str | Iterable[str] | None
Path = str | PathLike[str]


class Block(NamedTuple):
    """Some columns of an aligned matrix of float64, float32 or int64."""

    names: list[str]
    columns: list[int]
    matrix: Array


class Labels(NamedTuple):
    """A column as int32 positions in its levels; -1 is a blank."""

    name: str
    levels: list[str]
    codes: Array
    order: list[str] | None = None


@dataclass
class Frame:
    names: list[str]
    rows: int
    numbers: list[Block] = field(default_factory=list)
    dates: list[Block] = field(default_factory=list)
    texts: list[Labels] = field(default_factory=list)
    labels: list[Labels] = field(default_factory=list)
    reading: str = "{}"

    def add(self, column: Block | Labels) -> None:
        """Adds a target, group or weight, whose values stay as they are."""
        if isinstance(column, Block):
            self.names.extend(column.names)
            self.numbers.append(column)
        else:
            self.names.append(column.name)
            self.labels.append(column)


@dataclass
class Job:
    frame: Frame
    test: Frame | None
    options: str
    metric: str | None = None


def block(name: str, values: Array) -> Block:
    return Block([name], [0], matrix(values[:, None]))


def matrix(values: Array) -> Array:
    """The array itself wherever the core can read it."""
    if values.dtype not in (np.float64, np.float32, np.int64):
        return values.astype(np.float64)
    return values if values.flags.aligned else values.copy()


def listed(values: object) -> list[str]:
    """A parameter that takes none, one or several values."""
    if values is None:
        return []
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [str(values)]
    return [str(value) for value in values]


def to_json(options: Mapping[str, object]) -> str:
    return json.dumps(options, default=_plain, allow_nan=False)


def _plain(value: object) -> object:
    if isinstance(value, PathLike):
        return fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"{value!r} cannot be the value of a parameter")
