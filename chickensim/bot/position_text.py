"""A position in words, and a command's options as a shell takes them."""

from chickensim.bot.view import View
from chickensim.text.wording import tiles_text


def open_ends(view: View) -> list[int]:
    """Each open end's number, rising."""
    return [number for number in range(view.rules.highest + 1) for _ in range(view.ends(number))]


def ends_text(view: View) -> str:
    return tiles_text(open_ends(view))


def foot_text(view: View) -> str:
    """Empty in open play."""
    if not view.toes_left:
        return ""
    return f"{view.foot}-{view.foot} needs {view.toes_left} more tile{'s' if view.toes_left > 1 else ''}"


def position_text(view: View) -> str:
    lines = {
        "hand": tiles_text(view.hand),
        "ends": ends_text(view),
        "foot": foot_text(view),
        "moves": tiles_text(view.moves),
    }
    return "\n".join(f"  {label:<6}{text}" for label, text in lines.items() if text)
