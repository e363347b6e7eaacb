"""Plotly figures, as plain data. A colour is the name of a CSS variable, such as `--accent`."""

import html
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..stats import intervals
from ..stats.intervals import ELO_LIMIT, Estimate
from ..stats.looks import Level
from ..wording import elo_text, one_sided
from .digest import Row

Figure = dict[str, Any]
Trace = dict[str, Any]
Numbers = Sequence[float]
COLOURS = 16


def strength(games: Numbers, leads: Sequence[Estimate], labels: Sequence[str] = ()) -> Figure:
    """Elo with its 95% band. With labels, each point is a genome of its own.

    A sweep has no Elo, only a bound. It gets an arrow there, and the line and band pass it by.
    """
    points, sweeps = [], []
    for x, lead, label in zip(games, leads, labels or [""] * len(leads), strict=True):
        text = f"{_text(label)} {elo_text(lead.elo, lead.elo_low, lead.elo_high, 1)}".strip()
        if one_sided(lead.elo_low, lead.elo_high):
            bound = min(lead.elo_low, lead.elo_high, key=abs)
            sweeps.append((x, bound, text, "triangle-up" if lead.elo > 0 else "triangle-down"))
        else:
            points.append((x, lead.elo, text, lead.elo_low, lead.elo_high))
    x, elo, texts, low, high = ([point[at] for point in points] for at in range(5))
    hover = {"hovertemplate": "%{text}<extra></extra>"}
    line = _line(x, elo, "--accent", dots=bool(labels)) | {"text": texts} | hover
    traces = [_band(x, low, high, "--accent"), _level([0, games[-1]], 0, "--muted"), line]
    # A match's first few games have a band so wide that it would flatten the rest.
    skip = 0 if labels else len(points) // 8
    ends = [0, *elo[skip:], *low[skip:], *high[skip:]]
    if sweeps:
        x, bounds, texts, symbols = map(list, zip(*sweeps, strict=True))
        marker = {"color": "--accent", "size": 9, "symbol": symbols}
        arrows = {"x": x, "y": _short(bounds), "text": texts, "mode": "markers", "marker": marker}
        traces.append(arrows | hover)
        ends += [bound for at, bound in zip(x, bounds, strict=True) if at > games[-1] / 8]
    return _figure(traces, _axis("games played"), _axis("Elo", range=_padded(ends)))


def llr(games: Numbers, values: Numbers, bounds: tuple[float, float]) -> Figure:
    span = [0, games[-1]]
    line = _line([0, *games], [0, *values], "--accent") | {"name": "LLR"}
    figure = _figure(
        [_level(span, bounds[0], "--bad"), _level(span, bounds[1], "--good"), line],
        _axis("games played"),
        _axis("LLR", range=_padded([*bounds, *values])),
    )
    figure["layout"]["annotations"] = [
        _note("reject", 0, bounds[0], "--bad"),
        _note("accept", 0, bounds[1], "--good"),
    ]
    return figure


def usage(moments: Sequence[str], counts: Mapping[str, Numbers], unit: str) -> Figure:
    """Counts by their names. Each holds from its moment until the next."""
    traces = []
    for number, (name, values) in enumerate(counts.items()):
        line = {"color": "--accent" if number == 0 else "--muted", "width": 2.2, "shape": "hv"}
        trace = {"x": list(moments), "y": _short(values), "mode": "lines", "line": line}
        traces.append(trace | {"name": name, "showlegend": len(counts) > 1})
    most = max(max(values) for values in counts.values())
    upright = _whole_axis(unit, [most]) | {"range": [-0.03 * (most or 1), 1.1 * most or 1]}
    return _figure(traces, {"type": "date"}, upright)


def generations(rows: Sequence[Row], start: float) -> Figure:
    x = [row["generation"] for row in rows]
    traces = [*_spread(rows), _level(x, start, "--muted")]
    figure = _figure(traces, _whole_axis("generation", x), _axis("rating (mu)"))
    figure["layout"]["annotations"] = [_note("start", 1, start, "--muted")]
    return figure


def ratings(paths: Mapping[str, Row], unit: str, level: Level) -> Figure:
    """Each player's rating by its label, with a band around it."""
    bands, lines, ends, last_margins = [], [], [], []
    for number, (label, path) in enumerate(paths.items()):
        colour, games, mu = _colour(number), path["games"], path["mu"]
        margins = level.z_of_error(np.array(path["sigma"])) * np.array(path["sigma"])
        low, high = ((mu + side * margins).clip(-ELO_LIMIT, ELO_LIMIT).tolist() for side in (-1, 1))
        ends += mu[len(mu) // 4 :]
        last_margins.append(margins[-1])
        group = {"legendgroup": str(number), "name": _text(label)}
        bands.append(_band(games, low, high, colour) | group)
        lines.append(_line(games, mu, colour) | group | {"showlegend": True})
    most = [path["games"][-1] for path in paths.values()]
    # The axis fits the lines and the narrowest band. A newcomer's band would flatten them all.
    room = min(*last_margins, ELO_LIMIT)
    upright = _axis(unit, range=_padded([min(ends) - room, max(ends) + room]))
    return _figure(bands + lines, _whole_axis("games played", most), upright)


def seat_advantage(rows: Sequence[Row]) -> Figure:
    seats = [row["seat"] for row in rows]
    shares = np.array([row["firsts"] / row["games"] for row in rows])
    low, high = np.transpose([intervals.bounds(_independent_counts(row)) for row in rows])
    bars = {
        "type": "bar",
        "x": seats,
        "y": _short(shares),
        "width": min(0.2 * len(seats), 0.7),
        "marker": {"color": [_colour(seat) for seat in seats]},
        "error_y": {
            "array": _short(high - shares),
            "arrayminus": _short(shares - low),
            "color": "--text",
            "thickness": 1.5,
        },
        "hovertemplate": "%{y:.1%}<extra></extra>",
    }
    names = [f"{seat}<br>{share:.1%}" for seat, share in zip(seats, shares, strict=True)]
    return _figure(
        [bars, _level([-0.5, seats[-1] + 0.5], float(shares.mean()), "--muted")],
        _axis("seat", tickvals=seats, ticktext=names, showgrid=False),
        _axis("came first", tickformat=".0%"),
    )


def _independent_counts(row: Row) -> ArrayLike:
    """Pairs that share a seed are worth one, at worst. Without `counts`, games stand alone."""
    counts = row.get("counts", [row["games"] - row["firsts"], row["firsts"]])
    return np.divide(counts, row.get("pairs_per_seed", 1))


def family_tree(family: Sequence[Row]) -> Figure:
    """The first of the family is the one whose ancestors the others are."""
    by_id = {player["player_id"]: player for player in family}
    x, y = [], []
    for child in family:
        for parent in filter(None, map(by_id.get, (child["father_id"], child["mother_id"]))):
            x += [parent["generation"], child["generation"], None]
            y += [*_short([parent["mu"], child["mu"]]), None]
    lines = {"x": x, "y": y, "mode": "lines", "line": {"color": "--muted", "width": 1}}

    def dots(players: Sequence[Row], marker: Trace) -> Trace:
        return {
            "x": [player["generation"] for player in players],
            "y": _short(player["mu"] for player in players),
            "text": [_text(player["label"]) for player in players],
            "mode": "markers",
            "marker": marker,
            "hovertemplate": "%{text}: %{y:.1f}<extra></extra>",
        }

    traces = [
        lines | {"opacity": 0.45, "hoverinfo": "skip"},
        dots(family[1:], {"color": "--accent", "size": 8}),
        dots(family[:1], {"color": "--warn", "size": 16, "symbol": "star"}),
    ]
    spans = [player["generation"] for player in family]
    return _figure(traces, _whole_axis("generation", spans), _axis("rating (mu)"), "closest")


def number_gene(rows: Sequence[Row], spec: Row, start: float, champion: float | None) -> Figure:
    x = [row["generation"] for row in rows]
    traces = [*_spread(rows), _level(x, start, "--muted")]
    if champion is not None:
        star = {"color": "--warn", "size": 12, "symbol": "star"}
        traces.append({"x": x[-1:], "y": [champion], "marker": star, "name": "champion"})
    is_log = spec["scale"] == "log" and spec["min"] > 0
    scale = {"type": "log", "minorloglabels": "complete"} if is_log else {}
    return _figure(traces, _whole_axis("", x), _axis("", hoverformat=".4~g", nticks=5, **scale))


def choice_gene(rows: Sequence[Row], spec: Row) -> Figure:
    x, shares = [row["generation"] for row in rows], [dict(row["shares"]) for row in rows]
    traces = [
        {
            "x": x,
            "y": [share.get(number, 0) for share in shares],
            "name": _text(spec["choices"][int(number)]),
            "showlegend": True,
            "mode": "lines",
            "stackgroup": "choices",
            "groupnorm": "fraction",
            "line": {"color": _colour(int(number)), "width": 1},
        }
        for number in sorted(set().union(*shares))
    ]
    return _figure(traces, _whole_axis("", x), _axis("", tickformat=".0%", range=[0, 1]))


def _figure(traces: list[Trace], x: Trace, y: Trace, hover: str = "x unified") -> Figure:
    return {
        "data": [{"type": "scatter", "showlegend": False} | trace for trace in traces],
        "layout": {"xaxis": x, "yaxis": y, "hovermode": hover},
    }


def _axis(title: str, **settings: Any) -> Trace:
    return {"hoverformat": ",.5~r"} | ({"title": {"text": title}} if title else {}) | settings


def _whole_axis(title: str, values: Numbers) -> Trace:
    """Keeps a short axis from ticking in halves."""
    return _axis(title, dtick=1) if max(values) < 8 else _axis(title)


def _line(x: Numbers, y: Numbers, colour: str, dots: bool = False) -> Trace:
    mode = "lines+markers" if dots or len(x) < 3 else "lines"
    return {"x": list(x), "y": _short(y), "mode": mode, "line": {"color": colour, "width": 2.2}}


def _band(x: Numbers, low: Numbers, high: Numbers, colour: str) -> Trace:
    return {
        "x": [*x, *reversed(x)],
        "y": _short([*low, *reversed(high)]),
        "mode": "none",
        "fill": "toself",
        "fillcolor": colour,
        "opacity": 0.17,
        "hoverinfo": "skip",
    }


def _spread(rows: Sequence[Row]) -> list[Trace]:
    x = [row["generation"] for row in rows]
    low, high = zip(*(row["spread"] for row in rows), strict=True)
    mean = [row["mean"] for row in rows]
    return [_band(x, low, high, "--accent"), _line(x, mean, "--accent") | {"name": "mean"}]


def _level(x: Numbers, y: float, colour: str) -> Trace:
    dashed = {"color": colour, "width": 1, "dash": "dash"}
    return {"x": [x[0], x[-1]], "y": [y, y], "mode": "lines", "line": dashed, "hoverinfo": "skip"}


def _note(text: str, side: int, y: float, colour: str) -> Trace:
    place = {"xref": "paper", "x": side, "y": y, "yanchor": "bottom", "showarrow": False}
    return place | {"text": text, "font": {"color": colour}}


def _padded(values: Numbers) -> list[float]:
    margin = 0.1 * (max(values) - min(values)) or 1
    return [min(values) - margin, max(values) + margin]


def _colour(number: int) -> str:
    return f"--seat-{number % COLOURS}"


def _short(values: Iterable[float]) -> list[float]:
    return [float(f"{value:.5g}") for value in values]


def _text(label: str) -> str:
    """Plotly reads some HTML in its texts, links among it."""
    return html.escape(label, quote=False)
