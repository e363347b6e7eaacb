"""For every kind of run and every reason for no verdict, all outputs say the same."""

import contextlib
import html
import json
import re
from pathlib import Path

import pytest

from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.sql import connect
from tiltyard.analytics.verdict import Claim, Reason, Verdict
from tiltyard.analytics.wording import headline
from tiltyard.evolution.api import GameError
from tiltyard.evolution.kinds.arena import founding, standings

pytestmark = pytest.mark.slow

GAMES = """
import numpy as np
from tiltyard.ai.plugin import Bot, Fault, Game, Results, Starts, choice, gene, rank

class Flawed(Game):
    name = "flawed"
    bots = {"default": Bot("default", genes={"x": gene(0.0, 0.0, 3.0, "skill")})}
    options = {"flaw": choice("none", ["none", "luck", "errors", "repeats", "runs", "void", "cycle"], "")}

    def play(self, batch):
        results, flaw = Results.empty(batch, ("finished", "void")), batch.options["flaw"]
        for game, x in enumerate(batch.genomes[batch.seats, 0]):
            seed = 0 if flaw == "repeats" else batch.seeds[game]
            if flaw == "runs":  # whoever the map suits wins, and there is a new one now and then
                x = 9 * x * (-1) ** int(batch.game_ids[game] // 110)
            if flaw == "cycle" and {*x} == {1.0, 2.0}:  # 2 beats 0 best, and yet loses to 1
                x = -0.2 * x
            luck = np.random.default_rng(seed).normal(size=2)
            results.scores[game] = luck + (0 if flaw in ("luck", "errors") else x)
            if flaw == "cycle" and {*x} == {0.0, 1.0}:
                results.scores[game] = luck
            for seat in np.flatnonzero(x < 2) if flaw == "errors" and seed % 5 else ():
                results.scores[game, seat] = -9
                results.faults.append(Fault(game, int(seat), "crashed"))
        results.ranks = rank(results.scores) * (flaw != "void")
        return results

class Booked(Flawed):
    name, starts = "booked", Starts(3, True, "it has 3 openings")
"""  # noqa: E501
PLAYERS = [{"x": 2.0}, {"x": 0.0}, {"x": 1.0}]
KINDS = {
    "train": ("train", [], {"games": 1100}),
    "match": ("match", PLAYERS[:2], {"games": 440}),
    "sprt": ("match", PLAYERS[:2], {"games": 440, "sprt": (0, 50)}),
    "gauntlet": ("match", PLAYERS, {"games": 440}),
    "league": ("league", PLAYERS, {"games": 660}),
    "arena": ("arena", PLAYERS[:2], {"games": 440}),
}
# What each flaw must lead to. In the other kinds of run, the outputs need only agree.
EXPECTED = {
    "none": (KINDS, None),
    "luck": (["match", "gauntlet", "league", "arena"], Reason.TOO_CLOSE),
    "errors": (["match", "sprt", "gauntlet", "league", "arena"], Reason.ERRORS),
    "repeats": (KINDS, Reason.REPEATS),
    "runs": (["match", "gauntlet"], Reason.RUNS),
    "book": (KINDS, Reason.FEW_OPENINGS),
    "void": (["match", "sprt", "gauntlet", "league"], Reason.NO_GAMES),
    "cycle": (["league"], Reason.LOST_OWN_GAMES),
}


@pytest.fixture
def play(install, run_here, play_arena, tmp_path, monkeypatch):
    """Plays into `runs/run`. Gives the result, unless the run has failed or was stopped."""
    install("flawed", {"flawed.py": GAMES}, {"flawed": "flawed:Flawed", "booked": "flawed:Booked"})
    monkeypatch.chdir(tmp_path)

    def run(name, flaw, **more):
        kind, players, settings = KINDS[name]
        game, options = ("booked", {}) if flaw == "book" else ("flawed", {"flaw": flaw})
        if kind == "arena":
            founding.new(store := open_store(tmp_path / "runs/run"), game, options=options)
            founding.add(store, players, tmp_path)
            play_arena(store, settings["games"])
            return standings.show(store)
        with contextlib.suppress(GameError, KeyboardInterrupt):
            run_here("runs/run", kind, game, *players, options=options, **settings | more)
            return run_here.result
        return None

    return run


@pytest.fixture
def agreed(serve, fetch):
    """Gives the verdict, once it has found it in every output."""

    def check(kind, result):
        with connect("runs/run") as database:
            [row] = (
                database.sql("SELECT * EXCLUDE (run_id) FROM verdicts").to_arrow_table().to_pylist()
            )
            [(status,)] = database.sql("SELECT status FROM runs").fetchall()
        verdict = Verdict(**row | {"test": json.loads(row["test"] or "null")})
        assert (verdict.claim == Claim.NONE) == bool(verdict.reasons)
        assert verdict.claim != Claim.NONE or not verdict.gain_proven
        words = headline(verdict, of_training=kind == "train")
        if result:
            printed = json.loads(result.model_dump_json())
            assert Verdict(**printed["proof"]) == verdict
            assert printed.get("gain_proven", verdict.gain_proven) == verdict.gain_proven
            assert f"{words}." in repr(result).splitlines() or not verdict.games
            for key in {"elo", "elo_low", "elo_high"} & {
                *(score := printed.get("verification", printed))
            }:
                assert score[key] == getattr(verdict, key)
        if kind == "train":
            champion = json.loads(Path("runs/run/champion.json").read_text())
            assert (Verdict(**champion["proof"]), champion["verified"]) == (
                verdict,
                verdict.gain_proven,
            )
        url, shown = serve("runs"), "The run failed" if status == "failed" else words
        report, runs = (html.unescape(fetch(url + path).text) for path in ("/runs/run", "/"))
        assert re.search('<h2 class="toned">(.*)</h2>', report)[1] == shown
        assert re.search('<span class="toned[^"]*">(.*)</span>', runs)[1] == shown
        has_lost = any(line.elo_high < 0 for line in getattr(result, "opponents", None) or ())
        is_good = verdict.claim in (Claim.STRONGER, Claim.ACCEPTED) and not has_lost
        assert ("verdict good" in report) == is_good
        return verdict

    return check


@pytest.mark.parametrize("flaw", EXPECTED)
@pytest.mark.parametrize("kind", KINDS)
def test_all_outputs_agree(play, agreed, kind, flaw):
    verdict, (kinds, reason) = agreed(kind, play(kind, flaw)), EXPECTED[flaw]
    if kind in kinds:
        assert reason in verdict.reasons if reason else verdict.gain_proven
    # That test ends within the first run, when nothing can show yet that there are runs.
    if flaw not in ("none", "cycle") and (kind, flaw) != ("sprt", "runs"):
        assert not verdict.gain_proven


@pytest.mark.parametrize("kind", ["train", "match", "sprt", "gauntlet", "league"])
def test_all_outputs_agree_on_a_run_that_was_stopped(play, agreed, kind):
    def stop(batches):
        if batches == 2:
            raise KeyboardInterrupt

    verdict = agreed(kind, play(kind, "luck", between=stop))
    assert (verdict.anytime, verdict.gain_proven) == (True, False)
    assert (Reason.UNFINISHED in verdict.reasons) == (kind == "train")


def test_all_outputs_agree_on_a_champion_that_is_the_start(play, agreed):
    verdict = agreed("train", play("train", "none", games=4000, start={"x": 3.0}))
    assert verdict.reasons == (Reason.UNCHANGED,)


def test_no_reason_is_left_out():
    tried = {reason for _, reason in EXPECTED.values()} | {Reason.UNFINISHED, Reason.UNCHANGED}
    assert tried >= {*Reason}
