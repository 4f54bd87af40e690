"""A run's manifest.json, and the copies of the bots' files that it names."""

import dataclasses
import hashlib
import os
import platform
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from chickensim import __version__
from chickensim.analysis.tally import Tally
from chickensim.errors import InputError
from chickensim.faults.fault import Fault
from chickensim.limits import MAX_SEED
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.source import BotSource, sources_of
from chickensim.roster.spec import BotSpec
from chickensim.rules import load_rules
from chickensim.store.run import ENGINE_VERSION, Options, Plan, Run
from chickensim.text.numbers import parse_count, parse_whole

FORMAT = 1

SOURCES = "bots"
UNLOADED = ".unloaded"

_LIBRARIES = ("numpy", "numba", "llvmlite", "pyarrow", "cloudpickle")
_PLACES = ("path", "shown", "working_folder", "shipped_folder", "reads_while_playing")
_ENTRANT = ("description", "defaults", "parameters", "compiled", "why_plain")
_FAULT = ("bot", "what", "place", "deal", "round", "seat", "position", "command")

Json = dict[str, Any]


def encode(run: Run | Plan) -> tuple[Json, dict[str, bytes]]:
    """The manifest, and the files to be saved beside it, by their paths within the folder."""
    files: dict[str, bytes] = {}
    manifest = {
        "format": FORMAT,
        "engine_version": run.engine_version if isinstance(run, Run) else ENGINE_VERSION,
        "versions": _versions(),
        "rules": run.rules.options(),
        "players": run.rules.players,
        "seed": run.seed,
        "rounds": run.rounds,
        "options": dataclasses.asdict(run.options),
        "loaded": isinstance(run, Run),
        "bots": [_encode_bot(bot, files) for bot in run.bots],
        "against": run.against and _encode_bot(run.against, files),
        "dropped": [{key: getattr(fault, key) for key in _FAULT} for fault in getattr(run, "dropped", ())],
    }
    return manifest, files


def decode(manifest: Json, folder: Path) -> Run | Plan:
    """A Run comes with empty tallies."""
    if manifest["format"] != FORMAT:
        raise InputError(
            f"this run has format {manifest['format']!r}, and chickensim {__version__} reads format {FORMAT}. "
            "Upgrade chickensim."
        )
    rules = load_rules(manifest["rules"], manifest["players"])
    seed, rounds = parse_whole(manifest["seed"], "seed", 0, MAX_SEED), parse_count(manifest["rounds"], "rounds")
    options = Options(**{field.name: manifest["options"][field.name] for field in dataclasses.fields(Options)})
    decode_bot: Any = _decode_entrant if manifest["loaded"] else _decode_nominee
    bots = tuple(decode_bot(entry, folder) for entry in manifest["bots"])
    against = manifest["against"] and decode_bot(manifest["against"], folder)
    if not bots:
        raise ValueError("it names no bot")
    if not manifest["loaded"]:
        return Plan(rules, seed, rounds, bots, against, options)
    dropped = tuple(Fault(**{key: entry[key] for key in _FAULT}) for entry in manifest["dropped"])
    return Run(
        rules, seed, rounds, bots, against, Tally.empty(len(bots)), dropped,
        out=folder, engine_version=manifest["engine_version"], options=options,
    )  # fmt: skip


def _versions() -> dict[str, str]:
    """From the names of the installed folders: importlib.metadata would delay the first round."""
    found: dict[str, str] = {}
    for folder in filter(os.path.isdir, sys.path):
        for path in Path(folder).glob("*.dist-info"):
            name, _, version = path.stem.partition("-")
            found.setdefault(name.lower(), version)
    libraries = {name: found[name] for name in _LIBRARIES if name in found}
    return {"chickensim": __version__, "python": platform.python_version(), **libraries}


def _encode_bot(bot: PreparedBot | BotSpec, files: dict[str, bytes]) -> Json:
    bundle = bot.source
    if isinstance(bot, PreparedBot):
        own, suffix = {key: getattr(bot, key) for key in _ENTRANT}, ""
    else:
        own, suffix = {"settings": bot.settings}, UNLOADED
        bundle = dataclasses.replace(bundle, files=bundle.files or sources_of(bundle))
    folder = f"{SOURCES}/{_file_name(Path(bundle.shown).stem)}-{bundle.digest[:8]}{suffix}"

    def keep(name: str, content: bytes) -> Json:
        files[f"{folder}/{name}"] = content
        return {"copy": f"{folder}/{name}", "sha256": hashlib.sha256(content).hexdigest()}

    names = _copy_names(bundle)
    return {
        "name": bot.name,
        "source": bot.argument,
        **own,
        **{key: getattr(bundle, key) for key in _PLACES},
        "files": {path: keep(names[path], content) for path, content in bundle.files.items()},
        "function": keep("function.pickle", bundle.pickled) if bundle.pickled else None,
    }


def _copy_names(bundle: BotSource) -> dict[str, str]:
    """Files beside the bot keep their places. The rest are numbered."""
    home, names = Path(bundle.path).parent, {}
    for number, path in enumerate(sorted(bundle.files), 1):
        is_near = bundle.path and Path(path).is_relative_to(home) and ".." not in Path(path).parts
        names[path] = (
            Path(path).relative_to(home).as_posix() if is_near else f"elsewhere/{number}-{_file_name(Path(path).name)}"
        )
    return names


def _file_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "_", text)[:50]


def _decode_nominee(entry: Json, folder: Path) -> BotSpec:
    return BotSpec(entry["name"], entry["source"], _decode_bundle(entry, folder), entry["settings"])


def _decode_entrant(entry: Json, folder: Path) -> PreparedBot:
    return PreparedBot(entry["name"], entry["source"], _decode_bundle(entry, folder), *(entry[key] for key in _ENTRANT))


def _decode_bundle(entry: Json, folder: Path) -> BotSource:
    files = {path: _read_copy(saved, folder) for path, saved in entry["files"].items()}
    pickled = _read_copy(entry["function"], folder) if entry["function"] else b""
    return BotSource(**{key: entry[key] for key in _PLACES}, files=files, pickled=pickled)


def _read_copy(saved: Mapping[str, str], folder: Path) -> bytes:
    path = folder / saved["copy"]
    if not path.resolve().is_relative_to(folder.resolve()) or not path.is_file():
        raise InputError(f"the saved file {saved['copy']} is missing.")
    content = path.read_bytes()
    # git may have changed the line ends on the way to another system.
    for candidate in (content, content.replace(b"\r\n", b"\n"), re.sub(rb"\r?\n", b"\r\n", content)):
        if hashlib.sha256(candidate).hexdigest() == saved["sha256"]:
            return candidate
    raise InputError(f"the saved file {saved['copy']} has been changed. Undo that: a run's own copies are its record.")
