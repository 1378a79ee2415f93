"""Comparing."""

import os
from typing import Any

from . import _native
from ._errors import InvalidArgumentError, public
from ._graph import Graph, load
from ._options import Names, Source, names
from ._results import Differences

_IGNORABLE = ("versions", "devices", "names", "types")


def _label(side: object, default: str) -> str:
    return (
        os.fspath(side)
        if isinstance(side, str | os.PathLike) and "\n" not in str(side)
        else default
    )


@public
def diff(
    a: Graph | Source,
    b: Graph | Source,
    *,
    exact: bool = False,
    atol: float = 0,
    rtol: float = 0,
    ignore: Names = (),
) -> Differences:
    """Lists how two graphs, or what `load` takes, differ. Spelling counts only if `exact`.

    Floats agree if |a - b| <= atol + rtol * |b|. `ignore` takes "versions", "devices", "names",
    "types" and "attr:PATTERN".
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
    first, second = (side if isinstance(side, Graph) else load(side) for side in (a, b))
    return Differences.parse(
        *_native.diff(first._handle, second._handle, options, _label(a, "a"), _label(b, "b"))
    )
