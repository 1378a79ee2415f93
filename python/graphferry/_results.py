"""What `check`, `info` and `diff` find: the command's JSON as objects, and its text as `str`."""

import json
from typing import Any, Self


class Record(dict[str, Any]):
    """A JSON object, whose fields are attributes too."""

    _text: str | None = None

    @classmethod
    def parse(cls, text: str, as_json: str) -> Self:
        record = cls(json.loads(as_json, object_hook=Record))
        record._text = text
        return record

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no field {name!r}, only {', '.join(self)}")
        return self[name]

    def __str__(self) -> str:
        return repr(self) if self._text is None else self._text


class Check(Record):
    """A verdict, with its `findings`. It is true if the target, or else some release, loads it."""

    def __bool__(self) -> bool:
        return bool(self["loads"])


class Differences(list[Record]):
    """Empty for equal graphs. Each item has `function`, `node`, `subject`, `a` and `b`."""

    _text = ""

    @classmethod
    def parse(cls, text: str, as_json: str) -> Self:
        differences = cls(Record.parse(text, as_json)["differences"])
        differences._text = text
        return differences

    def __str__(self) -> str:
        return self._text
