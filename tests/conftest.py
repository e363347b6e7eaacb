import gc
import itertools
import os
import shlex
import shutil
import sys
import textwrap
import time
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings

# Else a stray call starts a Ray with its defaults, which is neither quiet nor on loopback.
os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"
# As in a driver. The cores are busy, so a second thread would only spin, even as NumPy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# By default, looking for cycles takes a fifth of collection and a share of every compilation.
gc.set_threshold(50_000)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# The order in which files start. Processes that need a game at the same time would each compile it.
FIRST = (
    "ai/test_conformance.py",  # compiles every game
    # Meanwhile, these keep the other processes busy and need none, or not at once.
    "cluster/test_jobs.py",
    "cluster/test_soak.py",
    "evolution/test_api.py",
    "cli/test_bucket.py",
    "cli/test_reliability.py",
    "web/test_figures.py",
    "web/test_agreement.py",
    "runner/files/test_python_games.py",
    "evolution/training/test_training.py",
    # Started last, these long ones would leave the other processes idle.
    "web/play/test_presses.py",
    "test_tutorial.py",
    "test_readme.py",
    "cli/test_arena.py",
    "runner/files/test_programs.py",
    "web/play/test_following.py",
)

# A test is slow if it needs one of these, itself or through another fixture. Mark by hand one that
# starts a Ray of its own, or takes over a second or so of an idle core.
SLOW_FIXTURES = {"shared_ray", "browser", "engines"}


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
    places = {Path(__file__).parent / name: place for place, name in enumerate(FIRST)}
    items.sort(key=lambda item: places.get(item.path, len(FIRST)))


DUEL = """
import math
import random


def play(players, seed):
    flaws = [math.log(p["power"] / 3) ** 2 + (p["depth"] - 6) ** 2 / 20 for p in players]
    return [random.gauss(-flaw, 1) for flaw in flaws]
"""
DUEL_GENES = """
[genes]
power = { default = 1.0, min = 0.1, max = 10.0, scale = "log" }
depth = { default = 3, min = 1, max = 8, type = "int" }
colour = ["red", "blue"]
"""


@pytest.fixture
def experiment(tmp_path, monkeypatch):
    """Writes a Python game and its experiment into the working folder, whose path has a space.

    In the default game, the best `power` is 3, the best `depth` is 6, and `colour` does nothing.
    """
    folder = tmp_path / "my game"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def write(keys="", code=DUEL, genes=DUEL_GENES):
        (folder / "duel.py").write_text(textwrap.dedent(code))
        (folder / "duel.toml").write_text(f'game = "duel.py:play"\n{keys}\n{genes}')
        return folder / "duel.toml"

    return write


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a package in a folder of its own, as `pip install --target` would with a network.

    `games` are its entry points. It gives that folder, which only this process has on its path.
    """
    modules = set()

    def package(name, files, games, version="1.0", requires=(), editable=False):
        site = tmp_path / "site packages" / name
        sources = tmp_path / "sources" / name if editable else site
        info = f"{name.replace('-', '_')}-{version}.dist-info"
        tops = {file.partition("/")[0].removesuffix(".py") for file in files}
        described = {
            "METADATA": [f"Name: {name}", f"Version: {version}"]
            + [f"Requires-Dist: {line}" for line in requires],
            "entry_points.txt": ["[tiltyard.games]", *(f"{k} = {v}" for k, v in games.items())],
            "top_level.txt": tops,
            "RECORD": [f"{file},," for file in [f"{info}/METADATA", *([] if editable else files)]],
        }
        written = {site / info / file: "\n".join(lines) for file, lines in described.items()}
        for path, text in (written | {sources / f: text for f, text in files.items()}).items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textwrap.dedent(text))
        for folder in {site, sources}:
            monkeypatch.syspath_prepend(folder)
        modules.update(tops)
        return sources

    def example(folder, **how):
        folder = Path(__file__).parents[1] / "examples" / folder
        project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        files = {path.name: path.read_text() for path in folder.glob("*.py")}
        return package(project["name"], files, project["entry-points"]["tiltyard.games"], **how)

    package.example = example
    yield package
    for name in [name for name in sys.modules if name.partition(".")[0] in modules]:
        del sys.modules[name]


@pytest.fixture
def engines(tmp_path, monkeypatch):
    """Writes a chess experiment and a book into the working folder, whose path has a space.

    Each engine is scripted, and given as its orders, or as those and more keys of its table.
    """
    folder = tmp_path / "my engines"
    folder.mkdir()
    monkeypatch.chdir(folder)
    shutil.copy(Path(__file__).parent / "runner/chess/scripted_engine.py", "engine.py")
    lines = itertools.product(("e4", "d4", "c4", "Nf3", "g3"), ("e6", "d6", "c6", "Nf6"))
    Path("book.pgn").write_text("".join(f"1. {white} {black} *\n" for white, black in lines))

    def write(options='book = "book.pgn", nodes = 1, maxmoves = 6', keys="", **tables):
        text = f'game = "chess"\noptions = {{ {options} }}\n{keys}\n'
        for name, given in (tables or {"new": "", "base": ""}).items():
            orders, more = (given, "") if isinstance(given, str) else given
            command = f"{shlex.quote(sys.executable)} -I engine.py '{folder}/{name}.log' {orders}"
            text += f'[engines.{name}]\ncommand = """{command} """\n{more}\n'
        (folder / "chess.toml").write_text(text)
        return folder / "chess.toml"

    def heard(name, start=""):
        """An engine's input, with `start PID` wherever it was started."""
        return [x for x in (folder / f"{name}.log").read_text().splitlines() if x.startswith(start)]

    write.heard = heard
    return write


@pytest.fixture(scope="session")
def debian_game():
    """The path of a program that Debian keeps among its games."""

    def find(name):
        found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/games")
        return found or pytest.skip(f"{name} is not installed")

    return find


@pytest.fixture(scope="module")
def shared_ray():
    """One real Ray for a module, as the session that a user already has. The next may reuse it."""
    from tiltyard.cluster.connection.session import ray_session

    with ray_session(None, cpus=4):
        yield


@pytest.fixture(scope="session")
def stored_rows():
    """Everything in a run that must repeat exactly: all but times and nodes."""
    from tiltyard.analytics.store.sql import connect

    def read(run):
        columns = dict.fromkeys(("seats", "players", "ratings", "moves"), "*")
        columns["games"] = "* EXCLUDE (seconds, node)"
        with connect(run) as database:
            return {
                table: database.sql(f"SELECT {shown} FROM {table} ORDER BY ALL").fetchall()
                for table, shown in columns.items()
            }

    return read


@pytest.fixture(scope="session")
def wait_for():
    def wait(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)
        return value

    return wait


@pytest.fixture(scope="session")
def run_here(tmp_path_factory):
    """Stores a run of a built-in game as `tiltyard KIND` does, but plays in this process.

    It commits after each batch. `between(batches)` is called before that, and may raise a crash.
    `run_here.result` is that of the last run.
    """
    from tiltyard.analytics.store.locations import open_store
    from tiltyard.evolution.kinds.registry import set_up
    from tiltyard.evolution.run.loop import Loop
    from tiltyard.evolution.run.progress import Progress
    from tiltyard.evolution.run.run import open_run
    from tiltyard.evolution.spec.experiment import Experiment

    def run(out, kind, game, *entrants, between=lambda batches: None, **settings):
        setup = set_up(kind, Experiment.load(game, entrants=entrants or None, **settings))
        with (
            open_run(open_store(out), setup.info(), setup.originals) as stored,
            ExitStack() as ending,
        ):
            scheduler = setup.kind.workload(setup, stored, lambda _: None)
            task, loop = setup.kind.task(setup, scheduler), Loop(stored, scheduler, Progress(False))
            folder = tmp_path_factory.mktemp("node")
            if "package" in setup.identity:  # a plug-in is loaded by `prepare`
                if setup.identity["package"] == "tiltyard":  # another's copy would hide it here
                    setup.files.install(folder, setup.needs.build)
                ending.callback(task.game.close)
                task.prepare(folder, "here")
            stored.info.result = None
            for batches in itertools.count(1):
                if scheduler.finished:
                    break
                batch = scheduler.take(50)
                for rows in scheduler.accept(batch, task.run(batch)):
                    stored.writer.add(rows)
                between(batches)
                loop.commit("running")
            run.result = setup.kind.conclude(stored, scheduler, loop)
        return out

    return run


@pytest.fixture
def play_arena(tmp_path, monkeypatch):
    """Plays an arena as `tiltyard arena run` does, but in this process, with batches out of order.

    `between(arena, loop)` is called after each batch, and may raise a crash.
    """
    import random
    import signal
    import tempfile

    from tiltyard.evolution.kinds.arena.arena import Arena
    from tiltyard.evolution.kinds.arena.kind import set_up_arena
    from tiltyard.evolution.run.loop import Loop
    from tiltyard.evolution.run.progress import Progress
    from tiltyard.evolution.run.run import open_run

    def play(store, games, between=lambda arena, loop: None):
        setup, home, dice = set_up_arena(store, games=games), Path.cwd(), random.Random(0)
        task, folder, said = setup.kind.task(setup), Path(tempfile.mkdtemp(dir=tmp_path)), []
        setup.files.install(folder, setup.needs.build)
        task.prepare(folder, "here")
        monkeypatch.chdir(home)
        with open_run(store, setup.info()) as run:
            arena, flying = Arena(setup, run, said.append), []
            loop = Loop(run, arena, Progress(False))
            while not arena.finished:
                while arena.waiting and len(flying) < 3:
                    flying.append(arena.take(dice.randint(1, arena.waiting)))
                batch = flying.pop(dice.randrange(len(flying)))
                for rows in arena.accept(batch, task.run(batch)):
                    run.writer.add(rows)
                between(arena, loop)
                arena.take_requests()
                arena.review(workers=2)
            loop.commit("stopped")
        return said

    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(Path.cwd())
    alarm = signal.getsignal(signal.SIGALRM)
    yield play
    signal.signal(signal.SIGALRM, alarm)
