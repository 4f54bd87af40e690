"""Brings the checkpoint of a training of 0.1.0 up to date."""

from typing import Any

import numpy as np

from chickensim.bots._features import TABLE_FEATURES
from chickensim.bots._network import FORMAT_1_RATINGS_A_UNIT, Weights, weights_under
from chickensim.rules import load_rules, parse_settings
from chickensim.rules.spelling import spelled_out

# A setting of such a training. Its opponents and its curve go on with the shipped bots of that release.
BEGUN_BY_0_1_0 = "begun_by_0.1.0"


def upgrade_checkpoint(about: dict[str, Any], arrays: Weights) -> tuple[dict[str, Any], Weights]:
    """What a checkpoint of format 1 says about itself, and its policy. Raises an error if it is damaged.

    Its critic and its optimiser served another way of learning, so they are left behind.
    """
    settings = {**about["settings"], "rules": _respelled(about["settings"]["rules"]), BEGUN_BY_0_1_0: True}
    policy = weights_under(arrays, "policy/average")
    policy["table"], policy["move"] = np.split(policy.pop("wide"), [TABLE_FEATURES])
    policy["rating"] = policy["rating"] / FORMAT_1_RATINGS_A_UNIT
    return {**about, "settings": settings}, {f"policy/weights/{name}": array for name, array in policy.items()}


def _respelled(rules: str) -> str:
    """Rules such as `texas with arms=4, 3 players`, which 0.1.0 may have spelled from another preset than today's."""
    name, _, table = rules.rpartition(", ")
    preset, _, settings = name.partition(" with ")
    changes = parse_settings(settings.split(", ") if settings else [])
    return spelled_out(load_rules({"base": preset}, int(table.removesuffix(" players")), changes))
