"""The search: an optimiser's duels, with a checkpoint of its best genome now and then."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ....ai.errors import InputError
from ....analytics.stats.intervals import estimate
from ....analytics.stats.looks import ANYTIME
from ....analytics.stats.outcomes import Outcomes, first_points, is_void, most_points
from ....analytics.verdict import Reason, Verdict
from ....analytics.wording import counted
from ...optimizers.auto.optimizer import Auto
from ...optimizers.auto.regression import VALUES
from ...optimizers.auto.steps import Steps
from ...optimizers.interface import Budget, Optimizer
from ...optimizers.probes import Probes, Recipe, restored
from ...optimizers.registry import OPTIMIZERS
from ...optimizers.space import Floats, Space
from ...people.intake import Intake
from ...ratings.ladder import GenePool
from ...run.fixtures import MEASURES, Plan
from ...run.roster import Players
from ...run.state import State, Stored, keys
from ...run.tournament import Rounds
from ...spec.experiment import Experiment
from .budget import MOST_LISTED, BudgetSplit, default_parallel_games, pace
from .champions import START, Champions
from .drawing import Drawing
from .effects import Effects
from .result import GeneEffect
from .scoring import Scoring
from .seating import Rows, Seating
from .signals import record, signals_of

# The effects take about this many duels, spread over the run.
# That measures them to a few Elo, and they cost the driver more than all else.
MOST_EFFECT_DUELS = 200_000
RESTART_RATIO = 3


class Search(Stored, Rounds):
    """The first phase of a training."""

    KEYS = keys("parallel_games", "optimizer", "effects", "intake", allotment="split")
    KEYS |= keys(rounds_out="_rounds_out", checked="_checked")

    def __init__(
        self,
        experiment: Experiment,
        space: Space,
        seating: Seating,
        split: BudgetSplit,
        champions: Champions,
    ) -> None:
        self._experiment, self._space, self.seating = experiment, space, seating
        self.split, self._champions, self._ladder = split, champions, champions.ladder
        self.effects, self.intake = Effects(space), Intake(self._ladder)
        roster, bot = self._ladder.roster, self._ladder.roster.bots[0]
        recipes = OPTIMIZERS[experiment.optimizer].recipes
        self.drawing = Drawing(recipes, space, seating, roster.players(), bot.id, bot.kind)
        self.parallel_games = self._parallel_games_for_budget()
        if self.parallel_games > MOST_LISTED and not recipes:
            raise InputError(
                f"{experiment.optimizer} takes at most {MOST_LISTED:,} parallel games. "
                "Lower --parallel-games, or use the optimiser auto or spsa."
            )
        # The row of the last checkpoint that has played the start, and its pairs by their points.
        self._checked = [START, np.zeros(most_points(seating.seats) + 1, np.int64)]
        self._rounds_out, objective = 0, experiment.scoring
        self._scoring = Scoring(objective, seating) if objective.by_score else None
        self._is_solver = experiment.players == 1 and objective.by_score
        self.optimizer = self._make_optimizer()

    @property
    def finished(self) -> bool:
        return not (self.split.training or self._rounds_out)

    def ask(self, round: int) -> Plan | None:
        most_duels, lag = pace(self.parallel_games, self.seating.games_per_duel)
        if not self.split.training or self._rounds_out >= lag:
            return None
        duels, checkpoint_pairs = self.split.next_round(most_duels)
        if probes := self.optimizer.ask(
            duels, np.random.default_rng([self._experiment.seed, round])
        ):
            return self._plan(round, probes, checkpoint_pairs)
        if not self._rounds_out:  # it has nothing to wait for
            self.split.end_training()
        return None

    def note(self, plan: Plan, start: int, outcomes: Outcomes) -> int:
        if self._scoring:
            leads = plan.memo.setdefault("leads", np.full(len(plan), np.nan))
            leads[start : start + len(outcomes.ranks)] = self._scoring.leads(outcomes)
        if self._scoring and self._is_solver and not plan.drawn.recipe:
            values = plan.memo.setdefault(VALUES, np.full((len(plan), 2), np.nan))
            values[start : start + len(outcomes.ranks)] = self._scoring.values(outcomes)
        return len(outcomes.ranks)

    def take_measures(
        self, plan: Plan, start: int, outcomes: Outcomes, notes: Mapping[str, Floats]
    ) -> None:
        record(plan.memo[MEASURES], self.seating, len(plan), start, outcomes, notes)

    def tell(self, round: int, plan: Plan, ranks: NDArray[np.int8]) -> None:
        self._rounds_out -= 1
        if plan.drawn.recipe:
            probes, sides = restored(plan.drawn.recipe[0], self.drawing.recipes), 2
        else:
            memo, sides = plan.memo, plan.memo["duels"].shape[1]
            genomes = plan.genomes[: memo["genomes"], : len(self._space.start_genome)]
            probes = Probes(genomes, memo["duels"], memo["optimizer"], None, memo["duels_per_seed"])
        ranks, checks = np.split(ranks, [len(probes) * self.seating.pairs_per_duel])
        scores, checks = self.seating.scores(ranks, sides), checks[~is_void(checks)]
        if self._scoring:
            leads = plan.memo.get("leads", np.full(len(ranks), np.nan))
            scores = self._scoring.scores(leads[: len(ranks)])
        elif len(checks) and (row := plan.memo["checkpoint"]) != START:
            self._checked = [
                row,
                np.bincount(first_points(checks), minlength=len(self._checked[1])),
            ]
        self.intake.take(round)
        if isinstance(self.optimizer, Auto) and MEASURES in plan.memo:
            self.optimizer.tell(
                probes, scores, signals_of(plan.memo[MEASURES], self.seating, ranks)
            )
        elif isinstance(self.optimizer, Auto) and VALUES in plan.memo:
            self.optimizer.tell(probes, scores, {VALUES: plan.memo[VALUES][: len(scores)]})
        else:
            self.optimizer.tell(probes, scores)
        share = MOST_EFFECT_DUELS / self.split.duels_in_all
        blocks, enough = probes.drawn(self._space), share * self.split.duels_asked
        while self.effects.duels < enough and (due := next(blocks, None)):
            duels, block = due
            self.effects.add(*self._contrasts(block, scores[duels.start : duels.stop]))

    def gene_effects(self, champion: Floats) -> list[GeneEffect]:
        """Under a score, also in its unit."""
        effects = self.effects.estimate(champion)
        if not self._scoring:
            return effects
        unit = 2 * self._scoring.scale / self.effects.elo_per_score()
        for effect in effects:
            effect.gain, effect.gain_low, effect.gain_high = (
                unit * x for x in (effect.elo, effect.elo_low, effect.elo_high)
            )
        return effects

    def headline(self) -> str:
        if not (verdict := self.verdict()).games:
            return "searching"
        games = counted(verdict.games, "game")
        return f"{verdict.player} scored {verdict.elo:+z.0f} Elo against the start in {games}"

    def verdict(self) -> Verdict:
        """No claim, and the figures of the last checkpoint."""
        row, counts = self._checked
        lead = estimate(counts, float(ANYTIME.z(counts.sum())))
        return Verdict(
            reasons=(Reason.UNFINISHED,),
            player=self._champions.everyone()[row].label,
            opponent="start",
            elo=lead.elo,
            elo_low=lead.elo_low,
            elo_high=lead.elo_high,
            games=lead.samples * self.seating.seats,
            samples=lead.samples,
            anytime=True,
        )

    def state(self) -> State:
        return super().state() | ({"scoring": self._scoring.state()} if self._scoring else {})

    def restore(self, state: State) -> None:
        super().restore(state)
        if self._scoring:
            self._scoring.restore(state["scoring"])
        self.rebudget()

    def rebudget(self) -> None:
        """Let the optimiser go on under the budget as it is now."""
        state, self.optimizer = self.optimizer.state(), self._make_optimizer()
        self.optimizer.restore(state)

    def shrink(self) -> None:
        """After the budget has shrunk, with no round in flight."""
        split = self.split
        self.parallel_games = min(self.parallel_games, self._parallel_games_for_budget())
        # The optimiser has paced itself for the larger budget, so early on it starts anew.
        is_early = RESTART_RATIO * split.asked < split.train_until - split.asked
        if is_early and not OPTIMIZERS[self._experiment.optimizer].rated:
            split.duels_in_all -= split.duels_asked
            split.duels_asked, self.optimizer = 0, self._make_optimizer()
        else:
            self.rebudget()

    def _parallel_games_for_budget(self) -> int:
        games = (self.split.budget - self.split.verification) * self.seating.seats
        kind = OPTIMIZERS[self._experiment.optimizer]
        usual = default_parallel_games(games, self.seating.games_per_duel, kind)
        return self._experiment.parallel_games or usual

    def _contrasts(self, probes: Probes, scores: Floats) -> tuple[Floats, Floats, Floats]:
        """Two genomes, and the score that the first would have had against the second."""
        genomes, duels, duels_per_seed = probes.genomes, probes.duels, probes.duels_per_seed
        if duels_per_seed == 1:
            scores = 2 * scores - 0.5 if self.seating.opponents else scores
            return genomes[duels[:, 0]], genomes[duels[:, 1]], scores
        groups = np.arange(len(duels)).reshape(-1, duels_per_seed)
        ones, others = groups[:, : duels_per_seed // 2 * 2].reshape(-1, 2).T
        return (
            genomes[duels[ones, 0]],
            genomes[duels[others, 0]],
            0.5 + scores[ones] - scores[others],
        )

    def _make_optimizer(self) -> Optimizer:
        kind, games = OPTIMIZERS[self._experiment.optimizer], self.seating.games_per_duel
        rounds, self_play = pace(self.parallel_games, games), not self.seating.opponents
        budget = Budget(self.split.duels_in_all, *rounds, games, self_play, self._is_solver)
        pool = [GenePool(self._ladder, self.seating.sides)] if kind.rated else []
        return kind.make(self._space, budget, self._experiment.optimizer_settings, *pool)

    def _plan(self, round: int, probes: Probes | Recipe, checkpoint_pairs: int) -> Plan:
        seating, roster, turn = self.seating, self._ladder.roster, self.split.duels_asked
        self.split.spend(len(probes), checkpoint_pairs)
        self._rounds_out += 1
        if isinstance(probes, Recipe):
            drawn = self.drawing.drawn(probes, roster.reserve(2 * len(probes)), turn)
            others, checks, row = self._checkpoint(round, checkpoint_pairs)
            wants_measures = isinstance(probes, Steps) and not self._scoring
            memo = {"checkpoint": row} | ({MEASURES: {}} if wants_measures else {})
            return Plan("train", *others, checks, memo=memo, drawn=drawn)
        if (ids := probes.player_ids) is None:
            ids = roster.enrol(probes.genomes, "probe", round)
        # The plan's rows are the optimiser's genomes, the start, the opponents and any checkpoint.
        (others, checks, row), start = self._checkpoint(round, checkpoint_pairs), len(ids)
        lineups = seating.lineups(probes.duels, start + 1, turn)
        return Plan(
            phase="train",
            player_ids=np.concatenate([ids, others.player_ids]),
            bot_of=np.concatenate([np.zeros(start, np.int32), others.bot_of]),
            genomes=np.concatenate([roster.padded(probes.genomes), others.genomes]),
            lineups=np.concatenate([lineups, start + checks]),
            seed_from=seating.seed_from(len(probes), probes.duels_per_seed, checkpoint_pairs),
            memo={"duels": probes.duels, "genomes": start, "optimizer": probes.memo}
            | {"duels_per_seed": probes.duels_per_seed, "checkpoint": row},
        )

    def _checkpoint(self, round: int, pairs: int) -> tuple[Players, Rows, int]:
        """The named players and any checkpoint, its lineups against the start, and its row."""
        roster = self._ladder.roster
        row = self._champions.checkpoint(self.optimizer.best(), round) if pairs else START
        best = [self._champions.everyone()[row]] if row != START else []
        sides = np.full(pairs, len(roster.named) if best else START), np.full(pairs, START)
        return roster.players(best), self.seating.against_copies(*sides), row
