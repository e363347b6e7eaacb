"""What `compare` hands back."""

from pydantic import BaseModel

from ....analytics.verdict import Verdict
from ....analytics.wording import (
    amounts,
    counted,
    doubts,
    elo_text,
    explanation,
    gain_text,
    headline,
)
from ...display import Block, TextTable, as_html, as_text
from ...results import MatchResult

SEEDS_SHOWN = 5


class Rival(BaseModel):
    """Both players' scores against one rival, or one table of rivals."""

    opponent: str
    games: int  # of each player
    score: float
    other_score: float


class Seed(BaseModel):
    """A game that one player won, and the other lost."""

    seed: int
    opponent: str
    won_game: int  # its id
    lost_game: int


class OwnSeed(BaseModel):
    """One on which a player beat the other from every seat or, under a score, by the most."""

    seed: int
    game: int  # the id of the first
    gain: float | None = None

    def gain_text(self) -> str:
        return amounts([self.gain], self.gain / 10, "+")[0] if self.gain else ""


class Common(BaseModel):
    """The two against the same rivals, on the same seeds and from the same seats."""

    games: int  # of each player
    seeds: int
    score: float
    other_score: float
    elo: float  # the first player's lead, with its 95% interval
    elo_low: float
    elo_high: float
    proof: Verdict
    rivals: list[Rival]
    only_player_won: int
    only_other_won: int
    player_won: list[Seed]  # the first of those games
    other_won: list[Seed]


class MapSplit(BaseModel):
    """A kind of map, and the first player's lead there and elsewhere."""

    condition: str  # in SQL, as `arena show --where` takes it
    note: str
    low: float | str | None  # of the note's values. None for an open end
    high: float | str | None
    games: int
    seeds: int
    p_value: float  # like the interval, it allows for the search
    elo: float | None = None
    elo_low: float | None = None
    elo_high: float | None = None
    elo_elsewhere: float | None = None
    gain: float | None = None  # these four take their place under a score
    gain_low: float | None = None
    gain_high: float | None = None
    gain_elsewhere: float | None = None

    def cells(self) -> tuple[str, str]:
        """The lead with its interval, and that elsewhere."""
        unit = "elo" if self.gain is None else "gain"
        lead, low, high, rest = (
            getattr(self, unit + x) for x in ("", "_low", "_high", "_elsewhere")
        )
        if unit == "elo":
            return elo_text(lead, low, high), f"{rest:+z.0f}"
        return gain_text(lead, low, high), amounts([rest], high - low, "+")[0]


class Comparison(BaseModel):
    """docs/compare.md describes every field."""

    run: str
    player: str
    other: str
    head_to_head: MatchResult | None
    player_seeds: list[OwnSeed]
    other_seeds: list[OwnSeed]
    common: Common | None
    notes: list[str]  # those that were searched
    splits: list[MapSplit]

    def summary(self) -> list[Block]:
        parts = self._own_games(), self._common_games(), self._maps()
        return [block for part in parts for block in (*part, "")][:-1]

    def _own_games(self) -> list[Block]:
        if not (own := self.head_to_head):
            return [f"{self.player} and {self.other} have not met."]
        lines: list[Block] = [*own.figures(), *own.verdict_lines(), *own.warning_lines()]
        for label, seeds in (self.player, self.player_seeds), (self.other, self.other_seeds):
            if seeds:
                shown = (
                    f"{s.seed} ({s.gain_text() or f'game {s.game}'})" for s in seeds[:SEEDS_SHOWN]
                )
                how = (
                    "gained most on the seeds"
                    if seeds[0].gain
                    else "won from every seat on seeds such as"
                )
                lines.append(f"{label} {how} {', '.join(shown)}.")
        return lines

    def _common_games(self) -> list[Block]:
        if not (common := self.common):
            return ["They have met no other player on the same seeds."]
        rows = [
            [r.opponent, f"{r.games:,}", f"{r.score:.1%}", f"{r.other_score:.1%}"]
            for r in common.rivals
        ]
        lines: list[Block] = [
            TextTable(["on the same seeds against", "games each", self.player, self.other], rows),
            f"Against the same rivals: {headline(common.proof, False)}.",
            *explanation(common.proof),
        ]
        if common.proof.measures_strength:
            lines += [f"Warning: {doubt}" for doubt in doubts(common.proof)]
        for won, lost, count, seeds in (
            (self.player, self.other, common.only_player_won, common.player_won),
            (self.other, self.player, common.only_other_won, common.other_won),
        ):
            shown = [
                f"{s.seed} (games {s.won_game} and {s.lost_game})" for s in seeds[:SEEDS_SHOWN]
            ]
            some = f", on seeds such as {', '.join(shown)}" if shown else ""
            lines.append(f"{won} won and {lost} lost {counted(count, 'game')}{some}.")
        return lines

    def _maps(self) -> list[Block]:
        if not self.splits:
            return [self.no_splits_text()]
        header = ["on maps with", "games", f"{self.player} over {self.other}, 95%", "elsewhere"]
        rows = [[s.condition, f"{s.games:,}", *s.cells()] for s in self.splits]
        return [
            TextTable(header, rows),
            f"This allows for having searched {counted(len(self.notes), 'note')}.",
        ]

    def no_splits_text(self) -> str:
        if self.notes:
            return f"No kind of map is proven to differ, by {', '.join(self.notes)}."
        return "No kinds of map were searched, as the games have no notes on their maps."

    def __repr__(self) -> str:
        return as_text(self.summary())

    __str__ = __repr__

    def _repr_html_(self) -> str:
        return as_html(self.summary())
