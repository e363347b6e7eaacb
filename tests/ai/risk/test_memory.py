import pytest

from tiltyard.ai.risk.kernel import choose
from tiltyard.ai.risk.mind import wake


@pytest.mark.parametrize(("seats", "depth"), [(2, 4), (3, 1), (6, 3)])
def test_kept_chains_give_the_actions_of_a_new_search(risk, seats, depth):
    batch = risk.batch([("default", {"depth": depth, "lot": 1, "setup_lot": 1})] * seats, [seats])
    referee, speakers = risk.table(batch, 0)
    forgetful = risk.table(batch, 0)[1][0]
    while waiting := referee.waiting():
        speaker, position = speakers[waiting[0]], (referee.state, referee.menu)
        wake(forgetful.mind, forgetful.genes, 0, 0)
        action = choose(*position, speaker.genes, speaker.mind)
        assert action == choose(*position, forgetful.genes, forgetful.mind)
        referee._play(action)
