"""Brings a league of format 1 up to date."""

from pathlib import PurePath
from typing import Any


def upgrade_league(league: dict[str, Any]) -> dict[str, Any]:
    """The content of `league.json`. It had one entry for each name, and knew a pair by its names."""
    entries = [_upgraded(entry, number) for number, entry in enumerate(league.get("entries", ()), 1)]
    numbers = {entry["name"]: entry["number"] for entry in entries}
    pairs = [pair | {"numbers": [numbers[name] for name in pair["names"]]} for pair in league.get("pairs", ())]
    return {"rules_name": "", **league, "format": 2, "entries": entries, "pairs": pairs}


def _upgraded(entry: dict[str, Any], number: int) -> dict[str, Any]:
    # 0.1.0 ended each tip with a way to count it, which was not what it had measured.
    for tip in (entry.get("coached") or {}).get("tips", ()):
        if "today" not in tip:
            tip.update(text=tip["text"].split(": ")[0].removesuffix(".") + ".", today="")
    name, copy = entry["name"], f"{entry['stem']}-{entry['fingerprint'][:8]}"
    handed_in = [name, PurePath(entry["path"]).parent.name] if name == "bot" else [name]
    return entry | {"number": number, "copy": copy, "entered_as": name, "handed_in": handed_in}
