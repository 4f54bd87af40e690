"""A colour for each bot."""

import itertools
from collections.abc import Iterable

INK, MUTED, RULE = "#20262b", "#5b646b", "#dfe1db"
NEUTRAL = "#7c8791"  # for what belongs to no bot

# Okabe and Ito's colours for colour-blind readers, with their yellow darkened to show on white, and then a darker and
# a lighter shade of each. No larger set stays distinct, so a chart must name its bots as well.
_BASE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d9cb2b", "#333333")
_SHADES = ((0, 0.0), (0, 0.4), (255, 0.45), (0, 0.2))  # what is mixed in, and how much


def bot_colours(names: Iterable[str]) -> dict[str, str]:
    """The first eight names get the colours that are easiest to tell apart. They repeat after 32."""
    colours = [_mixed(colour, *shade) for shade in _SHADES for colour in _BASE]
    return dict(zip(names, itertools.cycle(colours)))


def _mixed(colour: str, level: int, amount: float) -> str:
    return "#" + bytes(round(channel + (level - channel) * amount) for channel in bytes.fromhex(colour[1:])).hex()
