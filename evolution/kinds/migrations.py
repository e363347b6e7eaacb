"""Resumes a match, a league or a training that was stored in an earlier format.

Each step takes the state of one format to that of the next. Those formats kept too little to tell
repeats and runs, so the scoreboard begins blank, and counts the stored games again.
"""

import itertools

import numpy as np

from ...analytics.store.reader import read_commit
from ...analytics.store.sql import open_views
from ...analytics.store.stored_pairs import stored_pairs
from ..optimizers.auto.around import Around
from ..run.migrations import courses_varied, starvation_of
from ..run.run import Run
from ..run.scheduler import Scheduler
from ..run.state import State
from .tournaments.pairings import Pairings
from .training.training import Training

OPPONENT = 1  # as a status on the ladder


def restore_earlier_format(scheduler: Scheduler, run: Run) -> None:
    assert run.work
    work, tournament, blank = run.work, scheduler.tournament, scheduler.tournament.state()
    if run.version == 1:
        work = _from_format_1(work, run.info.kind, blank)
    old = work["tournament"]
    with open_views([read_commit(run.writer.store)]) as database:
        if isinstance(tournament, Training):
            labels = database.sql("SELECT player_id, label FROM players WHERE label <> 'probe'")
            new = _training(work, tournament, dict(labels.fetchall()))
        else:
            new = blank | _pairings(old)
            if old.get("same_seeds") is False:  # each pair had its own, so go on beyond all those
                new["first_places"] = np.full_like(old["targets"], work["next_pair"])
        scheduler.restore(work | {"tournament": new, "starvation": starvation_of(work)})
        if isinstance(tournament, Training):
            if not (old := old["verification"]["pairings"]):
                return
            pairings = tournament.verification.pairings
        else:
            assert isinstance(tournament, Pairings)
            pairings = tournament
        board = old["scoreboard"]
        last = f"""(FROM games WHERE phase = '{pairings.phase}' ORDER BY game_id DESC
                    LIMIT {int(board["record"].sum() + board["voids"].sum())})"""
        _, lineups, outcomes = stored_pairs(database, pairings.scoreboard.seats, last)
    ids = pairings.players.player_ids[pairings.scoreboard.lineups]
    line_of = {lineup.tobytes(): line for line, lineup in reversed(list(enumerate(ids)))}
    pairings.count(np.array([line_of[lineup.tobytes()] for lineup in lineups], np.int64), outcomes)
    if isinstance(tournament, Training):
        forgone = tournament.search.split.forgone  # an extension may be training on
        tournament.hand_in_if_verified()
        tournament.search.split.forgone = forgone


def _pairings(old: State) -> State:
    kept = {key: old[key] for key in ("targets", "planned", "in_flight", "look")}
    return kept | {"decided": old.get("decided", False)}


def _training(work: State, training: Training, labels: dict[int, str]) -> State:
    old, named = work["tournament"], len(training.roster.named)
    crowned = [named + at for at, best in enumerate(old["bests"]) if best[1].startswith("champion")]
    champions = {"bests": [[id, labels[id], g] for id, _, g in old["bests"]], "crowned": crowned}
    for _, _, plan, *_ in work["rounds"]:
        plan["memo"]["checkpoint"] = 0
    sides, pairings = old["verification"]["sides"], old["verification"]["pairings"]
    varied = old["search"]["varied"]
    if pairings:
        varied = varied or courses_varied(pairings["scoreboard"]["courses"])
        training.champions.restore(champions)
        training.verification.line_up(sides)
        if varied:
            training.verification.pairings.seed_matters()
        pairings = training.verification.pairings.state() | _verification(
            pairings, work["next_pair"]
        )
        pairings["look"] = len(crowned)
    return old | {
        "champions": champions,
        "search": training.search.state() | old["search"],
        "verification": {"pairings": pairings, "sides": sides, "looks": len(crowned)},
        "games": work["games"],
        "verdict_due": True,
        "seed_matters": varied,
        "findings": None,
    }


def _verification(old: State, next_pair: int) -> State:
    """A twin had no target and no count of its own, and each pair's seed went by its id."""
    new, firsts = _pairings(old), np.flatnonzero(old["twins"])
    new["first_places"] = next_pair + np.cumsum(old["targets"]) - old["targets"]
    for key in ("targets", "planned", "first_places"):
        new[key][old["twins"][firsts]] = new[key][firsts]
    return new


def _from_format_1(work: State, kind: str, blank: State) -> State:
    old = work["planner"]
    for _, _, plan, *_ in work["rounds"]:
        plan |= {"seed_places": None, "drawn": []}
        plan["memo"]["duels_per_seed"] = 1
    if kind == "train":
        return work | {"tournament": _training_of_format_1(old, work["rounds"], blank)}
    if kind == "league":
        return work | {"tournament": _pairings_of_format_1(old) | {"same_seeds": False}}
    return work | {
        "tournament": _pairings_of_format_1(old["contest"]) | {"decided": old["decided"]}
    }


def _pairings_of_format_1(old: State) -> State:
    return old | {"look": 1, "scoreboard": old | {"courses": np.zeros((0, 2))}}


def _training_of_format_1(old: State, rounds: list, blank: State) -> State:
    split = old["allotment"] | {"unverified": 0, "forgone": 0, "play_off": 0}
    intake = {"seen": [], "people": {}} | old.get("intake", {})
    search = old | {"allotment": split, "intake": intake, "varied": False}
    # A gene's curve had no step. The steps' terms follow the others.
    effects, sizes = old["effects"], [len(sums) for sums in blank["search"]["effects"]["moments"]]
    for name in ("grams", "noises", "moments"):
        effects[name] = [
            np.pad(x, (0, n - len(x))) for x, n in zip(effects[name], sizes, strict=True)
        ]
    if "surface" in (climb := old["optimizer"]):  # `auto`, which could only climb
        # It listed its probes. Those in flight are still played, but it does not learn from them.
        told = climb["progress"][2]
        search["optimizer"] = {"stage": [["climb", 0], climb], "duels": [told, told]}
        nothing = Around.of(0, np.random.default_rng(0), *climb["aim"][:2], 0.0, [])
        for _, _, plan, *_ in rounds if not old["verification"] else ():
            plan["drawn"] = [0, 1, 1, [nothing.state(), 0, 0]]
    play_off = {"begun": bool(old["verification"]), "finalists": [], "entrants": []}
    play_off |= {"leads": np.zeros((0, 3)), "heats": 0, "waiting": False}
    phases = {"search": search, "play_off": play_off}
    phases["verification"] = _verification_of_format_1(old)
    return old | phases | {"ladder": {"players": old["ladder"]}}


def _verification_of_format_1(training: State) -> State:
    """It stored no lineups. They followed from the opponents and two of the checkpoints."""
    if not (old := training["verification"]):
        return {"pairings": None, "sides": None}
    named = 1 + int((training["ladder"]["status"] == OPPONENT).sum())
    *history, last = (best[0] for best in training["bests"])
    thirds = {
        history[at]: named + at for at in (len(history) // 3, len(history) * 2 // 3) if history
    }
    earlier, champion = [row for id, row in thirds.items() if id != last], named + len(history)
    sides = [(champion, 0), *((ours, row) for row in range(1, named) for ours in (champion, 0))]
    sides += [(champion, row) for row in earlier]
    sides += [(b, a) for a, b in itertools.combinations([0, *earlier], 2)]
    lines = len(old["counts"])
    pairings = _pairings_of_format_1(old) | {"twins": np.zeros(lines, np.int64)}
    return {"pairings": pairings, "sides": np.array(sides[:lines], np.int32)}
