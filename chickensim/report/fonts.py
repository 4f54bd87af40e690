"""Finds fonts on this machine for the letters that matplotlib's own font lacks."""

import contextlib
import functools
import unicodedata

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

OWN_FONT = "DejaVu Sans"


def lend_fonts(figure: Figure) -> str:
    """Give each text of a figure the fonts that it needs, and return the letters that no font has."""
    lacking = set()
    for text in figure.findobj(Text):
        families = {letter: _family_with(letter) for letter in text.get_text() if _is_foreign(letter)}
        lacking |= {letter for letter, family in families.items() if not family}
        if any(families.values()):
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *filter(None, families.values())])))
    return "".join(sorted(lacking))


def _is_foreign(letter: str) -> bool:
    if letter.isascii() or unicodedata.category(letter) == "Cf":
        return False
    return not font_manager.get_font(font_manager.findfont(OWN_FONT)).get_char_index(ord(letter))


@functools.cache
def _family_with(letter: str) -> str | None:
    for family, path in _installed_fonts().items():
        if font_manager.get_font(path).get_char_index(ord(letter)):
            # matplotlib's own list of fonts knows nothing of those installed since it was made.
            if not any(known.fname == path for known in font_manager.fontManager.ttflist):
                font_manager.fontManager.addfont(path)
            return family
    return None


@functools.cache
def _installed_fonts() -> dict[str, str]:
    """A file of each family that matplotlib can draw, the sans-serif ones first."""
    families: dict[str, str] = {}
    for path in sorted(font_manager.findSystemFonts()):
        with contextlib.suppress(OSError, RuntimeError):
            font = FT2Font(path)
            # A font of last resort has a box for every letter.
            if font.scalable and "lastresort" not in font.postscript_name.lower():
                families.setdefault(font.family_name, path)
    return dict(sorted(families.items(), key=lambda item: "sans" not in item[0].lower()))
