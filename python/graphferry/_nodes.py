"""Walking a graph."""

import functools
from collections.abc import Iterator
from typing import NamedTuple, overload

from . import _native
from ._errors import not_found
from ._native import Node
from ._values import Attrs, TensorType


class Nodes:
    """Nodes in the order of the file. Index them by name or by position."""

    def __init__(self, nodes: list[Node]) -> None:
        self._nodes = nodes

    @functools.cached_property
    def _by_name(self) -> dict[str, Node]:
        return {node.name: node for node in reversed(self._nodes)}

    @overload
    def __getitem__(self, key: str | int) -> Node: ...
    @overload
    def __getitem__(self, key: slice) -> list[Node]: ...
    def __getitem__(self, key: str | int | slice) -> Node | list[Node]:
        try:
            return self._by_name[key] if isinstance(key, str) else self._nodes[key]
        except (LookupError, TypeError):
            pass
        not_found("node", key)

    def get(self, name: str) -> Node | None:
        """The node of that name, or None."""
        return self._by_name.get(name) if isinstance(name, str) else None

    def __contains__(self, item: object) -> bool:
        return item in (self._by_name if isinstance(item, str) else self._nodes)

    def __iter__(self) -> Iterator[Node]:
        return iter(self._nodes)

    def __len__(self) -> int:
        return len(self._nodes)

    def __repr__(self) -> str:
        return f"<{len(self)} nodes>"


class Result(NamedTuple):
    """What a function returns: output `port` of the node or argument named `node`."""

    type: TensorType
    node: str
    port: int


class Function:
    """A function of a graph's library."""

    def __init__(self, handle: object, index: int, name: str) -> None:
        self._handle, self._index = handle, index
        attrs, arguments, results, controls = _native.signature(handle, index)
        self.name = name
        self.attrs: Attrs = attrs
        self.arguments: dict[str, TensorType] = {item[0]: item[1] for item in arguments}
        self.results: dict[str, Result] = {item[0]: Result(*item[1:]) for item in results}
        self.control_results: list[str] = controls

    @functools.cached_property
    def nodes(self) -> Nodes:
        """The nodes of its body."""
        return Nodes(_native.nodes(self._handle, self._index))

    def __repr__(self) -> str:
        return f"<Function {self.name!r}>"
