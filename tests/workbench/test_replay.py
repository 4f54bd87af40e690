import copy
import json
import random
from pathlib import Path

import pytest
import referee
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import tables

import chickensim
from chickensim import ChickensimError, InputError

SMALL = {
    "format": 1,
    "rules": {"base": "texas", "highest": 3, "hand": 2, "arms": 1},
    "double": 3,
    "hands": [["3-1", "1-0"], ["2-2", "0-0"]],
    "yard": ["2-0", "1-1", "2-1", "3-0", "3-2"],
    "first": 0,
    "turns": [
        {"seat": 0, "drew": [], "played": "3-1"},
        {"seat": 1, "drew": ["2-0"], "played": None},
        {"seat": 0, "drew": [], "played": "1-0"},
    ],
    "end": "out",
    "points": [0, 56],
}

SHOWN = """\
Round 1: texas with highest=3, hand=2, arms=1, 2 players
      seat 0  1-0 3-1
      seat 1  0-0 2-2

3-3 is on the table, and seat 0 plays first.
        ends: none   opening: 3-3 needs 1 more   yard: 5
   1  seat 0  plays 3-1             hand: 1-0
        ends: 1   yard: 5
   2  seat 1  draws 2-0, passes     hand: 0-0 2-0 2-2
   3  seat 0  plays 1-0             hand: none
        ends: 0   yard: 4

Out: the round goes to seat 0, with no tiles left.
          points    left in hand
  seat 0       0    none
  seat 1      56    0-0 2-0 2-2

"""


def breach(record):
    try:
        chickensim.replay(record, quiet=True)
    except ChickensimError as error:
        assert error.exit_status == 1, error
        return str(error)
    return ""


def changed(turn=None, rules=(), **fields):
    record = copy.deepcopy(SMALL)
    (record if turn is None else record["turns"][turn - 1]).update(fields)
    record["rules"].update(rules)
    return record


def refereed_round(options, players, chance):
    tiles = referee.whole_set(options["highest"])
    chance.shuffle(tiles)
    start = referee.set_up(options, players, chance.randint(0, options["highest"]), chance.randrange(players), tiles)
    round_ = referee.Round(options, *start)
    round_.play_out(lambda round_: chance.choice(round_.moves()))
    return round_.record()


def mutations(record, chance):
    """Each changes one thing, in a way that no legal round allows."""
    players, turns = len(record["hands"]), record["turns"]
    every_tile = [referee.write(tile) for tile in referee.whole_set(record["rules"]["highest"])]
    yield {**record, "end": {"out": "blocked", "blocked": "out"}[record["end"]]}
    seat = chance.randrange(players)
    yield {**record, "points": [points + (index == seat) for index, points in enumerate(record["points"])]}
    yield {**record, "turns": [*turns, {"seat": seat, "drew": [], "played": None}]}
    yield {**record, "yard": [*record["yard"], chance.choice(every_tile)]}
    yield {**record, "double": (record["double"] + 1) % (record["rules"]["highest"] + 1)}
    yield {**record, "rules": {**record["rules"], "highest": record["rules"]["highest"] + 1}}
    if record["yard"]:
        yield {**record, "yard": record["yard"][:-1]}
    if not turns:
        return
    yield {**record, "first": (record["first"] + 1) % players}
    yield {**record, "turns": turns[:-1]}
    for index in chance.sample(range(len(turns)), min(3, len(turns))):
        turn = turns[index]
        changes = [{"seat": (turn["seat"] + 1) % players}, {"drew": [*turn["drew"], chance.choice(every_tile)]}]
        changes.append({"played": None if turn["played"] else chance.choice(every_tile)})
        if turn["drew"]:
            changes.append({"drew": turn["drew"][:-1]})
            changes.append({"drew": [*turn["drew"][:-1], every_tile[every_tile.index(turn["drew"][-1]) - 1]]})
        for change in changes:
            yield {**record, "turns": [*turns[:index], {**turn, **change}, *turns[index + 1 :]]}
        yield {**record, "turns": [*turns[:index], *turns[index + 1 :]]}


def referee_accepts(record):
    try:
        referee.check_record(record)
    except AssertionError:
        return False
    return True


@settings(max_examples=60)
@given(tables((3, 9)), st.integers(0, 10**6))
def test_sound_rounds_pass_and_every_mutation_is_caught(table, seed):
    chance = random.Random(seed)
    record = refereed_round(*table, chance)
    assert not breach(record)
    for mutated in mutations(record, chance):
        assert breach(mutated), mutated


@settings(max_examples=100)
@given(tables((3, 6)), st.integers(0, 10**6))
def test_a_changed_move_or_rule_is_judged_as_the_referee_judges_it(table, seed):
    chance = random.Random(seed)
    record = refereed_round(*table, chance)
    variants = [
        {**record, "rules": {**record["rules"], option: value}}
        for option, value in [("draw", "one"), ("drawn_in_foot", "keep"), ("toes", 2), ("reserve", 1), ("blank", 0)]
    ]
    for index, turn in enumerate(record["turns"]):
        if turn["played"]:
            variants.append(copy.deepcopy(record))
            variants[-1]["turns"][index]["played"] = "-".join(reversed(turn["played"].split("-")))
    for variant in variants:
        assert (not breach(variant)) == referee_accepts(variant)


@pytest.mark.parametrize("opening", ["set-aside", "draw-laps", "draw-in-turn", "highest-held"])
def test_hand_sizes_are_accepted_exactly_when_some_deal_gives_them(opening):
    options = {**chickensim.replay(SMALL, quiet=True)[0].rules.options(), "hand": 1, "opening": opening}
    chance, tiles, dealt = random.Random(1), referee.whole_set(3), set()
    for _ in range(6000):
        chance.shuffle(tiles)
        _, hands, _, first = referee.set_up(options, 3, 3, chance.randrange(3), list(tiles))
        dealt.add((first, *map(len, hands)))
    # Doubles go last, so that only the sizes can be at fault.
    others = [referee.write(tile) for tile in sorted(tiles, key=lambda tile: (tile[0] == tile[1], tile))[:-1]]
    most = 6 if opening == "highest-held" else 9
    accepted = set()
    for shape in [(first, a, b, c) for first in range(3) for a in range(5) for b in range(5) for c in range(5)]:
        if sum(shape[1:]) <= most:
            rest = iter(others)
            hands = [[next(rest) for _ in range(size)] for size in shape[1:]]
            start = {"rules": options, "first": shape[0], "hands": hands, "yard": list(rest), "points": [0, 0, 0]}
            if "the deal" not in breach({**SMALL, **start}):
                accepted.add(shape)
    assert accepted == {shape for shape in dealt if sum(shape[1:]) <= most}


DRAWS_A_FIT = ["1-1", "2-0", "2-1", "3-0", "3-2"]


@pytest.mark.parametrize(
    ("record", "told"),
    [
        (changed(yard=["2-0", "1-1", "2-1", "3-0", "4-2"]), "the deal: a set with highest = 3 has no 4-2"),
        (changed(yard=["2-0", "1-1", "2-1", "3-0"]), "the deal: the hands and the yard lack 3-2"),
        (changed(yard=[*SMALL["yard"], "0-1"]), "repeat 1-0"),
        (changed(yard=[*SMALL["yard"], "3-3"]), "3-3 opens the round"),
        (changed(rules={"hand": 3}), "cannot give hands of 2, 2 tiles"),
        (changed(2, seat=0), "turn 2: seat 0 takes the turn of seat 1"),
        (changed(2, drew=[]), "turn 2: seat 1 does not draw"),
        (changed(2, drew=["1-1"]), "the next tile in the yard is 2-0"),
        (changed(2, drew=["2-0", "1-1"]), "but draw = one"),
        (changed(rules={"draw": "until-playable"}), "stops drawing before a tile fits"),
        (changed(rules={"reserve": 5}), "must keep reserve = 5"),
        (changed(1, drew=["2-0"]), "may not draw, and it holds 3-1"),
        (changed(1, played=None), "turn 1: seat 0 passes, but a seat that can play must, and it holds 3-1"),
        (changed(1, played="3-2"), "a tile that it does not hold"),
        (changed(1, played="1-3"), "3-3 needs 1 more tile first. The covered number comes first: write 3-1"),
        (changed(2, played="2-2"), "no open end shows 2"),
        (changed(2, drew=["1-1"], played="1-1", rules={"drawn_in_open": "keep"}) | {"yard": DRAWS_A_FIT}, "= keep"),
        (changed(turns=SMALL["turns"][:2]), "turn 3: the record stops, but the round is not over"),
        (changed(turns=SMALL["turns"] * 2), "turn 4: a seat has gone out"),
        (changed(end="blocked"), "the end: end is 'blocked', but a seat has gone out"),
        (changed(points=[0, 6]), "the score: seat 1 is given 6 points, but scores 56"),
        (
            changed(double=1, yard=["2-0", "3-3", "2-1", "3-0", "3-2"], hands=[["3-1", "2-2"], ["1-0"]],
                    rules={"opening": "highest-held"}) | {"yard": ["2-0", "3-3", "2-1", "3-0", "3-2", "0-0"]},
            "seat 0 holds 2-2, a higher double",
        ),
        (
            changed(hands=[["3-1", "1-0", "2-0"], ["2-2", "2-1"]], yard=["1-1", "0-0", "3-0", "3-2"],
                    rules={"opening": "highest-held"}),
            "should have stopped sooner: seat 1 had a double",
        ),
    ],
)  # fmt: skip
def test_the_broken_rule_is_named(record, told):
    assert told in breach(record)


def test_a_round_is_shown(capsys):
    chickensim.replay(SMALL)
    assert capsys.readouterr().out == SHOWN


@pytest.mark.parametrize("preset", ["texas", "trains", "double-six"])
def test_the_golden_rounds_replay(preset):
    assert len(chickensim.replay(Path(__file__).parents[1] / "golden" / f"{preset}.jsonl", quiet=True)) == 3


def test_the_command(cli, tmp_path):
    good = json.dumps(SMALL)
    done = cli("replay", "--quiet", "-", input=good)
    assert (done.stdout, done.stderr) == ("", "1 round checked, and no rule is broken.\n")

    (tmp_path / "bad.jsonl").write_text(f"{good}\n\n{json.dumps(changed(2, drew=[]))}\n")
    done = cli("replay", "bad.jsonl", status=1)
    assert "bad.jsonl:3: round 2: turn 2: seat 1 does not draw" in done.stderr
    assert done.stdout.startswith(SHOWN)
    assert done.stdout.endswith("ends: 1   yard: 5\n")

    assert "not JSON" in cli("replay", "-", input=good[:-5], status=2).stderr


def test_html(tmp_path):
    chickensim.replay([SMALL, SMALL], html=tmp_path / "rounds.html")
    assert "Round 2: texas" in (tmp_path / "rounds.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("given", [7, [7], [], {"format": 1}, "missing.jsonl"])
def test_what_is_no_record_is_bad_input(given):
    with pytest.raises(InputError):
        chickensim.replay(given)
