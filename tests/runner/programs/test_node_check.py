import numpy as np
import pytest

from tiltyard.ai.errors import GameError
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.runner.programs.games.node_check import try_programs

# It asks each bot for its rank, and blames those that give none.
REFEREE = """#!/bin/sh
one=$($1); first=$?; two=$($2); second=$?
echo "{\\"ranks\\": [${one:-1}, ${two:-1}], \\"errors\\": [$((first > 0)), $((second > 0))]}"
"""
GOOD = "echo 0"


@pytest.fixture
def trial(tmp_path):
    """Tries a league of shell scripts under a referee."""

    def run(*scripts, referee=REFEREE):
        names = [f"bot{number}.sh" for number in range(len(scripts))]
        for name, text in zip([*names, "referee.sh"], [*scripts, referee], strict=True):
            (tmp_path / name).write_text(text)
        (tmp_path / "league.toml").write_text(
            'referee = { command = "sh referee.sh {P1} {P2}", protocol = "json" }\n'
            f"entrants = {[f'cmd:sh {name}' for name in names]}\ngenes.depth = [1, 2]"
        )
        setup = set_up("league", Experiment.load(tmp_path / "league.toml"))
        game, bots = setup.game.load(), tuple(player.bot for player in setup.players)
        game.prepare(tmp_path)
        try:
            try_programs(game, bots, {}, np.array([1, 2]), "the-node")
        finally:
            game.close()

    return run


@pytest.mark.parametrize(
    ("script", "lack"),
    [
        ("absent-java -jar bot.jar", "absent-java: .*not found"),
        ("python3 -S -c 'import absent_module'", "No module named 'absent_module'"),
        ("cat /absent/weights.bin", "weights.bin: No such file"),
    ],
)
def test_what_any_program_of_a_league_lacks_is_named_with_the_node(trial, script, lack):
    with pytest.raises(GameError, match=f"`sh bot2.sh` failed on node the-node: .*{lack}"):
        trial(GOOD, GOOD, script)


def test_what_the_referee_lacks_is_named(trial):
    with pytest.raises(GameError, match=r"absent-java: .*not found"):
        trial(GOOD, GOOD, referee="absent-java -jar referee.jar")


@pytest.mark.parametrize("script", ["echo bug >&2; exit 1", f"echo path not found >&2; {GOOD}"])
def test_a_programs_own_bugs_and_chatter_are_left_to_the_run(trial, script, tmp_path):
    trial(GOOD, f"touch played; {script}")
    assert (tmp_path / "played").exists()
