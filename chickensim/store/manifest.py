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
from chickensim.roster.source import BotSource, sources_of
from chickensim.roster.spec import BotSpec
from chickensim.rules import load_rules
from chickensim.rules.resolved import given_name, named
from chickensim.store.run import Options, Plan, Run

FORMAT = 1
SOURCES = "bots"
UNLOADED = ".unloaded"

_LIBRARIES = ("numpy", "numba", "llvmlite", "pyarrow", "cloudpickle")


class _Copy(msgspec.Struct):
    copy: str  # its path within the run's folder
    sha256: str


class _Bot(msgspec.Struct, omit_defaults=True):
    name: str
    source: str
    path: str
    shown: str
    working_folder: str
    shipped_folder: str
    reads_while_playing: bool
    files: dict[str, _Copy]
    function: _Copy | None


class _UnloadedBot(_Bot):
    settings: dict[str, str]
    is_program: bool = False
    isolated: bool = False


class _LoadedBot(_Bot):
    description: str
    defaults: dict[str, ParameterValue]
    parameters: dict[str, ParameterValue]
    compiled: bool
    why_plain: str
    is_program: bool = False
    isolated: bool = False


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
    rules_name: str = ""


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
    saved: Any = msgspec.convert(fields, _Manifest[_LoadedBot] if head.loaded else _Manifest[_UnloadedBot])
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
    folder = f"{SOURCES}/{_file_name(Path(source.shown).stem)}-{source.digest[:8]}{suffix}"

    def keep(name: str, content: bytes) -> _Copy:
        files[f"{folder}/{name}"] = content
        return _Copy(f"{folder}/{name}", hashlib.sha256(content).hexdigest())

    names = _copy_names(source)
    copies = {path: keep(names[path], content) for path, content in source.files.items()}
    function = keep("function.pickle", source.pickled) if source.pickled else None
    places = (source.path, source.shown, source.working_folder, source.shipped_folder)
    common = (bot.name, bot.argument, *places, source.reads_while_playing, copies, function)
    if isinstance(bot, BotSpec):
        return _UnloadedBot(*common, dict(bot.settings), source.is_program, source.isolated)
    found = (bot.description, dict(bot.defaults), dict(bot.parameters), bot.compiled, bot.why_plain)
    return _LoadedBot(*common, *found, source.is_program, source.isolated)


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
    source = BotSource(
        bot.path, bot.shown, bot.working_folder, bot.shipped_folder, files, bot.reads_while_playing, pickled,
        bot.is_program, bot.isolated,
    )  # fmt: skip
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
