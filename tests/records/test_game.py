"""A record knows where its round stands in the game."""

import dataclasses
import json
from pathlib import Path

import pytest

import chickensim
from chickensim.bot.view import view_of
from chickensim.coaching.recorded import choices_in
from chickensim.engine.driver import answer, choices, rounds
from chickensim.engine.table import new_table
from chickensim.errors import BotError, InputError
from chickensim.records.reading import parse_record
from chickensim.records.tables import record_of
from chickensim.rules import load_rules

FIXTURES = Path(__file__).parents[1] / "fixtures"
FORMAT_2 = FIXTURES / "records-format-2.jsonl"


def standing(view):
    return view.rounds_left, [view.total(seat) for seat in range(view.players)]


@pytest.mark.parametrize("changes", [{}, {"order": "down-and-up"}, {"opening": "highest-held"}, {"game_length": 3}])
def test_a_saved_round_shows_the_standing_that_its_seats_saw(changes):
    table, compared = new_table(load_rules("double-six", 3, changes)), 0
    for _ in rounds(table, seed=1, deal=0):
        seen = []
        for seat in choices(table):
            view = view_of(table, seat)
            seen.append(standing(view))
            answer(table, view.moves[0]._key)
        [record] = chickensim.replay(json.loads(json.dumps(record_of(table).to_dict())), quiet=True)
        assert [standing(view) for view, _ in record.views()] == seen
        assert [standing(view) for _, view, _ in choices_in(record)] == seen
        compared += sum(any(totals) for _, totals in seen)
    assert compared > 5


def test_format_2_opens_and_loses_nothing(capsys):
    records = chickensim.replay(FORMAT_2)
    assert [record.to_dict() for record in records] == list(map(json.loads, FORMAT_2.read_text().splitlines()))
    assert [(record.round, record.double) for record in records] == [(7, 0), (8, 0), (9, 1)]
    # The column of the game's score, after the first round.
    shown = capsys.readouterr().out.split("left in hand\n")[1].splitlines()[:2]
    assert tuple(int(line.split()[3]) for line in shown) == records[1].totals


def test_an_old_record_has_totals_of_0_and_takes_its_place_from_its_double():
    record = chickensim.replay(FIXTURES / "released-9de5a7e" / "records.jsonl", quiet=True)[1]
    zeros = [0] * record.rules.players
    assert (record.round, list(record.totals), record.to_dict()["format"]) == (None, zeros, 1)
    assert standing(next(record.views())[0]) == (record.double, zeros)


def test_totals_need_no_round():
    given = json.loads(FORMAT_2.read_text().splitlines()[0])
    record = parse_record({key: value for key, value in given.items() if key != "round"} | {"format": 1})
    assert (record.round, list(record.totals)) == (None, given["totals"])
    assert parse_record(record.to_dict()) == record


@pytest.mark.parametrize(("changes", "told"), [({"totals": (1,)}, "totals must hold"), ({"round": 15}, "from 1 to 14")])
def test_the_views_of_a_record_that_was_built_wrongly_are_refused(changes, told):
    record = chickensim.replay(FORMAT_2, quiet=True)[0]
    with pytest.raises(InputError, match=told):
        next(dataclasses.replace(record, **changes).views())


def test_a_fault_keeps_the_standing():
    def breaks_in_round_3(view):
        return None if view.rounds_left == 7 else view.moves[0]

    first, second = chickensim.watch(breaks_in_round_3, seed=1, count=2, plain=True, quiet=True)
    with pytest.raises(BotError) as caught:
        chickensim.watch(breaks_in_round_3, seed=1, round=3, plain=True, quiet=True)
    record = caught.value.fault.record
    assert (record.round, record.totals) == (3, tuple(map(sum, zip(first.points, second.points, strict=True))))
