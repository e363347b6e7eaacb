from hypothesis import given
from hypothesis import strategies as st

from tiltyard.evolution.kinds.training.budget import default_parallel_games, pace
from tiltyard.evolution.optimizers.registry import OPTIMIZERS

GAMES_PER_PAIR = st.integers(2, 32)


@given(st.integers(1, 2 * 10**9), GAMES_PER_PAIR)
def test_the_default_is_three_whole_rounds_within_limits(games, games_per_pair):
    parallel = default_parallel_games(games, games_per_pair, OPTIMIZERS["cmaes"])
    round_pairs, lag = pace(parallel, games_per_pair)
    assert 32 <= parallel <= 100_000
    assert (round_pairs * lag * games_per_pair, lag) == (parallel, 3)


def test_the_default_is_a_twentieth_of_the_budget():
    assert default_parallel_games(120_000, 2, OPTIMIZERS["cmaes"]) == 6000
    kinds = OPTIMIZERS["cmaes"], OPTIMIZERS["genetic"], OPTIMIZERS["spsa"]
    in_flight = [default_parallel_games(60_000_000, 2, kind) for kind in kinds]
    assert in_flight == [99_996, 600_000, 3_000_000]


@given(st.integers(1, 10**6), GAMES_PER_PAIR)
def test_pacing_uses_most_of_the_games_allowed_and_no_more(parallel, games_per_pair):
    round_pairs, lag = pace(parallel, games_per_pair)
    assert parallel / 2 <= round_pairs * lag * games_per_pair <= max(parallel, games_per_pair)
