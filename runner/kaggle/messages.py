"""What a worker sends an agent's process. Both run the same Python, so `marshal` will do."""

import marshal
import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

SCALARS = frozenset([str, int, float, bool, type(None)])
_HEADER = struct.Struct("Id")  # the size of a message, and the agent's overage


class Struct(dict[str, Any]):
    """Kaggle hands agents dicts whose keys are attributes too."""

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__[name] = self[name] = value


def structified(value: Any) -> Any:
    """A copy whose dicts are `Struct`s. A list of scalars is taken as it is."""
    if type(value) is dict:
        made = Struct({key: structified(item) for key, item in value.items()})
        made.__dict__.update(made)
        return made
    if type(value) is list and not SCALARS.issuperset(map(type, value)):
        return [structified(item) for item in value]
    return value


def marshalled(value: dict[str, Any]) -> bytes:
    try:
        return marshal.dumps(value)
    except ValueError:  # it holds one of Kaggle's subclasses of dict
        return marshal.dumps(_with_plain_dicts(value))


def _with_plain_dicts(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_plain_dicts(item) for key, item in value.items()}
    if isinstance(value, list) and not SCALARS.issuperset(map(type, value)):
        return [_with_plain_dicts(item) for item in value]
    return value


def framed(message: bytes, overage: float) -> bytes:
    return _HEADER.pack(len(message), overage) + message


def read_messages(stream: BinaryIO) -> Iterator[tuple[Any, float]]:
    while header := stream.read(_HEADER.size):
        size, overage = _HEADER.unpack(header)
        yield marshal.loads(stream.read(size)), overage
