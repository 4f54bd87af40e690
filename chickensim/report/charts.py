"""The report's charts. Each is drawn from one of its tables."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import FuncNorm, LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, PercentFormatter

from chickensim.report.findings import Findings
from chickensim.report.palette import INK, MUTED
from chickensim.report.phrases import HABIT_NAMES, SOURCE_NAMES, duration_of, ordinal
from chickensim.report.plotting import WIDTH, chart_style, new_chart
from chickensim.text.escaping import chart_text, printable

Colours = Mapping[str, str]

_LABEL_WIDTH = 20
_MOST_NUMBERED_CELLS = 10
# Greys and a purple-to-brown scale, so that nothing here is taken for a bot's own colour.
_PART_COLOURS = ("#2f3a45", "#93a0ac", "#d5dbe0", "#f1e3c0")
_LEAD_COLOURS = LinearSegmentedColormap.from_list("lead", ["#8c5a2b", "#dcbf98", "#fbfbf9", "#b7acd6", "#54408f"])


@chart_style()
def draw_charts(findings: Findings) -> dict[str, Figure]:
    """The charts that this run can give, by name."""
    tables, colours, charts = findings.tables, findings.colours, {}
    if findings.deals and (findings.bots_met or findings.run.against):
        charts["margin"] = _margin(tables["standings"], colours)
        charts["wins"] = _shares(tables["standings"], "wins", colours, "Share of its games that each bot won", "games")
        if "move_time" in tables:
            charts["move_time"] = _strength_by_time(
                tables["standings"].join(tables["move_time"]), findings.job.by, colours
            )
    if findings.bots_met:
        charts["head_to_head"] = _heat_map(findings.square("lead"), findings.square("clear").eq(True))
    if not findings.sample:
        return charts

    charts["round_spread"] = _spread(tables["round_spread"], colours, "round")
    charts["game_spread"] = _spread(tables["game_spread"], colours, "game")
    kinds = {kind: SOURCE_NAMES[kind][0] for kind in findings.sample.play.by_tile}
    endings = {"blocked": "Blocked", "out": "Someone went out"}
    charts["sources_by_tile"] = _stack(tables["sources"], kinds, colours, "Points by the kind of tile left in hand")
    charts["sources_by_ending"] = _stack(tables["sources"], endings, colours, "Points by how the round ended")
    for habit, (does, chances) in HABIT_NAMES.items():
        charts[habit] = _shares(tables["style"], habit, colours, f"How often each bot {does}", chances)
    charts["turn_order"] = _turn_order(tables["turn_order"])
    charts["openings"] = _openings(tables["openings"])
    charts["lengths"] = _lengths(tables["lengths"])
    return charts


def _label(name: str) -> str:
    """A bot's name on at most two lines. A long name keeps both ends, since it is there that versions differ."""
    name = printable(name)
    if len(name) > 2 * _LABEL_WIDTH:
        name = f"{name[: _LABEL_WIDTH - 1]}…{name[-_LABEL_WIDTH:]}"
    lines = textwrap.wrap(name.replace(":", ": ", 1), _LABEL_WIDTH) if len(name) > _LABEL_WIDTH else [name]
    return chart_text("\n".join(lines if len(lines) <= 2 else [name[:_LABEL_WIDTH], name[_LABEL_WIDTH:]]))


def _by_bot(frame: pd.DataFrame, title: str, unit: str, extra_height: float = 0.0) -> tuple[Figure, Axes]:
    labels = [_label(name) for name in frame.index]
    row_height = 0.38 if any("\n" in label for label in labels) else 0.3 if len(labels) <= 12 else 0.21
    figure, axes = new_chart(
        title, 0.3 + 0.2 * len(unit.splitlines()) + extra_height + row_height * (len(labels) + 0.5)
    )
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    figure.supxlabel(unit, fontsize=9, color=MUTED)
    return figure, axes


def _intervals(frame: pd.DataFrame, name: str) -> list[pd.Series]:
    """How far each interval reaches below and above its mean. An unbounded one is not drawn."""
    reaches = [frame[name] - frame[f"{name}_low"], frame[f"{name}_high"] - frame[name]]
    return [reach.where(np.isfinite(reach)).clip(lower=0) for reach in reaches]


def _bars(axes: Axes, frame: pd.DataFrame, name: str, colours: Colours, spelling: str) -> None:
    """Draw a bar for each bot, with its value written in a column at the right, clear of every bar."""
    rows = range(len(frame))
    axes.barh(rows, frame[name], 0.68, color=[colours[bot] for bot in frame.index])
    axes.errorbar(frame[name], rows, xerr=_intervals(frame, name), fmt="none", color=INK, linewidth=1.1)
    for row, value in enumerate(frame[name]):
        text = "?" if np.isnan(value) else format(value, spelling)
        beside = {"xycoords": axes.get_yaxis_transform(), "xytext": (44, 0), "textcoords": "offset points"}
        axes.annotate(text, (1, row), ha="right", va="center", fontsize=9.5, **beside)  # type: ignore[arg-type]


def _margin(standings: pd.DataFrame, colours: Colours) -> Figure:
    figure, axes = _by_bot(standings, "Margin over the other seats", "Points a round; higher is better")
    _bars(axes, standings, "margin", colours, "+z.2f")
    axes.axvline(0, color=MUTED, linewidth=0.8)
    return figure


def _shares(frame: pd.DataFrame, name: str, colours: Colours, title: str, of_what: str) -> Figure:
    figure, axes = _by_bot(frame, title, f"Share of its {of_what}")
    _bars(axes, frame, name, colours, ".1%")
    axes.set_xlim(0, min(max(axes.get_xlim()[1], 0.05), 1))
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def _strength_by_time(frame: pd.DataFrame, by: str, colours: Colours) -> Figure:
    """Each dot bears its bot's place in the standings, since names would overlap."""
    frame = frame.assign(place=range(1, len(frame) + 1)).dropna(subset="seconds")
    labels = [f"{place}. {_label(name)}" for name, place in frame["place"].items()]
    height = max(2.8, 0.7 + 0.16 * sum(len(label.splitlines()) + 0.4 for label in labels))
    figure, axes = new_chart("Strength against the time of a move", height)
    axes.errorbar(frame["seconds"], frame[by], _intervals(frame, by), fmt="none", color=INK, linewidth=0.8)
    dots = []
    for name, row in frame.iterrows():
        dots.append(axes.scatter(row["seconds"], row[by], 44, colours[name], zorder=3))
        axes.annotate(row["place"], (row["seconds"], row[by]), (5, 2), textcoords="offset points", fontsize=8)
    axes.legend(dots, labels, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0, borderaxespad=0)
    low, high = np.log10([frame["seconds"].min() / 1.3, frame["seconds"].max() * 1.3])
    axes.set(xscale="log", xlim=(10 ** np.floor(low), 10 ** np.ceil(high)), xlabel="CPU time of a move")
    axes.set_ylabel("Share of its games won" if by == "wins" else "Margin, in points a round")
    axes.xaxis.set_major_locator(LogLocator(numticks=5))
    # A tick may fall a hair short of its power of ten, and would then read as 1000 of the smaller unit.
    axes.xaxis.set_major_formatter(lambda seconds, _: duration_of(seconds * 1.001))
    axes.minorticks_off()
    if by == "wins":
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid()
    return figure


def _spread(frame: pd.DataFrame, colours: Colours, what: str) -> Figure:
    key = "Points. Box: the middle half, with the median.\nLine: 5th to 95th percentile. Dot: 99th. Cross: worst seen."
    title = "The spread of each bot's " + ("round scores" if what == "round" else "game totals")
    figure, axes = _by_bot(frame, title, key)
    rows, own = np.arange(len(frame)), [colours[bot] for bot in frame.index]
    axes.hlines(rows, frame["p5"], frame["p95"], own, linewidth=1.6)
    axes.barh(rows, frame["p75"] - frame["p25"], 0.6, frame["p25"], color=own)
    axes.scatter(frame["median"], rows, 22, "white", edgecolors=INK, linewidths=0.8, marker="D", zorder=3)
    axes.scatter(frame["p99"], rows, 16, own)
    axes.scatter(frame["worst"], rows, 22, own, marker="x", linewidths=1.2)
    reach = max(frame["worst"].max(), 1)
    axes.set_xlim(-0.03 * reach, 1.04 * reach)
    return figure


def _stack(sources: pd.DataFrame, parts: Mapping[str, str], colours: Colours, title: str) -> Figure:
    columns = 3 if len(parts) <= 2 else 2
    figure, axes = _by_bot(sources, title, "Points a round; lower is better", 0.25 if columns == 3 else 0.45)
    rows, left = np.arange(len(sources)), np.zeros(len(sources))
    reach = max(sources["points"].max(), 0.1)
    for index, (part, label) in enumerate(parts.items()):
        values = sources[part].fillna(0).to_numpy()
        bars = axes.barh(rows, values, 0.76, left, color=_PART_COLOURS[index], label=label)
        texts = [f"{value:.1f}" if value > 0.025 * reach * len(f"{value:.1f} ") else "" for value in values]
        axes.bar_label(bars, texts, label_type="center", fontsize=8.5, color=INK if index else "white")
        left = left + values
    axes.scatter(np.full(len(rows), -0.03 * reach), rows, 42, [colours[bot] for bot in sources.index], marker="s")
    axes.set_xlim(-0.06 * reach, 1.01 * reach)
    _legend(axes, columns)
    return figure


def _legend(axes: Axes, columns: int) -> None:
    axes.legend(
        loc="lower right", bbox_to_anchor=(1, 1), ncols=columns, borderaxespad=0, handlelength=1, columnspacing=1,
        handletextpad=0.4,
    )  # fmt: skip


def _heat_map(lead: pd.DataFrame, clear: pd.DataFrame) -> Figure:
    count = len(lead)
    labels = [_label(name) for name in lead.index]
    numbered, two_lines = count <= _MOST_NUMBERED_CELLS, any("\n" in label for label in labels)
    width = WIDTH if count <= 8 else min(max(1.9 + (0.45 if numbered else 0.24) * count, WIDTH), 30)
    longest = max(len(line) for label in labels for line in label.splitlines())
    is_upright = count * longest <= 32
    height = 1.4 + (0 if is_upright else 0.075 * longest) + min(count * (0.38 if numbered or two_lines else 0.22), 28)
    figure, axes = new_chart("Each row's lead over each column, in points", height, width)
    values = lead.to_numpy(dtype=float)
    reach = max(np.abs(np.nan_to_num(values)).max(), 0.01)
    edges = np.arange(count + 1) - 0.5
    colours = _LEAD_COLOURS.with_extremes(bad="#e9ebe7")
    # One bot far behind would leave a linear scale no colour for the rest.
    scale = FuncNorm((lambda x: np.sign(x) * np.sqrt(np.abs(x)), lambda x: x * np.abs(x)), -reach, reach)
    unclear = ~clear.to_numpy() & ~np.isnan(values)
    # Past a certain size, a picture weighs less than a shape for each cell.
    cells = axes.pcolormesh(edges, edges, np.where(unclear, 0, values), cmap=colours, norm=scale, rasterized=count > 40)
    cells.set(edgecolor="white", linewidth=1 if count <= 40 else 0)
    axes.set_ylim(count - 0.5, -0.5)
    size = 10 if count <= 12 else 9 if count <= 100 else 5
    axes.set_yticks(range(count), labels, fontsize=size)
    axes.set_xticks(range(count), labels, fontsize=size - 1, rotation=0 if is_upright else 90)
    axes.tick_params(labeltop=True, labelbottom=False, labelcolor=INK)
    axes.spines["bottom"].set_visible(False)

    if numbered:
        digits = 10 if count <= 4 else 8.5 if count <= 6 else 7.5
        for row, column in np.argwhere(~np.isnan(values)):
            value = values[row, column]
            text = format(value, "+z.1f" if abs(value) < 9.95 or count < 5 else "+.0f")
            colour = "white" if abs(value) > 0.55 * reach and not unclear[row, column] else INK
            text = f"{text}?" if unclear[row, column] else text
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=digits)
    else:
        rows, columns = np.nonzero(unclear)
        axes.scatter(columns, rows, s=3, color=MUTED, rasterized=count > 40)
    bar = figure.colorbar(cells, location="bottom", aspect=7 * width, pad=0.12 / height, shrink=0.9)
    bar.outline.set_visible(False)
    bar.set_ticks([-reach, -reach / 4, 0, reach / 4, reach])
    bar.ax.xaxis.set_major_formatter("{x:+z.1f}" if reach >= 1 else "{x:+z.2f}")
    key = "Points a round. Plus: the row's bot did better.\n"
    key += f"{'A ?' if numbered else 'A dot'} on white marks a lead that is not yet clear."
    never_met = np.isnan(values).sum() > count
    figure.supxlabel(key + ("\nGrey: the two never met." if never_met else ""), fontsize=9, color=MUTED)
    return figure


def _columns(title: str, frame: pd.DataFrame, name: str, labels: Sequence[str], unit: str) -> tuple[Figure, Axes]:
    figure, axes = new_chart(title, 2.5)
    places = range(len(frame))
    axes.bar(places, frame[name], 0.66, color=_PART_COLOURS[1])
    axes.errorbar(places, frame[name], _intervals(frame, name), fmt="none", color=INK, linewidth=1.1)
    axes.set_xticks(places, labels, fontsize=9)
    axes.set_ylabel(unit)
    axes.grid(axis="y")
    return figure, axes


def _turn_order(frame: pd.DataFrame) -> Figure:
    labels = [ordinal(place) for place in frame.index]
    figure, axes = _columns(
        "What playing first, second and so on costs", frame, "effect", labels, "Points above the mean"
    )
    axes.axhline(0, color=MUTED, linewidth=0.8)
    axes.set_xlabel("Order of play; lower is better")
    return figure


def _openings(frame: pd.DataFrame) -> Figure:
    labels = [f"{double}-{double}" if len(frame) <= 10 else str(double) for double in frame.index]
    figure, axes = _columns("Points a seat, by the round's opening double", frame, "points", labels, "Points a round")
    axes.set_xlabel("Opening double")
    return figure


def _lengths(lengths: pd.DataFrame) -> Figure:
    figure, axes = new_chart("How long rounds last, and how they end", 2.5)
    shares = lengths / lengths.to_numpy().sum()
    edges = np.append(lengths.index, lengths.index[-1] + 1) - 0.5
    axes.stairs(shares.sum(axis=1), edges, fill=True, color=_PART_COLOURS[1], label="Someone went out")
    axes.stairs(shares["blocked"], edges, fill=True, color=_PART_COLOURS[0], label="Blocked")
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Turns, passes included", ylabel="Share of rounds")
    axes.grid(axis="y")
    _legend(axes, 2)
    return figure
