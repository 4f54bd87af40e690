"""Loads a study's bots, and makes the job of each cell. When this is done, the whole study has been checked."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from chickensim.errors import InputError, did_you_mean, errors_at, located, shown
from chickensim.jobs.entrants import prepare_all
from chickensim.jobs.job import Job
from chickensim.limits import MAX_BOTS
from chickensim.roster.parameters import ParameterValue, apply_settings, spell, with_settings
from chickensim.roster.prepared import PreparedBot
from chickensim.store.fingerprints import CellIdentity
from chickensim.store.migrations.shipped_bots import with_shipped_among_files
from chickensim.study.cell_totals import details_for
from chickensim.study.grid import Cell
from chickensim.study.measures import GAIN, MOVE_TIME
from chickensim.study.plan import Part, Study
from chickensim.text.names import match_name
from chickensim.text.progress import each_note_once
from chickensim.workers.pool import Pool

_FEWEST_DEALS = 2  # that give an interval


@dataclass(frozen=True)
class Variant:
    """A bot with one value for each varied parameter that it has."""

    bot: str
    values: Mapping[str, ParameterValue]
    entrant: PreparedBot


@dataclass(frozen=True)
class Lineup:
    """A cell that is ready to play."""

    part: Part
    cell: Cell
    variants: tuple[Variant, ...]
    baseline: int | None  # its place among the variants
    job: Job

    @property
    def deals(self) -> int:
        return max(self.job.deals_for(self.part.rounds), _FEWEST_DEALS)

    @property
    def rounds_played(self) -> int:
        return self.deals * self.job.all_rounds_per_deal

    @functools.cached_property
    def identity(self) -> CellIdentity:
        job, measures = self.job, [measure.name for measure in self.part.measures]
        bots = [dataclasses.replace(bot, source=with_shipped_among_files(bot.source)) for bot in job.entrants]
        return CellIdentity(job.rules, job.seed, repr(job.schedule), bots, measures)

    @property
    def fingerprint(self) -> str:
        return self.identity.fingerprint


def line_up(study: Study, pool: Pool, plain: bool) -> list[Lineup]:
    with each_note_once():
        return [_lineup(part, cell, study.seed, pool, plain) for part in study.parts for cell in part.cells]


def _lineup(part: Part, cell: Cell, seed: int, pool: Pool, plain: bool) -> Lineup:
    with errors_at(part.place("bots")):
        bots = prepare_all(pool, part.bots, cell.rules, plain)
    field = baseline = None
    if part.against:
        with errors_at(part.place("against")):
            (field,) = prepare_all(pool, [part.against], cell.rules, plain, engine=False)
    with errors_at(part.place("vary")):
        variants = _variants(part, bots)
    if part.baseline and GAIN in part.measures:
        with errors_at(part.place("baseline")):
            (yardstick,) = prepare_all(pool, [part.baseline], cell.rules, plain, engine=False)
        if not any(variant.entrant.is_same_bot(yardstick) for variant in variants):
            taken = yardstick.name in [variant.entrant.name for variant in variants]
            name = f"{yardstick.name} (baseline)" if taken else yardstick.name
            variants.append(Variant(name, {}, dataclasses.replace(yardstick, name=name)))
        if len(variants) == 1:
            raise located(part.place("baseline"), "the baseline is the only bot, so there is no gain to measure.")
        baseline = [variant.entrant.is_same_bot(yardstick) for variant in variants].index(True)
    with errors_at(part.place("bots")):
        _check_count(len(variants))
    entrants = tuple(variant.entrant for variant in variants)
    job = Job.of(cell.rules, seed, entrants, field, *details_for(part.measures))
    job = dataclasses.replace(job, is_timed=MOVE_TIME in part.measures)
    return Lineup(part, cell, tuple(variants), baseline, job)


def _variants(part: Part, bots: tuple[PreparedBot, ...]) -> list[Variant]:
    known = list(dict.fromkeys(name for bot in bots for name in bot.parameters))
    for key in part.parameters:
        if not match_name(key, known):
            raise InputError(f"none of the bots has a parameter {shown(key)}. {did_you_mean(key, known)}")
        if fixed := [bot.name for bot in part.bots if match_name(key, bot.settings)]:
            raise InputError(f"{key} is varied, but {fixed[0]} fixes it. Keep one.")
    return [variant for bot in bots for variant in _variants_of(bot, part.parameters)]


def _variants_of(bot: PreparedBot, parameters: Mapping[str, list[str]]) -> Iterator[Variant]:
    names = {key: key if key in bot.parameters else match_name(key, bot.parameters) for key in parameters}
    own = {key: name for key, name in names.items() if name}
    _check_count(math.prod(len(parameters[key]) for key in own))
    seen = []
    for texts in itertools.product(*(parameters[key] for key in own)):
        settled = apply_settings(bot.parameters, dict(zip(own, texts, strict=True)), bot.name)
        values = {name: settled[name] for name in own.values()}
        name = with_settings(bot.name, {name: spell(value) for name, value in values.items()})
        if values in seen:
            raise InputError(f"{name} comes up twice.")
        seen.append(values)
        yield Variant(bot.name, values, dataclasses.replace(bot, name=name, parameters=settled))


def _check_count(bots: int) -> None:
    if bots > MAX_BOTS:
        raise InputError(f"a part takes at most {MAX_BOTS} bots, counting each value of a parameter, not {bots:,}.")
