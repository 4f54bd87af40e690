"""The coach's advice for each entrant. For an isolated one, the whole search runs inside its confinement."""

import dataclasses
from concurrent.futures import Future

from chickensim.coaching.budget import BASIC_TIPS, Effort
from chickensim.coaching.coach import coach_prepared
from chickensim.coaching.estimates import Estimate
from chickensim.errors import ChickensimError
from chickensim.faults.fault import FaultError
from chickensim.jobs.entrants import prepare_all
from chickensim.leagues.register import Register
from chickensim.players.external.spawner import CannotIsolate
from chickensim.players.preparation import run_beside_the_bot
from chickensim.roster.parameters import spell
from chickensim.roster.roster import Roster
from chickensim.roster.spec import BotSpec
from chickensim.store.league_folder import Coached, Entry, SavedTip
from chickensim.text.progress import display, note, only_notes
from chickensim.workers.inline import InlinePool
from chickensim.workers.pool import Pool

_EFFORT = Effort(BASIC_TIPS, most_tips=2, seconds=1.0, watched_choices=500, judges_examples=False)
# The bot learns this seed, so it has nothing to do with the league's.
_SEED = 1


def uncoached(register: Register) -> list[Entry]:
    """The coach amends Python, so it can do nothing for a program. Advice without its code is sought again."""
    entries = [entry for entry in register.ranked if not entry.is_program]
    return [entry for entry in entries if not entry.coached or (entry.coached.tips and not entry.coached.paste)]


def begin_coaching(register: Register, pool: Pool, entry: Entry) -> "Future[Coached]":
    return pool.submit(_advice, Roster(register.rules, _SEED, (register.bot_of(entry),)))


def coach_entrants(register: Register, pool: Pool, begun: "dict[int, Future[Coached]]") -> None:
    """`begun` are the searches under way, by number. A bot that breaks here gets no advice, and keeps its place."""
    entries = uncoached(register)
    futures = [begun.get(entry.number) or begin_coaching(register, pool, entry) for entry in entries]
    for count, (entry, future) in enumerate(zip(entries, futures, strict=True), 1):
        try:
            coached = future.result()
        except CannotIsolate:
            raise
        except ChickensimError as error:
            reason = error.fault.headline if isinstance(error, FaultError) else str(error)
            coached = Coached(why_none=f"The coach could not finish: {reason}")
        with register.checkpoints.changing():
            entry.coached = coached
        register.checkpoints.save_if_due()
        note(f"Coached {count} of {len(entries)}: {entry.name}")
        display().progress(count / len(entries))


def _advice(roster: Roster) -> Coached:
    """In a worker."""
    with only_notes(lambda text: False):
        return run_beside_the_bot(roster, _search)


def _search(roster: Roster) -> Coached:
    (entrant,), pool = roster.entrants, InlinePool()
    # Loading it afresh finds the files that the coach must copy.
    settings = {name: spell(value) for name, value in entrant.parameters.items()}
    spec = BotSpec(entrant.name, "", dataclasses.replace(entrant.source, files={}), settings)
    (bot,) = prepare_all(pool, [spec], roster.rules, plain=not entrant.compiled)
    coaching = coach_prepared(pool, bot, bot, roster.rules, roster.seed, _EFFORT)
    if not coaching.gain:
        return Coached(why_none=coaching.why_none)
    tips = [SavedTip(each.text, each.today, *_figures(each.gain)) for each in coaching.advice]
    return Coached(tips, coaching.paste, _figures(coaching.gain), coaching.remark)


def _figures(gain: Estimate) -> tuple[float, float, float]:
    return gain["mean"], gain["low"], gain["high"]
