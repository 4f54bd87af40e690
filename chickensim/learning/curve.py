"""A learning curve: the policy's margin in a field of one bot, measured at ever longer intervals, and its chart."""

from collections.abc import Sequence
from typing import Any

from chickensim.text.escaping import chart_text

Point = dict[str, Any]  # `steps`, `rounds` of training, and the `margin`, an estimate


def is_measured(step: int) -> bool:
    """Whether the curve has a point after this step: 0, 8, 12, 16, 24, 32, 48 and so on."""
    return step == 0 or (step >= 8 and step // (step & -step) in (1, 3))


def curve_svg(points: Sequence[Point], title: str, field: str) -> bytes:
    from matplotlib.ticker import EngFormatter

    from chickensim.report.palette import MUTED, bot_colours
    from chickensim.report.plotting import chart_style, image_bytes, new_chart

    rounds, colour = [point["rounds"] for point in points], bot_colours([field])[field]
    mean, low, high = ([point["margin"][key] for point in points] for key in ("mean", "low", "high"))
    with chart_style():
        figure, axes = new_chart(title, 3.0)
        axes.axhline(0, color=MUTED, linewidth=0.8)
        axes.fill_between(rounds, low, high, color=colour, alpha=0.2, linewidth=0)
        axes.plot(rounds, mean, color=colour, marker="o", markersize=3)
        axes.grid(axis="y")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.set_xlabel("rounds of training; the band is a 95% interval")
        axes.set_ylabel(chart_text(f"margin a round against {field}"))
    return image_bytes(figure, "svg")
