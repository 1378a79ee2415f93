"""Comparing."""

import os
from typing import Any

from . import _native
from ._errors import InvalidArgumentError, public
from ._graph import Graph, load
from ._model import Model, load_whole
from ._options import Names, Source, names, path_or_bytes
from ._results import Differences

_IGNORABLE = ("versions", "devices", "names", "types")


Side = Graph | Model | Source


def _open(side: Side, label: str) -> tuple[Graph | Model, str]:
    if isinstance(side, Graph | Model):
        return side, label
    source, is_path = path_or_bytes(side)
    return (
        (load_whole(os.fsdecode(source), {}, any_tags=True), os.fsdecode(source))
        if is_path
        else (load(source), label)
    )


@public
def diff(
    a: Side,
    b: Side,
    *,
    exact: bool = False,
    atol: float = 0,
    rtol: float = 0,
    ignore: Names = (),
) -> Differences:
    """Lists how two graphs or models, or the files that hold them, differ.

    Two models are compared whole, and a model beside a graph is frozen. Spelling counts only if
    `exact`. Floats agree if |a - b| <= atol + rtol * |b|. `ignore` takes "versions", "devices",
    "names", "types" and "attr:PATTERN".
    """
    options: dict[str, Any] = {"exact": exact, "atol": atol, "rtol": rtol, "ignore_attributes": []}
    for what in names(ignore):
        if what in _IGNORABLE:
            options[f"ignore_{what}"] = True
        elif str(what).startswith("attr:"):
            options["ignore_attributes"].append(what.removeprefix("attr:"))
        else:
            raise InvalidArgumentError(
                f"`ignore` takes {', '.join(_IGNORABLE)} or attr:PATTERN, not {what!r}"
            )
    (first, label_a), (second, label_b) = _open(a, "a"), _open(b, "b")
    if isinstance(first, Model) != isinstance(second, Model):
        first, second = (
            side.freeze() if isinstance(side, Model) else side for side in (first, second)
        )
    return Differences.parse(
        *_native.diff(first._handle, second._handle, options, label_a, label_b)
    )
