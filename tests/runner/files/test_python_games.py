"""What a Python game takes along. All of it, and nothing else, identifies its run."""

import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.manifest import read_manifest
from tiltyard.evolution.api import InputError, connect, match
from tiltyard.evolution.driver import drive
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.run.progress import Progress
from tiltyard.evolution.run.run import open_run
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.evolution.spec.observing import observed
from tiltyard.runner.files.bundle import INVENTORY

pytestmark = pytest.mark.slow

PLAY = "\ndef play(players, seed, **options):\n    return [BEST * p['x'] for p in players]\n"
PLAYERS = [{"x": 1}, "default"]
HUGE = 2**30


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes files into the working folder. A number stands for a sparse file of that size."""
    folder = tmp_path / "my [best] game"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def write(files, game="game.py", keys=""):
        for name, content in (
            {"e.toml": f"game = '{game}'\n{keys}\n[genes]\nx = 0.0"} | files
        ).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            with Path(name).open("w") as file:
                file.truncate(content) if isinstance(content, int) else file.write(content)
        return observed(set_up("train", Experiment.load("e.toml")))

    return write


def copied(setup):
    return sorted(setup.files.contents.keys() - {INVENTORY})


def score(**settings):
    return match("e.toml", {"x": 1}, "default", **{"games": 2, "workers": 1} | settings).score


def test_nothing_travels_that_no_game_opens(project):
    besides = dict.fromkeys(["id_rsa", "credentials.json", ".env", "data/key.pem", "plot.py"], "#")
    code = "import os\nBEST = len([os.stat(name) for name in os.listdir()])"
    first = project({"game.py": code + PLAY, "target/big": HUGE} | besides)
    assert copied(first) == ["game.py"]
    assert project({"id_rsa": "new", "notes.txt": "new"}).run_id == first.run_id


@pytest.mark.parametrize(
    "reading",
    [
        "open('tar' + 'GET/A.BIN'.lower()).read()",
        "np.fromfile(next(Path('target').glob('*.bin')), np.uint8)",
        "subprocess.check_output('cd target && cat a.bin', shell=True)",
        "ctypes.CDLL(None).open(b'target/a.bin', 0)",
    ],
)
def test_a_file_is_copied_however_it_is_opened_and_identifies_the_run(project, reading):
    code = f"import ctypes, subprocess, numpy as np\nfrom pathlib import Path\nBEST = 1\n{reading}"
    first = project({"game.py": code + PLAY, "target/a.bin": "1", "target/debug/big": HUGE})
    assert copied(first) == ["game.py", "target/a.bin"]
    assert project({"target/a.bin": "2"}).run_id != first.run_id


def test_a_file_that_was_looked_for_in_vain_makes_a_new_run_once_it_is_there(project, shared_ray):
    project({"game.py": "import os\nBEST = 1 if os.path.exists('flag') else -1" + PLAY})
    assert score() == 0
    Path("flag").touch()
    assert score() == 1


def test_a_series_of_maps_comes_whole_but_not_what_lies_beside_it(project):
    code = "def play(players, seed): return [len(open(f'maps/{seed % 40}.txt').read()), 0]"
    maps = {f"maps/{number}.txt": "1" for number in range(40)}
    run = project({"game.py": code, "maps/token.json": "secret"} | maps)
    assert copied(run) == sorted(["game.py", *maps])


def test_two_files_of_a_folder_do_not_bring_a_third(project):
    files = dict.fromkeys(["data/a.json", "data/b.json", "data/credentials.json"], "1")
    code = "BEST = len([open(f'data/{name}.json').read() for name in 'ab'])"
    assert copied(project({"game.py": code + PLAY} | files)) == [
        "data/a.json",
        "data/b.json",
        "game.py",
    ]


def test_files_adds_and_hides(project):
    code = "import os\nBEST = os.path.exists('todo.txt') and open('todo.txt').read()"
    files = {"game.py": code + PLAY, "todo.txt": "1", "build/a": "", "build/b.o": ""}
    run = project(files, keys="files = ['build', '!*.o', '!todo.txt']")
    assert copied(run) == ["build/a", "game.py"]


def test_an_option_may_name_a_file_and_a_game_may_choose_its_modules(project):
    code = "import importlib\nBEST = importlib.import_module('bots.' + 'a').BEST"
    files = {"game.py": code + PLAY, "bots/a.py": "BEST = 1", "bots/b.py": "", "board.png": ""}
    run = project(files | {"b.png": ""}, keys="options = {board = 'board.png'}")
    assert copied(run) == ["board.png", "bots/a.py", "game.py"]


def test_a_trial_game_changes_nothing_at_home(project):
    code = "BEST = int(open('n').read())\nopen('n', 'w').write('2')\nopen('log', 'w').write('new')"
    run = project({"game.py": code + PLAY, "n": "1", "log": "old"})
    assert (Path("n").read_text(), Path("log").read_text()) == ("1", "old")
    assert (copied(run), run.files.contents["n"]) == (["game.py", "n"], b"1")


def test_a_second_command_plays_no_trial_game_until_something_has_changed(project, tmp_path):
    code = f"open('{tmp_path}/loads', 'a').write('.')\nBEST = len(open('n').read())"
    for files, loads in ({"game.py": code + PLAY, "n": "1"}, 1), ({}, 1), ({"n": "22"}, 2):
        for name, text in files.items():
            Path(name).write_text(text)
        Path("e.toml").exists() or Path("e.toml").write_text("game = 'game.py'\ngenes.x = 0.0")
        observed(set_up("train", Experiment.load("e.toml")))
        assert len((tmp_path / "loads").read_text()) == loads


LATE = """
import os
def play(players, seed):
    has_table = seed == 77 and os.path.exists("{0}")
    return [p["x"] * (int(open("{0}").read()) if has_table else -1) + seed / 1e9 for p in players]
"""
SEEDS = {"seeds": [*range(20), 77], "games": None}


@pytest.mark.parametrize("name", ["table", "deep/down/table", ".hidden/table", "../table"])
def test_a_file_that_is_first_opened_late_is_taken_along(project, shared_ray, name):
    project({"game.py": LATE.format(name), name: "1"})
    assert score(**SEEDS) == pytest.approx(1 / 21)
    assert connect("runs").sql("SELECT count(*), max(game_id) FROM games").fetchall() == [(42, 41)]


def test_a_file_that_was_taken_late_identifies_the_run(project, shared_ray, capsys):
    project({"game.py": LATE.format("table"), "table": "1"})
    assert score(**SEEDS) == score(**SEEDS) > 0
    assert "is complete" in capsys.readouterr().err
    Path("table").write_text("-1")
    assert score(**SEEDS) == 0
    assert "the file table has changed" in capsys.readouterr().err


def test_a_job_cannot_fetch_a_file_so_it_stops_and_names_it(project, shared_ray):
    project({"game.py": LATE.format("data/table"), "data/table": "1"})

    def job(**more):
        experiment = Experiment.load("e.toml", entrants=PLAYERS, seeds=SEEDS["seeds"], **more)
        here = {"submitted": True, "out": "run", "workers": 1}
        return drive(set_up("match", experiment.model_copy(update=here)), Progress(False))

    with pytest.raises(InputError, match=r"needs data/table.*under `files`"):
        job()
    assert connect("run").sql("SELECT count(*) FROM games WHERE seed = 77").fetchall() == [(0,)]
    assert job(files=["data"]).score > 0


def test_a_file_by_its_absolute_path_identifies_the_run(project, shared_ray, tmp_path):
    project({"game.py": f"BEST = int(open('{tmp_path}/best').read())" + PLAY})
    for best in (1, -1):
        (tmp_path / "best").write_text(str(best))
        assert score() == (best > 0)


def test_a_database_in_which_a_game_keeps_records_is_no_input(project, tmp_path):
    code = f"""
import sqlite3, tempfile
BEST = tempfile.mkstemp(dir="{tmp_path}")[0]
with sqlite3.connect("{tmp_path}/games.db") as database:
    database.execute("CREATE TABLE IF NOT EXISTS games (id)")
    database.execute("INSERT INTO games VALUES (1)")
"""
    assert "outside" not in project({"game.py": code + PLAY}).identity


def test_a_run_stops_when_such_a_file_changes_under_it(project, shared_ray, tmp_path):
    code = f"""
def play(players, seed):
    if seed == 77:
        open("{tmp_path}/best", "w").write("-1")
    return [p["x"] * int(open("{tmp_path}/best").read()) + seed / 1e9 for p in players]
"""
    (tmp_path / "best").write_text("1")
    project({"game.py": code})
    with pytest.raises(InputError, match=r"games use \S+/best, which is not what it was"):
        score(**SEEDS)


def test_an_editable_install_is_copied_and_identifies_the_run(project, install, shared_ray):
    files = {"mybot/__init__.py": "BEST = 1", "mybot/later.py": ""}
    sources = install("mybot", files, {}, editable=True)
    run = project({"game.py": "from mybot import BEST" + PLAY})
    assert [name.rpartition("/")[2] for name in copied(run)] == [
        "__init__.py",
        "later.py",
        "game.py",
    ]
    assert score() == 1
    (sources / "mybot/__init__.py").write_text("BEST = -11")
    assert score() == 0


def test_the_version_of_a_package_identifies_the_run(project, tmp_path, monkeypatch):
    def with_version(version):
        shutil.rmtree(site := tmp_path / "site-packages", ignore_errors=True)
        (info := site / f"helper-{version}.dist-info").mkdir(parents=True)
        (info / "RECORD").write_text("helper.py,,\n")
        (site / "helper.py").write_text("BEST = 1")
        monkeypatch.syspath_prepend(site)
        return project({"game.py": "import numpy\nfrom helper import BEST" + PLAY}).identity

    first, second = (with_version(version)["outside"] for version in ("1.0", "1.1"))
    assert (first["package helper"], second["package helper"]) == ("1.0", "1.1")
    assert first.keys() == {"package helper", "package numpy"}


LAYOUTS = {
    "absolute import": ("pkg/game.py", "from pkg.rules import BEST", "pkg/rules.py"),
    "relative import": ("pkg/game.py", "from .rules import BEST", "pkg/rules.py"),
    "from two packages up": ("pkg/sub/game.py", "from ..rules import BEST", "pkg/rules.py"),
    "without __init__.py": ("bare/game.py", "from .rules import BEST", "bare/rules.py"),
    "beside the experiment": ("games/game.py", "from rules import BEST", "rules.py"),
    "inserted": (
        "games/game.py",
        "sys.path.insert(0, os.path.join(os.path.dirname(__file__), '..', 'lib'))",
        "lib/rules.py",
    ),
    "inserted, relative": ("game.py", "sys.path.insert(0, 'lib')", "lib/rules.py"),
    "inserted, absolute": ("game.py", "sys.path.insert(0, '{here}/lib')", "lib/rules.py"),
    "appended, outside": (
        "game.py",
        "sys.path.append(str(Path(__file__).parents[1] / 'lib'))",
        "../lib/rules.py",
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_game_plays_the_copy_of_what_it_imports(project, shared_ray, layout):
    game, line, rules = LAYOUTS[layout]
    line += "" if "import" in line else "\nfrom rules import BEST"
    code = f"import os, sys\nfrom pathlib import Path\n{line.format(here=Path.cwd())}{PLAY}"
    packages = dict.fromkeys(["pkg/__init__.py", "pkg/sub/__init__.py"], "")
    project(packages | {game: code, rules: "BEST = 3"}, game)
    experiment = Experiment.load("e.toml", entrants=PLAYERS, games=2, workers=1)
    before = observed(set_up("match", experiment))
    Path(rules).write_text("BEST = -33")
    assert drive(before, Progress(False)).score == 1
    assert observed(set_up("match", experiment)).run_id != before.run_id


@pytest.mark.parametrize(
    "line", ["from ..rules import BEST", "from pkg.rules import BEST", "BEST = 3"]
)
def test_an_experiment_may_lie_within_a_package(project, shared_ray, line):
    files = {
        "pkg/__init__.py": "raise SystemExit" * (line == "BEST = 3"),
        "pkg/rules.py": "BEST = 3",
    }
    files |= {"pkg/sub/__init__.py": "", "pkg/sub/game.py": f"{line}\nopen('n.txt'){PLAY}"}
    project(files | {"pkg/sub/n.txt": ""}, "pkg/sub/game.py")
    Path("pkg/sub/e.toml").write_text("game = 'game.py'\ngenes.x = 0.0")
    assert match("pkg/sub/e.toml", {"x": 1}, "default", games=2, workers=1).score == 1


def test_a_game_below_the_working_folder_finds_only_its_own_files(project, shared_ray):
    code = "import glob\nBEST = 1\nassert glob.glob('**/*.py', recursive=True) == ['game.py']"
    project({"sub/game.py": code + PLAY}, "sub/game.py")
    Path("sub/e.toml").write_text("game = 'game.py'\ngenes.x = 0.0")
    assert match("sub/e.toml", {"x": 1}, "default", games=2, workers=1).score == 1


def test_a_folder_that_only_bears_an_installed_packages_name_is_not_imported(project):
    files = {"game.py": "import numpy, sys; BEST = 1" + PLAY, "numpy/setup.py": "", "sys/a.py": ""}
    assert "game.py" in copied(run := project(files))
    assert not [name for name in copied(run) if name.startswith(("numpy", "sys"))]


def test_a_scripts_function_follows_the_modules_that_it_uses(project):
    script = """
        from rules import best
        from tiltyard.evolution import api

        def play(players, seed):
            import late
            return [best() for _ in players]

        print(*api.set_up("train", api.Experiment.load(play, genes={"x": 1})).identity["files"])
    """
    files = {"rules.py": "def best(): return 3", "late.py": "", "game.py": PLAY}
    project(files | {"run.py": textwrap.dedent(script)})
    shown = subprocess.check_output([sys.executable, "run.py"], text=True)
    assert shown.split() == ["late.py", "rules.py", "function"]


def test_a_new_run_says_which_file_changed(project, shared_ray, capsys):
    for best in (3, -3):
        project({"game.py": "from rules import BEST" + PLAY, "rules.py": f"BEST = {best}"})
        assert match("e.toml", {"x": 1}, "default", games=2, workers=1).score == (best > 0)
    said = capsys.readouterr().err
    assert "Copied game.py, rules.py (1 KiB)" in said
    assert said.count("This is a new run. Since e-match-") == 1
    assert "the file rules.py has changed" in said


def test_a_game_that_misses_a_module_is_told_of_files(project, shared_ray):
    project({"game.py": "import not_here" + PLAY})
    with pytest.raises(InputError, match="under `files`"):
        score()


@pytest.mark.parametrize("reading", ["int(open('{0}/best.py').read()[2:])", "__import__(NAME).X"])
def test_a_file_outside_that_is_first_used_late_identifies_the_run(
    project, shared_ray, tmp_path, reading
):
    code = f"""
import sys
sys.dont_write_bytecode, NAME = True, "best"
sys.path.append("{tmp_path}")
def play(players, seed):
    best = {reading.format(tmp_path)} if seed == 77 else 0
    return [p["x"] * best + seed / 1e9 for p in players]
"""
    project({"game.py": code})
    for best in (1, -1):
        (tmp_path / "best.py").write_text(f"X={best}")
        assert (score(**SEEDS) - 0.5) * best > 0


def test_a_variable_that_a_game_reads_identifies_the_run(project, shared_ray, monkeypatch):
    first = project({"game.py": "import os\nBEST = int(os.getenv('BEST', 1))" + PLAY})
    monkeypatch.setenv("BEST", "-1")
    assert project({}).run_id != first.run_id
    with pytest.raises(InputError, match=r"\$BEST, which is not set"):  # in the older Ray
        score()


def test_a_run_resumes_once_a_changed_variable_is_said_to_have_no_effect(project, monkeypatch):
    monkeypatch.setenv("CHATTY", "1")
    code = {"game.py": "import os\nBEST = 1 + 0 * len(os.getenv('CHATTY', ''))" + PLAY}
    first, store = project(code), open_store("run")
    with open_run(store, first.info(), first.originals) as run:
        run.commit("stopped", {})
        run.writer.wait()
    monkeypatch.delenv("CHATTY")
    other, excused = project(code), project(code, keys="files = ['!$CHATTY']")
    refusal = pytest.raises(InputError, match=r"the variable \$CHATTY is gone.*to `files`")
    with refusal, open_run(store, other.info(), other.originals):
        pass
    with open_run(store, excused.info(), excused.originals) as run:
        assert run.info.run_id == first.run_id


def test_a_package_that_only_tiltyard_uses_is_no_late_file(project, shared_ray):
    project({"game.py": "BEST = 1" + PLAY})
    result = match("e.toml", *PLAYERS, games=20, workers=1)
    assert read_manifest(open_store(result.run)).run.late_files == {}
