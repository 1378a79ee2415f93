"""Types, shapes, tensors and attributes as Python values, and back."""

import enum
import math
import numbers
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from . import _native
from ._errors import Error, InvalidArgumentError, UnsupportedError, not_found, public

_REF_OFFSET = 100


class Kind(enum.IntEnum):
    """graphferry_attr_kind, named as in an OpDef."""

    none = 0
    string = 1
    int = 2
    float = 3
    bool = 4
    type = 5
    shape = 6
    tensor = 7
    func = 8
    placeholder = 9


PlainAttr = tuple[int, bool, list[Any]]  # Its kind, whether it is a list, and its items.


class DType(str):
    """An element type, by TensorFlow's name for it: "float32", "string", "float32_ref"."""


class Shape(tuple[int | None, ...]):
    """The sizes of a tensor, with None for an unknown one. A shape of unknown rank is None."""


class TensorType(NamedTuple):
    """What is known of a tensor. `dtype` is None between two unknown ops."""

    dtype: DType | None
    shape: Shape | None


class FunctionRef(NamedTuple):
    """An attribute that names a function."""

    name: str
    attrs: Mapping[str, Any]


class Attrs(Mapping[str, Any]):
    """Attributes by name. A string is bytes, and a tensor is a read-only NumPy array."""

    def __init__(self, pairs: Iterable[tuple[str, PlainAttr]]) -> None:
        self._plain = dict(pairs)

    def __getitem__(self, key: str) -> Any:
        return attr_value(self._plain[key]) if key in self else not_found("attribute", key)

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and key in self._plain

    def __iter__(self) -> Iterator[str]:
        return iter(self._plain)

    def __len__(self) -> int:
        return len(self._plain)

    def __repr__(self) -> str:
        return repr(dict(self))


def _dtype(number: int) -> DType | None:
    name = _native.dtype_name(number)
    return DType(name + "_ref" * (number > _REF_OFFSET)) if name else None


def _shape(dims: list[int] | None) -> Shape | None:
    return None if dims is None else Shape(None if size < 0 else size for size in dims)


def tensor_type(dtype: int, dims: list[int] | None) -> TensorType:
    return TensorType(_dtype(dtype), _shape(dims))


def _stored_elements(view: "_native.TensorView", dtype: str) -> npt.NDArray[Any]:
    if dtype == "string":
        return np.array(view.strings(), dtype=object)
    if dtype in ("resource", "variant"):
        raise UnsupportedError(f"a tensor of type {dtype} has no NumPy array")
    if dtype.startswith(("bfloat", "float8")):
        return np.frombuffer(view.floats(), np.float32)
    if dtype.endswith(("int2", "int4")):
        return np.frombuffer(view.floats(), np.float32).astype(dtype[:-1] + "8")
    return np.frombuffer(view, dtype.removeprefix("q"))  # type: ignore[call-overload]


@public
def array(view: "_native.TensorView") -> npt.NDArray[Any]:
    dtype, dims = view.type()
    shape: Any = dims
    stored = _stored_elements(view, str(dtype).removesuffix("_ref"))
    missing = math.prod(shape) - stored.size
    if missing and stored.size == 1:
        return np.broadcast_to(stored.reshape(()), shape)
    result = (np.pad(stored, (0, missing), "edge") if missing else stored).reshape(shape)
    result.flags.writeable = False
    return result


def _item_value(kind: int, item: Any) -> Any:
    if isinstance(item, Error):
        raise item
    match kind:
        case Kind.bool:
            return bool(item)
        case Kind.type:
            return _dtype(item)
        case Kind.shape:
            return _shape(item)
        case Kind.tensor:
            return array(item)
        case Kind.func:
            return FunctionRef(*item)
        case Kind.placeholder:
            return "$" + item.decode(errors="surrogateescape")
    return item


def attr_value(plain: PlainAttr) -> Any:
    kind, is_list, items = plain
    values = [_item_value(kind, item) for item in items]
    return values if is_list else next(iter(values), None)


def dtype_name(dtype: Any) -> str:
    """From a name, or from a type of NumPy's or TensorFlow's."""
    if isinstance(dtype, str):
        return dtype
    if hasattr(dtype, "as_datatype_enum"):
        return str(dtype.name)
    return "string" if np.dtype(dtype).kind in "OSU" else np.dtype(dtype).name


def _dtype_number(dtype: Any) -> int:
    name = dtype_name(dtype)
    number = _native.dtype_named(name.removesuffix("_ref"))
    if not number:
        raise InvalidArgumentError(f"TensorFlow has no type {name!r}")
    return number + _REF_OFFSET * name.endswith("_ref")


def _holds(converted: npt.NDArray[Any], given: npt.NDArray[Any]) -> bool:
    return converted.dtype == given.dtype or np.array_equal(converted, given)


def _plain_tensor(value: Any, dtype: Any) -> tuple[int, tuple[int, ...], Any]:
    name = dtype and _dtype(_dtype_number(dtype))
    elements = np.asarray(value, None if name in (None, "string") else name.removeprefix("q"))
    if name and elements.dtype.kind in "biu" and not _holds(elements, np.asarray(value)):
        raise InvalidArgumentError(f"the value has elements that {name} cannot hold")
    if elements.dtype.kind in "OSU":
        # NumPy's own string types drop trailing NULs.
        return _dtype_number("string"), elements.shape, np.asarray(value, object).ravel()
    if not name and not isinstance(value, np.ndarray | np.generic):
        # As in tf.constant.
        if elements.dtype.kind == "f":
            elements = elements.astype(np.float32)
        elif elements.dtype.kind == "i" and np.array_equal(elements, elements.astype(np.int32)):
            elements = elements.astype(np.int32)
    stored = elements.flat[:1] if not any(elements.strides) else elements
    content = stored.astype(stored.dtype.newbyteorder("<"), copy=False).tobytes()
    return _dtype_number(name or elements.dtype), elements.shape, content


def _plain_item(kind: Kind, value: Any, dtype: Any) -> Any:
    match kind:
        case Kind.string if not isinstance(value, str | bytes):
            raise InvalidArgumentError(f"{value!r} is not a string")
        case Kind.type:
            return _dtype_number(value)
        case Kind.shape:
            return None if value is None else [-1 if size is None else size for size in value]
        case Kind.tensor:
            return _plain_tensor(value, dtype)
        case Kind.func if isinstance(value, FunctionRef):
            if value.attrs:
                raise UnsupportedError("a function's own attributes cannot be set")
            return value.name
        case Kind.bool if isinstance(value, np.bool_):
            return bool(value)
    return value


_KINDS: list[tuple[Any, Kind]] = [
    (DType | np.dtype | type, Kind.type),
    (Shape, Kind.shape),
    (FunctionRef, Kind.func),
    (str | bytes, Kind.string),
    (bool | np.bool_, Kind.bool),
    (numbers.Integral, Kind.int),
    (numbers.Real, Kind.float),
    (np.ndarray, Kind.tensor),
]


def _kind_of(value: Any) -> Kind:
    return next((kind for types, kind in _KINDS if isinstance(value, types)), Kind.none)


def plain_attr(value: Any, declared: str | None, dtype: Any = None) -> PlainAttr:
    """`declared` is the type in the op's definition, and `dtype` that of a tensor, if known."""
    if value is None and declared != "shape":
        return Kind.none, False, []
    if isinstance(value, Mapping):
        raise InvalidArgumentError("no attribute holds a mapping")
    if declared:
        is_list = declared.startswith("list(")
        kind = Kind[declared.removeprefix("list(").removesuffix(")")]
    else:
        is_list = not _kind_of(value)
        value = list(value) if is_list else value
        kind = _kind_of(value[0] if is_list and value else value)
        if kind == Kind.int and is_list and Kind.float in map(_kind_of, value):
            kind = Kind.float
    if is_list and isinstance(value, str | bytes):
        raise InvalidArgumentError(f"{value!r} is not a list")
    return (
        kind,
        is_list,
        [_plain_item(kind, item, dtype) for item in (value if is_list else [value])],
    )
