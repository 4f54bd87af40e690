"""The report's sections, as plain text and tables that either template can lay out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from chickensim.analysis.habits import TILE_KINDS
from chickensim.analysis.sample import ENDINGS, HEAVY_ROUND
from chickensim.coaching.advice import HOW_THE_CODE_PLAYS
from chickensim.report import reasons, verdict
from chickensim.report.findings import Findings
from chickensim.report.method import deals_text, isolation_option, method_text, reproduction, spec_of
from chickensim.report.phrases import HABIT_NAMES, SOURCE_NAMES, cell, duration_of, listed, ordinal, rank_of
from chickensim.report.replayed_sample import Sample
from chickensim.report.trace import Highlight
from chickensim.report.viewer import ShownRound
from chickensim.roster.spec import FIELD_MARK
from chickensim.rules.spelling import rules_arguments, rules_name
from chickensim.text.escaping import printable
from chickensim.text.wording import command_text, counted, estimate_text


@dataclass(frozen=True)
class PageTable:
    """The first cell of a row names it. A `folded` one repeats a chart, so a page shows it on request."""

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    folded: bool = True


@dataclass(frozen=True)
class Amended:
    """What a piece of advice means for one bot: what it does now and would gain, a position, and the code."""

    text: str
    example: str
    paste: str


@dataclass(frozen=True)
class Section:
    """One section, with its parts in this order. It quotes the bots `described`, and `basis` names its deals."""

    key: str
    title: str
    paragraphs: Sequence[str] = ()
    changes: dict[str, dict[str, Amended]] = field(default_factory=dict)  # by the advice, and then by bot
    described: Sequence[str] = ()
    charts: Sequence[str] = ()
    tables: Sequence[PageTable] = ()
    rounds: Sequence[ShownRound] = ()
    code: Sequence[tuple[str, str]] = ()
    basis: str = ""


@dataclass(frozen=True)
class Page:
    headline: str
    setting: str
    own: dict[str, str]  # where each of the user's bots stands, by name
    verdict: Sequence[str]
    cautions: Sequence[str]
    sections: Sequence[Section]


def compose(findings: Findings) -> Page:
    run, sections = findings.run, []
    if findings.deals:
        sections += [_what_to_change(findings), _standings(findings)]
    if findings.bots_met:
        sections.append(_head_to_head(findings))
    if "move_time" in findings.tables:
        sections.append(_speed(findings))
    if sample := findings.sample:
        sections += [write(findings, sample) for write in (_spread, _sources, _style, _table_effects, _rounds)]
    elif findings.deals:
        sections.append(Section("table", "The table itself", [_endings_text(findings)]))
    sections.append(_method(findings))
    each = f" each against {run.against.name}" if run.against else ""
    setting = f"{counted(len(run.bots), 'bot')} · {counted(findings.result.rounds, 'round')}{each}"
    setting += f" · {rules_name(run.rules)} · seed {run.seed}"
    own = verdict.own_places(findings)
    return Page(
        verdict.headline(findings), setting, own, verdict.verdict(findings), verdict.cautions(findings), sections
    )


def _rows(frame: pd.DataFrame, cells: Callable[[Any], Iterable[str]], name: Callable[[Any], str] = str) -> list[Any]:
    return [[name(label), *cells(row)] for label, row in zip(frame.index, frame.to_dict("records"), strict=True)]


def _what_to_change(findings: Findings) -> Section:
    run, coached = findings.run, findings.coached
    changes: dict[str, dict[str, Amended]] = {}
    for name, coaching in coached.coachings.items():
        for advice in coaching.advice:
            sentences = [f"It gains {estimate_text(advice.gain, '+')} points a round.", advice.today, coaching.remark]
            amended = Amended(
                " ".join(filter(None, sentences)), advice.example.text if advice.example else "", coaching.paste
            )
            changes.setdefault(advice.text, {})[name] = amended
    unadvised = {name: coaching for name, coaching in coached.coachings.items() if not coaching.advice}
    others = (
        f"a field of {run.against.name.removesuffix(FIELD_MARK)}" if run.against else "a field of the unchanged bot"
    )
    outcomes = {
        "A brief search found no change that proves itself for": [name for name in unadvised if unadvised[name].rounds],
        "Too slow to coach here:": [name for name in unadvised if not unadvised[name].rounds],
    }
    rest = " ".join(f"{words} {listed(names, len(names))}." for words, names in outcomes.items() if names)
    measured = f"Each gain was measured by playing the bot with its code below on fresh deals, in {others}."
    paragraphs = [f"{measured} {HOW_THE_CODE_PLAYS}"] if changes else []
    paragraphs += [f"{name} could not be coached: {why.removesuffix('.')}." for name, why in coached.broke.items()]
    bots = {bot.name: bot for bot in run.bots}
    code = []
    if bot := next((bots[name] for name in coached.coachings if bots[name].argument), None):
        against = [f"--against={spec_of(run.against)}"] if run.against and run.against.argument else []
        options = [*rules_arguments(run.rules), *against, *isolation_option(findings), "--out", "better.py"]
        command = command_text("coach", [spec_of(bot)], *options)
        code = [(f"{rest} A full search finds more, and writes the changed bot:".lstrip(), command)]
    elif rest:
        paragraphs.append(rest)
    return Section("change", "What to change", paragraphs, changes, code=code)


def _standings(findings: Findings) -> Section:
    def cells(row: Any) -> list[str]:
        shares = [cell(row, name, percent=True) for name in ("wins", "outs")]
        return [rank_of(row), cell(row, "margin", "+"), cell(row, "points"), *shares]

    header = ["Bot", "Rank", "Margin", "Points", "Games won", "Rounds gone out"]
    tables = [PageTable("standings", "The standings", header, _rows(findings.tables["standings"], cells), folded=False)]
    text = (
        "Points are what a bot is left holding in a round, so lower is better. Its margin is the other seats' points"
        f" less its own. The bots are ranked by {'games won' if findings.job.by == 'wins' else 'margin'}, and a range"
        " of ranks holds all the places that the evidence allows."
    )
    return Section("standings", "Standings", [text], charts=["margin", "wins"], tables=tables)


def _speed(findings: Findings) -> Section:
    rows = _rows(findings.tables["move_time"], lambda row: [duration_of(row["seconds"])])
    text = (
        "The CPU time that each bot took over a choice, on the machine that played the run. It comes from a sample of"
        " the games, and leaves out the engine's own work. Take it as rough."
    )
    table = PageTable("move_time", "Each bot's time", ["Bot", "A move"], rows)
    return Section("speed", "What a move costs", [text], charts=["move_time"], tables=[table])


def _head_to_head(findings: Findings) -> Section:
    pairs, count = findings.tables["head_to_head"], len(findings.names)
    cells = iter(cell(row, "lead", "+") for row in pairs.to_dict("records"))
    rows = [[name, *("" if other == name else next(cells) for other in findings.names)] for name in findings.names]
    table = PageTable("head_to_head", "Each lead with its interval", ["Bot", *findings.names], rows)
    text = (
        f"{verdict.cycle_text(findings)} Each pair is compared at the tables where both sat. A plus means that the bot"
        " of the row was left with that many points fewer a round than the bot of the column, and so did better."
    )
    return Section("head-to-head", "Head to head", [text], charts=["head_to_head"], tables=[table][: count <= 40])


def _spread(findings: Findings, sample: Sample) -> Section:
    header = ["Bot", "5%", "25%", "Median", "75%", "95%", "99%", "Worst seen"]

    def levels(row: Any) -> list[str]:
        return [f"{value:,}" for name, value in row.items() if not name.startswith("heavy")]

    rounds = _rows(findings.tables["round_spread"], lambda row: [*levels(row), cell(row, "heavy", percent=True)])
    tables = [
        PageTable("round_spread", "Percentiles of round scores", [*header, f"{HEAVY_ROUND} or more"], rounds),
        PageTable("game_spread", "Percentiles of game totals", header, _rows(findings.tables["game_spread"], levels)),
    ]
    return Section(
        "spread", "The spread of scores", [reasons.heavy_rounds(sample)], charts=["round_spread", "game_spread"],
        tables=tables, basis=f"From {deals_text(findings, sample.scores.deals)}.",
    )  # fmt: skip


def _sources(findings: Findings, sample: Sample) -> Section:
    def rows(parts: Iterable[str]) -> list[Any]:
        frame = findings.tables["sources"]
        return _rows(frame, lambda row: [*(cell(row, part) for part in parts), f"{row['points']:.2f}"])

    kinds = {kind: SOURCE_NAMES[kind][0] for kind in sample.play.by_tile}
    both = {f"{kind}_{end}": f"{kinds[kind]}, {end}" for end in ENDINGS for kind in kinds if kind in TILE_KINDS}
    both |= {kind: kinds[kind] for kind in kinds if kind not in TILE_KINDS}
    tables = [
        PageTable("sources_by_tile", "Points a round by tile", ["Bot", *kinds.values(), "In all"], rows(kinds), False),
        PageTable("sources", "Points a round by tile and by ending", ["Bot", *both.values(), "In all"], rows(both)),
    ]
    total = "in this replay" if sample.left_out else "in the standings"
    text = f"What each bot was caught holding in its own hand, and when. Its parts add up to its points {total}."
    basis = f"From {deals_text(findings, sample.play.deals)}."
    if sample.play.deals < findings.deals and not sample.left_out:
        basis += " A part is its share of the bot's points in that sample, times the bot's mean over the whole run."
    charts = ["sources_by_tile", "sources_by_ending"]
    return Section("sources", "Where the points come from", [text], charts=charts, tables=tables, basis=basis)


def _style(findings: Findings, sample: Sample) -> Section:
    header = ["Bot", *(does.capitalize() for does, _ in HABIT_NAMES.values())]
    rows = _rows(findings.tables["style"], lambda row: [cell(row, habit, percent=True) for habit in HABIT_NAMES])
    leader, *others = findings.sampled
    caveat = (
        f"These are the clear differences from {leader}. They only go with winning or losing: they are not advice, and"
        " a bot that copies a habit may well do worse. Only the changes under “What to change” were tested."
    )
    paragraphs = [caveat, *reasons.against_leader(findings, sample)] if others else []
    return Section(
        "style", "How each bot plays", paragraphs, described=list(findings.sampled),
        charts=list(HABIT_NAMES), tables=[PageTable("style", "Each habit with its interval", header, rows)],
        basis=f"From {deals_text(findings, sample.play.deals)}.",
    )  # fmt: skip


def _endings_text(findings: Findings) -> str:
    tally = findings.run.tally
    return (
        f"Over the whole run, {tally.blocked / tally.rounds:.1%} of rounds were blocked,"
        f" and a round lasted {tally.turns / tally.rounds:.1f} turns on average."
    )


def _table_effects(findings: Findings, sample: Sample) -> Section:
    frames = findings.tables
    order = _rows(
        frames["turn_order"],
        lambda row: [cell(row, "effect", "+"), cell(row, "outs", percent=True)],
        lambda place: ordinal(place).capitalize(),
    )
    openings = _rows(
        frames["openings"],
        lambda row: [f"{row['rounds']:,}", cell(row, "points"), cell(row, "blocked", percent=True), cell(row, "turns")],
        lambda double: f"{double}-{double}",
    )
    endings = _rows(
        frames["endings"],
        lambda row: [cell(row, "share", percent=True), cell(row, "turns"), cell(row, "points")],
        {"out": "Someone went out", "blocked": "Blocked"}.__getitem__,
    )
    tables = [
        PageTable("turn_order", "By order of play", ["Playing", "Points above the mean", "Rounds gone out"], order),
        PageTable("openings", "By opening double", ["Double", "Rounds", "Points a seat", "Blocked", "Turns"], openings),
        PageTable("endings", "By ending", ["Ending", "Share of rounds", "Turns", "Points a seat"], endings),
    ]
    text = " ".join([reasons.turn_order(sample), reasons.openings(sample), _endings_text(findings)])
    return Section(
        "table", "The table itself", [text], charts=["turn_order", "openings", "lengths"], tables=tables,
        basis=f"Except where it says the whole run, from all seats in {deals_text(findings, sample.scores.deals)}."
        if sample.scores.deals < findings.deals else f"From all seats in {deals_text(findings, findings.deals)}.",
    )  # fmt: skip


def _rounds(findings: Findings, sample: Sample) -> Section:
    entrants, among = sample.job.entrants, " in the sample" * (sample.play.deals < findings.deals)
    picks = [
        (word, each[bot])
        for bot in findings.sampled.values()
        for word, each in (("best", sample.best), ("worst", sample.worst))
    ]

    def title(word: str, pick: Highlight) -> str:
        return printable(
            f"{entrants[pick.entrants[pick.seat]].name} at its {word}{among}: a margin of {pick.margin:+z.1f} from"
            f" seat {pick.seat} (deal {pick.deal + 1}, round {pick.round + 1})"
        )

    def command(pick: Highlight) -> str:
        where = ["--seed", findings.run.seed, "--deal", pick.deal + 1, "--round", pick.round + 1]
        specs = [spec_of(entrants[index]) for index in pick.entrants]
        if not all(entrants[index].argument for index in pick.entrants):
            return ""
        return command_text("watch", specs, *rules_arguments(findings.run.rules), *where, *isolation_option(findings))

    def names(pick: Highlight) -> list[str]:
        return [printable(entrants[index].name) for index in pick.entrants]

    commands = [(title(word, pick), command(pick)) for word, pick in picks]
    rounds = [
        ShownRound(words, names(pick), pick.record, command=printable(code))
        for (words, code), (_, pick) in zip(commands, picks, strict=True)
    ]
    return Section(
        "rounds", "Best and worst rounds",
        [f"Each bot's best and worst round{among}, by its margin over the other seats."],
        rounds=rounds, code=commands, basis=f"From {deals_text(findings, sample.play.deals)}.",
    )  # fmt: skip


def _method(findings: Findings) -> Section:
    rules = findings.run.rules
    rows = [["players", str(rules.players)], *([option, str(value)] for option, value in rules.options().items())]
    table = PageTable("rules", f"The rules in force: {rules_name(rules)}", ["Option", "Value"], rows)
    return Section("method", "Method", method_text(findings), tables=[table], code=[reproduction(findings)])
