"""The report's sections, as plain text and tables that either template can lay out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from chickensim.analysis.habits import TILE_KINDS
from chickensim.analysis.sample import ENDINGS, HEAVY_ROUND
from chickensim.report import reasons, verdict
from chickensim.report.findings import Findings
from chickensim.report.method import deals_text, method_text, reproduction
from chickensim.report.sample import Sample
from chickensim.report.trace import Highlight
from chickensim.report.viewer import ShownRound
from chickensim.report.wording import HABIT_NAMES, SOURCE_NAMES, cell, heading, ordinal
from chickensim.rules.spelling import rules_arguments, rules_name
from chickensim.text.escaping import printable
from chickensim.text.wording import command_text, counted


@dataclass(frozen=True)
class Table:
    """The first cell of a row names it. A `folded` one repeats a chart, so a page shows it on request."""

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    folded: bool = True


@dataclass(frozen=True)
class Section:
    """One section, with its parts in this order. `remarks` are by bot, and `basis` names the deals behind it."""

    key: str
    title: str
    paragraphs: Sequence[str] = ()
    remarks: dict[str, str] = field(default_factory=dict)
    charts: Sequence[str] = ()
    tables: Sequence[Table] = ()
    rounds: Sequence[ShownRound] = ()
    code: Sequence[tuple[str, str]] = ()
    basis: str = ""


@dataclass(frozen=True)
class Page:
    headline: str
    setting: str
    verdict: Sequence[str]
    cautions: Sequence[str]
    sections: Sequence[Section]


def compose(findings: Findings) -> Page:
    run, sections = findings.run, []
    if findings.deals:
        sections.append(_standings(findings))
    if findings.bots_met:
        sections.append(_head_to_head(findings))
    if sample := findings.sample:
        sections += [write(findings, sample) for write in (_spread, _sources, _style, _table_effects, _rounds)]
    elif findings.deals:
        sections.append(Section("table", "The table itself", [_endings_text(findings)]))
    sections.append(_method(findings))
    each = f" each against {run.against.name}" if run.against else ""
    setting = f"{counted(len(run.bots), 'bot')} · {counted(findings.result.rounds, 'round')}{each}"
    setting += f" · {rules_name(run.rules)} · seed {run.seed}"
    return Page(verdict.headline(findings), setting, verdict.verdict(findings), verdict.cautions(findings), sections)


def _rows(frame: pd.DataFrame, cells: Callable[[Any], Iterable[str]], name: Callable[[Any], str] = str) -> list[Any]:
    return [[name(label), *cells(row)] for label, row in zip(frame.index, frame.to_dict("records"), strict=True)]


def _standings(findings: Findings) -> Section:
    def cells(row: Any) -> list[str]:
        rank = "\N{EN DASH}".join(map(str, sorted({row["rank_low"], row["rank_high"]})))
        shares = [cell(row, name, percent=True) for name in ("wins", "outs")]
        return [rank, cell(row, "margin", "+"), cell(row, "points"), *shares]

    header = ["Bot", "Rank", "Margin", "Points", "Games won", "Rounds gone out"]
    tables = [Table("standings", "The standings", header, _rows(findings.tables["standings"], cells), folded=False)]
    text = (
        "Points are what a bot is left holding in a round, so lower is better. Its margin is the other seats' points"
        " less its own, and decides the ranking. A range of ranks holds all the places that the evidence allows."
    )
    return Section("standings", "Standings", [text], charts=["margin", "wins"], tables=tables)


def _head_to_head(findings: Findings) -> Section:
    pairs, count = findings.tables["head_to_head"], len(findings.names)
    cells = iter(cell(row, "lead", "+") for row in pairs.to_dict("records"))
    rows = [[name, *("" if other == name else next(cells) for other in findings.names)] for name in findings.names]
    table = Table("head_to_head", "Each lead with its interval", ["Bot", *map(str, range(1, count + 1))], rows)
    text = f"Each pair is compared at the tables where both sat. {verdict.cycle_text(findings)}"
    return Section("head-to-head", "Head to head", [text], charts=["head_to_head"], tables=[table][: count <= 40])


def _spread(findings: Findings, sample: Sample) -> Section:
    header = ["Bot", "5%", "25%", "Median", "75%", "95%", "99%", "Worst"]

    def levels(row: Any) -> list[str]:
        return [f"{value:,}" for name, value in row.items() if not name.startswith("heavy")]

    rounds = _rows(findings.tables["round_spread"], lambda row: [*levels(row), cell(row, "heavy", percent=True)])
    tables = [
        Table("round_spread", "Percentiles of round scores", [*header, f"{HEAVY_ROUND} or more"], rounds),
        Table("game_spread", "Percentiles of game totals", header, _rows(findings.tables["game_spread"], levels)),
    ]
    return Section(
        "spread", "The spread of scores", [reasons.heavy_rounds(sample)], charts=["round_spread", "game_spread"],
        tables=tables, basis=f"From {deals_text(findings, sample.scores.deals)}.",
    )  # fmt: skip


def _sources(findings: Findings, sample: Sample) -> Section:
    def rows(parts: Iterable[str]) -> list[Any]:
        frame = findings.tables["sources"]
        return _rows(frame, lambda row: [*(cell(row, part) for part in parts), f"{row['points']:.2f}"])

    kinds = {kind: heading(SOURCE_NAMES[kind]) for kind in sample.play.by_tile}
    both = {f"{kind}_{end}": f"{kinds[kind]}, {end}" for end in ENDINGS for kind in kinds if kind in TILE_KINDS}
    both |= {kind: kinds[kind] for kind in kinds if kind not in TILE_KINDS}
    tables = [
        Table("sources_by_tile", "Points a round by tile", ["Bot", *kinds.values(), "In all"], rows(kinds), False),
        Table("sources", "Points a round by tile and by ending", ["Bot", *both.values(), "In all"], rows(both)),
    ]
    text = "What each bot was caught holding, and when. Its parts add up to its points in the standings."
    basis = f"From {deals_text(findings, sample.play.deals)}."
    if sample.play.deals < findings.deals:
        basis += " A part is its share of the bot's points in that sample, times the bot's mean over the whole run."
    charts = ["sources_by_tile", "sources_by_ending"]
    return Section("sources", "Where the points come from", [text], charts=charts, tables=tables, basis=basis)


def _style(findings: Findings, sample: Sample) -> Section:
    header = ["Bot", *(does.capitalize() for does, _ in HABIT_NAMES.values())]
    rows = _rows(findings.tables["style"], lambda row: [cell(row, habit, percent=True) for habit in HABIT_NAMES])
    differences = reasons.against_leader(findings, sample)
    remarks = {
        name: f"It {words}." if words else "Nothing in this sample clearly sets it apart."
        for name, words in differences.items()
    }
    text = f"Where each bot differs most clearly from {findings.names[0]}, which tops the standings."
    return Section(
        "style", "How each bot plays", [text] if differences else [],
        remarks={findings.names[0]: "", **remarks},
        charts=list(HABIT_NAMES), tables=[Table("style", "Each habit with its interval", header, rows)],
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
        Table("turn_order", "By order of play", ["Playing", "Points above the mean", "Rounds gone out"], order),
        Table("openings", "By opening double", ["Double", "Rounds", "Points a seat", "Blocked", "Turns"], openings),
        Table("endings", "By ending", ["Ending", "Share of rounds", "Turns", "Points a seat"], endings),
    ]
    text = " ".join([reasons.turn_order(sample), reasons.openings(sample), _endings_text(findings)])
    return Section(
        "table", "The table itself", [text], charts=["turn_order", "openings", "lengths"], tables=tables,
        basis=f"Except where it says the whole run, from all seats in {deals_text(findings, sample.scores.deals)}."
        if sample.scores.deals < findings.deals else f"From all seats in {deals_text(findings, findings.deals)}.",
    )  # fmt: skip


def _rounds(findings: Findings, sample: Sample) -> Section:
    entrants = findings.run.entrants
    picks = [
        (word, each[bot]) for bot in findings.order for word, each in (("best", sample.best), ("worst", sample.worst))
    ]

    def title(word: str, pick: Highlight) -> str:
        return printable(
            f"{entrants[pick.entrants[pick.seat]].name} at its {word}: a margin of {pick.margin:+z.1f} from seat"
            f" {pick.seat} (deal {pick.deal + 1}, round {pick.round + 1})"
        )

    def command(pick: Highlight) -> str:
        where = ["--seed", findings.run.seed, "--deal", pick.deal + 1, "--round", pick.round + 1]
        specs = [entrants[index].spec for index in pick.entrants]
        return command_text("watch", specs, *rules_arguments(findings.run.rules), *where)

    rounds = [
        ShownRound(title(word, pick), [printable(entrants[index].name) for index in pick.entrants], pick.record)
        for word, pick in picks
    ]
    commands = [
        (title(word, pick), command(pick) if all(entrants[index].argument for index in pick.entrants) else "")
        for word, pick in picks
    ]
    return Section(
        "rounds", "Best and worst rounds", ["Each bot's best and worst round, by its margin over the other seats."],
        rounds=rounds, code=commands, basis=f"From {deals_text(findings, sample.play.deals)}.",
    )  # fmt: skip


def _method(findings: Findings) -> Section:
    rules = findings.run.rules
    rows = [["players", str(rules.players)], *([option, str(value)] for option, value in rules.options().items())]
    table = Table("rules", f"The rules in force: {rules_name(rules)}", ["Option", "Value"], rows)
    return Section("method", "Method", method_text(findings), tables=[table], code=[reproduction(findings)])
