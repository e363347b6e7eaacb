"""Finding the kinds of map on which one player's lead over another differs from that elsewhere.

Each note on the maps offers *ranges*: its lowest values, its highest, a stretch between, or one
word. Every range is tested against the other maps, and all those tests share one chance of a
false finding, by Bonferroni's bound. A seed is one sample.
"""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr, ndtri

Floats = NDArray[np.float64]

# The chance of a false finding: the first, and each later one.
ALPHA, LATER_ALPHA = 0.05, 0.01
MOST_SPLITS = 5
FEWEST_SEEDS = 20  # on either side
MOST_BINS, MOST_WORDS = 20, 50
# Among many bins, a stretch has one of these widths. Each further one would cost the others power.
WIDTHS = (2, 3, 4, 6, 9)


class Note(NamedTuple):
    """By seed, the place of its value among `values`, or -1. Numbers are in their order."""

    places: NDArray[np.int64]
    values: NDArray[Any]


class Split(NamedTuple):
    """The seeds whose note is from `low` to `high`. An end that is None is open."""

    note: str
    low: Any
    high: Any
    seeds: NDArray[np.bool_]
    lead: float
    margin: float  # of its interval, which allows for the search
    lead_elsewhere: float
    p_value: float  # likewise


class _Ranges(NamedTuple):
    """One note's. Range `r` is of the bins from `starts[r]` up to `stops[r]`."""

    bins: NDArray[np.int64]  # by seed. Those without a value are in the last
    firsts: NDArray[np.int64]  # the place of each bin's lowest value
    starts: NDArray[np.int64]
    stops: NDArray[np.int64]
    shares: Floats  # of this note's chance of a false finding


def find_splits(
    leads: Floats, weights: Floats, notes: Mapping[str, Note], inflation: float = 1
) -> list[Split]:
    """By seed: the mean lead, and its weight. Each finding is taken out before the next search."""
    ranges = {key: found for key, note in notes.items() if len((found := _ranges(note)).starts)}
    splits, notes_in_all = list[Split](), len(ranges)
    rest = leads - np.average(leads, weights=weights) if ranges else leads
    while ranges and len(splits) < MOST_SPLITS:
        tests = {
            key: _log_p_values(own, rest, weights, inflation) + np.log(notes_in_all / own.shares)
            for key, own in ranges.items()
        }
        key = min(tests, key=lambda key: tests[key].min())
        own, at = ranges.pop(key), int(tests[key].argmin())
        if (p_value := np.exp(tests[key][at])) > (LATER_ALPHA if splits else ALPHA):
            break
        inside = (own.bins >= own.starts[at]) & (own.bins < own.stops[at])
        means = [np.average(leads[side], weights=weights[side]) for side in (inside, ~inside)]
        scatter = np.linalg.norm((weights * (leads - means[0]))[inside]) + 0.5  # a sweep has some
        z = -ndtri(ALPHA * own.shares[at] / notes_in_all / 2)
        margin = z * scatter * np.sqrt(inflation) / weights[inside].sum()
        ends = _ends(notes[key], own, at)
        splits.append(Split(key, *ends, inside, means[0], margin, means[1], p_value))
        for side in inside, ~inside:
            rest[side] -= np.average(rest[side], weights=weights[side])
    return splits


def _ranges(note: Note) -> _Ranges:
    counts = np.bincount(note.places + 1, minlength=len(note.values) + 1)[1:]
    if note.values.dtype.kind != "f":
        common = np.argsort(-counts, kind="stable")[:MOST_WORDS]
        firsts, kinds = np.arange(len(counts)), [[(word, word + 1) for word in common]]
    else:
        firsts = _bins(counts)
        kinds = list(_stretches(counts, firsts))
    bins = np.where(note.places < 0, len(firsts), firsts.searchsorted(note.places, "right") - 1)
    seeds, found = np.r_[0, np.bincount(bins, minlength=len(firsts)).cumsum()], []
    for kind in kinds:
        fits = [
            x for x in kind if FEWEST_SEEDS <= seeds[x[1]] - seeds[x[0]] <= len(bins) - FEWEST_SEEDS
        ]
        found += [fits] if fits else []
    starts, stops = np.array([*itertools.chain(*found)], np.int64).reshape(-1, 2).T
    shares = np.array([1 / len(found) / len(kind) for kind in found for _ in kind])
    return _Ranges(bins, firsts, starts, stops, shares)


def _bins(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each value has its own, unless they are many."""
    if len(counts) <= MOST_BINS:
        return np.arange(len(counts))
    before = counts.cumsum() - counts
    return np.unique(before * MOST_BINS // max(counts.sum(), 1), return_index=True)[1]


def _stretches(counts: NDArray[np.int64], firsts: NDArray[np.int64]) -> Iterator[list[Any]]:
    """Those from one end, by the smaller side of each cut. Then those between."""
    bins, before = len(firsts), (counts.cumsum() - counts)[firsts]
    yield [(0, cut) if 2 * before[cut] <= counts.sum() else (cut, bins) for cut in range(1, bins)]
    between = itertools.combinations(range(1, bins), 2)
    yield [(a, b) for a, b in between if 2 * bins <= MOST_BINS or b - a in WIDTHS]


def _log_p_values(ranges: _Ranges, rest: Floats, weights: Floats, inflation: float) -> Floats:
    """A side has its own variance, but no less than its share of all: a sweep shows too little."""

    def sums(values: Floats) -> tuple[Floats, float]:
        total = np.r_[0, np.bincount(ranges.bins, values, len(ranges.firsts)).cumsum()]
        return total[ranges.stops] - total[ranges.starts], float(total[-1])

    (excess, _), (weight, all_weight) = sums(residuals := weights * rest), sums(weights)
    (squares, all_squares), share = sums(residuals**2), weight / all_weight
    mean, products, weight_squares = excess / weight, sums(weights * residuals), sums(weights**2)
    own = squares - 2 * mean * products[0] + mean**2 * weight_squares[0]
    inside = np.maximum(own, share * all_squares)
    outside = np.maximum(all_squares - squares, (1 - share) * all_squares)
    variance = inflation * ((1 - share) ** 2 * inside + share**2 * outside)
    return np.log(2) + log_ndtr(-np.abs(excess) / np.sqrt(variance + 1e-12))


def _ends(note: Note, ranges: _Ranges, at: int) -> tuple[Any, Any]:
    edges, values = np.r_[ranges.firsts, len(note.values)], note.values
    first, stop = edges[ranges.starts[at]], edges[ranges.stops[at]]
    low, high = values[[first, stop - 1]].tolist()
    if low == high:
        return low, high
    return low if first else None, high if stop < len(values) else None
