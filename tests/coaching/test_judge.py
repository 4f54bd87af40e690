"""`advise` and `review`, against exact solutions of small endgames."""

import copy
import dataclasses
import itertools
import json
import statistics

import pytest
import referee
from in_process import records_of

import chickensim
from chickensim import InputError
from chickensim.coaching.judge import Case, Choice, Judge
from chickensim.coaching.recorded import choices_in
from chickensim.coaching.review import MARKS
from chickensim.records.reading import parse_record
from chickensim.workers.pool import open_pool


@pytest.fixture(scope="module")
def judge():
    with open_pool(1, 10) as pool:
        yield Judge(pool, 1)


def solved(round_, move, seat):
    """The seat's margin after a move at a table for two, with best play and every tile known."""
    round_ = copy.deepcopy(round_)
    round_.play(move)
    if not round_.end:
        round_.draw()
    if round_.end:
        return round_.points()[1 - seat] - round_.points()[seat]
    best = max if round_.seat == seat else min
    return best(solved(round_, each, seat) for each in round_.moves() or [None])


def endgames(records, is_wanted):
    """Each wanted choice as the judge has it, and as the referee has."""
    for record in records:
        rounds = {}
        referee.check_record(
            record.to_dict(), lambda round_, _, own=rounds: own.setdefault(len(round_.history), copy.deepcopy(round_))
        )
        for turn, view, _ in choices_in(record):
            if is_wanted(view):
                yield Case(Choice.at(view), view.moves, 4000, (turn,)), rounds[turn - 1]


@pytest.fixture(scope="module")
def duels():
    return records_of(["heaviest"], 12, players=2, plain=True)


@pytest.mark.long
def test_with_nothing_hidden_the_values_are_exact(judge, duels):
    found = list(endgames(duels, lambda view: view.yard_size == 0 and len(view.hand) + len(view.unseen) <= 7))[:25]
    assert len(found) >= 10
    for (case, round_), margins in zip(found, judge.margins([case for case, _ in found]), strict=True):
        exact = [solved(round_, (move.covers, move.leaves), case.choice.seat) for move in case.moves]
        assert margins.tolist() == [exact] * len(margins)


def test_with_tiles_hidden_the_values_are_the_mean_of_every_deal(judge):
    """So few tiles are left that knowing the deal would change no later choice."""
    table = {"set": {"highest": 4, "hand": 2, "arms": 2, "double_blank": 0}, "players": 2}
    view = chickensim.position("2-1 2-0", [2, 2], played="4-3 4-2 4-1 4-0 3-3 3-2 3-1 2-2 1-1", hand_sizes=[1], **table)
    round_ = referee.Round(view.rules.options(), *referee.set_up(view.rules.options(), 2, 4, 0, referee.whole_set(4)))
    round_.ends, round_.toes_left, round_.in_opening, round_.seat = [2, 2], 0, False, 0

    def value(move, tiles):
        round_.hands, round_.yard = [[(2, 1), (2, 0)], list(tiles[:1])], list(tiles[1:])
        return solved(round_, (move.covers, move.leaves), 0)

    deals = list(itertools.permutations((tile.high, tile.low) for tile in view.unseen))
    exact = [statistics.fmean(value(move, tiles) for tiles in deals) for move in view.moves]
    (margins,) = judge.margins([Case(Choice.at(view), view.moves, 20_000, ())])
    assert len(set(exact)) > 1
    assert margins.mean(axis=0).tolist() == pytest.approx(exact, abs=0.05)


def test_the_judge_does_not_see_hidden_tiles(judge):
    views = [chickensim.position("9-4 6-4 6-6", [4, 6, 9], lacks="2=4", seed=seed) for seed in (1, 2)]
    assert views[0]._table.hands[1] != views[1]._table.hands[1]
    first, second = judge.margins([Case(Choice.at(view), view.moves, 50, ()) for view in views])
    assert (first == second).all()
    assert first.std() > 0


def test_advise_ranks_the_moves_and_says_why(cli):
    arguments = ["advise", "--hand", "0-0 9-4 6-4", "--ends", "0,4", "--hand-sizes", "1,5,5", "--seed", 1, "--json"]
    found = json.loads(cli(*arguments, "--jobs", 1).stdout)
    assert found == chickensim.advise("0-0 9-4 6-4", [0, 4], hand_sizes=[1, 5, 5], seed=1, jobs=2).to_dict()
    best, *others = found["moves"]
    assert (best["move"], best["loss"]) == ("0-0", {"mean": 0, "low": 0, "high": 0})
    assert 20 < others[0]["loss"]["low"] < others[0]["loss"]["mean"] <= others[1]["loss"]["mean"]
    assert "Get rid of heavy tiles sooner." in others[0]["why"]
    assert "0-0 cannot be in the hand and on the table" in cli(*arguments, "--played", "0-0", status=2).stderr


def test_what_the_next_seat_lacks_changes_the_advice():
    def best(lacked):
        table = {"hand_sizes": [1], "players": 2, "double": 9, "seed": 1, "jobs": 1}
        return chickensim.advise("5-1 5-2 8-7", [5], lacks={1: lacked}, **table).moves[0].move

    assert (best([1, 3, 4, 6, 7, 8]), best([2, 3, 4, 6, 7, 8])) == ("5-1", "5-2")


def test_totals_give_the_chance_of_winning_in_the_last_round():
    def wins(totals):
        return chickensim.advise("9-4 6-4", [4], double=0, totals=totals, seed=1, jobs=1).moves[0].wins["mean"]

    assert (wins([0, 900, 900, 900]), wins([900, 0, 900, 900])) == (1, 0)


def test_with_no_choice_advise_says_so():
    assert repr(chickensim.advise("9-4", [1], jobs=1)).endswith("No tile fits, so you draw.")
    assert repr(chickensim.advise("9-4 2-1", [1], jobs=1)).endswith("Play 1-2: it is your only move.")


@pytest.fixture(scope="module")
def rounds():
    return chickensim.watch(["random_move", "tuned"], seed=1, count=80, plain=True, quiet=True)


def test_review_tells_a_weak_seat_from_a_strong_one(rounds, cli, tmp_path):
    (tmp_path / "rounds.jsonl").write_text("".join(json.dumps(record.to_dict()) + "\n" for record in rounds))
    found = json.loads(cli("review", "rounds.jsonl", "--seed", 1, "--json").stdout)
    losses = [seat["loss"] for seat in found["seats"]]
    assert min(losses[0]["low"], losses[2]["low"]) > 2 * max(losses[1]["high"], losses[3]["high"])

    means = [mistake["loss"]["mean"] for mistake in found["mistakes"]]
    assert means == sorted(means, reverse=True)
    for mistake in found["mistakes"]:
        turn = rounds[mistake["round"] - 1].to_dict()["turns"][mistake["turn"] - 1]
        assert (turn["seat"], turn["played"]) == (mistake["seat"], mistake["played"])
        assert mistake["better"] != mistake["played"]
        assert mistake["loss"]["low"] > 0
        assert mistake["loss"]["mean"] >= MARKS[mistake["mark"]]
    assert {mistake["mark"] for mistake in found["mistakes"]} == set(MARKS)


def test_one_seat_at_any_jobs_and_its_page(rounds, tmp_path):
    found = chickensim.review(rounds[:1], seat=2, seed=1, jobs=1, html=tmp_path / "page.html")
    assert found == chickensim.review(rounds[:1], seat=2, seed=1, jobs=2)
    assert {each.seat for each in [*found.seats, *found.mistakes]} == {2}
    assert found.seats[0].loss["low"] < found.seats[0].loss["mean"] < found.seats[0].loss["high"]
    assert f"against {found.mistakes[0].better}" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_bad_record_is_refused_with_its_cause(rounds):
    cheated = dataclasses.replace(rounds[0], points=(1, 2, 3, 4))
    for source, arguments, told in [
        ([rounds[1], cheated], {}, "round 2: the score: seat 0 is given 1 point"),
        (parse_record(rounds[0].to_dict()), {"seat": 4}, "--seat must be from 0 to 3"),
        ([], {}, "no round records to review"),
        (rounds, {"html": "page.txt"}, "ends in .html"),
    ]:
        with pytest.raises(InputError, match=told):
            chickensim.review(source, **arguments)
