"""Every figure of a report, against a slow count over round records that the referee follows."""

import collections
import contextlib
import html
import math
import re
import statistics
from concurrent.futures import Future
from types import SimpleNamespace

import numpy as np
import pytest
import referee
from in_process import job_for
from scipy import stats

from chickensim.jobs.batch import play_deals
from chickensim.report import replayed_sample as replaying
from chickensim.report.advice import RunAdvice
from chickensim.report.charts import draw_charts
from chickensim.report.findings import Findings
from chickensim.report.formats import write_report
from chickensim.report.page import compose
from chickensim.report.phrases import SOURCE_NAMES
from chickensim.store.run import Run

BOTS = ["random_move", "doubles_first", "heaviest"]
HOUSE_RULES = {
    "base": "double-six", "opening": "highest-held", "out_on_double": 30, "blank": 25, "double_blank": 0,
    "draw": "until-playable", "toes": 2,
}  # fmt: skip
# The options of a run, its deals, and how many of those are scored and followed.
RUNS = {
    "whole": ({"bots": BOTS}, 30, 30, 30),
    "sampled": ({"bots": BOTS, "rules": HOUSE_RULES, "players": 3}, 40, 25, 15),
    "against": ({"bots": BOTS, "against": "heaviest", "players": 2, "rules": "double-six"}, 12, 12, 12),
}


class InProcessPool:
    slots, batch_seconds = 1, 0.05

    def submit(self, task, job, *arguments):
        future = Future()
        try:
            future.set_result(task(*arguments) if job is None else task(job, *arguments))
        except Exception as error:
            future.set_exception(error)
        return future

    def rounds_under_way(self):
        return 0


def run_of(job, deals):
    ranked = job.schedule.ranked
    against = job.entrants[ranked] if len(job.entrants) > ranked else None
    tally = play_deals(job, 0, deals).tally
    return Run(job.rules, job.seed, deals * job.rounds_per_deal, job.entrants[:ranked], against, tally)


def findings_of(run, coached=False, **settings):
    """Replayed without a worker, and with no limit of time. By default no bot is coached."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(replaying, "open_pool", lambda *_: contextlib.nullcontext(InProcessPool()))
        for name, value in {"SECONDS": (math.inf, math.inf), **settings}.items():
            patch.setattr(replaying, name, value)
        findings = Findings(run, 1)
    if not coached:
        findings.coached = RunAdvice(broke=dict(findings.left_out))
    return findings


def follow(record):
    """For each seat, a Counter of its points by source, and of its chances and deeds by habit."""
    seats = [collections.Counter() for _ in record["hands"]]

    def note(seat, habit, done):
        seats[seat][habit, "chances"] += 1
        seats[seat][habit] += done

    def on_choice(round_, move):
        if len({covers == leaves for covers, leaves in round_.moves()}) == 2:
            note(round_.seat, "lays_double", move[0] == move[1])
        points = {each: referee.tile_points(round_.options, referee.tile_of(each)) for each in round_.moves()}
        if len(set(points.values())) > 1:
            note(round_.seat, "takes_heaviest", points[move] == max(points.values()))

    ended = referee.check_record(record, on_choice)
    for turn, following in zip(ended.history, [*ended.history[1:], None], strict=False):
        note(turn.seat, "draws", len(turn.drew) > 0)
        note(turn.seat, "passes", turn.played is None)
        if turn.played and following:
            note(turn.seat, "makes_next_draw", len(following.drew) > 0)
    for seat, hand, score in zip(seats, ended.hands, record["points"], strict=True):
        for tile in hand:
            kind = "double_blank" if tile == (0, 0) else "other_doubles" if tile[0] == tile[1] else "ordinary_tiles"
            for source in (kind, f"{kind}_{ended.end}"):
                seat[source] += referee.tile_points(ended.options, tile)
        seat[ended.end] = score
        seat["out_on_double"] = 0 if hand else score
        seat["went_out"] = not hand
    return seats


def naive_seats(job, deals):
    """One object for each seat in each round."""
    records = iter(play_deals(job, 0, deals).details["records"])
    names, seats = [entrant.name for entrant in job.entrants], []
    for deal, games in enumerate(job.schedule.seatings(job.seed, 0, deals).tolist()):
        for seating in games:
            rounds = [next(records).to_dict() for _ in job.rules.doubles]
            totals = [sum(record["points"][seat] for record in rounds) for seat in range(len(seating))]
            for number, record in enumerate(rounds):
                for seat, counts in enumerate(follow(record)):
                    points = record["points"][seat]
                    others = record["points"][:seat] + record["points"][seat + 1 :]
                    seats.append(SimpleNamespace(
                        deal=deal, round=number, seat=seat, bot=names[seating[seat]], record=record, counts=counts,
                        table=[names[index] for index in seating], points=points, total=totals[seat],
                        margin=(sum(others) - points * len(others)) / len(others),
                        won=(totals[seat] == min(totals)) / totals.count(min(totals)),
                        place=(seat - record["first"]) % len(seating) + 1,
                        heavy_game=any(each["points"][seat] >= 100 for each in rounds),
                    ))  # fmt: skip
    return seats


@pytest.fixture(scope="module", params=RUNS)
def case(request, tmp_path_factory):
    options, deals, scored, followed = RUNS[request.param]
    job = job_for(options["bots"], "records", plain=True, **{k: v for k, v in options.items() if k != "bots"})
    per_deal = job.schedule.games_per_deal * len(job.rules.doubles)
    findings = findings_of(run_of(job, deals), SCORED_ROUNDS=scored * per_deal, FOLLOWED_ROUNDS=followed * per_deal)
    seats = naive_seats(job, deals)
    path = write_report(lambda: findings, tmp_path_factory.mktemp("report") / "report.html", None, None)
    return SimpleNamespace(
        findings=findings, tables=findings.tables, names=findings.names, html=path.read_text(encoding="utf-8"),
        whole=seats, scored=[seat for seat in seats if seat.deal < scored],
        followed=[seat for seat in seats if seat.deal < followed], deals=(deals, scored, followed),
    )  # fmt: skip


def of(seats, **wanted):
    return [seat for seat in seats if all(getattr(seat, name) == value for name, value in wanted.items())]


def by_deal(seats, value):
    sums = collections.Counter()
    for seat in seats:
        sums[seat.deal] += value(seat)
    return sums


def mean(seats, value):
    return statistics.fmean(map(value, seats))


def shown(case, table):
    """A table of the page, as the texts of its cells by the name of their row."""
    body = re.search(rf'data-table="{table}".*?<tbody>(.*?)</tbody>', case.html, re.S)[1]
    rows = [re.findall(r"<t[hd].*?</t[hd]>", row, re.S) for row in body.split("<tr>")[1:]]
    texts = [[html.unescape(re.sub("<.*?>", "", cell)) for cell in row] for row in rows]
    return {name: cells for name, *cells in texts}


def check(row, name, cell, expected, reach=None):
    """A figure in a table and as the page rounds it. `reach` is half of its interval."""
    assert row[name] == pytest.approx(expected, abs=1e-9), name
    assert row[f"{name}_low"] <= row[name] <= row[f"{name}_high"]
    if reach is not None:
        assert row[f"{name}_high"] - row[name] == pytest.approx(reach, abs=1e-9), name
    if lopsided := re.fullmatch(r"(.+)% \((.+)% to (.+)%\)", cell or ""):
        mean, *bounds = map(float, lopsided.groups())
        assert mean == pytest.approx(100 * expected, abs=0.0501), name
        assert bounds == pytest.approx([100 * row[f"{name}_low"], 100 * row[f"{name}_high"]], abs=0.0501), name
    elif cell is not None:
        value, _, spread = cell.partition(" ± ")
        scale, rounding = (100, 0.0501) if value.endswith("%") else (1, 0.00501)
        assert float(value.rstrip("%")) == pytest.approx(scale * expected, abs=rounding), name
        assert scale == 1 or "?" in spread or float(spread) <= min(100 * expected, 100 - 100 * expected) + 0.1
        widest = max(row[f"{name}_high"] - row[name], row[name] - row[f"{name}_low"])
        assert float(spread.replace("?", "inf")) == pytest.approx(scale * widest, abs=rounding), name


def t_reach(seats, value):
    """Of a mean to which every deal gives as many seats."""
    sums = list(by_deal(seats, value).values())
    return stats.t.ppf(0.975, len(sums) - 1) * stats.sem(sums) / (len(seats) / len(sums))


def test_standings_and_verdict(case):
    cells, margins = shown(case, "standings"), {}
    for name, row in case.tables["standings"].iterrows():
        own = of(case.whole, bot=name)
        margins[name] = mean(own, lambda seat: seat.margin)
        check(row, "margin", cells[name][1], margins[name])
        check(row, "points", cells[name][2], mean(own, lambda s: s.points), t_reach(own, lambda s: s.points))
        check(row, "wins", cells[name][3], mean(own, lambda seat: seat.won))
        check(row, "outs", cells[name][4], mean(own, lambda seat: seat.counts["went_out"]))
    assert list(cells) == case.names == sorted(BOTS, key=margins.get, reverse=True)
    for name, row in case.tables["gaps"].iterrows():
        check(row, "gap", None, margins[name] - margins[row["next"]])

    first, second = case.names[:2]
    assert f"a margin of {cells[first][1]} points" in case.html
    if case.findings.run.against:
        assert re.search(rf"{margins[first] - margins[second]:.2f} ± \S+ more than the margin of {second}", case.html)
    else:
        assert f"its lead over {second} was {shown(case, 'head_to_head')[first][1]}." in case.html
    assert f"It won {cells[first][3]} of its games" in case.html
    assert f"{mean(case.whole, lambda seat: seat.record['end'] == 'blocked'):.1%} of rounds were blocked" in case.html
    assert f"lasted {mean(case.whole, lambda seat: len(seat.record['turns'])):.1f} turns" in case.html


def test_head_to_head(case):
    if case.findings.run.against:
        assert "head_to_head" not in case.tables
        assert "Clearly worse than a field of heaviest: random_move." in case.html
        return
    cells = shown(case, "head_to_head")
    assert len(case.tables["head_to_head"]) == 6
    for name, row in case.tables["head_to_head"].iterrows():
        leads = [
            points - seat.points
            for seat in of(case.whole, bot=name)
            for bot, points in zip(seat.table, seat.record["points"], strict=True)
            if bot == row["opponent"]
        ]
        check(row, "lead", cells[name][case.names.index(row["opponent"])], statistics.fmean(leads))


def test_spread(case):
    for name in case.names:
        own = of(case.scored, bot=name)
        scores = {"round_spread": [seat.points for seat in own], "game_spread": [s.total for s in of(own, round=0)]}
        for table, values in scores.items():
            expected = [sorted(values)[-(-len(values) * level // 100) - 1] for level in (5, 25, 50, 75, 95, 99, 100)]
            assert case.tables[table].loc[name].iloc[:7].tolist() == expected
            assert shown(case, table)[name][:7] == [f"{value:,}" for value in expected]
        heavy = mean(own, lambda seat: seat.points >= 100)
        check(case.tables["round_spread"].loc[name], "heavy", shown(case, "round_spread")[name][7], heavy)

    heavy, light = (of(case.scored, round=0, heavy_game=has) for has in (True, False))
    if not heavy:
        assert "No seat scored 100 points" in case.html
        return
    if "does not clearly show what a round of 100 points" in case.html:
        assert len(heavy) < 30
        return
    assert f"won {mean(heavy, lambda seat: seat.won):.1%} of those {len(heavy)} game" in case.html
    assert f"a seat that had none won {mean(light, lambda seat: seat.won):.1%}" in case.html


def test_sources_add_up_to_the_standings(case):
    rules = case.findings.run.rules
    tiles = ["double_blank"] * (rules.double_blank > 0) + ["other_doubles", "ordinary_tiles"]
    penalty = ["out_on_double"] * (rules.out_on_double > 0)
    splits = {
        "sources_by_tile": tiles + penalty,
        "sources": [f"{kind}_{ending}" for ending in ("out", "blocked") for kind in tiles] + penalty,
        None: ["out", "blocked"],
    }
    for name, row in case.tables["sources"].iterrows():
        own, points = of(case.followed, bot=name), mean(of(case.whole, bot=name), lambda seat: seat.points)
        for table, parts in splits.items():
            cells = shown(case, table)[name] if table else [None] * len(parts)
            for part, cell in zip(parts, cells, strict=False):

                def value(seat, part=part):
                    return seat.counts[part]

                share = sum(map(value, own)) / sum(seat.points for seat in own)
                plain_reach = t_reach(own, value) if case.followed == case.whole and share else None
                check(row, part, cell, share * points, plain_reach)
            assert row[parts].sum() == pytest.approx(points)
            assert not table or cells[-1] == f"{points:.2f}"
    assert not penalty or case.tables["sources"]["out_on_double"].sum() > 0


def test_style(case):
    habits = {
        "lays a double": "lays_double", "takes the heaviest tile": "takes_heaviest", "draws": "draws",
        "passes": "passes", "makes the next seat draw": "makes_next_draw",
    }  # fmt: skip
    rates = {}
    for name, row in case.tables["style"].iterrows():
        counts = sum((seat.counts for seat in of(case.followed, bot=name)), collections.Counter())
        for habit, cell in zip(habits.values(), shown(case, "style")[name], strict=True):
            rates[name, habit] = counts[habit] / counts[habit, "chances"]
            check(row, habit, cell, rates[name, habit])
    assert rates["doubles_first", "lays_double"] == rates["heaviest", "takes_heaviest"] == 1

    leader, sources = case.names[0], case.tables["sources"]
    sentences = next(section.paragraphs for section in compose(case.findings).sections if section.key == "style")
    told = []
    for words, leaders, others in re.findall(
        rf"^(.+) than {leader} \((\S+)\): (.*)\.$", "\n".join(sentences), re.MULTILINE
    ):
        if habit := re.fullmatch("(.+) (more|less) often", words.lower()):
            figures, spelling = {name: rates[name, habits[habit[1]]] for name in case.names}, ".1%"
        else:
            part = next(part for part, (_, source) in SOURCE_NAMES.items() if words.endswith(source))
            figures, spelling = sources[part], ".2f"
        assert leaders == format(figures[leader], spelling)
        for name, figure in re.findall(r"(\S+) \((\S+)\)", others):
            assert figure == format(figures[name], spelling)
            assert (figures[name] > figures[leader]) == (" more " in words)
            told.append((words, name))
    assert len(set(told)) == len(told) > 0
    assert "They only go with winning or losing: they are not advice" in case.html


def test_the_table_itself(case):
    def above_the_mean(seat):
        return seat.points - statistics.fmean(seat.record["points"])

    def turns(seat):
        return len(seat.record["turns"])

    order = case.tables["turn_order"]
    for (place, row), cells in zip(order.iterrows(), shown(case, "turn_order").values(), strict=True):
        seats = of(case.scored, place=place)
        check(row, "effect", cells[0], mean(seats, above_the_mean), t_reach(seats, above_the_mean))
        check(row, "outs", cells[1], mean(seats, lambda seat: seat.counts["went_out"]))

    players = case.findings.run.rules.players
    assert list(case.tables["openings"].index) == sorted({seat.record["double"] for seat in case.scored})
    for double, row in case.tables["openings"].iterrows():
        seats = [seat for seat in case.scored if seat.record["double"] == double]
        cells = shown(case, "openings")[f"{double}-{double}"]
        assert row["rounds"] == int(cells[0]) == len(seats) / players
        check(row, "points", cells[1], mean(seats, lambda seat: seat.points))
        check(row, "blocked", cells[2], mean(seats, lambda seat: seat.record["end"] == "blocked"))
        check(row, "turns", cells[3], mean(seats, turns))

    for (ending, row), cells in zip(case.tables["endings"].iterrows(), shown(case, "endings").values(), strict=True):
        seats = [seat for seat in case.scored if seat.record["end"] == ending]
        check(row, "share", cells[0], len(seats) / len(case.scored))
        check(row, "turns", cells[1], mean(seats, turns))
        check(row, "points", cells[2], mean(seats, lambda seat: seat.points))
        lengths = case.tables["lengths"][ending]
        assert lengths[lengths > 0].to_dict() == collections.Counter(map(turns, of(seats, seat=0)))


def test_best_and_worst_rounds(case):
    among = " in the sample" * (case.findings.sample.play.deals < case.findings.deals)
    rounds = iter(next(section.rounds for section in compose(case.findings).sections if section.rounds))
    for name in case.names:
        for word, pick in (("best", max), ("worst", min)):
            seat, found = pick(of(case.followed, bot=name), key=lambda seat: seat.margin), next(rounds)
            assert (found.record.to_dict(), found.names) == (seat.record, seat.table)
            assert found.title == (
                f"{name} at its {word}{among}: a margin of {seat.margin:+.1f} from seat {seat.seat}"
                f" (deal {seat.deal + 1}, round {seat.round + 1})"
            )


def test_the_page_says_how_many_deals_were_replayed(case):
    deals, scored, followed = case.deals
    for count, seats in ((scored, case.scored), (followed, case.followed)):
        which = "the whole run" if count == deals else f"the first {count} of the run's {deals} deals"
        assert f"From {which} ({len(of(seats, seat=0)):,} rounds" in html.unescape(case.html)


def test_charts_draw_their_tables(case):
    charts = {name: figure.axes[0] for name, figure in draw_charts(case.findings).items()}
    tables = case.tables

    def widths(name):
        return pytest.approx([bar.get_width() for bar in charts[name].patches])

    simple = {"margin": "standings", "wins": "standings"} | dict.fromkeys(tables["style"].columns[::3], "style")
    for name, table in simple.items():
        assert tables[table][name].tolist() == widths(name)
        assert [label.get_text() for label in charts[name].get_yticklabels()] == case.names
        drawn = ["#" + bytes(round(255 * x) for x in bar.get_facecolor()[:3]).hex() for bar in charts[name].patches]
        assert drawn == [case.findings.colours[bot] for bot in case.names]
        ends = [segment[:, 0] for segment in charts[name].collections[0].get_segments()]
        np.testing.assert_allclose(ends, tables[table][[f"{name}_low", f"{name}_high"]], atol=1e-9)
    for name in ("round_spread", "game_spread"):
        assert (tables[name]["p75"] - tables[name]["p25"]).tolist() == widths(name)
        for marks, column in zip(charts[name].collections[1:], ("median", "p99", "worst"), strict=True):
            assert marks.get_offsets()[:, 0].tolist() == tables[name][column].tolist()
    for name, parts in (
        ("sources_by_tile", case.findings.sample.play.by_tile),
        ("sources_by_ending", ["blocked", "out"]),
    ):
        assert [value for part in parts for value in tables["sources"][part]] == widths(name)
    for name, column in (("turn_order", "effect"), ("openings", "points")):
        assert [bar.get_height() for bar in charts[name].patches] == pytest.approx(tables[name][column].tolist())
    blocked = charts["lengths"].patches[1].get_data().values
    np.testing.assert_allclose(blocked, tables["lengths"]["blocked"] / len(of(case.scored, seat=0)))
    if "head_to_head" in charts:
        cells = charts["head_to_head"].collections[0].get_array().filled(0)
        np.testing.assert_allclose(cells, case.findings.result.head_to_head * case.findings.square("clear").eq(True))
