import numpy as np
import pytest

from tiltyard.evolution.optimizers import spsa


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_steps_follow_openbench_in_the_genes_own_units(tuning, scale):
    gene = {"default": 100.0, "min": 1, "max": 500, "scale": scale, "c_end": 8, "r_end": 0.002}
    run = tuning("spsa", [gene], None, (1000, 1, 1))
    optimizer, theta = run.optimizer, 100
    for k, score in enumerate([1, 0.25, 0.5, 0], 1):
        c = 8 * (1000 / k) ** 0.101
        a = 0.002 * 8**2 * (1100 / (100 + k)) ** 0.602
        [(_, probes)] = (asked := optimizer.ask(1, np.random.default_rng(k))).drawn(run.space)
        first, second = probes.genomes[probes.duels[0], 0]
        sign = np.sign(first - second)
        assert [first, second] == pytest.approx([theta + c * sign, theta - c * sign])
        optimizer.tell(asked, np.array([score]))
        theta += a / c * (4 * score - 2) * sign
        assert optimizer.best()[0] == pytest.approx(theta)


def test_a_switch_is_learnt(tuning):
    best = tuning("spsa", [False, True], lambda g: 60 * (g[..., 0] - g[..., 1]), (3000, 10, 3))
    assert best.finish().tolist() == [1, 0]


@pytest.mark.parametrize(
    "own", [{"c_end": 0.05}, {"c_end": 0.05, "scale": "log"}, {"scale": "log"}]
)
def test_the_probes_of_an_int_stand_at_least_one_apart(tuning, own):
    gene = {"default": 2, "min": 1, "max": 6, "type": "int"} | own
    run = tuning("spsa", [gene], None, (4000, 4000, 1))
    asked = run.optimizer.ask(4000, np.random.default_rng(0))
    sides = [probes.genomes[probes.duels.T, 0] for _, probes in asked.drawn(run.space)]
    signs = np.concatenate([spsa._signs(run.space, *block) for block in asked.blocks(run.space)])
    gaps = np.subtract(*np.concatenate(sides, axis=1)) * signs[:, 0]
    # Rounding by chance adds a variance of at most 1/2 to a gap: an error of 0.016 over 2,000.
    assert gaps[2000:].mean() > 1 - 3 * 0.016
