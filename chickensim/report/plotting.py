"""One look for every chart. No pyplot, so no window opens and a user's own settings stay as they are."""

import contextlib
import functools
import io
import textwrap
import warnings
from collections.abc import Iterator

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure

from chickensim.report.fonts import OWN_FONT, lend_fonts
from chickensim.report.palette import INK, MUTED, RULE
from chickensim.text.escaping import chart_text
from chickensim.text.progress import note

WIDTH = 5.0  # inches: readable on a phone, and two abreast on a desktop

_TITLE_CHARACTERS_PER_INCH = 9.6
_STYLE = {
    "font.size": 10,
    # An SVG names these in turn. None is wider than the first, by which the chart was laid out.
    "font.sans-serif": [OWN_FONT, "Helvetica", "Arial"],
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.labelsize": 9.5,
    "axes.edgecolor": RULE,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "grid.color": "#eceee9",
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": INK,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "chickensim",
}


class Chart(Figure):
    """A Figure that shows itself in a notebook."""

    def draw(self, renderer: RendererBase) -> None:
        lend_fonts(self)
        super().draw(renderer)

    def _repr_png_(self) -> bytes:
        return image_bytes(self, "png", dpi=110)


@contextlib.contextmanager
def chart_style() -> Iterator[None]:
    """Draw inside this. It works as a decorator too."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # A browser finds such letters in its own fonts.
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        yield


def new_chart(title: str, height: float, width: float = WIDTH) -> tuple[Figure, Axes]:
    """An empty chart with its title wrapped and escaped. `height` is in inches, without the title."""
    lines = textwrap.wrap(title, int(width * _TITLE_CHARACTERS_PER_INCH))
    figure = Chart(figsize=(width, height + 0.2 * len(lines) + 0.1), layout="constrained")
    figure.set_label(title)
    figure.suptitle(chart_text("\n".join(lines)), x=0.01, ha="left", fontsize=11, fontweight="bold")
    return figure, figure.subplots()


def image_bytes(figure: Figure, format: str, dpi: int = 160) -> bytes:
    """A figure as `png` or `svg`. The same figure gives the same bytes."""
    stream = io.BytesIO()
    with chart_style():
        figure.savefig(stream, format=format, dpi=dpi, metadata={"Date": None} if format == "svg" else None)
        if format == "png" and (lacking := lend_fonts(figure)):
            _tell_of_boxes(lacking)
    return stream.getvalue()


@functools.cache
def _tell_of_boxes(letters: str) -> None:
    """Once, and not for every chart."""
    note(f"No font here has {letters}, so PNG charts show boxes. Install one, such as Noto Sans, or use HTML or SVG.")
