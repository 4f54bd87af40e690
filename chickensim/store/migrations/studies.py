"""Brings a study of 0.1.0 up to date."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from chickensim.store.fingerprints import CellIdentity, defining_options

_ENGINE_VERSION = 1  # of both releases


def upgrade_manifest(manifest: dict[str, Any], has_progress: bool) -> dict[str, Any]:
    """The content of `study.json`, with the keys that 0.1.0 lacked."""
    return {"isolated": False, "secret_seed": None, "has_released_bots": has_progress, **manifest}


def upgrade_progress(totals: Mapping[str, Any], cells: Iterable[CellIdentity]) -> dict[str, Any]:
    """The saved totals, with those that 0.1.0 played for any of these cells filed under today's fingerprints."""
    upgraded = dict(totals)
    for cell in cells:
        is_missing = totals and cell.fingerprint not in totals
        if is_missing and _could_be_played_then(cell) and (former := _former_fingerprint(cell)) in totals:
            upgraded[cell.fingerprint] = totals[former]
    return upgraded


def _could_be_played_then(cell: CellIdentity) -> bool:
    """A study of 0.1.0 could not isolate its bots."""
    return cell.engine_version == _ENGINE_VERSION and not any(bot.source.isolated for bot in cell.bots)


def _former_fingerprint(cell: CellIdentity) -> str:
    """0.1.0 hashed its own version number, and the rules as it printed them."""
    options = {"players": cell.rules.players, **defining_options(cell.rules)}
    rules = ", ".join(f"{name}={value!r}" for name, value in options.items())
    bots = [(bot.source.digest, dict(bot.parameters)) for bot in cell.bots]
    facts = f"('0.1.0', Rules({rules}), {cell.seed}, {cell.schedule}, {bots!r}, {sorted(cell.measures)!r})"
    audited = "plain" * any(bot.differs for bot in cell.bots)
    return hashlib.sha256((facts + audited).encode()).hexdigest()
