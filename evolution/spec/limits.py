"""Time limits that differ by player."""

from collections.abc import Sequence
from dataclasses import replace

from ...ai.errors import InputError, unknown
from ...runner.programs.settings import CLOCK_KEYS
from ..run.roster import Player
from .experiment import Experiment


def with_own_limits(players: Sequence[Player], experiment: Experiment) -> list[Player]:
    """One program under two limits is two bots."""
    return [_limited(player, experiment) for player in players]


def idle_limits(labels: Sequence[str], has_programs: bool, experiment: Experiment) -> list[str]:
    """Remarks on the limits that will have no effect. A file may serve several commands."""
    remarks = []
    for label in experiment.limits.players:
        if label not in labels:
            error = f"a time limit is for an {unknown('player', label, labels)}"
            if "limits" in experiment.overridden:
                raise InputError(error)
            remarks.append(f"Warning: {error}")
    if _referee_keeps_time(experiment) and CLOCK_KEYS & experiment.limits.model_fields_set:
        remarks.append("Warning: this referee keeps the bots' time itself, whatever their limits.")
    elif "limits" in experiment.overridden and not has_programs:
        remarks.append("Warning: limits bind only programs, and none is playing.")
    return remarks


def _limited(player: Player, experiment: Experiment) -> Player:
    if not (own := experiment.limits.players.get(player.label)):
        return player
    if not player.program:
        raise InputError(
            f"{player.label} is no program, so a time limit does not bind it. "
            "A built-in bot's effort is among its genes: see `tiltyard games GAME`."
        )
    if _referee_keeps_time(experiment):
        raise InputError(
            f"{player.label} cannot have a time limit of its own, because this referee starts "
            "the bots and keeps their time itself."
        )
    return replace(player, bot=replace(player.program, limits=own))


def _referee_keeps_time(experiment: Experiment) -> bool:
    return bool(experiment.referee and experiment.referee.protocol != "brutaltester-old")
