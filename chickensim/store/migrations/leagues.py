"""Brings a league of 0.1.0 up to date."""

from typing import Any

# 0.1.0 left each of these out of an entry while it had this value, or did not have it at all.
_ENTRY_DEFAULTS: dict[str, object] = {
    **dict.fromkeys(("reason", "shown", "shipped", "description", "why_plain"), ""),
    **{key: {} for key in ("files", "settings", "defaults", "parameters")},
    **dict.fromkeys(("is_program", "compiled", "was_trusted"), False),
    "coached": None,
    "rounds_to_fault": 0,
}


def upgrade_league(league: dict[str, Any]) -> dict[str, Any]:
    """The content of `league.json`, with the keys that 0.1.0 lacked or left out at their defaults."""
    return {"rules_name": "", **league, "entries": [_upgraded(entry) for entry in league.get("entries", ())]}


def _upgraded(entry: dict[str, Any]) -> dict[str, Any]:
    """0.1.0 ended each tip with a way to count it, which was not what it had measured."""
    for tip in (entry.get("coached") or {}).get("tips", ()):
        if "today" not in tip:
            tip.update(text=tip["text"].split(": ")[0].removesuffix(".") + ".", today="")
    return _ENTRY_DEFAULTS | entry
