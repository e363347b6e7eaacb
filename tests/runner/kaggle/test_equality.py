"""Short games against `env.run`. benchmarks/kaggle_games.py has 50 seeds of each."""

import pytest

# Seats and steps: long enough for a night on the farm, and for a comet.
GAMES = {
    "connectx": (2, 1000),
    "halite": (4, 8),
    "hungry_geese": (4, 45),
    "kaggriculture": (2, 30),
    "orbit_wars": (2, 53),
}
QUICK_CLOCK = {"actTimeout": 0.15, "overage": 0.05}


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.slow
def test_rewards_and_observations_are_those_of_env_run(name, kaggle, tmp_path):
    seats, steps = GAMES[name]
    with kaggle.hosted(name, tmp_path) as game:
        for seed, fault in enumerate([None, "crash", "illegal", "time-out"]):
            files = [kaggle.scripted(tmp_path, name, seat, echo=True) for seat in range(seats)]
            at = seed % seats
            files[at] = kaggle.scripted(tmp_path, name, at, echo=True, fault=fault, turn=2)
            options = {"episodeSteps": 10 if fault else steps}
            options |= QUICK_CLOCK if fault == "time-out" else {}
            results = game.play(batch := kaggle.batch_of(game, files, [seed], **options))
            env = kaggle.env_run(name, files, seed, batch.options)
            assert kaggle.differences(game, batch, results, 0, env) == {}, fault
            is_ignored = fault == "illegal" and name in ("kaggriculture", "orbit_wars")
            errors = {own.seat: own.error[:4] for own in results.faults}
            assert errors == ({at: fault[:4]} if fault and not is_ignored else {})
            assert not errors or results.ranks[0, at] == seats


def test_two_players_take_turns_at_a_table_of_four_and_get_their_mean(kaggle, tmp_path):
    name, seeds = "hungry_geese", range(6)
    files = [kaggle.scripted(tmp_path, name, side, echo=True) for side in range(2)]
    with kaggle.hosted(name, tmp_path) as game:
        batch = kaggle.batch_of(game, files, seeds, tables_of_4=0.5, episodeSteps=12)
        results, sizes = game.play(batch), game.maps(batch)["table"].tolist()
    assert set(sizes) == {2, 4}
    for seed, size in zip(seeds, sizes, strict=True):
        env = kaggle.env_run(name, files * (size // 2), seed, batch.options)
        assert kaggle.differences(game, batch, results, seed, env) == {}


def test_openings_vary_and_leave_the_game_open(kaggle, tmp_path):
    with kaggle.hosted("connectx", tmp_path) as game:
        batch = kaggle.batch_of(game, ["random"] * 2, range(30), opening=20)
        assert len(set(game.maps(batch)["opening"])) == 30
        assert all(game.referee(seed, 2, batch.options).waiting() for seed in range(30))
        none = kaggle.batch_of(game, ["random"] * 2, [0], opening=0)
        assert not set("12") & set(game.referee(0, 2, none.options).describe())
