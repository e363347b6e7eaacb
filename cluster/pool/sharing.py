"""Fair shares between pools on one cluster. Ray alone would leave every CPU to the first."""

import json
import time
from collections.abc import Sequence
from typing import NamedTuple

from ray.experimental import internal_kv as kv

NAMESPACE = b"tiltyard"
SILENT_SECONDS = 15
SLACK = 1e-9  # a worker may need a fraction of a CPU, and fractions round


class Claim(NamedTuple):
    """In CPUs: what one pool wants, what it holds, and what one of its workers takes."""

    wanted: float  # CPUs
    held: float
    step: float  # of one worker
    priority: int = 0


def fair_shares(wanted: Sequence[float], total: float) -> list[float]:
    """Equal shares, with what a modest pool leaves going to the others."""
    shares = [0.0] * len(wanted)
    for served, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        shares[index] = min(wanted[index], total / (len(wanted) - served))
        total -= shares[index]
    return shares


def yielding_to(ours: Claim, others: Sequence[Claim], total: float) -> int | None:
    """The workers that a pool may keep while another lacks its share, or None if none does."""
    claims = [ours, *others]
    shares = [0.0] * len(claims)
    for priority in sorted({claim.priority for claim in claims}, reverse=True):
        equals = [at for at, claim in enumerate(claims) if claim.priority == priority]
        dues = fair_shares([claims[at].wanted for at in equals], total - sum(shares))
        for at, due in zip(equals, dues, strict=True):
            shares[at] = due
    lacking = [
        c for c, due in zip(others, shares[1:], strict=True) if c.held + c.step <= due + SLACK
    ]
    if not lacking:
        return None
    fewest = 0 if any(claim.priority > ours.priority for claim in lacking) else 1
    # Rounding up would let two pools of three take everything.
    return max(fewest, int(shares[0] / ours.step + SLACK))


class FairShareTable:
    """Each pool posts its claim in the cluster's key-value store, and reads the others'."""

    def __init__(self, pool: str) -> None:
        self._key = f"claim/{pool}".encode()
        self._seen: dict[bytes, tuple[bytes, float]] = {}

    def exchange(self, claim: Claim) -> list[Claim]:
        """Post this claim, and give those of the other pools whose drivers are alive."""
        now = time.monotonic()
        kv._internal_kv_put(self._key, json.dumps([now, *claim]), namespace=NAMESPACE)
        others = []
        for key in set(kv._internal_kv_list(b"claim/", namespace=NAMESPACE)) - {self._key}:
            if not (note := kv._internal_kv_get(key, namespace=NAMESPACE)):
                continue
            if key not in self._seen or self._seen[key][0] != note:
                self._seen[key] = note, now
            if now - self._seen[key][1] < SILENT_SECONDS:
                others.append(Claim(*json.loads(note)[1:]))
            else:
                kv._internal_kv_del(key, namespace=NAMESPACE)
        return others

    def withdraw(self) -> None:
        kv._internal_kv_del(self._key, namespace=NAMESPACE)
