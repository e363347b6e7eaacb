import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tiltyard.ai.openbench import parse_openbench
from tiltyard.runner.catalogue import GAMES

# Keywords, macros, the library's own names, clashes, and what is no identifier at all.
NAMES = [
    *("default", "class", "and", "co_await", "EOF", "NULL", "errno", "linux", "INT_MAX", "M_PI"),
    *("__LINE__", "_Pragma", "main", "std", "gamma", "time", "y1", "size_t", "default_"),
    *("Wall[0][1]", "Wall_0_1", "Wall.0.1", "2nd", "max-depth", "a b", "größe", "深", "", "_"),
    *("a=b", "a\\", "a\nb", "$(false)", "PATH", "IFS", "UID", "RANDOM", "OPTIND", "depth"),
]


@pytest.fixture
def export(command):
    def run(format, genes=None):
        genes = genes or {name: 100 + at for at, name in enumerate(NAMES)}
        Path("champion.json").write_text(json.dumps({"genes": genes}))
        return command("export", "champion.json", "--format", format)

    return run


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_every_name_compiles_beside_the_standard_library(export):
    Path("genes.h").write_text(header := export("header"))
    names = [line.split()[2] for line in header.splitlines()[2:]]
    assert len(names) == len(NAMES)
    lines = [f"#include <{name}>" for name in ("cerrno", "climits", "cmath", "cstdio", "ctime")]
    lines += ['#include "genes.h"', "int main() {}"]
    lines += [f'static_assert({name} == {100 + at}, "");' for at, name in enumerate(names)]
    Path("use.cpp").write_text("\n".join(lines))
    assert subprocess.call(["g++", "-std=gnu++20", "-Werror", "-fsyntax-only", "use.cpp"]) == 0


def test_a_name_that_fits_is_kept_and_a_changed_one_is_shown(export):
    assert export("header", {"A[1]": 1, "A_1": 2, "default": 2**70}).splitlines()[2:] == [
        'constexpr int A_1_2 = 1;  // "A[1]"',
        "constexpr int A_1 = 2;",
        f'constexpr double default_ = {2**70}.0;  // "default"',
    ]


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_every_name_holds_its_value_in_a_shell(export, shell):
    script = export("env")
    script += "echo " + " ".join(f"${line.partition('=')[0]}" for line in script.splitlines())
    printed = subprocess.check_output([shell, "-ec", script], text=True)
    assert printed.split() == [str(100 + at) for at in range(len(NAMES))]


def test_every_name_is_one_flag(export):
    flags = shlex.split(export("args"))[::2]
    assert len(set(flags)) == len(NAMES)
    assert {"--Wall[0][1]", "--max-depth", "--default"} <= set(flags)
    assert not [flag for flag in flags if flag == "--" or "=" in flag or "\n" in flag]


def test_arrays_go_through_every_format(command, tmp_path):
    genes = {"pst": [[1, -2], [3, 4]], "default": [1, 0.5]}
    (tmp_path / "g.json").write_text(json.dumps({"genes": genes}))
    assert command("export", "g.json", "--format", "env") == "pst=1,-2,3,4\ndefault=1,0.5\n"
    assert command("export", "g.json", "--format", "args") == "--pst 1,-2,3,4 --default 1,0.5\n"
    (tmp_path / "g.h").write_text(command("export", "g.json"))
    if not shutil.which("g++"):
        pytest.skip("needs g++")
    checks = "static_assert(pst[0][1] == -2 && pst[1][0] == 3 && default_[1] == 0.5);"
    compiler = ["g++", "-fsyntax-only", "-Werror", "-include", "g.h", "-x", "c++", "-"]
    subprocess.run(compiler, input=checks, text=True, check=True)


def test_the_c_header_compiles_as_c_and_its_ints_size_an_array(command, tmp_path):
    genes = {"size": 3, "restrict": 0.5, "on": True, "word": "a??/b", "table": [[1, 2], [3, 4]]}
    (tmp_path / "g.json").write_text(json.dumps({"genes": genes}))
    (tmp_path / "g.h").write_text(command("export", "g.json", "--format", "c"))
    test = "sizeof cells / sizeof *cells == 3 && restrict_ == 0.5 && on && table[1][0] == 3"
    code = (
        f'#include "g.h"\nint cells[size];\nint main(void) {{ return !({test} && word[3] == 47); }}'
    )
    (tmp_path / "main.c").write_text(code)
    subprocess.run("gcc -std=c99 -pedantic-errors main.c && ./a.out", shell=True, check=True)


def test_openbenchs_lines_start_a_tuning_from_the_champion(command, run_here, tmp_path):
    name, gene = next(
        (n, g)
        for n, g in GAMES["ghost"].bots["quick"].genes.items()
        if g.tune and g.type == "float"
    )
    given = f"{name}, float, {gene.default}, {gene.min}, {gene.max}, 0.125, 0.004\n"
    run = run_here(tmp_path / "run", "train", "ghost", bot="quick", openbench=given, games=200)
    genes = parse_openbench(command("export", run, "--format", "openbench"))
    champion = json.loads((run / "champion.json").read_text())["genes"]
    assert {n: g.default for n, g in genes.items()} == pytest.approx(
        {n: champion[n] for n in genes}
    )
    assert (genes[name].c_end, genes[name].r_end, genes[name].max) == (0.125, 0.004, gene.max)
    assert "in its run's folder" in command(
        "export", shutil.copy(run / "champion.json", "."), "--format", "openbench", status=2
    )
