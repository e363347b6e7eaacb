import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiltyard.cluster.pool.sharing import Claim, fair_shares, yielding_to


@given(st.lists(st.integers(0, 100), min_size=1, max_size=6), st.integers(0, 200))
def test_shares_waste_nothing_and_no_hungry_pool_has_less_than_another(wanted, total):
    shares = fair_shares(wanted, total)
    assert sum(shares) == pytest.approx(min(total, sum(wanted)))
    for share, want in zip(shares, wanted, strict=True):
        assert share == pytest.approx(min(want, max(shares)))


@given(st.lists(st.integers(1, 20), min_size=1, max_size=5))
def test_pools_that_hold_everything_make_room_for_a_newcomer(held):
    total = sum(held)
    claims = [Claim(1000, cpus, 1) for cpus in (*held, 0)]
    kept = 0
    for at, claim in enumerate(claims[:-1]):
        limit = yielding_to(claim, claims[:at] + claims[at + 1 :], total)
        kept += min(claim.held, claim.held if limit is None else limit)
    assert total - kept >= total // len(claims)


def test_no_pool_yields_cpus_that_are_too_few_for_the_others_worker():
    assert yielding_to(Claim(100, 6, 1), [Claim(100, 4, 4)], total=10) is None
    assert yielding_to(Claim(100, 10, 1), [Claim(100, 0, 4)], total=10) == 5


def test_a_higher_priority_takes_all_that_it_can_use_and_no_more():
    low, high = Claim(100, 10, 1), Claim(100, 0, 1, priority=1)
    assert yielding_to(low, [high], total=10) == 0
    assert yielding_to(low, [high._replace(wanted=4)], total=10) == 6
    assert yielding_to(high._replace(held=10), [low._replace(held=0)], total=10) is None
