"""A training is its phases, one after another: a search, a play-off and a verification."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ....ai.arrays import declared_name, whole
from ....ai.errors import InputError
from ....analytics.stats.outcomes import Outcomes, is_void
from ....analytics.store.interface import Store
from ....analytics.store.manifest import RunInfo
from ....analytics.verdict import Verdict
from ...optimizers.registry import OPTIMIZERS
from ...optimizers.space import Floats, Space
from ...ratings.ladder import Ladder
from ...results import Score
from ...run.fixtures import Plan
from ...run.roster import Roster
from ...run.state import State, Stored, keys
from ...run.tournament import Rounds, Tournament
from ...spec.genes import tuned_genes
from ...spec.genome_file import CANDIDATE, CHAMPION, GenomeFile
from ...spec.setup import Setup
from .budget import BudgetSplit, held_out, verify_pairs
from .champions import Champions
from .play_off import PlayOff
from .result import TrainResult
from .search import Search
from .seating import Seating
from .verification import Findings, Verification


class Training(Stored, Tournament):
    """`players` is the starting genome and then the opponents and the field.

    A proven champion stands through any extension, until a candidate is proven to beat it.
    """

    parallel_games = None
    KEYS = keys("ladder", "champions", "search", "verification", play_off="_play_off")
    KEYS |= keys(games="_games", errors="_errors", voids="_voids")
    KEYS |= keys(verdict_due="_verdict_due", seed_matters="_seed_matters")

    def __init__(self, setup: Setup, games: int) -> None:
        experiment, players, seats = setup.experiment, setup.players, setup.seats
        self._pairs, self._seats = games // seats, seats
        optimizer, seating = (
            OPTIMIZERS[experiment.optimizer],
            Seating(seats, len(experiment.opponents)),
        )
        self._rated = optimizer.rated
        space = Space(
            tuned_genes(players[0].bot, experiment), players[0].genome, experiment.constraints
        )
        if not len(space):
            raise InputError(
                f"the bot {players[0].bot.name} has no genes to tune. "
                "Choose another with --bot, or list some under [genes] in an experiment file."
            )
        self._verify_pairs = verify_pairs(self._pairs, seats, experiment.verify_games)
        if (inputs := held_out(setup)) and not experiment.verify_games:  # each is one sample
            self._verify_pairs = min(self._verify_pairs, inputs)
        if self._pairs < (least := self._verify_pairs + seating.pairs_per_duel):
            raise InputError(
                f"training and verification need at least {least * seats:,} games. Raise --games."
            )
        self._tuned = list(dict.fromkeys(map(declared_name, space.names, space.genes)))
        self.roster, self._games, self._errors, self._voids = Roster(players), 0, 0, 0
        self.ladder = Ladder(self.roster, experiment.rating)
        self.ladder.add(np.arange(len(players)), self.roster.genomes, "opponent")
        self.ladder.mark(np.arange(1), "start")
        self.champions = Champions(self.ladder)
        duels = (self._pairs - self._verify_pairs) // seating.pairs_per_duel
        scoring = experiment.scoring  # a play-off goes by ranks
        has_play_off = optimizer.play_off(len(space), duels) and not scoring.by_score
        self._split = BudgetSplit(seating.pairs_per_duel, has_play_off)
        self._split.raise_to(self._pairs, self._verify_pairs)
        self.search = Search(experiment, space, seating, self._split, self.champions)
        self.sampler = self.search.drawing if self.search.drawing.recipes else None
        self._play_off = PlayOff(self.search, self.champions, seating)
        self.verification = Verification(
            self._split, self.champions, seating, held_out(setup) or setup.openings, scoring
        )
        self._findings: Findings | None = None  # of the present champion
        self._verdict_due = True  # false after a verification, until there is room for another
        self._seed_matters = False

    @property
    def unplanned(self) -> int:
        return max(0, self._pairs - self._split.asked - self._split.forgone)

    @property
    def in_order(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self._is_verifying

    @property
    def decided(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self.search.finished and not self._verdict_due

    def attach(self, store: Store, info: RunInfo) -> None:
        self.parallel_games = info.config["parallel_games"] = self.search.parallel_games
        self.ladder.compile()
        if self._rated:
            self.search.intake.watch(store, info)

    def ask(self, round: int) -> Plan | None:
        self.hand_in_if_verified()
        if self.decided:
            self._extend()
        phases = (self.search, self._play_off) if self._verdict_due else (self.search,)
        for phase in phases:
            plan = None if phase.finished else phase.ask(round)
            if not phase.finished:
                return plan
        if self._verdict_due and not self._is_verifying:
            self._begin_verification(round)
        return self.verification.ask(round) if self._verdict_due else None

    def note(self, plan: Plan, start: int, outcomes: Outcomes) -> int:
        self._games += len(outcomes.ranks) * self._seats
        self._errors += int(np.count_nonzero(outcomes.faults))
        self._voids += int(np.count_nonzero(is_void(outcomes.ranks))) * self._seats
        return self._phase.note(plan, start, outcomes)

    def take_measures(
        self, plan: Plan, start: int, outcomes: Outcomes, notes: Mapping[str, Floats]
    ) -> None:
        self.search.take_measures(plan, start, outcomes, notes)

    def seed_matters(self) -> None:
        self._seed_matters = True

    def tell(self, round: int, plan: Plan, ranks: NDArray[np.int8]) -> None:
        self.ladder.rate(plan, ranks[plan.drawn.pairs :])  # no drawn player is on the ladder
        self._phase.tell(round, plan, ranks)
        self.hand_in_if_verified()
        self.ladder.publish(round)

    def cancel(self, plan: Plan, start: int) -> None:
        phase, split = self._phase, self._split
        split.asked -= max(len(plan) - start, 0)
        if phase is self.verification:
            self.verification.pairings.cancel(plan, start)
        elif phase is self._play_off:
            split.train_until = split.asked

    def shrink(self) -> None:
        split, self.over_budget = self._split, False
        pairs = max(self._pairs, split.asked)
        if self._is_verifying:
            self.verification.shrink(pairs - split.asked)
            split.budget = pairs
            return
        if findings := self._findings:
            split.unverified = split.asked - findings.asked
            self._verdict_due = split.extend(pairs, self._verify_pairs, findings.pairs)
        elif pairs > split.asked:
            split.raise_to(pairs, min(self._verify_pairs, pairs - split.asked))
        else:
            raise InputError(
                f"the run has played {self._games:,} games, and has yet to verify a champion. "
                f"--games {self._games + max(self._games // 4, self._seats)} leaves room for that."
            )
        self._play_off = PlayOff(self.search, self.champions, self.search.seating)
        self.search.shrink()

    def headline(self) -> str:
        return self._phase.headline()

    def verdict(self) -> Verdict:
        if findings := self._standing():
            return findings.verification.proof
        return self.verification.verdict() if self._is_verifying else self.search.verdict()

    def describe(self, info: RunInfo) -> Mapping[str, bytes]:
        info.labels, findings, best = self.champions.labels, self._standing(), self._best()
        if info.status != "running":
            info.effects = [effect.model_dump() for effect in self.search.gene_effects(best)]
        champion = self._file(info.game, best).model_copy(update={"proof": info.verdict})
        if not findings:
            return {CHAMPION: champion.to_bytes()}
        score = findings.verification.model_dump(
            include={*Score.model_fields, "gain_proven"}, exclude_none=True
        )
        proven = {"verified": findings.verification.gain_proven, "proof": self.verdict()}
        proven |= {"verification": score, "field": findings.field and findings.field.model_dump()}
        files = {CHAMPION: champion.model_copy(update=proven).to_bytes()}
        if findings.challenger is not None:
            genome = self.champions.everyone()[findings.challenger].genome
            files[CANDIDATE] = self._file(info.game, genome).to_bytes()
        return files

    def result(self) -> TrainResult:
        findings, bot, genome = self._findings, self.roster.bots[0], self._best()
        assert findings
        verdict, effects = findings.verification.proof, self.search.gene_effects(genome)
        warnings = [*findings.warnings, *self._extension_warnings(findings)]
        if verdict.measures_strength:
            gained = verdict.gain_proven or bool(findings.field and findings.field.gain_proven)
            warnings += self.search.effects.warnings(effects, genome, gained, bot.hard_bounds)
        return TrainResult(
            games=self._games,
            errors=self._errors,
            voids=self._voids,
            champion="",
            genes=whole(bot.genes, genome),
            start_genes=whole(bot.genes, self.roster.genomes[0]),
            proof=verdict,
            effects=effects,
            warnings=warnings,
            **findings.model_dump(
                include={"verification", "field", "play_off", "checks", "challenge"}
            ),
        )

    def state(self) -> State:
        return super().state() | {"findings": self._findings and self._findings.model_dump_json()}

    def restore(self, state: State) -> None:
        super().restore(state)
        self._findings = state["findings"] and Findings.model_validate_json(state["findings"])
        self.over_budget = self._pairs < self._split.budget and not self.decided
        if not self._play_off.begun:
            self._extend()

    @property
    def _is_verifying(self) -> bool:
        return self.verification.sides is not None

    @property
    def _phase(self) -> Rounds:
        if self._is_verifying:
            return self.verification
        return self._play_off if self.search.finished and self._verdict_due else self.search

    def _standing(self) -> Findings | None:
        """Those of the champion that the run would hand in, if it were stopped now."""
        findings = self._findings
        return (
            findings
            if findings and (findings.verification.gain_proven or not self._verdict_due)
            else None
        )

    def _best(self) -> Floats:
        if self._standing() or self._is_verifying:
            return self.champions.everyone()[self.champions.crowned[-1]].genome
        return self.search.optimizer.best()

    def _file(self, game: str, genome: Floats) -> GenomeFile:
        bot = self.roster.bots[0]
        genes = whole(bot.genes, genome)
        return GenomeFile(game=game, bot=bot.id, genes=genes, tuned=self._tuned, verified=False)

    def _begin_verification(self, round: int) -> None:
        candidate, champion = self.champions.keep(self._play_off.winner(), round), None
        if not self._standing():
            self.champions.crown(candidate)
            self._findings = None
        elif candidate != self.champions.crowned[-1]:
            champion = self.champions.crowned[-1]
        self._split.play_off = 0
        self.verification.begin(candidate, champion)
        if self._seed_matters:
            self.verification.pairings.seed_matters()

    def hand_in_if_verified(self) -> None:
        verification, split = self.verification, self._split
        if not (self._is_verifying and verification.pairings.finished):
            return
        standing, challenge = self._standing(), verification.challenge(self.champions.crowned[-1])
        is_same = verification.candidate == self.champions.crowned[-1]
        is_better = is_same or bool(challenge and challenge.verdict.gain_proven)
        if not standing or (is_better and verification.verdict().gain_proven):
            self.champions.crown(verification.candidate)
            self._findings = verification.findings(self._play_off.result())
        else:
            standing.asked, standing.challenge = split.asked, challenge and challenge.score
            standing.challenger = None if is_same else verification.candidate
        verification.sides, self._verdict_due = None, False
        split.end_verification()

    def _extension_warnings(self, findings: Findings) -> list[str]:
        if not (unverified := self._split.unverified * self._seats):
            return []
        proof = findings.pairs * self._seats
        return [
            f"the last {unverified:,} games trained on, but were too few to verify a new "
            "champion, so this one and its verdict stand. "
            f"--games {self._games + max(proof, 2 * proof - unverified)} verifies another."
        ]

    def _extend(self) -> None:
        """Train on, if the budget has grown."""
        split, pairs, verify = self._split, self._pairs, self._verify_pairs
        if pairs - split.budget < 2 * split.pairs_per_duel:
            return
        if self._verdict_due or not self._findings:
            half = (pairs - split.asked) // 2
            split.raise_to(pairs, max(split.verification, min(verify, half)))
        elif split.extend(pairs, verify, self._findings.pairs):
            self._play_off.begun, self._verdict_due = False, True
        self.search.rebudget()
