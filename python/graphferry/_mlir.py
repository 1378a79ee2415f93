"""Work on files that makes no Graph."""

import os
from typing import Any, Literal, overload

from . import _native
from ._errors import public
from ._options import Path, blaming, format_number, writing


@overload
def reprint(path: Path, format: Literal["mlir"] = "mlir", *, pretty: bool = False) -> str: ...
@overload
def reprint(path: Path, format: Literal["mlirbc"]) -> bytes: ...
@public
def reprint(path: Path, format: str = "mlir", *, pretty: bool = False) -> str | bytes:
    """The module in a file, with ops of any dialect, in another syntax or encoding."""
    with blaming(os.fsencode(path)):
        written = _native.reprint(os.fsencode(path), format_number(format), pretty)
    return written.decode(errors="surrogateescape") if format == "mlir" else written


@public
def translate(path: Path, **options: Any) -> str:
    """What TensorFlow's tf-mlir-translate prints. Options are as in graphferry/translate.h."""
    with blaming(os.fsencode(path)):
        return _native.translate(os.fsencode(path), writing(options))


def lowered_ops() -> list[str]:
    """The ops that `Graph.lower` takes."""
    return _native.lowered_ops().split()
