"""A chart of a part's first measure: lines where a number is varied, and otherwise a dot and interval for each row."""

import math
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from chickensim.report.palette import MUTED, bot_colours
from chickensim.report.plotting import chart_style, new_chart
from chickensim.study.findings import PARAMETER_PREFIX
from chickensim.study.plan import Part
from chickensim.study.tables import Row, bot_label, interval_of, parameters_of
from chickensim.text.escaping import chart_text, left_to_right

_WIDTH = 7.0
_MOST_LINES = 8
_FEWEST_STOPS, _MOST_TICKS = 3, 12
_ROW_INCHES, _MOST_INCHES = 0.21, 150


@chart_style()
def chart_of(part: Part, rows: list[Row]) -> Figure:
    measure = part.measures[0]
    rows = [row for row in rows if row["measure"] == measure.name]
    along = _numeric_column(part, rows)
    figure, value_axis = _lines(part, rows, along) if along else _dots(part, rows)
    value_axis.set_label_text(measure.name)
    value_axis.grid(True)
    if measure.is_share:
        value_axis.set_major_formatter(PercentFormatter(1.0))
    if measure.is_signed:
        (figure.axes[0].axhline if along else figure.axes[0].axvline)(0, color=MUTED, linewidth=0.8)
    return figure


def _numeric_column(part: Part, rows: list[Row]) -> str:
    """A varied number that every row has, and that leaves few enough lines to tell apart."""
    parameters = [PARAMETER_PREFIX + name for name in parameters_of(rows[0])] if rows else []
    for column in [*parameters, *reversed(part.varied)]:
        values = {row[column] for row in rows}
        is_numeric = len(values) >= _FEWEST_STOPS and all(type(value) in (int, float) for value in values)
        if is_numeric and len({_series_label(part, row, column) for row in rows}) <= _MOST_LINES:
            return column
    return ""


def _cell_label(part: Part, row: Row, without: str = "") -> str:
    forms = {"rules": "{value}", "players": "{value} players"}
    names = (name for name in part.varied if name != without)
    return ", ".join(
        forms.get(name, "{name}={value}").format(name=name, value=left_to_right(str(row[name]))) for name in names
    )


def _series_label(part: Part, row: Row, along: str) -> str:
    bot = left_to_right(bot_label(row, without=along.removeprefix(PARAMETER_PREFIX)))
    return ", ".join(filter(None, [bot, _cell_label(part, row, without=along)]))


def _reaches(rows: list[Row]) -> list[list[float]]:
    reaches = [[abs(interval_of(row)[side] - row["mean"]) for row in rows] for side in (0, 1)]
    return [[reach if math.isfinite(reach) else math.nan for reach in side] for side in reaches]


def _title(part: Part) -> str:
    return f"{part.title}: {part.measures[0].meaning}"


def _lines(part: Part, rows: list[Row], along: str) -> tuple[Figure, Any]:
    series: dict[str, list[Row]] = {}
    for row in sorted(rows, key=lambda row: row[along]):
        series.setdefault(_series_label(part, row, along), []).append(row)
    figure, axes = new_chart(_title(part), 3.0 + 0.1 * len(series), _WIDTH)
    handles: list[Any] = []
    for colour, line in zip(bot_colours(series).values(), series.values(), strict=True):
        stops, means = [row[along] for row in line], [row["mean"] for row in line]
        handles.append(axes.errorbar(stops, means, yerr=_reaches(line), color=colour, marker="o", markersize=4))
    axes.set_xlabel(chart_text(along.removeprefix(PARAMETER_PREFIX)))
    if len(ticks := sorted({row[along] for row in rows})) <= _MOST_TICKS:
        axes.set_xticks(ticks)
    figure.legend(handles, [chart_text(label) for label in series], loc="outside lower center", ncols=2)
    return figure, axes.yaxis


def _dots(part: Part, rows: list[Row]) -> tuple[Figure, Any]:
    labels: list[str] = []
    places, headings = [], {}
    for row in rows:
        if (cell := _cell_label(part, row)) and cell not in headings:
            headings[cell] = len(labels)
            labels.append(cell)
        places.append(len(labels))
        labels.append(bot_label(row))
    figure, axes = new_chart(_title(part), min(0.8 + _ROW_INCHES * len(labels), _MOST_INCHES), _WIDTH)
    for bot, colour in bot_colours(dict.fromkeys(row["bot"] for row in rows)).items():
        own = [row for row in rows if row["bot"] == bot]
        at = [place for place, row in zip(places, rows, strict=True) if row["bot"] == bot]
        axes.errorbar([row["mean"] for row in own], at, xerr=_reaches(own), color=colour, fmt="o", markersize=4)
    axes.set_yticks(range(len(labels)), [chart_text(label) for label in labels], fontsize=9)
    ticks = axes.get_yticklabels()
    for place in headings.values():
        ticks[place].set_fontweight("bold")
    axes.set_ylim(len(labels), -1)
    return figure, axes.xaxis
