"""Real bots for comparing tuners, each with a panel of genomes that training never meets."""

import json
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cant_stop import CantStop
from othello import Othello

from tiltyard.ai.game import Batch, Game
from tiltyard.ai.genes import encode
from tiltyard.analytics.stats.intervals import elo_of
from tiltyard.analytics.stats.outcomes import Outcomes, half_points
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.run.fixtures import SEEDS
from tiltyard.evolution.spec.experiment import Experiment

HERE = Path(__file__).parent
REFERENCE = Path(os.environ.get("TILTYARD_REFERENCE_DIR", HERE.parents[1] / "shared/games"))
UNSAMPLED_ID = 3


class Case(NamedTuple):
    game: str | Game
    settings: dict
    games: int  # the usual budget, as `--games` takes it
    measuring: int  # the games that measure one genome against the panel


# The searches of Pentago and Titan are cut short, so that all of this takes hours and not days.
CASES = {
    "ghost": Case("ghost", {"bot": "quick"}, 20_000, 3200),
    "risk": Case("risk", {}, 10_000, 1200),
    "pentago": Case("pentago", {"start": {"nodes": 1000}}, 10_000, 2000),
    "titan": Case("titan", {"bot": "classic", "start": {"evaluations": 30}}, 5000, 1000),
    "ghost-cpp": Case(str(HERE.parent / "examples/ghost-cpp/experiment.toml"), {}, 1500, 600),
    "othello": Case(Othello(), {}, 10_000, 8000),
    # It starts from the champion of 300,000 games.
    "othello-tuned": Case(Othello(), {}, 10_000, 8000),
    # No constant of `auto` was chosen on Titan, on the C++ bot or on this one.
    "cant-stop": Case(CantStop(), {}, 10_000, 6000),
}


class RealBot:
    seats = 2

    def __init__(self, name):
        self.name, self.case = name, CASES[name]
        if isinstance(game := self.case.game, Game):
            self._game, self._options, self._bot = game, {}, game.bots["default"]
            start = json.loads(file.read_text()) if (file := self.start_file).exists() else {}
            self.start = np.array(encode(self._bot.genes, start))
        else:
            self._load(Experiment.load(game, **self.case.settings))
        self.genes = self._bot.genes

    @property
    def start_file(self):
        return HERE / f"panels/{self.name}.start.json"

    def _load(self, experiment):
        setup = set_up("train", experiment)
        self._game, self._options = setup.game.load(), setup.options
        self._bot, self.start = setup.players[0].bot, np.array(setup.players[0].genome)
        self._folder = tempfile.TemporaryDirectory()
        for file, content in setup.files.contents.items():
            Path(self._folder.name, file).write_bytes(content)
        if setup.experiment.build:
            subprocess.run(setup.experiment.build, shell=True, check=True, cwd=self._folder.name)
        self._game.prepare(Path(self._folder.name))

    def outcomes(self, genomes, lineups, rng, seed_from=None):
        seats = np.stack([lineups, lineups[:, ::-1]], axis=1).reshape(-1, 2).astype(np.int32)
        seeds = rng.integers(SEEDS, size=(len(lineups), 2))
        seeds = seeds if self._game.mirrored else seeds[:, [0, 0]]
        seeds = seeds if seed_from is None else seeds[seed_from]
        ids, bots = np.full(len(seats), UNSAMPLED_ID), np.zeros(len(genomes), np.int32)
        batch = Batch(ids, seeds.ravel(), seats, (self._bot,), bots, genomes, self._options)
        results = self._game.play(batch)
        ranks, scores = _by_place(results.ranks), _by_place(results.scores)
        turns = results.turns.reshape(-1, 2)
        return Outcomes.void(len(lineups), 2)._replace(ranks=ranks, scores=scores, turns=turns)

    def panel(self, name=None):
        """Its own panel, or with "shared" the one in the reference folder."""
        if name == "shared":
            files = sorted((REFERENCE / self.name / "panel").glob("*.json"))
            members = [json.loads(file.read_text())["genes"] for file in files]
        else:
            file = HERE / f"panels/{self.name.removesuffix('-tuned')}.json"
            members = json.loads(file.read_text()).values()
        return [encode(self.genes, genes) for genes in members]

    def elo(self, genome, opponents, seed, times=1):
        """The mean score against these, as Elo."""
        pairs = np.arange(times * self.case.measuring // 2)
        lineups = np.column_stack([0 * pairs, 1 + pairs % len(opponents)])
        genomes = np.vstack([genome, opponents])
        ranks = self.outcomes(genomes, lineups, np.random.default_rng([4, seed])).ranks
        return elo_of(half_points(ranks, slice(1), slice(1, None)).mean() / 4)

    def gain(self, genome, panel, seed):
        """Elo against a panel, less the start's."""
        if np.array_equal(genome, self.start):
            return 0.0
        return self.elo(genome, self.panel(panel), seed) - self.baseline(panel)

    @cache  # noqa: B019 - a benchmark keeps its bots to the end
    def baseline(self, panel):
        """Its error is in every gain, so it gets more games."""
        return self.elo(self.start, self.panel(panel), seed=10**6, times=12)


def _by_place(by_seat):
    first, second = by_seat.reshape(-1, 2, 2).transpose(1, 0, 2)
    return np.stack([first, second[:, ::-1]], axis=1)
