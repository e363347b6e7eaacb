"""Chess beside fastchess: python benchmarks/engines.py [same] [cpu] [tuning] [clock] [books]

It needs `fastchess`, `stockfish`, `toga2` and `pgn-extract` on PATH or in /usr/games, and $BOOKS:
a folder with the three books below, from github.com/official-stockfish/books.
"""

import contextlib
import io
import json
import os
import shutil
import subprocess
import time
import tracemalloc
import zipfile
from pathlib import Path

import chess.pgn
import psutil
from command import TILTYARD, header, row, run, run_parts

from tiltyard.analytics.store.sql import connect
from tiltyard.runner.chess.book import count_openings
from tiltyard.runner.chess.settings import Options

EPD, PGN, FRC = "UHO_4060_v4.epd", "8moves_v3.pgn", "DFRC_4852_v1.epd"
WORKERS = 2
FISHTEST = {"resign": "movecount=3 score=600", "draw": "movenumber=34 movecount=8 score=20"}
TWO_SIDED = {"resign": "movecount=2 score=300 twosided=true", "maxmoves": 45}
WEIGHTS = ("Pawn Structure", "Piece Activity", "King Safety")


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/games")
    assert found, f"{name} is missing"
    return found


def book(folder, name):
    with zipfile.ZipFile(Path(os.environ["BOOKS"], f"{name}.zip")) as archive:
        return archive.extract(name, folder)


def experiment(folder, engine, options, keys=""):
    lines = [f"options.{json.dumps(key)} = {json.dumps(x)}" for key, x in options.items()]
    lines += [f'[engines.{name}]\ncommand = "{program(engine)}"' for name in ("new", "base")]
    (path := folder / "experiment.toml").write_text("\n".join(['game = "chess"', keys, *lines]))
    return path


def both(folder, games, name, limit, **rules):
    """Stockfish against itself. For each runner, its PGN file and CPU time, and then the run."""
    path, theirs, ours = book(folder, name), folder / "theirs.pgn", folder / "ours.pgn"
    flags = [word for key, text in rules.items() for word in (f"-{key}", *str(text).split())]
    engines = [w for n in ("new", "base") for w in ("-engine", f"name={n}")]
    engines += ["-each", f"cmd={program('stockfish')}", *(f"{k}={x}" for k, x in limit.items())]
    flags += ["-openings", f"file={path}", f"format={name[-3:]}", "order=sequential"]
    flags += ["-rounds", games // 2, "-concurrency", WORKERS, "-ratinginterval", 0]
    flags += ["-pgnout", f"file={theirs}", "append=false", "-autosaveinterval", 0]
    their_cpu = runner_cpu([program("fastchess"), *engines, *flags], folder)
    file = experiment(folder, "stockfish", {"book": path, "order": "sequential"} | limit | rules)
    shutil.rmtree(out := folder / "run", ignore_errors=True)
    flags = ["--games", games, "--workers", WORKERS, "--out", out]
    our_cpu = runner_cpu([*TILTYARD, "match", file, *flags], folder)
    with ours.open("w") as text:
        subprocess.run([*TILTYARD, "export", out, "--format", "pgn"], stdout=text, check=True)
    return (theirs, their_cpu), (ours, our_cpu), out


def runner_cpu(command, folder):
    """Seconds of every process but the engines: while all workers play, and in all."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    root, used, marks = psutil.Popen(list(map(str, command)), cwd=folder, **quiet), {}, []
    while root.poll() is None:
        engines = 0
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                if process.name() == "stockfish":
                    engines += 1
                else:
                    used[process.pid] = sum(process.cpu_times()[:2])
        if engines >= 2 * WORKERS:  # a trial game has fewer, and Ray's start comes after it
            marks.append(sum(used.values()))
        time.sleep(0.5)
    assert root.returncode == 0, command
    return marks[-1] - marks[0], sum(used.values())


def games_of(path):
    text = io.StringIO(path.read_text())
    games = list(iter(lambda: chess.pgn.read_game(text), None))
    assert not any(game.errors for game in games)
    return {(game.headers["Round"], game.headers["White"]): game for game in games}


def course(game):
    """The start, each move with its score and depth, and the end."""
    moves = [(node.move.uci(), node.comments[0].split()[0]) for node in game.mainline()]
    return game.board().fen(), moves, game.headers["Result"], game.headers["Termination"]


def accepted(path):
    done = subprocess.run([program("pgn-extract"), "-s", path], capture_output=True, text=True)
    assert not done.stderr, done.stderr
    return done.stdout.count("[Event ")


def same(folder):
    header("book", "adjudication", "games", "the same", "accepted by pgn-extract")
    cases = [(EPD, "none", {}), (PGN, "fishtest's", FISHTEST), (EPD, "two-sided", TWO_SIDED)]
    for name, title, rules in [*cases, (FRC, "none", {"variant": "fischerandom"})]:
        (theirs, _), (ours, _), _ = both(folder, 200, name, {"nodes": 1000}, **rules)
        expected, played = games_of(theirs), games_of(ours)
        alike = sum(course(game) == course(played[key]) for key, game in expected.items())
        row(name, title, *map(str, (len(played), alike, accepted(ours))))


def cpu(folder):
    header("nodes = 1000, 1,000 games", "µs a ply", "with start-up")
    *runners, _ = both(folder, 1000, EPD, {"nodes": 1000})
    costs = [cost(*runner) for runner in runners]
    for name, own in zip(("fastchess", "Tiltyard"), costs, strict=True):
        row(name, *(f"{x:.0f}" for x in own))
    row("ratio", *(f"{ours / theirs:.2f}" for theirs, ours in zip(*costs, strict=True)))


def cost(path, seconds):
    lines = path.read_text().splitlines()
    plies = sum(int(line.split('"')[1]) for line in lines if line.startswith("[PlyCount"))
    return [1e6 * part / plies for part in seconds]


def tuning(folder):
    """A seed takes half an hour on two cores, so further ones are left to $SEEDS, as in "1 2"."""
    header("player", "seed", ", ".join(WEIGHTS), "Elo against Toga's defaults")
    keys = "\n".join(f'genes."{name}" = 400' for name in WEIGHTS)
    file = experiment(folder, "toga2", {"book": book(folder, EPD), "depth": 3, "uci.Hash": 4}, keys)

    def elo(player, games):
        result = run(folder, "match", file, player, "base", "--games", games, "--seed", 100)
        return "{elo:+.0f} [{elo_low:+.0f}, {elo_high:+.0f}]".format(**result)

    row("the start", "", "400, 400, 400", elo("default", 200))
    for seed in os.environ.get("SEEDS", "1").split():
        for optimizer in ("auto", "spsa"):
            flags = ["--games", 5000, "--optimizer", optimizer, "--seed", seed]
            result = run(folder, "train", file, *flags)
            values = ", ".join(str(result["genes"][name]) for name in WEIGHTS)
            row(f"`{optimizer}`", seed, values, elo(result["champion"], 2000))


def clock(folder):
    header("limit", "games", "runner", "losses on time", "moves excused", "µs a ply")
    for limit, games in ("1+0.01", 100), ("0.2+0.002", 300):
        *runners, out = both(folder, games, EPD, {"tc": limit}, **FISHTEST)
        query = "SELECT count(*) FROM notes WHERE key = 'excused_ms'"
        [(excused,)] = connect(out).sql(query).fetchall()
        for name, (path, seconds), spared in zip(
            ("fastchess", "Tiltyard"), runners, ("", str(excused)), strict=True
        ):
            losses = path.read_text().count('"time forfeit"')
            row(limit, str(games), name, str(losses), spared, f"{cost(path, seconds)[0]:.0f}")


def books(folder):
    header("book", "openings", "seconds", "peak MiB")
    for name in EPD, PGN:
        path, began = Path(book(folder, name)), time.perf_counter()
        count, seconds = count_openings(path, Options()), time.perf_counter() - began
        tracemalloc.start()  # which is slow, so the book is read again
        count_openings(path, Options())
        row(name, f"{count:,}", f"{seconds:.1f}", f"{tracemalloc.get_traced_memory()[1] >> 20}")
        tracemalloc.stop()


if __name__ == "__main__":
    run_parts(same, cpu, tuning, clock, books)
