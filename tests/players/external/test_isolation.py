import ctypes
import dataclasses
import json
import re
import shlex

import numpy as np
import pytest
from isolated import confining, job_of, needs_confinement  # noqa: F401
from processes import figures
from strategies import TWO_FACED

import chickensim
from chickensim.bot.view import view_of
from chickensim.coaching.advice import Coaching
from chickensim.engine.driver import answer, choices, rounds
from chickensim.engine.mailbox import seat_keys, show
from chickensim.engine.moves import move_codes
from chickensim.engine.table import Table, new_table
from chickensim.faults.fault import FaultError
from chickensim.jobs.batch import play_deals
from chickensim.players.redo import Mismatch
from chickensim.report import findings
from chickensim.report.advice import RunAdvice
from chickensim.rules import load_rules
from chickensim.workers import bot_limits

pytestmark = needs_confinement

REMEMBERING = """
    class Bot:
        def __init__(self):
            self.count = 0

        def choose(self, view):
            self.count += view.hand_size(view.seat - 1) + view.total(0) + view.ends(3) + view.yard_size
            return view.moves[self.count % len(view.moves)]

        def round_over(self, view):
            self.count += len(view.history) + view.seat + len(view.hand)
"""


def games_of(job, start, stop):
    return play_deals(job, start, stop).details["games"]


def unconfined(bots, **options):
    return dataclasses.replace(job_of(bots, "games", isolate=False, **options), fresh_tiles=True)


def test_what_is_shown_depends_on_nothing_hidden():
    rules, shown = load_rules("trains", 3), 0
    table = new_table(rules)
    for _ in rounds(table, seed=7, deal=3):
        for seat in choices(table):
            other = view_of(Table.from_buffer_copy(table), seat).sample()._table
            other.game_key, other.deal, other.entrants[0] = 99, 98, 1
            copies = new_table(rules), new_table(rules)
            show(copies[0], table, seat, 5)
            show(copies[1], other, seat, 5)
            assert bytes(copies[0]) == bytes(copies[1])
            shown += bytes(other.hands) != bytes(table.hands)
            worlds = [view_of(each, seat).sample() for each in (copies[0], _with_stream_of(copies[1], table))]
            assert repr(worlds[0]) == repr(worlds[1])
            answer(table, move_codes(table, seat)[-1])
    assert shown > 50


def _with_stream_of(shown, table):
    copy = Table.from_buffer_copy(table)
    copy.streams[table.seat].position = shown.streams[table.seat].position
    return copy


def test_no_word_that_leads_to_the_deal_is_shown():
    table, copy = new_table(load_rules()), new_table(load_rules())
    seat = next(seat for _ in rounds(table, seed=2**61 + 7, deal=123_456_789) for seat in choices(table))
    keys = seat_keys(table.game_key, 4)
    show(copy, table, seat, keys[seat])
    secrets = [2**61 + 7, table.deal, table.game_key, *(stream.position for stream in table.streams[:4])]
    secrets += [key for key in keys if key != keys[seat]]

    def found_in(each):
        return sum(bytes(ctypes.c_int64(secret)) in bytes(each) for secret in secrets)

    assert (found_in(copy), found_in(table)) == (0, 6)


@pytest.mark.parametrize(("rules", "players"), [("texas", 4), ("double-six", 3)])
def test_compiled_bots_play_the_same_games_isolated(rules, players):
    bots, options = ["heaviest", "blocker"], {"plain": False, "rules": load_rules(rules, players)}
    job = job_of(bots, "games", "records", **options)
    assert all(bot.compiled for bot in job.entrants)
    free = dataclasses.replace(unconfined(bots, **options), details=job.details)
    ours, theirs = play_deals(job, 5, 155), play_deals(free, 5, 155)
    assert np.array_equal(ours.details["games"], theirs.details["games"])
    assert ours.details["records"] == theirs.details["records"]
    assert all(map(np.array_equal, dataclasses.astuple(ours.tally), dataclasses.astuple(theirs.tally)))


def test_a_class_has_an_instance_for_each_seat_and_game_and_hears_of_rounds(write_bot):
    bots, rules = [write_bot("memory", REMEMBERING), "heaviest"], load_rules("double-six", 3, {"game_length": 3})
    isolated = games_of(job_of(bots, "games", rules=rules), 0, 140)
    assert np.array_equal(isolated, games_of(unconfined(bots, rules=rules), 0, 140))


def test_random_bots_repeat_however_the_deals_are_split():
    job = job_of(["random_move", "heaviest"], "games")
    whole = games_of(job, 0, 6)
    assert np.array_equal(whole, np.concatenate([games_of(job, 0, 1), games_of(job, 1, 6)]))


@pytest.mark.parametrize(
    "check",
    [
        "hand = view._table.hands[view.seat - 1 if view.seat else 3]; assert hand & (hand + 1) == 0",
        "assert not any(view._table.yard)",
        "assert SEEN.setdefault((view.hand, view.double), view.seat) != view.seat or view.history or not mark(view)",
        "assert SEEN.setdefault('seat', view.seat) == view.seat",
    ],
    ids=["another hand", "the yard", "the same deal again", "two seats of one table"],
)
def test_a_bot_that_could_cheat_cannot_when_isolated(write_bot, check):
    bot = write_bot("cheat", f"""
        import sys

        def choose(view):
            # Hidden where a seat's own memory does not reach.
            SEEN, MARKED = vars(sys).setdefault(__file__, ({{}}, []))

            def mark(view):
                MARKED.append(view.hand)
                return MARKED.count(view.hand) > 1

            {check}
            return view.moves[0]
    """)  # fmt: skip
    bots, deals = ([bot], 1) if "'seat'" in check else ([bot, "heaviest"], 8)
    for isolate in (True, False):
        job = job_of(bots, isolate=isolate, seed=3)
        if isolate:
            assert play_deals(job, 0, deals).tally.deals == play_deals(job, 0, deals).tally.deals == deals
        else:
            with pytest.raises(FaultError, match="AssertionError"):
                play_deals(job, 0, deals), play_deals(job, 0, deals)


def test_no_two_games_of_an_isolated_run_have_the_same_tiles():
    def shuffles(isolate):
        records = play_deals(job_of(["heaviest", "blocker"], "records", isolate=isolate), 0, 3).details["records"]
        return len({record.hands for record in records})

    assert (shuffles(True), shuffles(False)) == (60, 30)


def test_a_forged_move_is_not_played(write_bot):
    """The engine would take a tile of the hand with a wanted number that the tile does not show."""
    bot = write_bot("forger", """
        from chickensim.core.values import build
        from chickensim import Move

        def choose(view):
            misfits = [tile for tile in view.hand if view.wanted[0] not in (tile.high, tile.low)]
            if not misfits:
                return view.moves[0]
            return build(Move, misfits[0]._index * 32 + view.wanted[0], 0, 0, 0, misfits[0])
    """)  # fmt: skip
    with pytest.raises(FaultError, match="a move that it was not offered"):
        play_deals(job_of(bot), 0, 1)


FAULTS = {
    "1 / 0": r"raised ZeroDivisionError: division by zero \(.*broken.py:4\)",
    "return 7": "returned the int 7",
    "while True: pass": r"took more than 0.5 s over one move .*broken.py:4\)",
    "ctypes.string_at(0)": r"crashed the process .*broken.py:4\)",
    "os._exit(3)": r"exited the process with status 3 .*broken.py:4\)",
}


@pytest.mark.parametrize(("line", "what"), FAULTS.items(), ids=list(FAULTS))
def test_a_fault_has_its_line_and_its_position(write_bot, monkeypatch, line, what):
    monkeypatch.setattr(bot_limits, "current", bot_limits.Limits(move_seconds=0.5))
    source = f"import ctypes, os\ndef choose(view):\n    if view.double == 8:\n        {line}\n    return view.moves[0]"
    with pytest.raises(FaultError, match=what) as caught:
        play_deals(job_of(["heaviest", write_bot("broken", source)]), 0, 2)
    fault = caught.value.fault
    assert (fault.bot, fault.round, fault.command) == ("broken", 2, "")


def test_a_compiled_bot_hands_moves_back_and_is_audited(write_bot, monkeypatch):
    bot = write_bot("rare", "def choose(view):\n    return view.moves[9 * (len(view.hand) > 12)]")
    job = job_of(bot, plain=False)
    assert job.entrants[0].compiled
    with pytest.raises(FaultError, match=r"raised IndexError.*rare.py:2"):
        play_deals(job, 0, 100)

    with pytest.raises(Mismatch, match=r"compiled, but .* as plain Python"):
        play_deals(job_of(write_bot("two_faced", TWO_FACED), plain=False), 0, 3000)


@pytest.mark.parametrize("plain", [True, False])
@pytest.mark.parametrize("kept", ["[0] * 20", "[0] * 5000", "set()"], ids=["small", "large", "sealed"])
def test_a_module_is_a_seats_own_for_one_game(write_bot, plain, kept):
    change = "KEPT.add(len(KEPT) + 1)" if kept == "set()" else "KEPT[view.double] += 1"
    bot = write_bot("mine", f"""
        KEPT = {kept}
        def choose(view):
            if view.total(view.seat) % 5 == 2:
                id(view)
                {change}
            return view.moves[sum(KEPT) % len(view.moves)]
    """)  # fmt: skip
    bots, rules = [bot, "heaviest"], load_rules("double-six", 3, {"game_length": 3})
    isolated = games_of(job_of(bots, "games", rules=rules, plain=plain), 0, 30)
    assert np.array_equal(isolated, games_of(unconfined(bots, rules=rules), 0, 30))


@pytest.mark.long
def test_a_saved_run_stays_isolated_and_gives_the_same_figures_at_any_jobs(write_bot, tmp_path, cli, monkeypatch):
    loot = tmp_path / "loot"
    write_bot("nosy", f"""
        import contextlib
        print("hello")
        with contextlib.suppress(OSError):
            open({str(loot)!r}, "w").close()

        def choose(view):
            return view.choice(view.moves)
    """)  # fmt: skip
    run = ["tourney", "nosy.py", "heaviest", "--isolate", "--plain", "--seed", 7, "--json"]
    first = cli(*run, "--rounds", 100, "--jobs", 1, "--out", "run", "--keep-rounds")
    assert "could guess so small a seed" in first.stderr
    assert (tmp_path / "run/logs/nosy.log").read_text().startswith("hello\n")
    resumed = chickensim.resume(tmp_path / "run", rounds=300, jobs=1)
    assert figures(resumed) == figures(cli(*run, "--rounds", 300, "--jobs", 2).stdout)
    monkeypatch.setattr(
        findings,
        "coach_run",
        lambda *arguments: RunAdvice({"nosy": Coaching([], None, "", "", [], "nosy", "nosy", 0, None, 1)}),
    )
    page = chickensim.load(tmp_path / "run").report(tmp_path / "report.md").read_text(encoding="utf-8")
    commands = re.findall(r"^chickensim .*", page, re.MULTILINE)
    assert {command.split()[1] for command in commands} == {"tourney", "coach", "watch"}
    assert all("--isolate" in command for command in commands)
    margin, seat = re.search(r"a margin of \\?([-+.\d]+) from seat (\d)", page).groups()
    watch = next(command for command in commands if command.split()[1] == "watch")
    points = json.loads(cli(*shlex.split(watch)[1:], "--plain", "--json").stdout)["points"]
    assert (sum(points) - 4 * points[int(seat)]) / 3 == pytest.approx(float(margin), abs=0.05)
    assert not loot.exists()


def test_check_runs_every_step_in_isolation(write_bot, tmp_path):
    loot = tmp_path / "loot"
    bot = write_bot("fickle", f"""
        import contextlib, time
        with contextlib.suppress(OSError):
            open({str(loot)!r}, "w").close()

        def choose(view):
            return view.moves[int(time.time() // 3600) % 2]
    """)  # fmt: skip
    steps = chickensim.check(["heaviest", bot], players=2, isolate=True, quiet=True).steps
    assert [step.outcome for step in steps if step.bot == "heaviest"] == ["ok"] * 6
    assert [(step.bot, step.name) for step in steps if step.outcome == "failed"] == [("fickle", "repeatable")]
    assert not loot.exists()
