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
    return {"rules_name": "", **league, "entries": [_ENTRY_DEFAULTS | entry for entry in league.get("entries", ())]}
