"""`advise` and `review`, against exact solutions of small endgames."""

import copy
import dataclasses
import itertools
import json
import re
import statistics
from pathlib import Path

import numpy as np
import pytest
import referee
from in_process import records_of

import chickensim
from chickensim import InputError
from chickensim.bot.world import world_of
from chickensim.coaching import playouts
from chickensim.coaching.estimates import rough_text
from chickensim.coaching.judge import Case, Choice, Judge
from chickensim.coaching.playouts import PlayoutRequest, outcomes_for
from chickensim.coaching.positions.description import read_description
from chickensim.coaching.positions.typed_position import describe_position, fill_in
from chickensim.coaching.recorded import choices_in
from chickensim.coaching.review import MARKS
from chickensim.coaching.weighing import Weighing, weigh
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
    assert 10 < others[0]["loss"]["low"] < others[0]["loss"]["mean"] <= others[1]["loss"]["mean"]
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


MIDDLE = {"hand": "1-1 2-1 4-2 6-5 8-2 8-4 8-8", "ends": "0,1,1,2,2,2,2,2,5,5,7,7,8,8", "hand_sizes": [6]}
LONG_HANDS = {"set": {"hand": 15, "arms": 4}, "players": 2, "seed": 1}


def test_what_is_left_out_is_sampled_and_never_told_as_a_fact():
    found = chickensim.advise(**MIDDLE, **LONG_HANDS)
    assert found.yard_size < 15
    assert re.search(r"the others hold 6, and the yard about \d+ to \d+$", found.position)
    assert not any("unseen" in reason for move in found.moves for reason in move.why)
    with pytest.raises(InputError, match="yard must be at most 17, not 27"):
        chickensim.advise(**MIDDLE, yard=27, **LONG_HANDS)


def test_a_fact_that_the_best_move_turns_on_does_change_the_advice():
    found = chickensim.advise(**MIDDLE, yard=5, **LONG_HANDS)
    assert found.yard_size == 5
    assert (found.moves[0].move, len(found.turns_on)) == ("8-8", 1)
    assert found.turns_on[0].startswith("If 4-4 is not down, 5-6 is better, by ")
    # The ends tell how many doubles are down, so naming that many others tells that 4-4 is not.
    views = fill_in(describe_position(read_description(found.rules, **MIDDLE, yard=5)), 20, 1)
    doubles = next(view.played.doubles for view in views if chickensim.Tile(4, 4) not in view.played)
    moves = [each.move for each in chickensim.advise(**MIDDLE, yard=5, played=doubles, **LONG_HANDS).moves]
    assert moves.index("5-6") < moves.index("8-8")


def test_only_close_moves_get_more_deals(judge):
    weighing = Weighing([Choice.at(chickensim.position("0-0 9-4 6-4 5-4", [0, 4], hand_sizes=[1, 5, 5]))], ())
    weigh(judge, [weighing], 4096)
    assert str(weighing.moves[weighing.best]) == "0-0"
    assert {weighing.worlds(move) for move in range(4)} == {512}
    weighing = Weighing([Choice.at(chickensim.position("9-1 9-2 0-0 6-6", double=9))], ())
    weigh(judge, [weighing], 1024)
    assert weighing.worlds(weighing.best) > 128


@pytest.mark.parametrize(("options", "is_cut"), [({}, True), ({"blank": 25}, False), ({"toes": 2}, False)])
def test_playouts_are_cut_short_only_under_rules_that_the_value_network_knows(judge, options, is_cut):
    view = chickensim.position("9-4 6-4 6-6 2-1 5-3", [4, 6, 9], set=options)
    (margins,) = judge.margins([Case(Choice.at(view), view.moves, 50, ())])
    assert np.allclose(3 * margins, (3 * margins).round(), atol=1e-3) != is_cut


@pytest.mark.long
@pytest.mark.parametrize("players", [2, 3])
def test_playouts_are_the_same_compiled_and_plain(players):
    view = chickensim.position("5-4 6-4 6-6 2-1", [4, 6, 1], rules="double-six", players=players)
    compiled = outcomes_for("", [PlayoutRequest(view.rules, Choice.at(view).table, (1,), 3, 2, 8, 5)])[0][:, 0]
    describer, table = playouts._describer_for("", players == 2, 1)
    assert describer._job.function
    table.streams[0].position = 5
    np.testing.assert_equal(compiled, describer._features(world_of(table), 1, 3, 2, 8)[0])


@pytest.mark.long
def test_a_trained_bot_can_be_the_judge(tmp_path):
    arguments = {"hand": "0-0 5-4 6-4", "ends": [0, 4], "rules": "double-six", "players": 2, "seed": 1, "jobs": 1}
    trained = Path(__file__).parents[1] / "fixtures/learning/learned.py"
    usual, other = chickensim.advise(**arguments), chickensim.advise(**arguments, judge=trained)
    assert usual.moves[0].move == other.moves[0].move == "0-0"
    assert usual.moves[1].loss != other.moves[1].loss
    (tmp_path / "odd.npz").write_text("no weights")
    for judge, told in [("tuned", "no weights tuned.npz"), (tmp_path / "odd.py", "not an .npz"), (5, "not 5")]:
        with pytest.raises(InputError, match=told):
            chickensim.advise(**arguments, judge=judge)


@pytest.mark.parametrize(
    ("mean", "reach", "text"), [(6.449, 0.32, "6.4 ± 0.3"), (12.4, 1.6, "12 ± 2"), (-0.01, 0.004, "0.0 ± 0.1")]
)
def test_a_loss_has_no_more_digits_than_it_deserves(mean, reach, text):
    assert rough_text({"mean": mean, "low": mean - reach, "high": mean + reach}) == text


def test_with_no_choice_advise_says_so():
    assert repr(chickensim.advise("9-4", [1], jobs=1)).endswith(
        "No tile fits, so you draw if you can, and otherwise pass."
    )
    assert repr(chickensim.advise("9-4 2-1", [1], jobs=1)).endswith("Play 1-2: it is your only move.")


@pytest.fixture(scope="module")
def rounds():
    return chickensim.watch(["random_move", "tuned"], seed=1, count=8, plain=True, quiet=True)


@pytest.mark.long
def test_review_tells_a_weak_seat_from_a_strong_one(rounds, cli, tmp_path):
    (tmp_path / "rounds.jsonl").write_text("".join(json.dumps(record.to_dict()) + "\n" for record in rounds))
    found = json.loads(cli("review", "rounds.jsonl", "--seed", 1, "--json").stdout)
    losses = [seat["loss"] for seat in found["seats"]]
    assert min(losses[0]["mean"], losses[2]["mean"]) > 2 * max(losses[1]["high"], losses[3]["high"])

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
    assert f"play {found.mistakes[0].better}" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_rounds_losses_are_the_same_in_any_file(rounds):
    alone, among = (chickensim.review(some, seat=0, seed=1, jobs=1) for some in (rounds[2:3], rounds[:4]))
    losses = [choice.loss for choice in alone.choices]
    assert losses == [choice.loss for choice in among.choices if choice.round == 3]
    assert alone.seats[0].loss["mean"] == pytest.approx(sum(losses)) != 0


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
