"""The driver's state, from which a run resumes. Its keys are part of the stored format.

Whoever changes a key raises `VERSION`, and adds the step from the old keys to `migrations`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, ClassVar

VERSION = 3

# Dicts with text keys, lists, numbers, text, None and arrays.
State = dict[str, Any]


def keys(*alike: str, **attributes: str) -> dict[str, str]:
    """Stored keys and the attributes that hold them. Those in `alike` bear their keys' names."""
    return {key: key for key in alike} | attributes


def by_key(keys: Sequence[str], record: Any) -> State:
    """A dataclass's fields, under keys that are given in their order."""
    return {key: getattr(record, f.name) for key, f in zip(keys, fields(record), strict=True)}


class Stored:
    """Stores what `KEYS` declares. An attribute with a `state` of its own is restored in place."""

    KEYS: ClassVar[Mapping[str, str]] = {}

    def state(self) -> State:
        values = {key: getattr(self, attribute) for key, attribute in self.KEYS.items()}
        return {key: v.state() if hasattr(v, "state") else v for key, v in values.items()}

    def restore(self, state: State) -> None:
        for key, attribute in self.KEYS.items():
            now, stored = getattr(self, attribute), state[key]
            if hasattr(now, "restore"):
                now.restore(stored)
            else:
                setattr(self, attribute, stored)
