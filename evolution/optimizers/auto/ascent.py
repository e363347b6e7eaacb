"""The search of `auto` on a small budget: up the slope from the start, by narrow steps.

Each gene stands at its start plus the sum of its slopes so far, as in dual averaging. That sum is
shrunk as far as it may be noise, so the start is a prior that the games must overcome.
"""

from collections.abc import Mapping

import numpy as np

from ...run.state import Stored, keys
from ..interface import Budget
from ..space import Floats, Space
from .calibration import FIRST_WIDTH, MANY_GENES, Calibration
from .jumps import FIRST_RATE, Jumps
from .plateaus import Plateaus
from .shrinkage import belief
from .slopes import Slopes
from .steps import Steps

# By the end, a gene has moved this many widths for each standard error of its summed slope.
PACE = 1.15
# Fewer duels than these support less: the pace falls as their number to this power.
FULL_PACE_DUELS, PACE_POWER = 4000, 0.2
# The rate times the duels in flight stays under this, or the centre would overshoot.
SAFE_IN_FLIGHT = 5
# A gene whose slope stays up has far to go. Each error past the first adds this share to its pace.
BOOST, MOST_BOOST = 0.15, 2
# The sizes that summed slopes come in, in errors. The evidence says how common each is.
SLOPE_SPREADS = np.array([0.1, 1, 2.5, 6])
# A gene stays put while less than the first share of its slope is believed, and from the second on
# it moves in full.
BELIEVED = (0.08, 0.5)
# All genes move, in part and in full, once their slopes together exceed noise by so many errors.
EXCESS = (0, 2)
# The answer is the mean of the centres, in which duel number t counts as t to this power.
RECENCY = 6
LEAST_MOVE = 0.1  # in widths. A gene that has moved less keeps its start
# From so many duels on, and so many for each gene, steps narrow and long steps are tried.
SETTLED_DUELS, SETTLED_DUELS_PER_GENE = 1000, 50
NARROWING = 0.12  # the power of the duels
# Steps grow back to this multiple of the largest quarter of the moves, by at most this factor.
SHARE_OF_MOVES, MOST_WIDENING = 1.5, 2
# Double steps from the start would carry the centre too far, so their duels count this much.
CALIBRATION_WEIGHT = 0.6
# Evidence from wider steps fades as their ratio to this power.
FADING = 1.5
# An int is stepped less often once a step shows more than this, in deviations of a duel's result.
PLAIN_STEP = 0.15


class Ascent(Stored):
    """The stage of `auto` for a small budget."""

    KEYS = keys(calibration="_calibration", slopes="_slopes", jumps="_jumps", origins="_origins")
    KEYS |= keys(centre="_centre", steepness="_steepness", moves="_moves")
    KEYS |= keys(asked="_asked", told="_told", plateaus="_plateaus")

    def __init__(self, space: Space, budget: Budget) -> None:
        self._space, self._is_self_play, genes = space, budget.self_play, len(space)
        safe = SAFE_IN_FLIGHT * max(genes / MANY_GENES, 1) / (budget.round_pairs * budget.lag)
        pace = PACE * min(max(budget.pairs, 1) / FULL_PACE_DUELS, 1) ** PACE_POWER
        self._rate = min(pace / max(budget.pairs, 1) ** 0.5, safe)
        self._settled = max(SETTLED_DUELS, SETTLED_DUELS_PER_GENE * genes)
        self._calibration, self._slopes = Calibration(genes, budget.pairs), Slopes(genes)
        self._jumps, self._asked, self._told = Jumps(space), 0, 0
        self._plateaus = Plateaus(budget.pairs)
        self._origins = self._centre = space.start
        self._moves = np.zeros(genes)  # of the centre from the origins, on average
        self._steepness = np.zeros(genes)  # in deviations of a duel's result per range

    def ask(self, duels: int, rng: np.random.Generator) -> Steps:
        space, width, jumps = self._space, self._width(), self._jumps
        widths = np.full(len(space), width * max(self._told / self._settled, 1) ** -NARROWING)
        if calibrating := max(self._calibration.until - self._asked, 0):
            duels, centre = min(duels, calibrating), self._origins
        else:
            centre, half_int = self._centre, space.int_widths(self._centre) / 2
            widths = np.maximum(widths, np.minimum(half_int, PLAIN_STEP / (self._steepness + 1e-9)))
        jump_width = self._jump_width(self._asked)
        if self._plateaus.is_searching(self._asked):
            slopes, variances = self._slopes.estimates()
            long_steps = jumps.onward_rates(centre, jump_width, slopes / variances**0.5)
        else:
            long_steps = FIRST_RATE if self._told >= self._settled else 0.0
        self._asked += duels
        return Steps.of(
            duels,
            rng,
            centre,
            widths * ~space.unordered,
            width if calibrating else 0.0,
            self._origins,
            jumps.genes,
            jumps.targets(centre, jump_width),
            jumps.edges(centre, jump_width, long_steps),
        )

    def tell(self, probes: Steps, scores: Floats, signals: Mapping[str, Floats] = {}) -> None:
        self._plateaus.count(self._told, 2 * scores - 1, signals)
        self._told += len(scores)
        is_played = ~np.isnan(scores)
        leads = np.where(is_played, 2 * scores - 1, 0)
        if not is_played.any():
            return
        mean_lead = self._calibrate(probes.calibrating, leads[is_played])
        rate = self._rate
        if probes.calibrating:
            rate *= CALIBRATION_WEIGHT * self._kept(probes.calibrating)
        for duels, rng in probes.blocks(self._space):
            block, (genomes, tried) = np.array(duels), probes.genomes(self._space, duels, rng)
            first, second = self._space.points(genomes).reshape(2, len(duels), -1)
            steps, played = (first - second) / 2 * ~self._space.unordered, is_played[block]
            tried = tried[:, played[tried[1]]]
            steps[tried[1], probes.jump_genes[tried[2]]] = 0
            deviation, is_current = self._slopes.variance**0.5, probes.origins == self._origins
            jumped = self._jumps.learn(tried, is_current, (leads[block] - mean_lead) / deviation)
            self._slopes.learn(
                rate * steps[played],
                leads[block][played],
                (mean_lead + deviation * jumped)[played],
                {name: values[block][played] for name, values in signals.items()},
            )
        self._move(len(scores))

    def best(self) -> Floats:
        space = self._space
        moves = self._moves * (np.abs(self._moves) > LEAST_MOVE * self._calibration.width)
        if np.array_equal(point := self._origins + moves, space.start):
            return space.start_genome.copy()
        genome = space.genomes(point)
        # Rounding must not pass for a change.
        is_same = np.isclose(genome, space.start_genome, rtol=1e-7, atol=1e-12)
        return np.where(is_same, space.start_genome, genome)

    def _width(self) -> float:
        """A narrowed width grows back if the genes have far to go, as the start is then poor."""
        moves = np.sort(np.abs(self._moves[~self._space.unordered]))
        width = self._calibration.width
        if self._asked < self._calibration.until or not len(moves):
            return width
        far = float(moves[3 * len(moves) // 4 :].mean())
        return max(width, min(SHARE_OF_MOVES * far, MOST_WIDENING * width, FIRST_WIDTH))

    def _jump_width(self, duel: int) -> float:
        """The edge of a plateau narrows the steps, but says nothing of how far it reaches."""
        return max(self._width(), FIRST_WIDTH if self._plateaus.is_searching(duel) else 0)

    def _calibrate(self, width: float, leads: Floats) -> float:
        """Gives what the first sides lose on average, if they alone have stepped."""
        if not width:
            return 0
        calibration, before = self._calibration, self._calibration.width
        # Against opponents, a lead is half of what it would be between the two sides.
        factor = 1 if self._is_self_play else 2
        variance = factor**2 * min(self._slopes.variance, 0.5)
        calibration.learn(width, factor * leads, variance, self._told)
        self._slopes.fade(self._kept(before))
        return calibration.lead_at(width) / factor

    def _kept(self, width: float) -> float:
        """The share that counts of the evidence from steps of this width."""
        return min(self._calibration.width / width, 1) ** FADING

    def _move(self, duels: int) -> None:
        slopes, variances = self._slopes.estimates()
        errors, noise = slopes / variances**0.5, np.sqrt(self._slopes.squares)
        boosts = np.clip(1 + BOOST * (np.abs(errors) - 1), 1, MOST_BOOST)
        centre = np.clip(self._origins + slopes * noise * self._believed(errors) * boosts, 0, 1)
        weight = 1 - (1 - duels / self._told) ** (RECENCY + 1)
        self._moves = self._moves + weight * (centre - self._origins - self._moves)
        self._steepness = np.maximum(np.abs(errors) - 2, 0) * self._rate / noise
        first = self._told - duels
        on_plateaus = self._plateaus.is_searching(first)
        self._centre = self._jumps.followed(centre, self._jump_width(first), on_plateaus)
        self._origins = self._origins + (self._centre - centre)
        self._origins = np.where(self._space.unordered, self._centre, self._origins)

    def _believed(self, errors: Floats) -> Floats:
        """The share of its way that each gene goes, from the slopes in standard errors."""
        own = np.interp(belief(errors, np.ones(len(errors)), SLOPE_SPREADS), BELIEVED, (0, 1))
        ordered = errors[~self._space.unordered]
        excess = (ordered @ ordered - len(ordered)) / np.sqrt(2 * max(len(ordered), 1))
        return np.maximum(own, np.interp(excess, EXCESS, (0, 1)))
