"""The trial of a game in Python, which plays a few games in a process of its own."""

import contextlib
import json
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...ai.errors import InputError
from ...ai.game import Batch
from ...ai.genes import encode
from ..files.bundle import Bundle, absolute
from ..files.installed import is_in_site
from ..files.inventory import with_opened
from ..files.observation import Observation
from ..files.trial_tracer import PLAYER
from ..files.variables import variables_named_in
from ..specs import FunctionSpec
from .memory import Observations, remembered
from .programs import Trial
from .tracing import traced

# A gene's choices often pick a file, so each of the first so many is played.
MOST_CHOICES = 16
_PLAY = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from tiltyard.runner.trials.python_main import main; main(*sys.argv[2:])"
)


def observe_python_game(
    trial: Trial, game: FunctionSpec, files: Bundle, genomes: Sequence[Sequence[float]]
) -> tuple[FunctionSpec, Observation]:
    """The user's own modules from elsewhere, such as an editable install, are moved into the copy.

    So the game that is handed back imports those from there.
    """
    home = trial.home
    assert home
    seen = _observe(trial, game, files, genomes)
    modules = {path for path in seen.outside if _root_of(path, seen)}
    if not modules:
        return game, seen
    roots = sorted({root for path in modules if (root := _root_of(path, seen))})
    places = {root: home.name_of(root) for root in roots}
    function = replace(game.function, roots=game.function.roots._replace(further=places))
    game = replace(game, function=function)
    moved = Observation(opened={*modules, *_whole_packages(modules, roots)})
    again = _observe(trial, game, with_opened(files, home, moved)[0], genomes)
    return game, again | moved


def _observe(
    trial: Trial, game: FunctionSpec, files: Bundle, genomes: Sequence[Sequence[float]]
) -> Observation:
    home = trial.home
    assert home
    # An editable install leaves an entry there that is no path.
    paths = [str(absolute(Path(entry))) if Path(entry).exists() else entry for entry in sys.path]
    homes = {PLAYER: home}

    def observe() -> tuple[Observations | None, bool]:
        with contextlib.suppress(InputError), traced(files, trial.build, homes) as tracing:
            order = tracing.folder / "order"
            order.write_bytes(pickle.dumps((game.load(), tracing.top, [*_batches(trial, genomes)])))
            command = (sys.executable, "-c", _PLAY, json.dumps(paths), tracing.plan, order)
            silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            subprocess.run(command, cwd=tracing.folder, **silent)  # pyright: ignore
            if not (found := tracing.observations({})):
                return None, False
            if (imports := tracing.folder / "imports").exists():
                found[PLAYER].imported = json.loads(imports.read_bytes())
            return found, (tracing.folder / "done").exists() or tracing.was_cut
        return None, False

    hashes = files.hashes(name for name in files.contents if name.endswith(".py"))
    key = [trial.key, trial.seats, game.function.roots, hashes, paths, genomes[:MOST_CHOICES]]
    code = files.plus({"": getattr(game.function, "pickle", b"")}).contents
    with trial.announced(game.name):
        seen = remembered([key, variables_named_in(code.items())], homes, observe)[PLAYER]
    return seen.with_variables(code, home)


def _batches(trial: Trial, genomes: Sequence[Sequence[float]]) -> Iterator[Batch]:
    bot = trial.game.traits.bots["default"]
    choices = {name: gene.choices for name, gene in bot.genes.items() if gene.choices}
    varied = [
        encode(bot.genes, {name: own[at % len(own)] for name, own in choices.items()})
        for at in range(min(max(map(len, choices.values()), default=0), MOST_CHOICES))
    ]
    players = [
        (bot, genome) for genome in (*genomes[:MOST_CHOICES], *varied, encode(bot.genes, {}))
    ]
    for game in range(max(len(trial.seeds), -(-len(players) // trial.seats))):
        seated = [
            players[(game * trial.seats + seat) % len(players)] for seat in range(trial.seats)
        ]
        yield Batch.of(seated, [trial.seeds[game % len(trial.seeds)]], trial.options)


def _root_of(path: str, seen: Observation) -> str | None:
    """The folder from which this file's package was imported, if it is a module of the user's."""
    if is_in_site(path) or not path.endswith((".py", ".so")):
        return None
    for name, place in seen.imported.items():
        if Path(path).is_relative_to(place) and Path(place).name.partition(".")[0] == name:
            return str(Path(place).parent)
    return None


def _whole_packages(modules: set[str], roots: list[str]) -> Iterator[str]:
    """A game may import the other modules of a package later."""
    for root in map(Path, roots):
        inside = (Path(path) for path in modules if Path(path).is_relative_to(root))
        for top in {path.relative_to(root).parts[0] for path in inside}:
            yield from map(str, (root / top).glob("**/*.py"))
