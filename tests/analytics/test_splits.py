import numpy as np
import pytest
from scipy.stats import binom

from tiltyard.analytics.stats.splits import Note, find_splits

SEEDS = 1000


def noted(values):
    values, places = np.unique(values, return_inverse=True)
    return Note(places, values)


def maps(rng):
    columns = {"size": rng.integers(0, 100, SEEDS) * 1.0, "walls": rng.integers(0, 5, SEEDS) * 1.0}
    return columns | {"biome": rng.choice([*"abcde"], SEEDS), "noise": rng.random(SEEDS)}


def splits_of(rng, columns, chances):
    leads = rng.binomial(2, np.broadcast_to(chances, SEEDS)) / 2 - 0.5
    return find_splits(leads, np.full(SEEDS, 2.0), {key: noted(x) for key, x in columns.items()})


@pytest.mark.parametrize(
    ("key", "low", "high", "ends"),
    [("walls", 0, 1, (None, 1)), ("walls", 2, 2, (2, 2)), ("biome", "c", "c", ("c", "c"))],
)
def test_a_planted_kind_of_map_is_found_with_its_ends(key, low, high, ends):
    columns = maps(rng := np.random.default_rng(0))
    inside = (columns[key] >= low) & (columns[key] <= high)
    [split] = splits_of(rng, columns, 0.5 - 0.25 * inside)
    assert (split.note, split.low, split.high) == (key, *ends)
    assert abs(split.lead + 0.25) < split.margin and (split.seeds == inside).all()


def test_two_kinds_are_found_and_a_copy_of_a_note_is_not_a_third():
    columns = maps(rng := np.random.default_rng(0))
    columns["twin"] = 2 * columns["walls"]
    chances = 0.5 - 0.25 * (columns["walls"] == 4) + 0.2 * (columns["biome"] == "a")
    assert {split.note for split in splits_of(rng, columns, chances)} == {"walls", "biome"}


@pytest.mark.parametrize("chance", [0.5, 0.97])
def test_a_lead_that_is_the_same_everywhere_seldom_gives_a_split(chance):
    rng = np.random.default_rng(0)
    found = sum(bool(splits_of(rng, maps(rng), chance)) for _ in range(150))
    assert found <= binom.ppf(0.99, 150, 0.05)


def test_a_sweep_and_a_note_that_never_varies_give_none():
    columns = maps(rng := np.random.default_rng(0)) | {"same": np.ones(SEEDS)}
    assert not splits_of(rng, columns, 1.0)
