"""Names in other scripts, in tables, commands and charts."""

import io
import shlex

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.image import imread

from chickensim.report import fonts, plotting
from chickensim.text.escaping import chart_text, printable
from chickensim.text.wording import columns_text, command_text

HEBREW = "\u05e9\u05dc\u05d5\u05dd"


def ink_of(label):
    """Which pixels a chart that shows only this label darkens."""
    with plotting.chart_style():
        figure = plotting.Chart(figsize=(3, 0.6))
        figure.text(0.1, 0.3, label, fontsize=20)
    return imread(io.BytesIO(plotting.image_bytes(figure, "png", 72)))[..., 0] < 0.5


@pytest.fixture
def install_fonts(monkeypatch):
    def forget():
        for cached in (fonts._installed_fonts, fonts._family_with, plotting._tell_of_boxes):
            cached.cache_clear()

    paths = []
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: paths)
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])
    forget()
    yield paths.append
    forget()


def font_of_solid_squares(path, letter):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in ((0, 1000), (1000, 1000), (1000, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "square"])
    builder.setupCharacterMap({ord(letter): "square"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "square": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (1000, 0), "square": (1000, 0)})
    builder.setupHorizontalHeader(ascent=1000, descent=0)
    builder.setupNameTable({"familyName": "Squares", "styleName": "Regular", "psName": "Squares"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)
    return str(path)


def test_a_chart_borrows_a_font_that_has_the_letters(install_fonts, tmp_path, capsys):
    install_fonts(font_of_solid_squares(tmp_path / "squares.ttf", "鶏"))
    assert ink_of("鶏").sum() == pytest.approx(20 * 20, abs=41)
    assert "No font" not in capsys.readouterr().err


def test_letters_that_no_font_has_are_named_once(install_fonts, capsys):
    ink_of("鶏"), ink_of("鶏 1")
    assert capsys.readouterr().err.count("No font here has 鶏, so PNG charts show boxes.") == 1


def test_a_rows_number_stays_to_the_right_of_a_hebrew_name():
    name, numbered = ink_of(chart_text(HEBREW)), ink_of(f"{chart_text(HEBREW)} · 12")
    width = np.flatnonzero(name.any(axis=0))[-1] + 1
    assert (numbered[:, :width] == name[:, :width]).all() and numbered[:, width:].any()
    assert columns_text([[HEBREW, "12"], ["other", "3"]], [0]) == f"\u200e{HEBREW}\u200e   12\nother   3"


@pytest.mark.parametrize("name", ["\u0645\u06cc\u200c\u0631", "\U0001f469\u200d\U0001f33e", "鶏\u3000足", "a\xa0b"])
def test_a_command_names_its_bots_as_they_are_spelled(name):
    assert shlex.split(printable(command_text("tourney", [f"{name}.py"])))[-1] == f"{name}.py"


def test_what_could_hide_or_reorder_text_is_escaped():
    assert printable("a\x1b[2J\u202e\u2067\u2028\udc80") == r"a\x1b[2J\u202e\u2067\u2028\udc80"
