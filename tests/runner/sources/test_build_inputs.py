"""No old build is served, and no old identity, after anything that a build read has changed."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tiltyard.ai.errors import InputError

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs ptrace")]
SHOW = '#include <stdio.h>\nint main() { printf("%d\\n", VALUE); }'
JAVA = "class Player { public static void main(String[] a) { System.out.println(Lib.VALUE); } }"
PACKAGE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
HEADER = "echo '#define VALUE @' > lib.h"
ARCHIVE = "echo 'int value = @;' > v.c && gcc -c v.c && ar rcs libv.a v.o"
CLASS = "echo 'class Lib { static final int VALUE = @; }' > Lib.java && javac Lib.java && rm *.java"
WRAPPER = """printf '#!/bin/sh\\nexec /usr/bin/env -i PATH=/usr/bin gcc -DVALUE=@ "$@"' > gcc"""

# The bot's files, its build, its environment, and what fills the folder OUT with the value @.
CASES = {
    "a header on CPATH": ({"bot.c": f"#include <lib.h>\n{SHOW}"}, None, {"CPATH": "OUT"}, HEADER),
    "a header by -I": ({"bot.c": f'#include "lib.h"\n{SHOW}'}, "gcc -IOUT -obot bot.c", {}, HEADER),
    "a header by its path": ({"bot.cpp": f'#include "OUT/lib.h"\n{SHOW}'}, None, {}, HEADER),
    "a header behind a link": (
        {"bot.c": f'#include "out/lib.h"\n{SHOW}'},
        "ln -s OUT out && gcc -o bot bot.c",
        {},
        HEADER,
    ),
    "a static library": (
        {"bot.c": f"extern int value;\n#define VALUE value\n{SHOW}"},
        "gcc -o bot bot.c -lv",
        {"LIBRARY_PATH": "OUT"},
        ARCHIVE,
    ),
    "a file that a script reads": (
        {"bot.c": SHOW},
        "gcc -DVALUE=$(cat OUT/value) -o bot bot.c",
        {},
        "echo @ > value",
    ),
    "the compiler": (
        {"bot.c": SHOW},
        None,
        {"PATH": f"OUT:{os.environ['PATH']}"},
        WRAPPER + " && chmod +x gcc",
    ),
    "a file that Rust includes": (
        {"bot.rs": 'fn main() { print!("{}", include_str!("OUT/value")) }'},
        None,
        {},
        "echo @ > value",
    ),
    "a path dependency": (
        {
            "src/main.rs": 'fn main() { println!("{}", other::VALUE) }',
            "Cargo.toml": PACKAGE.format("mine") + '[dependencies]\nother = { path = "OUT" }',
        },
        None,
        {},
        f"echo '{PACKAGE.format('other')}' > Cargo.toml; mkdir -p src;"
        " echo 'pub const VALUE: u8 = @;' > src/lib.rs",
    ),
    "the class path": ({"bot.java": JAVA}, None, {"CLASSPATH": "OUT"}, CLASS),
}


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def counted(write, bot, tmp_path):
    """A bot in C with this build. `counted.builds()` is how often any such build has run."""

    def named(command="gcc -o bot bot.c"):
        build = f"echo >> '{tmp_path}/count'; {command}"
        return bot("src:bot.c", languages={"c": {"build": build}})

    write({"bot.c": f"#include <lib.h>\n{SHOW}"})
    named.builds = lambda: len((tmp_path / "count").read_text())
    return named


def fill(folder, script, value):
    folder.mkdir(exist_ok=True)
    subprocess.run(script.replace("@", str(value), 1), shell=True, check=True, cwd=folder)


@pytest.mark.parametrize("case", CASES)
def test_a_change_outside_makes_a_new_build_and_a_new_bot(
    case, write, bot, printed, out, monkeypatch
):
    files, build, environment, script = CASES[case]
    main = write({name: text.replace("OUT", str(out)) for name, text in files.items()})
    keys = {"languages": {"c": {"build": build.replace("OUT", str(out))}}} if build else {}
    for name, value in environment.items():
        monkeypatch.setenv(name, value.replace("OUT", str(out)))
    fill(out, script, 1)
    first, again = bot(f"src:{main}", **keys), bot(f"src:{main}", **keys)
    fill(out, script, 2)
    second = bot(f"src:{main}", **keys)
    assert (printed(first), printed(second)) == ("1\n", "2\n")
    assert first == again
    assert first.id != second.id
    assert all(name in first.source.files or str(out) in name for name in first.source.hashes)


@pytest.mark.parametrize("language", ["c", "cpp", "rust", "java", "python", "javascript"])
def test_the_system_and_its_tools_are_no_part_of_an_identity(language, write, bot):
    paths = (Path(__file__).with_name("samples") / language).glob("*.*")
    main = write({p.name: p.read_bytes() for p in sorted(paths, key=lambda p: p.stem != "main")})
    first, again = bot(f"src:{main}").source, bot(f"src:{main}").source
    assert first.hashes.keys() == first.files.keys()
    assert first.receipt == again.receipt


def test_a_header_that_comes_to_hide_another_is_seen(counted, printed, out, monkeypatch):
    monkeypatch.setenv("CPATH", f"{out}/first:{out}/second")
    fill(out / "second", HEADER, 2)
    assert printed(counted()) == "2\n"
    fill(out / "first", HEADER, 1)
    assert printed(counted()) == "1\n"
    monkeypatch.setenv("CPATH", f"{out}/second")
    assert printed(counted()) == "2\n"


def test_a_new_file_under_a_wildcard_is_seen(counted, printed, out):
    fill(out, HEADER, 1)
    command = f"cat {out}/*.h > lib.h; gcc -w -I. -o bot bot.c"
    assert printed(counted(command)) == "1\n"
    (out / "more.h").write_text("#define VALUE 2")
    assert printed(counted(command)) == "2\n"


def test_content_counts_and_not_the_time_of_a_file(counted, printed, out, monkeypatch):
    monkeypatch.setenv("CPATH", str(out))
    fill(out, HEADER, 1)
    first, saved = counted(), (out / "lib.h").stat().st_mtime_ns
    fill(out, HEADER, 2)
    os.utime(out / "lib.h", ns=(saved, saved))
    assert printed(counted()) == "2\n"
    fill(out, HEADER, 1)
    assert (counted(), counted.builds()) == (first, 2)


def test_a_variable_counts_if_the_build_names_it(counted, write, printed, monkeypatch):
    command = "touch lib.h; gcc -I. -DVALUE=$LEVEL -o bot bot.c"
    monkeypatch.setenv("LEVEL", "1")
    first = counted(command)
    monkeypatch.setenv("ANOTHER", "1")
    assert (counted(command), counted.builds()) == (first, 1)
    monkeypatch.setenv("LEVEL", "2")
    assert printed(second := counted(command)) == "2\n"
    assert first.id != second.id


def test_a_new_version_of_an_installed_compiler_builds_the_same_bot_anew(counted, printed, out):
    (out / "lib" / "gcc").mkdir(parents=True)
    fill(out / "bin", WRAPPER + " && chmod +x gcc", 1)
    first = counted(command := f"touch lib.h; {out}/bin/gcc -I. -o bot bot.c")
    fill(out / "bin", WRAPPER, 22)
    assert printed(second := counted(command)) == "22\n"
    assert first.id == second.id


def test_make_does_not_take_an_old_object_for_up_to_date(write, bot, printed):
    write({"bot.c": SHOW.replace("VALUE", "1"), "Makefile": "bot: bot.o"})
    subprocess.run(["make", "-s", "bot.o"], check=True)
    write({"bot.c": SHOW.replace("VALUE", "2")})
    assert printed(bot("src:bot.c", files=["*"], languages={"c": {"build": "make"}})) == "2\n"


def test_a_bot_stays_what_it_was_when_it_was_named(counted, printed, out, monkeypatch, tmp_path):
    monkeypatch.setenv("CPATH", str(out))
    fill(out, HEADER, 1)
    named = counted()
    fill(out, HEADER, 2)
    assert printed(named) == "1\n"
    shutil.rmtree(tmp_path / "the cache")  # as on another node
    with pytest.raises(InputError, match=r"lib\.h differs"):
        named.start_folder(tmp_path / "node")


def test_a_build_that_asks_a_server_is_never_served_again(counted, printed):
    with socket.create_server(("127.0.0.1", 0)) as server:
        ask = (
            f'{sys.executable} -c "import socket; socket.create_connection({server.getsockname()})"'
        )
        command = f"{ask}; touch lib.h; gcc -I. -DVALUE=1 -o bot bot.c"
        assert (printed(counted(command)), counted.builds()) == ("1\n", 1)
        assert (printed(counted(command)), counted.builds()) == ("1\n", 2)


def test_a_build_that_needs_a_privileged_program_runs_untraced(counted, out):
    Path(shutil.copy(shutil.which("grep"), out / "grep")).chmod(0o4755)
    command = f"{out}/grep 'TracerPid:.0' /proc/self/status && gcc -I{out} -o bot bot.c"
    for value in (1, 2):
        fill(out, HEADER, value)
        home = counted(command).start_folder(out / f"run {value}")
        assert subprocess.check_output(home / "bot", text=True) == f"{value}\n"
