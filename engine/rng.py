"""The seeded random generator of compiled code: SplitMix64 (Steele, Lea and Flood, 2014).

Its state is an array of one `uint64`, so it can be a field of a game's record: `("rng", *RNG)`.
"""

import numpy as np
from numpy.typing import NDArray

from .jit import lean, routine

Rng = NDArray[np.uint64]
RNG = (np.uint64, (1,))


@lean
def next_bits(rng: Rng) -> np.uint64:
    rng[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = rng[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@lean
def start_stream(rng: Rng, seed: int, stream: int) -> None:
    """Start one of a seed's independent streams: 0 for the rules, 1 + seat for a bot."""
    rng[0] = np.uint64(seed) | (np.uint64(stream) << np.uint64(32))
    rng[0] = next_bits(rng)


def new_stream(seed: int, stream: int) -> Rng:
    rng = np.zeros(1, np.uint64)
    start_stream(rng, seed, stream)
    return rng


@lean
def below(rng: Rng, limit: int) -> int:
    """A uniform integer from 0 to `limit` - 1, for a limit under 2**31."""
    return int(np.int64(((next_bits(rng) >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)))


@routine
def draw(rng: Rng, limit: int) -> int:
    """`below`, compiled once whatever constant is passed."""
    return below(rng, limit)


@lean
def uniform(rng: Rng) -> float:
    """A uniform float from 0 up to, but without, 1."""
    return float(next_bits(rng) >> np.uint64(11)) * 2.0**-53


@lean
def shuffle(rng: Rng, items: NDArray[np.integer]) -> None:
    for last in range(len(items) - 1, 0, -1):
        other = below(rng, last + 1)
        items[last], items[other] = items[other], items[last]
