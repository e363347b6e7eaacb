"""The time for which a cloud has billed each machine."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from ..states import Machine, post

LEAST_SECONDS = 60  # AWS and Google Cloud bill by the second, after the first minute


class _Span(BaseModel):
    node_type: str
    first: datetime
    last: datetime


class _Spans(BaseModel):
    by_machine: dict[str, _Span] = {}


class Meter:
    """It is kept in a file, so that it goes on when `up` starts the head's Ray afresh."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._spans = _Spans.model_validate_json(file.read_bytes() if file.exists() else "{}")

    def add(self, machines: Iterable[Machine], now: datetime) -> None:
        for machine in machines:
            if machine.is_running:
                span = _Span(node_type=machine.node_type, first=machine.started_at or now, last=now)
                self._spans.by_machine.setdefault(machine.name, span).last = now
        post(self._spans, self._file)

    def seconds(self) -> dict[str, float]:
        """By node type."""
        seconds: dict[str, float] = Counter()  # pyright: ignore[reportAssignmentType]
        for span in self._spans.by_machine.values():
            seconds[span.node_type] += max((span.last - span.first).total_seconds(), LEAST_SECONDS)
        return seconds
