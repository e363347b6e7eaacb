from hypothesis import given
from hypothesis import strategies as st

from tiltyard.runner.programs.processes.stderr import MAX_TAGS, Stderr

TEXT = "hm\n[TDATA] map = é\r\n[PDATA+] n = 2\n[PDATA] a=1\n[PDATA] a=3\n[PDATA+] n=0.5".encode()


@given(st.lists(st.integers(0, len(TEXT)), max_size=6))
def test_tags_do_not_depend_on_how_the_pipe_cuts_the_text(cuts):
    stderr, bounds = Stderr(), [0, *sorted(cuts), len(TEXT)]
    for index in range(len(bounds) - 1):
        stderr.feed(TEXT[bounds[index] : bounds[index + 1]])
    stderr.finish()
    assert stderr.tags == {
        (True, None, "map"): "é",
        (False, None, "n"): "2.5",
        (False, None, "a"): "3",
    }
    assert stderr.tail == TEXT.decode()


def test_psytesters_tag_is_about_the_game():
    (stderr := Stderr()).feed(b"[DATA] n = 50\n")
    assert stderr.tags == {(True, None, "n"): "50"}


def test_a_flood_of_tags_is_cut_off():
    stderr = Stderr()
    stderr.feed(b"".join(b"[PDATA] k%d = 1\n" % n for n in range(MAX_TAGS + 5)))
    assert len(stderr.tags) == MAX_TAGS
