"""Brings the checkpoint of a training of 0.1.0 up to date."""

from collections.abc import Collection
from typing import Any

from chickensim.rules import load_rules, parse_settings
from chickensim.rules.spelling import spelled_out


def upgrade_checkpoint(about: dict[str, Any], arrays: Collection[str]) -> dict[str, Any]:
    """What a checkpoint says about itself, given the names of its arrays. Raises ValueError if it is damaged."""
    settings = dict(about["settings"])
    if "rules" in settings:
        settings["rules"] = _respelled(settings["rules"])
    # 0.1.0 gave the bot the latest weights without trying them in play, and kept no best ones.
    return {**about, "settings": settings, "awaits_trial": "best/step" not in arrays}


def _respelled(rules: str) -> str:
    """Rules such as `texas with arms=4, 3 players`, which 0.1.0 may have spelled from another preset than today's."""
    name, _, table = rules.rpartition(", ")
    preset, _, settings = name.partition(" with ")
    changes = parse_settings(settings.split(", ") if settings else [])
    return spelled_out(load_rules({"base": preset}, int(table.removesuffix(" players")), changes))
