"""Who won, in sentences made from the figures."""

import math

import numpy as np

from chickensim.analysis.claims import clear_of_zero, shortest_cycle
from chickensim.analysis.intervals import FEWEST_DEALS, Estimate
from chickensim.report.findings import Findings
from chickensim.report.phrases import cell, listed, rank_of, roughly
from chickensim.roster.spec import FIELD_MARK
from chickensim.text.wording import counted

_MOST_CLOSE_PAIRS = 3


def headline(findings: Findings) -> str:
    leader, rivals = findings.names[0], _rivals(findings)
    if not findings.deals:
        return "No result yet"
    if len(findings.names) == 1:
        return f"{leader} against {findings.run.against.name if findings.run.against else 'itself'}"
    return "Too close to call" if rivals else f"{leader} wins"


def verdict(findings: Findings) -> list[str]:
    if not findings.deals:
        return ["The run was stopped before its first deal was finished, so there is nothing to rank."]
    if len(findings.names) == 1:
        return [_alone(findings), *_against_field(findings)]
    return list(filter(None, [_lead(findings), *_against_field(findings), _close_pairs(findings)]))


def own_places(findings: Findings) -> dict[str, str]:
    """Where each of the user's bots stands, by name."""
    if not findings.deals or len(findings.names) == 1:
        return {}
    rows = findings.tables["standings"].to_dict("index")
    return {
        name: f"Rank {rank_of(rows[name])} of {len(rows)}: margin {cell(rows[name], 'margin', '+')},"
        f" games won {cell(rows[name], 'wins', percent=True)}"
        for name in findings.own_names
    }


def cautions(findings: Findings) -> list[str]:
    """What a reader must know before trusting the rest."""
    run, result = findings.run, findings.result
    notes = []
    if findings.deals and not result.complete:
        notes.append(
            f"The run was stopped after {result.rounds:,} of its {run.rounds:,} rounds. The figures cover those played."
        )
    if 0 < findings.deals < 30:
        notes.append(
            f"Luck decides much in a run of {counted(findings.deals, 'deal')}: take every figure as rough."
            + (" One deal gives no intervals." if findings.deals == 1 else "")
        )
    notes += [f"Dropped, and in none of these figures: {fault.headline}" for fault in run.dropped]
    notes += [
        f"{name} could not be replayed: {why}. It is in the standings, but not in the sections that rest on a replay."
        for name, why in findings.left_out.items()
    ]
    if findings.missing:
        notes.append(
            f"{findings.missing} So this report lacks the spread of scores, where the points come from, how each bot"
            " plays, the effects of the table and the rounds to step through."
        )
    return notes


def cycle_text(findings: Findings) -> str:
    lead = findings.square("lead").to_numpy()
    beats = findings.square("clear").eq(True).to_numpy() & (lead > 0)
    cycle = shortest_cycle(beats)
    if not cycle:
        clear, pairs = int(beats.sum()), math.comb(len(lead), 2)
        if pairs == 1:
            return _duel_text(findings)
        no_cycle = " Those form no rock-paper-scissors cycle." if clear > 2 else ""
        return f"A winner is clear in {clear} of the {pairs} pairings.{no_cycle}"
    steps = [
        f"{findings.names[bot]} beats {findings.names[other]} by {lead[bot, other]:.2f}"
        for bot, other in zip(cycle, [*cycle[1:], cycle[0]], strict=True)
    ]
    return f"Rock, paper, scissors: {listed(steps, len(steps))} points a round. Each of these leads is clear."


def _duel_text(findings: Findings) -> str:
    pairs = findings.tables["head_to_head"]
    row = pairs.iloc[int(pairs["lead"].iloc[0] < 0)]
    lead = f"{row.name} leads {row['opponent']} by {cell(row, 'lead')} points a round"
    return f"{lead}." if row["clear"] else f"Neither is clearly ahead: so far {lead}."


def _rivals(findings: Findings) -> list[str]:
    """The bots that the leader has not been shown to beat."""
    beaten = findings.standings.better[findings.order[0], findings.order]
    return [name for name, is_beaten in zip(findings.names[1:], beaten[1:], strict=True) if not is_beaten]


def _alone(findings: Findings) -> str:
    name, row = findings.names[0], findings.tables["standings"].iloc[0]
    figures = f"scored {cell(row, 'points')} points a round and went out in {cell(row, 'outs', percent=True)} of them"
    if not findings.run.against:
        return f"{name} held every seat, so there is nobody to rank it against. Each seat {figures}."
    return f"{name} {figures}. Its margin over the field was {cell(row, 'margin', '+')} points a round."


def _lead(findings: Findings) -> str:
    leader, rivals, row = findings.names[0], _rivals(findings), findings.tables["standings"].iloc[0]
    margin = f"a margin of {cell(row, 'margin', '+')} points a round over the other seats"
    wins = (
        f"{cell(row, 'wins', percent=True)} of its games, where an even share is {1 / findings.run.rules.players:.1%}"
    )
    figures = f"{margin}. {_over_the_next(findings)}It won {wins}."
    if findings.job.by == "wins":
        figures = f"wins in {wins}. It had {margin}."
    if rivals:
        return f"So far {leader} is on top with {figures} But it cannot yet be told apart from {listed(rivals)}."
    return f"{leader} leads with {figures} The lead is real at 95% confidence, allowing for every pair compared."


def _over_the_next(findings: Findings) -> str:
    """Where the two met, this is the figure of the head-to-head table."""
    second = findings.names[1]
    if not findings.bots_met:
        return f"That is {cell(findings.tables['gaps'].iloc[0], 'gap')} more than the margin of {second}. "
    pair = findings.tables["head_to_head"].iloc[0]
    if math.isnan(pair["lead"]):
        return ""
    return f"Where both sat, its lead over {second} was {cell(pair, 'lead', '+')}. "


def _against_field(findings: Findings) -> list[str]:
    if not findings.run.against:
        return []
    # Against its equals, a bot has no margin and an even share of the wins.
    even = (findings.job.by == "wins") / findings.run.rules.players
    lead = Estimate(*(part - even for part in findings.standings.estimate(findings.job.by)))
    names = np.array(findings.names, dtype=object)
    clear, means = clear_of_zero(lead, findings.deals, len(names))[findings.order], lead.mean[findings.order]
    groups = {"Clearly better than": clear & (means > 0), "Clearly worse than": clear & (means < 0)}
    groups["Not shown to differ from"] = ~clear
    field = f"a field of {findings.run.against.name.removesuffix(FIELD_MARK)}"
    return [" ".join(f"{words} {field}: {listed(list(names[own]))}." for words, own in groups.items() if own.any())]


def _close_pairs(findings: Findings) -> str:
    standings, gaps = findings.tables["standings"], findings.tables["gaps"]
    if findings.deals < FEWEST_DEALS:
        return "There are too few deals to say how many rounds would settle the order."
    if (standings["rank_low"] == standings["rank_high"]).all():
        return "Every place in the standings is settled." if len(standings) > 2 else ""
    close = gaps[~gaps["clear"]]
    shown = close.head(_MOST_CLOSE_PAIRS)
    level = [f"{name} with {row['next']}" for name, row in shown.iterrows() if math.isnan(row["rounds_needed"])]
    needs = [
        f"{roughly(row['rounds_needed'])} for {name} and {row['next']}"
        for name, row in shown.dropna(subset="rounds_needed").iterrows()
    ]
    sentences = []
    if needs:
        sentences.append(
            "Some neighbours are too close to separate. If the gaps between them are real, the rounds in all"
            f" that should show it are about {'; '.join(needs)}."
        )
    if level:
        sentences.append(f"So far these are exactly level, and may be playing the same moves: {listed(level)}.")
    if len(close) > _MOST_CLOSE_PAIRS:
        sentences.append(f"That leaves {counted(len(close) - _MOST_CLOSE_PAIRS, 'more pair')} of neighbours unsettled.")
    return " ".join(sentences) or "Some places are not yet settled: the standings give each bot's range."
