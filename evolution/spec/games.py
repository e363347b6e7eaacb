"""From an experiment to its game, with the files that are part of that game."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...ai.errors import InputError
from ...runner.catalogue import find_game, find_plugin
from ...runner.engine_game import EngineGame
from ...runner.files import bundle
from ...runner.files.bundle import Files, joined
from ...runner.files.installed import is_file
from ...runner.plugins.installed import FOLDER
from ...runner.programs.settings import Cases
from ...runner.python.functions import FunctionInFile, PickledFunction, pickled
from ...runner.python.game_files import GameFiles
from ...runner.specs import FunctionSpec, GameSpec, NamedSpec
from .bots import BotResolver
from .engines import EngineResolver
from .experiment import Experiment
from .genes import declared_genes
from .programs import referee_spec
from .resolver import Resolver
from .scores import solver_spec


def resolve(experiment: Experiment, stored: GameSpec | None = None) -> Resolver:
    """The resolver of its game's players. `stored` is that game, as an arena has kept it."""
    listed = bundle.listed(experiment.files, experiment.base("files"))
    spec, top = (stored, None) if stored else _game_spec(experiment)
    files = joined(bundle.without_excluded(listed, experiment.files), spec.files)
    if not spec.plays_in_copy and (plugin := find_plugin(spec.name)):
        plugin.load()
        files = joined(files, {f"{FOLDER}/{name}": path for name, path in plugin.files().items()})
    spec, top = replace(spec, files=files), top or experiment.base("referee")
    if isinstance(game := spec.load(), EngineGame):
        return EngineResolver(experiment, spec, game, top)
    return BotResolver(experiment, spec, game, top)


def _game_spec(experiment: Experiment) -> tuple[GameSpec, Path | None]:
    """Also the folder for which the top of its copy stands, if that is not the experiment's."""
    game, timeout = experiment.game, experiment.game_timeout
    if experiment.is_solver:
        cases, base = experiment.cases or Cases(), experiment.base("cases")
        return solver_spec(cases, base, experiment.limits, bool(experiment.build)), None
    if game is None:
        return referee_spec(experiment), None
    if isinstance(game, str) and ".py" not in game:
        return NamedSpec(name=find_game(game).name, limits=experiment.limits, timeout=timeout), None
    if experiment.has_program:
        key = "command" if experiment.command else "source"
        raise InputError(f"`{key}` needs a built-in `game` or a `referee`, not a Python game")
    return _function(experiment, game) if callable(game) else _function_in_file(experiment, game)


def _function_in_file(experiment: Experiment, text: str) -> tuple[GameSpec, Path]:
    file, _, name = (f"{text}:play" if text.endswith(".py") else text).rpartition(":")
    module = experiment.folder / Path(file).expanduser()
    if not is_file(module):
        raise InputError(f"the game {text!r} needs the file {module}, which does not exist")
    code = GameFiles(experiment.folder, module)
    files = _collected(experiment, code, ())
    function = FunctionInFile(code.place(module), name, code.import_name, code.roots)
    function.check(module)
    return _function_spec(experiment, f"{module.name}:{name}", function, files), code.top


def _function(experiment: Experiment, play: Callable[..., Any]) -> tuple[GameSpec, Path]:
    name, module = getattr(play, "__name__", "play"), inspect.getmodule(play)
    importable = module and module.__name__ != "__main__" and not module.__package__
    if module and importable and getattr(module, name, None) is play:
        return _function_in_file(experiment, f"{inspect.getfile(module)}:{name}")
    try:
        pickle, imported = pickled(play)
    except Exception as error:
        raise InputError(f"{name} cannot be sent to the workers: {error}") from error
    files = _collected(experiment, code := GameFiles(experiment.folder, None), imported)
    return _function_spec(experiment, name, PickledFunction(pickle, code.roots), files), code.top


def _collected(experiment: Experiment, code: GameFiles, imported: Iterable[str]) -> Files:
    choices = (c for gene in declared_genes(experiment).values() for c in gene.choices)
    texts = [text for text in (*experiment.options.values(), *choices) if isinstance(text, str)]
    return bundle.without_excluded(code.collect(imported, texts), experiment.files)


def _function_spec(
    experiment: Experiment, name: str, function: FunctionInFile | PickledFunction, files: Files
) -> FunctionSpec:
    genes, batched, timeout = declared_genes(experiment), experiment.batch, experiment.game_timeout
    return FunctionSpec(
        name=name, files=files, function=function, genes=genes, batched=batched, timeout=timeout
    )
