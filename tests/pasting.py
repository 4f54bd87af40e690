"""Does with the coach's code what its pages say, and plays the result."""

from pathlib import Path

import chickensim


def pasted(bot, paste, name="pasted.py"):
    """A copy of the bot's file, with the code at its end."""
    path = Path(bot).with_name(name)
    path.write_bytes(Path(bot).read_bytes() + paste.encode())
    return path


def copied(page):
    """What the page's first copy button puts on the clipboard."""
    page.locator("button.copy").first.click()
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.locator("textarea").press("Control+V")
    return page.input_value("textarea")


def assert_gains(promised, changed, against, rounds="40k", **table):
    """`promised` is an estimate, or the text of one."""
    if isinstance(promised, str):
        mean, reach = map(float, promised.split("±"))
        promised = {"low": mean - reach, "high": mean + reach}
    table = {"seed": 2, "jobs": 1, **table}
    played = chickensim.tourney(changed, against=against, rounds=rounds, **table).standings.iloc[0]
    assert max(played["margin_low"], promised["low"], 0) < min(played["margin_high"], promised["high"])
    return played
