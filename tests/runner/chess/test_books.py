import gzip
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiltyard.ai.errors import InputError
from tiltyard.engine.chess.fen import START
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.run.fixtures import NumberedSeeds, Seeds
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.runner.chess import book_files
from tiltyard.runner.chess.book import Book, Opening, count_openings
from tiltyard.runner.chess.settings import Options

E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -"
FRC = "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq - 0 1"
EPD = f"{START}\n{E4}\n"
PGN = '[Event "a"]\n\n1. e4 e5 2. Nf3 *\n\n[Event "b"]\n\n1. d4 1/2-1/2\n'
LINES = [Opening(START, ("e2e4", "e7e5", "g1f3")), Opening(START, ("d2d4",))]


@pytest.fixture
def read(tmp_path):
    def openings(name, content=None, **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        count, book = count_openings(path, Options(**options)), Book(path, Options(**options))
        return [book.opening(number) for number in range(count)]

    return openings


SAVINGS = {
    "clean": str,
    "bom": lambda text: f"\ufeff{text}",
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "empty rows": lambda text: text.replace("\n", " \n\n"),
    "no last newline": str.rstrip,
    "title": lambda text: f"Openings of 1/2026\n{text}",
    "latin-1": lambda text: f"% Grünfeld\n{text}".encode("latin-1"),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_how_a_book_was_saved_changes_nothing(saving, read):
    assert read("my book.EPD", SAVINGS[saving](EPD)) == [Opening(START), Opening(f"{E4} 0 1")]
    assert read("my book.PGN", SAVINGS[saving](PGN)) == LINES


def test_a_book_is_read_as_it_is_downloaded(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "book.zip", "w") as archive:
        for name in ("README.txt", "__MACOSX/._a.pgn", "books/a.pgn"):
            archive.writestr(name, PGN)
    assert read("book.zip") == read("a.pgn.gz", gzip.compress(PGN.encode())) == LINES


@pytest.mark.parametrize(
    "text",
    [
        "1.e4 e5 2.Nf3\n1.d4",
        "1. e2-e4 1... e7-e5\n2.\nNg1-f3 1-0\n1. d4!? $1 *",
        "1 e4 e5 2 Nf3 * 1 d4 *",
        "e4 e5 Nf3 1-0\nd4*",
        "1.e4\n1. e5 2 . Nf3 2 ... ½–½ {drawn}\n1.d4 1/2",
        '[Event "a"][Site "b"] 1.e4 e5$2 2.Nf3*[Event "]"] 1.d4 <reserved> *\x1a',
        '[\nEvent\n"a \\"b\\" {c"\n]\n1. e4 e5 2. Nf3 *\n[Black:Type "[=0040]"]\n1. d4 *',
        "1. e4 {[\n%clk 0:01]} e5\n% {\n2. Nf3 *\n1. d4 *",
        "1. e4 ± 1… e5 ∞ N 2. ♘f3⩲ +- *\n1. d2–d4 =/+ -+ *",
        "e2e4 e7e5 g1f3 *\nD2D4 *",
        "1. e4, e5, 2. nf3 *\n1. Pd4 *",
        '1. e4 {a (\n[Event "x"]\n1. h4 *\n} e5 (\n1. a4 (1. b4) a5) ; 2. a3\n2. Nf3 +/- *\n1. d4',
    ],
)
def test_the_import_format_and_the_notations_of_real_files_are_read(text, read):
    assert read("a.pgn", text) == LINES


BUSY = "r3k2r/1P6/8/3pP3/8/2p5/1P1B4/R3K2R w KQkq d6 0 9"


@pytest.mark.parametrize(
    ("move", "spellings"),
    [
        ("e1g1", "O-O 0-0 o-o OO e1g1 e1h1 Ke1-g1 O–O+"),
        ("e1c1", "O-O-O 0-0-0 OOO e1c1"),
        ("e5d6", "exd6 ed6 ed exd e5:d6 exd6e.p. exd6ep e5×d6 exd6(ep)"),
        ("b7b8n", "b8=N b8N b8(N) b8/N b7b8n b7-b8=n!? B7B8N"),
        ("b2c3", "bxc3 bc3 bc"),
        ("d2c3", "Bxc3 Bc3 B:c3 Bdxc3 d2c3 ♗xc3"),
        ("d2g5", "bg5 BG5"),
        ("a1a8", "Rxa8+ Ra8++ Rxa8† a1a8 R1a8"),
    ],
)
def test_a_legal_move_is_read_in_every_spelling(move, spellings, read):
    for number, spelling in enumerate(spellings.split()):
        (opening,) = read(f"{number}.pgn", f'[FEN "{BUSY}"]\n9. {spelling} *')
        assert opening.moves == (move,), spelling


ITALIAN = "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 4. Nc3 Nc6 5. d3"


@pytest.mark.parametrize("null", ["--", "Z0", "0000", "@@@@", "null", "5...--", "—", "<>", "--!"])
def test_a_line_ends_at_a_null_move(null, read):
    assert read("a.pgn", f"{ITALIAN} {null} 6. O-O *") == read("b.pgn", ITALIAN)


def test_a_pgn_opening_may_begin_at_a_position_and_be_cut_short(read):
    text = f'[FEN "{E4}"]\n[FEN "{E4}"]\n1... c5 2. Nf3 *\n1. f3 e5 2. g4 Qh4# 0-1'
    whole = read("a.pgn", text)
    assert whole[:2] == [Opening(f"{E4} 0 1"), Opening(f"{E4} 0 1", ("c7c5", "g1f3"))]
    assert whole[2] == Opening(START, ("f2f3", "e7e5", "g2g4"))
    assert [opening.moves for opening in read("a.pgn", plies=1)] == [(), ("c7c5",), ("f2f3",)]


def test_chess960_castles_with_the_rooks_that_it_has(read):
    assert read("a.epd", FRC, variant="Chess960") == [Opening(FRC.replace("KQkq", "HFhf"))]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.epd", "", "has no openings"),
        ("a.epd", f"{EPD}\nrnbq/8 w", "line 4 is no position"),
        ("a.epd", EPD + START.replace("k", "q", 1), "line 3: the board is invalid"),
        ("a.epd", FRC, 'variant = "fischerandom"'),
        ("a.epd", EPD.encode("utf-16"), "Save it as UTF-8"),
        ("a.epd", PGN, "must end in .pgn"),
        ("a.epd", "x" * 2**21, "line 1 is over the limit"),
        ("a.pgn", EPD, "must end in .epd"),
        ("a.pgn", PGN.replace("d4", "d5"), "line 5: d5 is illegal at move 1"),
        ("a.pgn", "1. Sf3 *", "English algebraic"),
        ("a.pgn", "1. e4 { e5 *\n1. d4 *", "no closing brace"),
        ("a.pgn", f"{ITALIAN} 6. O-O *", "Black's move 5 is missing"),
        ("a.pgn", "1. e4 d5 2. d5 *", "d5 is illegal at move 2"),
        ("a.pgn", f'[FEN "{BUSY}"] 9. b8 *', "b8 names no piece to promote to"),
        ("a.pgn", "1. e4 (1. c4 *\n1. d4 *", "line 1 has no closing parenthesis"),
        ("a.pgn", "e2e4 e7e5\nd2d4 d7d5", "cannot tell where the opening at line 1 ends"),
        ("a.pgn", '[Variant "Atomic"]\n1. e4 *', "line 1 is of the variant Atomic"),
        ("a.bin", "\0", "EPD or PGN"),
        ("a.epd.zip", EPD, "not a zip file"),
        ("a.epd.gz", gzip.compress(EPD.encode(), mtime=0)[:-9], "ended before"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_book_is_refused_with_the_cause(name, content, said, read):
    with pytest.raises(InputError, match=said):
        read(name, content)


def test_lines_that_the_cut_makes_equal_are_one_opening(read, engines):
    text = "1. e4 e5 2. Nf3 *\n1.e4 {x} e5! 2.Nc3 *\n1. d4 d5 2. c4 *\n1. e2e4 e7e5 *\n"
    assert len(read("a.pgn", text)) == 4
    assert [o.moves for o in read("a.pgn", plies=2)] == [("e2e4", "e7e5"), ("d2d4", "d7d5")]
    file = engines('book = "book.pgn", nodes = 1, plies = 1')
    assert set_up("match", Experiment.load(file)).openings == 5


def test_of_the_ways_to_one_position_the_first_is_kept(read):
    text = f"""1. Nf3 d5 2. d4 *\n1. d4 d5 2. Nf3 *\n[FEN "{E4} 0 9"] *\n1. e4 *
    1. f3 e5 2. g4 Qh4# *\n1. g4 e5 2. f3 *\n1. Nf3 Nf6 2. Ng1 Ng8 *\n[Event "?"] *"""
    assert [" ".join(opening.moves) for opening in read("a.pgn", text)] == [
        "g1f3 d7d5 d2d4",
        "",
        "f2f3 e7e5 g2g4",
        "g1f3 g8f6 f3g1 f6g8",
    ]


def test_beyond_the_moves_that_are_played_equal_lines_still_count_once(read, monkeypatch):
    monkeypatch.setattr("tiltyard.runner.chess.book.COMPARED_PLIES", 1)
    text = "1. e4 e5 *\n1. d4 d5 2. c4 *\n1.d4 $1 d5 2.Nf3 *\n1. e4 e5 2. f4 *"
    assert [opening.moves[0] for opening in read("a.pgn", text, plies=2)] == ["e2e4", "d2d4"]


def test_positions_differ_only_by_what_the_rules_see(read):
    same = [f"{E4} 0 1", f"{E4} 3 7", f'{E4} id "x";', f"{E4[:-1]}e3", E4.replace(" ", "  ")]
    others = [E4.replace("KQkq", "Kkq"), E4.replace(" b ", " w "), BUSY, BUSY.replace("d6", "-")]
    openings = read("a.epd", "\n".join([*same, *others, *others]))
    assert [o.fen.split()[:4] for o in openings] == [x.split()[:4] for x in (E4, *others)]
    assert len(read("b.epd", f"{FRC}\n{FRC.replace('KQkq', 'HFhf')}", variant="frc")) == 1


def test_unpacking_stops_at_the_limit(read, monkeypatch):
    monkeypatch.setattr(book_files, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="unpacked, it is over the limit"):
        read("a.epd.gz", gzip.compress(EPD.encode() * 100))


@given(st.integers(1, 3000), st.integers(0, 99))
def test_every_opening_is_played_once_before_any_comes_again(size, seed):
    seeds = (
        NumberedSeeds(size, 2, Seeds.of("match", seed)).at(np.arange(4 * size)).reshape(2, -1, 2)
    )
    assert sorted(seeds[0, :, 0]) == list(range(size))
    assert (seeds == seeds[:1, :, :1]).all()


def test_a_short_run_draws_from_all_of_a_large_book_and_another_seed_draws_others():
    one, other = (
        NumberedSeeds(2_600_000, 2, Seeds.of("match", seed)).at(np.arange(0, 4000, 2))
        for seed in (0, 1)
    )
    # A tenth of the book gets 200, with a deviation of 13. The two share 1.5 on average.
    assert np.abs(np.bincount(one // 260_000) - 200).max() < 4 * 13.4
    assert len(set(one) & set(other)) < 10


def test_a_bad_opening_that_the_check_passed_over_voids_its_pair_alone(engines, play, monkeypatch):
    monkeypatch.setattr("tiltyard.runner.chess.book.CHECKED", 2)
    file = engines('book = "b.pgn", nodes = 1, maxmoves = 2, order = "sequential"')
    file.with_name("b.pgn").write_text("1. e4 *\n1. d4 *\n1. e5 *\n1. c4 *\n")
    rows = play(file, games=8)
    assert rows("SELECT DISTINCT seed FROM games WHERE ending = 'void'") == [(2,)]
    assert rows("SELECT DISTINCT value FROM notes WHERE key = 'void'") == [
        ("the book b.pgn, line 3: e5 is illegal at move 1.",)
    ]
