from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from tiltyard.engine import bits
from tiltyard.engine.titan import stacks
from tiltyard.engine.titan.pieces import KIND_COUNT

kinds = st.lists(st.integers(1, KIND_COUNT - 1), max_size=4)


@given(kinds, kinds)
def test_a_stack_behaves_as_a_multiset(first, second):
    one, other = stacks.stack_of(first), stacks.stack_of(second)
    both = stacks.join(one, other)
    assert stacks.unstack(both) == sorted(first + second)
    assert stacks.height(both) == len(first + second)
    assert stacks.kinds_in(both) == bits.set_of(first + second)
    assert all(stacks.count(both, k) == (first + second).count(k) for k in range(1, KIND_COUNT))
    left = Counter(first) - Counter(second)
    assert stacks.unstack(stacks.without(one, other)) == sorted(left.elements())
