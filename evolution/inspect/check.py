"""One game of one program, on this machine and without Ray, to see if it follows the protocol."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...ai.builtin import BuiltinGame
from ...ai.errors import CopyError, InputError
from ...ai.game import Batch, Game, Move, Results
from ...runner.programs.commands.launch import seat_launch
from ...runner.programs.commands.values import fraction_advice, with_fractions
from ...runner.programs.games.hosted import HostedGame
from ...runner.programs.games.submissions import SubmissionGame
from ..kinds.entrants import MatchKind
from ..run.roster import Player
from ..spec.experiment import Experiment
from ..spec.games import resolve
from ..spec.genes import tuned_genes
from ..spec.limits import with_own_limits
from ..spec.observing import observed, with_missed
from ..spec.resolver import Resolver
from ..spec.setup import Setup
from .again import prepared
from .replay import apply


@dataclass(frozen=True)
class Checked:
    """What `check` has found out about a program."""

    label: str
    answers: list[bytes | None]
    error: str | None
    void: str | None
    warnings: list[str]
    last_prompt: bytes  # known only in a built-in game
    stderr: Mapping[int, str]  # the program's under `seat`, and the referee's under -1
    seat: int
    # What the program in that seat was started with.
    arguments: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    facts: Sequence[str] | None = None  # about an engine
    is_submission: bool = False  # which its game loads, and so knows nothing of stdin and stdout


def check(experiment: Experiment, spec: str) -> Checked:
    """The program meets `random` in a built-in game, and otherwise itself."""
    resolver = resolve(experiment)
    (player,) = with_own_limits([resolver.player(spec, Path.cwd())], experiment)
    if not player.program:
        raise InputError(f"{spec} is not a program. Write one as cmd:./mybot or src:bot.cpp")
    builtin = _with_rules(resolver.game)
    opponent = resolver.player("random", Path.cwd()) if builtin else player
    setup = observed(
        Setup.of(MatchKind(), resolver, [player], resolver.seats(resolver.game.min_seats))
    )
    while True:
        batch = _batch(resolver, player := setup.players[0], opponent)
        try:
            with prepared(setup.game, setup.files, setup.build, [player.bot]) as game:
                game.check_node(batch.bots)
                results, later, facts = game.play(batch), [], [] if game.engine_keys() else None
                if not _failure(results) and (facts := game.facts_about(player.bot)) is None:
                    later = _try_fractions(game, resolver, player, opponent)
            break
        except CopyError as error:
            setup = with_missed(setup, error)
    # Against itself, it is the program's fault in whichever seat.
    seat = next((fault.seat for fault in results.faults), 0)
    moves = results.transcripts[0].moves
    said = [note for note in results.notes if note.seat in (None, seat)]
    launch = seat_launch(batch, 0, seat, Path(), None)
    return Checked(
        label=player.label,
        answers=[move.line for move in moves if move.seat == seat],
        error=next((fault.error for fault in results.faults), None),
        void=next((note.value for note in said if note.key == "void"), None),
        warnings=later + [note.value for note in said if note.key == "warning"],
        last_prompt=_last_prompt(builtin, batch, moves) if builtin and results.faults else b"",
        stderr=results.transcripts[0].stderr,
        seat=seat,
        arguments=launch.arguments,
        environment=launch.environment if facts is None else {},
        facts=facts,
        is_submission=isinstance(builtin, SubmissionGame),
    )


def _with_rules(game: Game) -> BuiltinGame | SubmissionGame | None:
    if isinstance(game, HostedGame):
        return game.builtin
    return game if isinstance(game, SubmissionGame) else None


def _try_fractions(game: Game, resolver: Resolver, player: Player, opponent: Player) -> list[str]:
    """A second game, with what training will send for the floats that look like ints."""
    genes = tuned_genes(player.bot, resolver.experiment)
    genome = with_fractions(genes, player.genome)
    if genome == player.genome or resolver.constraints.breach(genome):
        return []
    results = game.play(_batch(resolver, replace(player, genome=genome), opponent))
    if not (failure := _failure(results)):
        return []
    stderr = "".join(results.transcripts[0].stderr.values())
    advice = fraction_advice(genes, genome, stderr, or_all=True)
    failure = failure.partition(f". {advice}")[0]
    return [f"it fails on the fractions that training sends ({failure}). {advice}"]


def _failure(results: Results) -> str | None:
    voids = (note.value for note in results.notes if note.key == "void")
    return next((fault.error for fault in results.faults), next(voids, None))


def _batch(resolver: Resolver, player: Player, opponent: Player) -> Batch:
    seated = [player] + [opponent] * (resolver.seats(resolver.game.min_seats) - 1)
    return Batch.of(
        [(p.bot, p.genome) for p in seated], [resolver.experiment.seed], resolver.options
    )


def _last_prompt(game: BuiltinGame | SubmissionGame, batch: Batch, moves: Sequence[Move]) -> bytes:
    referee = game.referee(int(batch.seeds[0]), batch.seats.shape[1], batch.options)
    last = b""
    for move in moves:
        prompt = referee.prompt(move.seat)
        last = prompt if move.seat == 0 else last
        apply(referee, move)
    return last
