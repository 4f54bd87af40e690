"""A run's manifest.json, and the copies of the bots' files that it names."""

import dataclasses
import hashlib
import importlib.metadata
import json
import platform
import re
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

import msgspec

from chickensim import __version__
from chickensim.analysis.tally import Tally
from chickensim.engine import ENGINE_VERSION
from chickensim.errors import InputError
from chickensim.faults.fault import Fault
from chickensim.limits import MAX_ROUNDS, MAX_SEED
from chickensim.roster.parameters import ParameterValue
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.shipped import SHIPPED_PACKAGE
from chickensim.roster.source import BotSource, sources_of
from chickensim.roster.spec import BotSpec
from chickensim.rules import load_rules
from chickensim.rules.resolved import given_name, named
from chickensim.store.migrations.runs import upgrade_manifest, with_released_files
from chickensim.store.run import Options, Plan, Run

FORMAT = 1
SOURCES = "bots"
UNLOADED = ".unloaded"

_LIBRARIES = ("numpy", "numba", "llvmlite", "pyarrow", "cloudpickle")

# Copies are written under these names, so none may lead out of its folder.
_ShippedName = Annotated[str, msgspec.Meta(pattern=r"^(\w+/)*\w+\.\w+$")]


class _Copy(msgspec.Struct):
    copy: str  # its path within the run's folder
    sha256: str


class _Bot(msgspec.Struct):
    name: str
    source: str
    path: str
    shown: str
    working_folder: str
    shipped_folder: str
    reads_while_playing: bool
    files: dict[str, _Copy]
    function: _Copy | None
    is_program: bool
    isolated: bool
    shipped: dict[_ShippedName, _Copy] | None  # by their paths within `bots/`; None is for a migration to fill in


class _UnloadedBot(_Bot):
    settings: dict[str, str]


class _LoadedBot(_Bot):
    description: str
    defaults: dict[str, ParameterValue]
    parameters: dict[str, ParameterValue]
    compiled: bool
    why_plain: str


class _Dropped(msgspec.Struct):
    bot: str
    what: str
    place: str
    deal: int | None
    round: int | None
    seat: int | None
    position: str
    command: str


B = TypeVar("B", bound=_Bot)


class _Format(msgspec.Struct):
    format: Any
    loaded: Any = True


class _Manifest(msgspec.Struct, Generic[B]):
    format: int
    rules: dict[str, int | str]
    players: int
    seed: Annotated[int, msgspec.Meta(ge=0, le=MAX_SEED)]
    rounds: Annotated[int, msgspec.Meta(ge=1, le=MAX_ROUNDS)]
    options: Options
    engine_version: int
    versions: dict[str, str]
    loaded: bool
    bots: Annotated[list[B], msgspec.Meta(min_length=1)]
    against: B | None
    dropped: list[_Dropped]
    rules_name: str


def encode(run: Run | Plan) -> tuple[bytes, dict[str, bytes]]:
    """The manifest, and the files to be saved beside it, by their paths within the folder."""
    files: dict[str, bytes] = {}
    libraries = {name: importlib.metadata.version(name) for name in _LIBRARIES}
    manifest = _Manifest(
        format=FORMAT,
        rules=run.rules.options(),
        players=run.rules.players,
        seed=run.seed,
        rounds=run.rounds,
        options=run.options,
        engine_version=run.engine_version if isinstance(run, Run) else ENGINE_VERSION,
        versions={"chickensim": __version__, "python": platform.python_version(), **libraries},
        loaded=isinstance(run, Run),
        bots=[_encode_bot(bot, files) for bot in run.bots],
        against=_encode_bot(run.against, files) if run.against else None,
        dropped=msgspec.convert(run.dropped if isinstance(run, Run) else (), list[_Dropped], from_attributes=True),
        rules_name=given_name(run.rules),
    )
    # The standard library's JSON, unlike msgspec's, can hold a file name that is not text.
    return f"{json.dumps(msgspec.to_builtins(manifest), indent=1)}\n".encode(), files


def decode(content: bytes, folder: Path) -> Run | Plan:
    """The run that a manifest describes, with empty tallies. Raises InputError or ValueError."""
    fields = json.loads(content)
    head = msgspec.convert(fields, _Format)
    if head.format != FORMAT:
        raise InputError(
            f"this run has format {head.format!r}, and chickensim {__version__} reads format {FORMAT}. "
            "Upgrade chickensim."
        )
    kind = _Manifest[_LoadedBot] if head.loaded else _Manifest[_UnloadedBot]
    saved: Any = msgspec.convert(upgrade_manifest(fields), kind)
    rules = named(load_rules(saved.rules, saved.players), saved.rules_name)
    bots = tuple(_decode_bot(entry, folder) for entry in saved.bots)
    against = saved.against and _decode_bot(saved.against, folder)
    if not saved.loaded:
        return Plan(rules, saved.seed, saved.rounds, bots, against, saved.options)
    dropped = tuple(Fault(**msgspec.structs.asdict(entry)) for entry in saved.dropped)
    return Run(
        rules, saved.seed, saved.rounds, bots, against, Tally.empty(len(bots)), dropped,
        out=folder, engine_version=saved.engine_version, options=saved.options,
    )  # fmt: skip


def _encode_bot(bot: PreparedBot | BotSpec, files: dict[str, bytes]) -> _Bot:
    source, suffix = bot.source, ""
    if isinstance(bot, BotSpec):
        source, suffix = dataclasses.replace(source, files=source.files or sources_of(source)), UNLOADED
    # Named for the bot's own files alone, so that it stays the same folder when a migration adds shipped ones.
    mark = dataclasses.replace(source, shipped={}).digest[:8]
    folder = f"{SOURCES}/{_file_name(Path(source.shown).stem)}-{mark}{suffix}"

    def keep(name: str, content: bytes) -> _Copy:
        files[f"{folder}/{name}"] = content
        return _Copy(f"{folder}/{name}", hashlib.sha256(content).hexdigest())

    names = _copy_names(source)
    copies = {path: keep(names[path], content) for path, content in source.files.items()}
    function = keep("function.pickle", source.pickled) if source.pickled else None
    places = (source.path, source.shown, source.working_folder, source.shipped_folder)
    shipped = {name: keep(f"{SHIPPED_PACKAGE}/{name}", content) for name, content in source.shipped.items()}
    kind = (source.is_program, source.isolated)
    common = (bot.name, bot.argument, *places, source.reads_while_playing, copies, function, *kind, shipped)
    if isinstance(bot, BotSpec):
        return _UnloadedBot(*common, dict(bot.settings))
    found = (bot.description, dict(bot.defaults), dict(bot.parameters), bot.compiled, bot.why_plain)
    return _LoadedBot(*common, *found)


def _copy_names(source: BotSource) -> dict[str, str]:
    """The name of each file's copy. Files beside the bot keep their places, and the rest are numbered."""
    home, names = Path(source.path).parent, {}
    for number, path in enumerate(sorted(source.files), 1):
        is_near = source.path and Path(path).is_relative_to(home) and ".." not in Path(path).parts
        names[path] = (
            Path(path).relative_to(home).as_posix() if is_near else f"elsewhere/{number}-{_file_name(Path(path).name)}"
        )
    return names


def _file_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "_", text)[:50]


def _decode_bot(bot: _UnloadedBot | _LoadedBot, folder: Path) -> Any:
    files = {path: _read_copy(copy, folder) for path, copy in bot.files.items()}
    pickled = _read_copy(bot.function, folder) if bot.function else b""
    shipped = {name: _read_copy(copy, folder) for name, copy in (bot.shipped or {}).items()}
    source = BotSource(
        bot.path, bot.shown, bot.working_folder, bot.shipped_folder, files, bot.reads_while_playing, pickled,
        bot.is_program, bot.isolated, shipped,
    )  # fmt: skip
    if bot.shipped is None:
        source = with_released_files(source)
    if isinstance(bot, _UnloadedBot):
        return BotSpec(bot.name, bot.source, source, bot.settings)
    return PreparedBot(
        bot.name, bot.source, source, bot.description, bot.defaults, bot.parameters, bot.compiled, bot.why_plain
    )


def _read_copy(saved: _Copy, folder: Path) -> bytes:
    path = folder / saved.copy
    if not path.resolve().is_relative_to(folder.resolve()) or not path.is_file():
        raise InputError(f"the saved file {saved.copy} is missing.")
    content = path.read_bytes()
    # git may have changed the line ends on the way to another system.
    for candidate in (content, content.replace(b"\r\n", b"\n"), re.sub(rb"\r?\n", b"\r\n", content)):
        if hashlib.sha256(candidate).hexdigest() == saved.sha256:
            return candidate
    raise InputError(f"the saved file {saved.copy} has been changed. Undo that: a run's own copies are its record.")
