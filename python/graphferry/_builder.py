"""Building and editing graphs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from . import _native
from ._errors import public
from ._graph import Graph
from ._options import ModelOptions, Source, reading
from ._values import plain_attr

Inputs = str | Iterable[str]
Names = tuple[str | None, str, str | None, str | None]  # Function, name, op and device.


class Builder:
    """Builds a graph node by node. `Graph.edit` gives one that starts with a copy of a graph.

    Inputs are spelt as in a GraphDef. An attribute is converted to the type that its op declares,
    or else goes by its Python type. Those that follow from the inputs, such as T and N, may be
    left out. `function` names the library function that a node is in.
    """

    @public
    def __init__(self, ops: Source | Sequence[Source] | None = None) -> None:
        self._handle = _native.create_builder(*reading({"ops": ops}, ModelOptions))

    @classmethod
    def _around(cls, handle: object) -> Self:
        builder = cls.__new__(cls)
        builder._handle = handle
        return builder

    def _put(
        self, is_new: bool, names: Names, inputs: Inputs | None, attrs: Mapping[str, Any] | None
    ) -> None:
        given = dict(attrs or {})
        plain = [
            (
                key,
                *plain_attr(
                    value,
                    _native.attr_type(self._handle, names, key),
                    given.get("dtype") if key == "value" else None,
                ),
            )
            for key, value in given.items()
        ]
        _native.put_node(
            self._handle, is_new, names, [inputs] if isinstance(inputs, str) else inputs, plain
        )

    @public
    def add_node(
        self,
        name: str,
        op: str,
        inputs: Inputs = (),
        attrs: Mapping[str, Any] | None = None,
        *,
        device: str | None = None,
        function: str | None = None,
    ) -> str:
        """Appends a node, and gives its name."""
        self._put(True, (function, name, op, device), inputs, attrs)
        return name

    @public
    def change_node(
        self,
        name: str,
        *,
        op: str | None = None,
        inputs: Inputs | None = None,
        attrs: Mapping[str, Any] | None = None,
        device: str | None = None,
        function: str | None = None,
    ) -> None:
        """Changes what is given, and keeps the rest. None removes an attribute, unless that is a
        shape, which it makes unknown."""
        self._put(False, (function, name, op, device), inputs, attrs)

    @public
    def remove_node(self, name: str, *, function: str | None = None) -> None:
        """Nodes that read it must be changed too, unless another node takes its name."""
        _native.remove_node(self._handle, (function, name, None, None))

    @public
    def finish(self) -> Graph:
        """Gives the graph, and ends the builder. `Graph.validate` finds its faults."""
        return Graph(_native.finish(self._handle))
