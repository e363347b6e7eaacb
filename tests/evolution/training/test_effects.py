import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from tiltyard.ai.genes import Gene, encode
from tiltyard.analytics.store.snapshot import pack, unpack
from tiltyard.evolution.kinds.training.effects import FALSE_ALARMS, Effects
from tiltyard.evolution.optimizers.interface import Budget
from tiltyard.evolution.optimizers.space import Space
from tiltyard.evolution.optimizers.spsa import Spsa, SpsaSettings

UNIT = {"default": 0.5, "min": 0, "max": 1}


def space_of(genes):
    genes = {f"g{i}": Gene.model_validate(gene) for i, gene in enumerate(genes)}
    return Space(genes, encode(genes, {}))


def play(elo, first, second, rng):
    return rng.binomial(2, expit((elo(first) - elo(second)) * np.log(10) / 400)) / 2


def explored(genes, elo, duels, seed=0):
    """The effects from duels between genomes that are spread evenly over the bounds."""
    space, rng = space_of(genes), np.random.default_rng(seed)
    first, second = space.genomes(rng.random((2, duels, len(space))), rng)
    effects = Effects(space)
    effects.add(first, second, play(elo, first, second, rng))
    return effects


def standard_error(duels):
    """Of one orthonormal term of a gene's curve, in Elo. A pair's score has a variance of 1/8."""
    return 1600 / np.log(10) * np.sqrt(1 / 8 / (2 * duels))


def test_an_effect_is_the_elo_between_the_best_and_the_worst_value():
    def elo(g):
        merit = np.array([0, 50, -30, 10])[g[:, 2].astype(int)]
        return 200 * g[:, 0] - 400 * (g[:, 1] - 0.5) ** 2 + merit + 40 * g[:, 3]

    effects = explored([UNIT, UNIT, list("abcd"), False, UNIT], elo, 100_000)
    found = effects.estimate()
    assert [effect.elo for effect in found] == pytest.approx([200, 100, 80, 40, 0], abs=8)
    assert [effect.matters for effect in found] == [True, True, True, True, False]
    assert effects.any_effect()


def test_intervals_cover_the_truth_and_are_no_wider_than_the_noise_demands():
    def elo(g):
        return 100 * g[:, 0] - 200 * (g[:, 1] - 0.5) ** 2

    # A cubic's least sure gap is from end to end, where its odd terms differ by √12 and √28.
    error = standard_error(1000) * np.sqrt(12 + 28)
    margin = error * np.sqrt(stats.chi2.isf(FALSE_ALARMS / 3, 3))  # Scheffé's, for 3 genes at once
    runs = [explored([UNIT] * 3, elo, 1000, seed).estimate() for seed in range(100)]
    for effects, truth in zip(zip(*runs, strict=True), (100, 50, 0), strict=True):
        assert all(e.elo_low <= e.elo <= e.elo_high for e in effects)
        ends = [sorted(np.copysign(1, e.elo) * np.array([e.elo_low, e.elo_high])) for e in effects]
        assert sum(low <= truth <= high for low, high in ends) >= 92  # of the effect's size
        # A run measures its own noise, to 5%, and may be off by four times that.
        assert all(e.elo_high - e.elo_low < 2 * margin * 1.2 for e in effects)
        # The largest of the gaps is the luckiest, as a rule by less than one error.
        assert np.median([high for _, high in ends]) < truth + error + margin


@pytest.mark.slow
def test_dead_genes_are_rarely_flagged_although_probes_chase_the_noise():
    space, alarms = space_of([UNIT] * 6), 0
    for seed in range(100):
        rng, effects = np.random.default_rng(seed), Effects(space)
        spsa = Spsa(space, Budget(600, 50, 1, 2), SpsaSettings(r_end=0.02))
        for _ in range(12):
            asked, scores = spsa.ask(50, *rng.spawn(1)), rng.binomial(2, 0.5, 50) / 2
            spsa.tell(asked, scores)
            [(_, probes)] = asked.drawn(space)
            effects.add(*probes.genomes[probes.duels.T], scores)
        alarms += effects.any_effect()
    assert alarms <= 9


def test_a_dead_gene_gets_no_credit_for_one_that_it_moves_with():
    rng, effects = np.random.default_rng(0), Effects(space_of([UNIT] * 2))
    first, second = 0.8 * rng.random((2, 20_000, 1)) + 0.2 * rng.random((2, 20_000, 2))
    effects.add(first, second, play(lambda g: 200 * g[:, 0], first, second, rng))
    assert [effect.matters for effect in effects.estimate()] == [True, False]


def test_many_faint_genes_show_together():
    runs = [explored([UNIT] * 60, lambda g: 15 * g.sum(axis=1), 5000, seed) for seed in range(5)]
    # Each gene is real, and so has a chance of 1% to pass a test at the level 2.5% / 60 alone.
    signal = (15 / np.sqrt(12) / standard_error(5000)) ** 2
    chance = stats.ncx2.sf(stats.chi2.isf(0.025 / 60, 3), 3, signal)
    found = [sum(effect.matters for effect in run.estimate()) for run in runs]
    assert sum(found) <= stats.binom.ppf(0.99, 5 * 60, chance)
    assert 0 in found  # so only the joint test can have shown them
    assert all(run.any_effect() for run in runs)


@pytest.mark.parametrize(("duels", "score"), [(0, 1), (1, 1), (50, np.nan), (50, 0.5)])
def test_without_evidence_nothing_matters(duels, score):
    space = space_of([UNIT, True, 4])
    effects = Effects(space)
    genomes = space.genomes(np.random.default_rng(0).random((2, duels, 3)))
    effects.add(*genomes, np.full(duels, score))
    assert not effects.any_effect()
    assert all(-np.inf < e.elo_low <= 0 <= e.elo_high < np.inf for e in effects.estimate())


def test_a_restored_state_gives_the_same_effects_and_does_not_grow():
    genes = [UNIT, list("abc"), 5]
    short, long = (explored(genes, lambda g: 99 * g[:, 0], duels) for duels in (200, 9000))
    restored = Effects(space_of(genes))
    restored.restore(unpack(pack(long.state())))
    assert restored.estimate() == long.estimate()
    assert len(pack(long.state())) < 1.1 * len(pack(short.state()))


@pytest.mark.slow
def test_one_gene_in_a_thousand_is_found():
    effects = explored([UNIT] * 1000, lambda g: 300 * g[:, 777], 1500)
    assert [effect.gene for effect in effects.estimate() if effect.matters] == ["g777"]
    assert len(pack(effects.state())) < 2_000_000


def test_an_effect_spans_the_champions_move_although_nearly_all_probes_lie_at_its_end():
    rng, effects = np.random.default_rng(0), Effects(space_of([UNIT | {"default": 0}]))
    far = rng.random((2, 40_000, 1)) < 0.02
    first, second = np.where(far, rng.random(far.shape), 1 - 0.1 * rng.random(far.shape))
    effects.add(first, second, play(lambda g: 100 * g[:, 0], first, second, rng))
    (effect,) = effects.estimate(np.array([1.0]))
    assert effect.elo_low < 100 < effect.elo_high


def test_a_gene_whose_start_switches_it_off_shows_its_step():
    rng, effects = np.random.default_rng(0), Effects(space_of([UNIT | {"default": 0}]))
    first, second = rng.random((2, 20_000, 1)) * (rng.random((2, 20_000, 1)) < 0.97)
    effects.add(first, second, play(lambda g: 80 * (g[:, 0] > 0), first, second, rng))
    (effect,) = effects.estimate(np.array([0.5]))
    assert effect.matters
    assert effect.elo_low < 80 < effect.elo_high
