"""What `chickensim bots` prints."""

from typing import Any

from chickensim.roster.loader import load
from chickensim.roster.parameters import defaults_of, spell
from chickensim.roster.shipped import shipped_bots, shipped_folder
from chickensim.roster.spec import parse_bot
from chickensim.text.wording import columns_text


def describe_shipped_bots() -> list[dict[str, Any]]:
    bots = []
    for name, path in shipped_bots().items():
        loaded = load(parse_bot(name, "bots").source)
        parameters = defaults_of(loaded.strategy, name)
        bots.append({"name": name, "description": loaded.description, "parameters": parameters, "file": str(path)})
    return bots


def listing_text(bots: list[dict[str, Any]]) -> str:
    rows = [["bot", "what it does"]]
    for bot in bots:
        rows.append([bot["name"], bot["description"]])
        if bot["parameters"]:
            rows.append(["", "  " + ",".join(f"{name}={spell(value)}" for name, value in bot["parameters"].items())])
    hint = f"Set parameters after a colon: long_suit:loyalty=2\nThe files are in {shipped_folder()}"
    return f"{columns_text(rows, left=(0, 1))}\n\n{hint}"
