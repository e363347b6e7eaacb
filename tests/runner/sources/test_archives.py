import gzip
import io
import tarfile
from pathlib import Path

import pytest

from tiltyard.ai.errors import InputError
from tiltyard.runner.sources import archives


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "cache_folder", lambda: tmp_path / "the cache")
    return tmp_path / "the cache" / "archives"


def packed(files, **fields):
    """`fields` are those of the last member."""
    with tarfile.open("bot.tar.gz", "w:gz") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            for key, value in fields.items() if name == [*files][-1] else ():
                setattr(member, key, value)
            tar.addfile(member, io.BytesIO(data))
    return Path("bot.tar.gz")


def test_an_archive_plays_with_all_of_its_files(bot, printed):
    packed({"./main.py": b"print(open('data/' + 'w').read())", "./data/w": b"7"})
    assert printed(bot("src:bot.tar.gz")) == "7\n"
    packed({"./main.py": b"print(8)"})
    assert printed(bot("src:bot.tar.gz")) == "8\n"


def test_a_folder_plays_its_main(bot, printed, write):
    write({"v1.2/main.py": "import helper", "v1.2/helper.py": "print(3)"})
    assert printed(bot("src:v1.2")) == "3\n"
    assert archives.label_of(Path("v1.2")) == "v1.2"


@pytest.mark.parametrize(
    ("name", "fields", "error"),
    [
        ("../outside", {}, "would lie outside its folder"),
        ("{folder}/outside", {}, "would lie outside its folder"),
        ("link", {"type": tarfile.SYMTYPE, "linkname": ".."}, "is a link or a device"),
        ("main.py/below", {}, "cannot unpack bot.tar.gz"),
        ("x" * 2**21, {}, "headers that are too large"),
    ],
    ids=["above", "absolute", "link", "file as folder", "long name"],
)
def test_a_bad_member_is_refused_and_nothing_is_left(bot, cache, tmp_path, name, fields, error):
    packed({"main.py": b"", name.format(folder=tmp_path): b""}, **fields)
    with pytest.raises(InputError, match=error):
        bot("src:bot.tar.gz")
    assert [*cache.iterdir(), *tmp_path.rglob("outside")] == []


def test_a_huge_archive_is_refused_before_it_is_unpacked(bot):
    member = tarfile.TarInfo("main.py")
    member.size = 2**32
    Path("bot.tar.gz").write_bytes(gzip.compress(member.tobuf()))
    with pytest.raises(InputError, match="more than 20,000 files or 512 MiB"):
        bot("src:bot.tar.gz")


@pytest.mark.parametrize("end", [0, 40, -4])
def test_an_archive_that_is_cut_short_is_refused(bot, end):
    archive = packed({"main.py": b"print(1)"})
    archive.write_bytes(archive.read_bytes()[:end])
    with pytest.raises(InputError, match="Is it a whole"):
        bot("src:bot.tar.gz")


def test_a_main_in_a_subfolder_is_pointed_out(bot):
    packed({"agent/main.py": b""})
    with pytest.raises(InputError, match=r"no main\.py at its top, but has agent/main\.py"):
        bot("src:bot.tar.gz")
