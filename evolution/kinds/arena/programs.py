"""A program on its way into an arena, with all that it needs to stay what it is now."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from ....runner.files.bundle import Bundle
from ....runner.files.home import is_environment
from ....runner.files.installed import is_in_site
from ....runner.files.observation import Observation, is_systems
from ....runner.files.trial_tracer import PLAYER
from ....runner.programs.bot import ProgramBot, as_program
from ....runner.trials.programs import Trial, observe_program, with_data
from ...run.roster import Player


def with_all_it_uses(player: Player, trial: Trial, game_files: Bundle) -> Player:
    """The player must have its `source`. What stays outside its copy is checked as it plays."""

    def observe(bot: ProgramBot) -> Observation:
        assert bot.source
        key = [bot.source.digest, bot.settings]
        return observe_program(trial, game_files, bot, player.genome, key)[PLAYER]

    seen = observe(bot := as_program(player.bot))
    if moved := _redirected(bot, seen):
        bot, files = moved
        bot = replace(bot, source=with_data(bot, Observation(opened=files))[0])
        seen = observe(bot)
    return replace(
        player, bot=replace(bot, source=with_data(bot, seen)[0], is_traced=not seen.is_blank)
    )


def _redirected(bot: ProgramBot, seen: Observation) -> tuple[ProgramBot, set[str]] | None:
    """The same bot, playing copies of its program on `PATH`, its libraries and its Python modules.

    Those are what its author rebuilds in place. It also gives the files to copy.
    """
    assert bot.source and bot.home
    home, command = bot.home, [*bot.command]
    own = [path for path in seen.outside if not is_in_site(path)]
    modules = {path for path in own if path.endswith(".py") and _import_root(path) != Path("/")}
    libraries = {path for path in own if ".so" in Path(path).suffixes and ".cpython" not in path}
    files = modules | libraries
    program = shutil.which(command[0]) if "/" not in command[0] else None
    if program and program in own and not _is_installed(program):
        files.add(program)
        command[0] = f"./{home.name_of(program)}"
    if not files:
        return None
    folders = {
        "LD_LIBRARY_PATH": {Path(path).parent for path in libraries},
        "PYTHONPATH": {*map(_import_root, modules)},
    }
    variables = [
        f"{name}={':'.join(_search_path(bot, name, found))}"
        for name, found in folders.items()
        if found
    ]
    run = ("env", *variables, *command) if variables else tuple(command)
    return replace(bot, command=run, source=bot.source.changed(run=run)), files


def _is_installed(program: str) -> bool:
    """Such a program may not work as a copy."""
    in_environment = is_environment(str(Path(program).parents[1]))
    return in_environment or is_systems(program) or program.startswith("/usr/games/")


def _search_path(bot: ProgramBot, variable: str, folders: set[Path]) -> list[str]:
    assert bot.home
    given = [os.environ[variable]] if os.getenv(variable) else []
    return [*(bot.home.name_of(str(folder)) for folder in sorted(folders)), *given]


def _import_root(module: str) -> Path:
    return next(f for f in Path(module).parents if not (f / "__init__.py").exists())
