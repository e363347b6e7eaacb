"""Whatever a bot or a referee writes is understood or refused, and never crashes a worker."""

import contextlib
import itertools
import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiltyard.ai.errors import InputError
from tiltyard.ai.game import VOID, Results
from tiltyard.ai.openbench import parse_openbench
from tiltyard.ai.protocol import Breach, play_out
from tiltyard.runner.catalogue import GAMES
from tiltyard.runner.loop.failures import Void
from tiltyard.runner.programs.games import reports
from tiltyard.runner.programs.games.table import REFEREE, ProgramTable
from tiltyard.runner.programs.processes.stderr import Stderr
from tiltyard.runner.programs.settings import Limits

TRAPS = [b"", b"-1", b"0", b"1", b"42", b"255", b"65536", b"1e3", b"nan", b"1_0", "²".encode()]
TRAPS += [str(2**power).encode() for power in (31, 63, 64)] + [b"9" * 5000, b"\x00", b"\xff"]
words = st.sampled_from(TRAPS) | st.binary(max_size=3).filter(lambda word: b"\n" not in word)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
anything = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3), max_leaves=4)


@st.composite
def near(draw, line):
    """A valid line with a few of its words replaced, doubled or left out."""
    parts = re.split(rb"(\w+)", line)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(parts) - 1))
        parts[at] = draw(words | st.sampled_from(parts) | st.just(b" ".join([parts[at]] * 2)))
    return b"".join(parts)


@pytest.fixture(scope="module", params=GAMES)
def recorded(request):
    game = GAMES[request.param]
    batch = game.batch([("random", {})] * 2, [7])
    return game, batch, play_out(*game.table(batch, 0))[:150]


@pytest.mark.slow
@given(data=st.data())
def test_a_damaged_move_is_played_or_forfeits(recorded, data):
    game, batch, moves = recorded
    referee = game.referee(7, 2, batch.options)
    *earlier, (seat, line) = moves[: data.draw(st.integers(1, len(moves)))]
    for move in earlier:
        referee.answer(*move)
    with contextlib.suppress(Breach):
        referee.answer(seat, data.draw(near(line)))
    for waiting in itertools.islice(iter(referee.waiting, None), 2):
        if waiting:
            assert referee.prompt(waiting[0])
            referee.forfeit(waiting[0])
    assert not referee.waiting()
    assert referee.describe()
    assert referee.outcome().ending in game.endings


def assert_ranked_or_void(read):
    batch = GAMES["ghost"].batch([("random", {})] * 2, [7])
    table, results = (
        ProgramTable(batch, 0, None, Path(), Limits()),
        Results.empty(batch, ("over", VOID)),
    )
    table.stderr[REFEREE], table.ending = Stderr(), "over"
    try:
        read(table)
    except Void as reason:
        table.void(str(reason))
    table.enter(results)
    assert sorted(results.ranks[0]) in ([[0, 0]] if table.ending == VOID else [[1, 1], [1, 2]])
    assert all(note.value.encode().decode() == note.value for note in results.notes)


@given(near(b"12\n-1\nfactories=7\n") | st.binary())
def test_a_referee_s_scores_rank_the_game_or_void_it(output):
    assert_ranked_or_void(lambda table: reports.read_scores(output, table, True))


RESULT = {
    "ranks": [1, 0],
    "errors": [0, 1],
    "scores": [2.5, 3],
    "test_data": {"size": 7},
    "player_data": [{"time": 1}, None],
    "attributes": [{"name": "lead", "player": 1, "turn": 3, "value": 4}],
}
LOG = {"errors": {"0": ["[PDATA] a = 1", None]}, "outputs": {"1": ["WAIT\n"]}, "failCause": None}


def damaged(document):
    changes = st.dictionaries(st.sampled_from(list(document)), anything, max_size=2)
    swapped = changes.map(lambda change: json.dumps(document | change).encode())
    return swapped | near(json.dumps(document).encode())


@pytest.mark.slow
@given(damaged(RESULT))
def test_a_referee_s_json_ranks_the_game_or_voids_it(output):
    assert_ranked_or_void(lambda table: reports.read_json(output, table))


@given(damaged(LOG))
def test_a_referee_s_log_never_breaks_a_game(tmp_path_factory, log):
    (file := tmp_path_factory.getbasetemp() / "referee.json").write_bytes(log)

    def read(table):
        table.scores = [1, 0]
        reports.read_log(file, table)

    assert_ranked_or_void(read)


@given(near(b"depth, int, 3, 1, 8, 0.5, 0.002\nlead, float, 1.5, 0, 4, 0.2, 0.002\n"))
def test_openbench_lines_give_valid_genes_or_a_message(lines):
    try:
        genes = parse_openbench(lines.decode(errors="replace"))
    except InputError as error:
        assert re.search(r"line \d", str(error))
    else:
        assert all(gene.min <= gene.default <= gene.max for gene in genes.values())
