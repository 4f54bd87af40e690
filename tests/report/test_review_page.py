# ruff: noqa: F811  (fixtures are imported, then named as arguments)
"""The page of `review --html`. The reviews are made up, so that no test depends on the judge."""

import dataclasses
import functools
import itertools
import re

import pytest
from browser import SMALL_PHONE, chromium, open_page, out_of_sight  # noqa: F401

from chickensim.bot.view import view_of
from chickensim.coaching.recorded import choices_in
from chickensim.coaching.review import JudgedChoice, Mistake, Review, SeatReview
from chickensim.engine.driver import answer, choices, rounds
from chickensim.engine.table import new_table
from chickensim.records.tables import record_of
from chickensim.report.games import games_in
from chickensim.report.loss_graph import loss_graph
from chickensim.report.viewer_file import ViewerFile
from chickensim.rules import load_rules

WHY = "</script><b>Lay a double</b> when you can."


@functools.cache
def game(deal=0, players=3, **changes):
    table, records = new_table(load_rules("double-six", players, changes)), []
    for _ in rounds(table, seed=1, deal=deal):
        for seat in choices(table):
            answer(table, view_of(table, seat).moves[0]._key)
        records.append(record_of(table))
    return records


def old(records):
    return [dataclasses.replace(record, round=None, totals=()) for record in records]


def score_of(records):
    return tuple(map(sum, zip(*(record.points for record in records), strict=True)))


def review_of(records, seats, marks=True):
    """Every third choice is marked, and a later turn costs more."""
    judged, mistakes = [], []
    for number, record in enumerate(records, 1):
        for turn, view, played in choices_in(record):
            if view.seat in seats:
                is_marked = marks and len(judged) % 3 == 0
                loss = 5 + turn / 7 + number / 1234 if is_marked else -0.01
                judged.append(JudgedChoice(number, turn, view.seat, loss))
                if is_marked:
                    estimate, better = {"mean": loss, "low": 1.0, "high": 99.0}, str(view.moves[-1])
                    mistakes.append(Mistake(number, turn, view.seat, str(played), better, estimate, "bad", [WHY], ""))
    loss = {"mean": 4.26, "low": 1.234, "high": 7.286}
    summaries = [SeatReview(seat, loss, len(records), sum(each.seat == seat for each in judged)) for seat in seats]
    return Review(summaries, sorted(mistakes, key=lambda each: -each.loss["mean"]), judged, len(records), 1)


@pytest.fixture
def open_review(open_page, tmp_path):
    def open_review(records, review):
        file = ViewerFile(tmp_path / "review.html")
        file.add_review(records, review)
        file.write()
        page = open_page(tmp_path / "review.html", SMALL_PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") == SMALL_PHONE[0]
        assert not re.search(r"\d\.\d\d|-0\.0", page.inner_text("body"))
        return page

    return open_review


def rows(page, table):
    return [row.locator("th, td").all_inner_texts() for row in page.locator(f"{table} tbody tr").all()]


@pytest.mark.parametrize("age", [list, old])
@pytest.mark.parametrize("order", ["down", "down-and-up"])
def test_rounds_are_joined_into_games(age, order):
    first, second = game(order=order), game(1, order=order)
    games = games_in(age([*first, *second[:3], *second[:1], *game(players=2)[1:2]]))
    assert [(len(each.rounds), each.played, each.is_over) for each in games] == [
        (len(first), len(first), True), (3, 3, False), (1, 1, False), (1, 2, False),
    ]  # fmt: skip
    assert [each.score for each in games[:2]] == [score_of(first), score_of(second[:3])]


def test_a_game_has_the_score_of_its_missing_rounds_and_none_of_another_games():
    [whole] = games_in(game(opening="highest-held")[4:])
    assert (whole.is_over, whole.score) == (True, score_of(game(opening="highest-held")))
    assert len(games_in([*game()[:3], *game(1)[3:]])) == 2


@pytest.mark.parametrize(("count", "bars"), [(21, 21), (101, 34), (1000, 50)])
def test_a_long_review_has_a_bar_for_each_stretch_of_rounds(count, bars):
    judged = [JudgedChoice(number, turn, 0, turn) for number, turn in itertools.product(range(2, count + 1), (1, 2))]
    graph = loss_graph(Review([], [], [*judged, JudgedChoice(5, 3, 1, 99.0)], count, 1), 0)
    drawn = [bar for group in graph.groups.values() for bar in group]
    assert len(drawn) == bars
    assert drawn[0].loss < 3
    assert {(bar.loss, bar.turn) for bar in drawn[1:]} == {(3, 2)}
    assert len(graph.groups) <= 10
    assert all(re.match(rf"Rounds? {label}\b", group[0].label) for label, group in graph.groups.items())


def test_one_seats_game_opens_with_the_summary_and_leads_to_the_worst_moves(open_review):
    records, score = game(), score_of(game())
    review = review_of(records, [1])
    page = open_review(records, review)
    assert page.inner_text("h1") == "How did seat 1 do?"
    assert page.inner_text(".review-result") == (
        f"The game went to seat {score.index(min(score))}, with {min(score)} points."
    )
    own = ["4.3 (1.2 to 7.3)", f"{len(review.mistakes)} of {len(review.choices)}"]
    assert rows(page, ".review-seats") == [
        [f"seat {seat}", str(score[seat]), *(own if seat == 1 else ["", ""])] for seat in range(3)
    ]
    assert page.locator(".review-graph a").count() == len(review.choices)
    assert page.locator(".review-marked").count() == len(review.mistakes)
    first = page.locator(".review-worst a").first.bounding_box()
    assert first["y"] + first["height"] < SMALL_PHONE[1]
    assert page.inner_text(".rv-count").startswith(f"{review.mistakes[0].turn - 1} /")

    for link, mistake in zip(page.locator(".review-worst a").all(), review.mistakes[:10], strict=True):
        assert f"{mistake.loss['mean']:.1f} points" in link.inner_text()
        link.click()
        assert page.locator("select").input_value().startswith(f"Round {mistake.round}:")
        assert page.inner_text(".rv-count").startswith(f"{mistake.turn - 1} /")
        assert page.inner_text(".rv-advice").startswith(f"Bad: play {mistake.better}")
        assert out_of_sight(page) == []
    assert page.inner_text(".rv-reason").endswith(WHY)
    page.keyboard.press("ArrowLeft")
    assert page.inner_text(".rv-near .rv-name") == "seat 1"
    page.locator(".review-graph a").nth(1).click()
    assert page.inner_text(".rv-count").startswith(f"{review.choices[1].turn - 1} /")


def test_every_seat_in_games_of_different_sizes(open_review):
    records = [*game(), *game(players=2), *game(1), *game(2)[:2]]
    page = open_review(records, review_of(records, [0, 1, 2]))
    assert page.inner_text("h1") == "How did each seat do?"
    assert page.inner_text(".review-result").startswith("The score is the sum of 4 games. Of the 3 finished, seat")
    assert rows(page, ".review-seats")[2][1] == str(sum(record.points[2] for record in records if record.points[2:]))
    assert page.locator(".review-graph").count() == 3
    assert page.locator(".review-worst a").count() == 10
    page.get_by_text("The score of each game").click()
    assert rows(page, ".review-games")[1] == ["game 2", "7 of 7", *map(str, score_of(game(players=2)))]
    page.get_by_role("link", name="game 2").click()
    assert page.locator("select").input_value().startswith("Round 8 (game 2):")


def test_large_figures_fit_a_phone(open_review):
    records = [dataclasses.replace(record, totals=(123_456,) * 3) for record in game()[:1] * 25]
    review = review_of(records, [0])
    seat = SeatReview(0, {"mean": 118.7, "low": 106.5, "high": 130.8}, 25, 14_400)
    page = open_review(records, dataclasses.replace(review, seats=[seat], mistakes=review.mistakes[:1] * 1900))
    assert rows(page, ".review-seats")[0][2:] == ["118.7 (106.5 to 130.8)", "1,900 of 14,400"]
    assert page.locator(".review-graph a").count() == 25


def test_one_round_with_no_mistakes(open_review):
    records = game()[2:3]
    page = open_review(records, review_of(records, [0, 1, 2], marks=False))
    assert page.inner_text(".review-result").startswith("After round 3 of 7, the lead is with seat")
    assert [row[1] for row in rows(page, ".review-seats")] == list(map(str, score_of(game()[:3])))
    assert "No move clearly gave up 2 points or more." in page.inner_text(".review-summary")
    assert page.inner_text(".rv-count").startswith("0 /")


def test_a_seat_that_had_no_choice(open_review):
    records = game(hand=1, opening="set-aside")[:1]
    page = open_review(records, Review([SeatReview(0, {"mean": 0.0, "low": 0.0, "high": 0.0}, 1, 0)], [], [], 1, 1))
    assert "There was never more than one move to choose from." in page.inner_text(".review-summary")
    assert page.locator(".review-graph").count() == 0
