"""`tiltyard bot`. It starts against an arena's clock, so it imports as little as it can."""

import gc
import os
import re
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

from typer import Argument, Option

from ..ai.errors import InputError, unknown

if TYPE_CHECKING:
    from ..ai.builtin import BuiltinGame
    from ..ai.game import Batch

Standby = Annotated[
    Path | None,
    Option(metavar="FILE", help="Stay loaded, and write a program to FILE that answers at once."),
]


def bot(
    game: Annotated[str, Argument(metavar="GAME", help="A game's name, or an experiment.")],
    player: Annotated[
        str, Argument(metavar="PLAYER", help="A bot, a genome file, src:FILE or git:REV.")
    ] = "default",
    standby: Standby = None,
) -> None:
    """Play one game as a program, over stdin and stdout, in anyone's arena."""
    gc.disable()  # collecting would take a tenth of the start-up, and could later take a turn
    if game.lower().endswith(".toml") or _is_source(player):
        _become_source(game, player, standby)
    from ..ai.builtin import BuiltinGame
    from ..runner.catalogue import find_game

    if not isinstance(found := find_game(game), BuiltinGame):
        raise InputError(f"{found.name} has no line protocol, so its bots cannot be programs")
    speak(found, player, standby)


def _is_source(player: str) -> bool:
    if player.lower().endswith(".json") and ":" not in player:
        from ..evolution.spec.genome_file import GenomeFile

        player = GenomeFile.read(Path(player).expanduser()).bot or ""
    return re.match(r"(?i)([^=:/]+=)?(src|git):", player) is not None


def _become_source(game: str, spec: str, standby: Path | None) -> NoReturn:
    """This process turns into the bot, so an arena that ends it leaves nothing behind."""
    from ..ai.game import Batch
    from ..evolution.spec.experiment import Experiment
    from ..evolution.spec.games import resolve
    from ..runner.programs.commands.buffering import line_buffered
    from ..runner.programs.commands.launch import SEAT_VARIABLE, SEED_VARIABLE, seat_launch

    if standby:
        raise InputError("--standby is for built-in bots, and takes a game's name")
    player = resolve(Experiment.load(game)).player(spec, Path.cwd())
    if not ((bot := player.program) and bot.source and bot.home):
        raise InputError(f"{spec} is no source. For a built-in bot, name its game and not a file")
    batch = Batch.of([(player.bot, player.genome)], [0], {})
    folder = bot.source.kept_copy(player.genome, bot.home)
    launch = line_buffered(seat_launch(batch, 0, 0, folder, None))
    given = {name: os.environ[name] for name in {SEED_VARIABLE, SEAT_VARIABLE} & {*os.environ}}
    os.chdir(launch.folder)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the bot would too
    os.execvpe(launch.arguments[0], launch.arguments, {**os.environ, **launch.environment, **given})


def speak(game: "BuiltinGame", player: str, standby: Path | None) -> None:
    from ..runner.programs.serving.speaking import Guest

    guest = Guest(game, game.players(_alone(game, player)))
    guest.rehearse()
    gc.freeze()
    gc.enable()
    if standby:
        from ..runner.programs.serving.standby import stand_by

        ready = f"Ready. Give your arena the program {standby.absolute()}. Ctrl-C stops."
        stand_by(guest, standby, lambda: print(ready, file=sys.stderr))
    with open(sys.stdout.fileno(), "wb", buffering=0, closefd=False) as answers:
        guest.play(sys.stdin.buffer, answers, os.environ)


def _alone(game: "BuiltinGame", player: str) -> "Batch":
    """A batch that holds this player and no game."""
    from ..ai.arrays import loose
    from ..evolution.spec.genome_file import GenomeFile

    name, genes, path = player, {}, Path(player).expanduser()
    if player.lower() not in game.bots and (path.suffix.lower() == ".json" or path.is_file()):
        file = GenomeFile.read(path)
        if (file.game or game.name).lower() != game.name:
            raise InputError(f"{path} is a genome for {file.game}, not for {game.name}")
        name, genes = file.bot or "default", loose(file.genes)
    name = name.lower().removeprefix(f"{game.name}:")
    if name not in game.bots:
        raise unknown("bot", name, game.bots)
    return game.batch([(name, genes)], seeds=[])
