"""Loads a Python bot into this process, compiles it, and puts it on trial."""

import dataclasses
from pathlib import Path

from chickensim.errors import InputError
from chickensim.faults.fault import Fault, FaultError, advice_on, describe_error, place_of, traceback_of
from chickensim.limits import MAX_BOT_BYTES
from chickensim.players.memory.import_state import ImportState, remark_on
from chickensim.players.player import Player
from chickensim.players.python_player import PythonPlayer
from chickensim.players.trial import MOST_POSITIONS, Parity, check_parity, parity_of
from chickensim.roster.files_read import files_read
from chickensim.roster.parameters import apply_settings, defaults_of
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.source import BotSource, UnfitBot, own_folders, syntax_error
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules
from chickensim.text.progress import note
from chickensim.workers import heartbeat, logs

_SHORT_TRIAL_POSITIONS = 20


def prepare_python_bot(spec: BotSpec, rules: Rules, plain: bool, trial: bool) -> tuple[PreparedBot, Player | None]:
    """The bot, and its player if that is as good as a newly loaded one. Raises InputError or FaultError."""
    state = _load(spec.name, spec.source, 0)
    loaded = state.loaded
    source = dataclasses.replace(spec.source, files={**spec.source.files} or loaded.files)
    try:
        defaults = defaults_of(loaded.strategy, source.shown)
    except InputError as error:
        raise UnfitBot(str(error)) from None
    parameters = apply_settings(defaults, spec.settings, source.shown)
    bot = PreparedBot(spec.name, spec.argument, source, loaded.description, defaults, parameters, compiled=False)

    player, parity = PythonPlayer(bot, state), Parity(0)
    if not plain:
        _compile(player, rules)
        if player.native and trial:
            # Other values share the machine code, and there may be hundreds of them.
            parity = parity_of(player, rules, MOST_POSITIONS if parameters == defaults else _SHORT_TRIAL_POSITIONS)
        why_plain = player.obstacle or _why_not_to_use(player, parity)
        bot = dataclasses.replace(bot, compiled=not why_plain, why_plain=why_plain)
    runs_as_python = trial and bool(parity.handed_back or not bot.compiled)
    if runs_as_python and not spec.source.files:
        bot, parity = _after_plain_trial(bot, player.seats.state, rules, parity)
    if trial and not spec.source.files:
        _tell_of_module_state(player, parity)
    if sum(map(len, bot.source.files.values())) > MAX_BOT_BYTES:
        raise UnfitBot(f"the files of {bot.name} come to more than {MAX_BOT_BYTES // 2**20} MB, the limit for a bot.")
    # A trial in Python may have found files that it reads, with which it must be loaded.
    is_reusable = not runs_as_python and (bot.compiled or not player.compilation)
    return bot, player if is_reusable else None


def load_player(bot: PreparedBot, rules: Rules, index: int = 0) -> PythonPlayer:
    """A player with a copy of the bot's modules that nobody else has.

    `index` is the bot's place in its roster, by which the supervisor knows whose import hangs.
    """
    player = PythonPlayer(bot, _load(bot.name, bot.source, index))
    if bot.compiled:
        _compile(player, rules, index)
    if not player.native:
        # For a large table this takes a while, which must not count against its first move.
        player.seats.state.take_inventory()
    return player


def _compile(player: PythonPlayer, rules: Rules, index: int = 0) -> None:
    with heartbeat.doing(heartbeat.IMPORTING, index):
        player.find_what_to_compile(rules)
    player.compile(rules, lambda: note(f"Compiling {player.bot.name}..."))


def _why_not_to_use(player: Player, parity: Parity) -> str:
    """Why a bot that has compiled is to play as plain Python all the same, if it is."""
    if parity.difference and player.compilation:
        return f"{player.compilation.place}: {parity.difference}"
    return parity.why_handed_back if parity.handed_back > parity.positions else ""


def _tell_of_module_state(player: Player, parity: Parity) -> None:
    # A change that is rare may not have come up in the trial, although the compiler has seen it.
    remembers = player.compilation and player.compilation.remembers and not player.is_class
    if parity.remark or remembers:
        note(f"{player.bot.name} has a memory in its module. {parity.remark or remark_on('its variables')}")


def _after_plain_trial(
    bot: PreparedBot, state: ImportState, rules: Rules, so_far: Parity
) -> tuple[PreparedBot, Parity]:
    """The bot with any files that it reads as it plays. It is warned of if it does not repeat itself."""
    source = bot.source
    with files_read(own_folders(source)) as paths, logs.logging_for(lambda: bot.name):
        parity = check_parity(PythonPlayer(bot, state), rules, _SHORT_TRIAL_POSITIONS)
    if parity.difference:
        note(
            f"Warning: {bot.name} gave two answers to one position in the same game. It may read the clock, or keep "
            "something in a file. So this run cannot be repeated, and its intervals may be wrong."
        )
    parity = dataclasses.replace(so_far, remark=so_far.remark or parity.remark)
    if not paths:
        return bot, parity
    files = {str(path): Path(path).read_bytes() for path in paths} | dict(source.files)
    return dataclasses.replace(bot, source=dataclasses.replace(source, files=files, reads_while_playing=True)), parity


def _load(name: str, source: BotSource, index: int) -> ImportState:
    try:
        with heartbeat.doing(heartbeat.IMPORTING, index), logs.logging_for(lambda: name):
            return ImportState(source)
    except InputError as error:
        raise UnfitBot(str(error)) from None
    except SyntaxError as error:
        raise UnfitBot(str(syntax_error(error, source.shown))) from None
    except BaseException as error:

        def is_source(file: str) -> bool:
            return file == source.shown or (Path(file).parent == Path(source.shown).parent and file[0] != "<")

        what = f"{describe_error(error)}, while it was imported{advice_on(error, source)}"
        fault = Fault(name, what, place_of(error, is_source), traceback=traceback_of(error, is_source))
        raise FaultError(fault) from None
