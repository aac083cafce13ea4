"""JSON bodies: merging a request's fields, and reading a response that may hold anything."""

import json
from collections.abc import Mapping
from typing import Any

# Beyond these a figure is a server's mistake, and would overflow the store's sums.
_MOST_TOKENS = 10**9
_MOST_DOLLARS = 10**6


def merged(fields: Mapping[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of both, with nested tables merged too. `more` wins where they differ."""
    both = dict(fields)
    for name, value in more.items():
        is_nested = isinstance(value, dict) and isinstance(both.get(name), dict)
        both[name] = merged(both[name], value) if is_nested else value
    return both


class Body:
    """A part of a response. What is missing from it, or of another type, reads as absent."""

    def __init__(self, value: Any) -> None:
        self.value = value

    @classmethod
    def parse(cls, text: str) -> "Body":
        try:
            return cls(json.loads(text))
        except (ValueError, RecursionError):
            return cls(None)

    def __getitem__(self, key: str | int) -> "Body":
        if isinstance(key, str):
            return Body(self.value.get(key) if isinstance(self.value, dict) else None)
        return (self.items[key : key + 1] or [Body(None)])[0]

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def items(self) -> list["Body"]:
        return list(map(Body, self.value)) if isinstance(self.value, list) else []

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def as_json(self) -> str:
        """Text as it is, and an object, such as a tool call's arguments, written as JSON."""
        return json.dumps(self.value) if isinstance(self.value, dict) else self.text

    @property
    def count(self) -> int | None:
        number = self._number(_MOST_TOKENS)
        return None if number is None else int(number)

    @property
    def dollars(self) -> float | None:
        return self._number(_MOST_DOLLARS)

    def _number(self, most: int) -> float | None:
        is_number = type(self.value) in (int, float)
        return float(self.value) if is_number and 0 <= self.value <= most else None
