"""What a bot keeps: a class's instances, a module's values, and views."""

import collections
import gc
import sys
from pathlib import Path

import pytest
from fresh_seats import assert_plays_by_definition
from in_process import job_for
from processes import figures

import chickensim
from chickensim import BotError, InputError
from chickensim.jobs.batch import play_deals
from chickensim.players.preparation import players_of

CASES = Path(__file__).with_name("cases")
MEMO = CASES / "memo.py"

LEARNER = """
    class Bot:
        def __init__(self, caution: float = 1.0):
            self.caution, self.rounds, self.passes = caution, [], 0

        def choose(self, view):
            assert len(self.rounds) + view.rounds_left == view.rules.highest
            assert all(seat == view.seat and not moves for seat, moves in self.rounds)
            return view.moves[int(self.caution * self.passes) % len(view.moves)]

        def round_over(self, view):
            self.passes += sum(turn.passed for turn in view.history)
            self.rounds.append((view.seat, view.moves))
"""


def test_each_seat_has_an_instance_for_each_game_that_is_shown_every_round(write_bot):
    job, played = assert_plays_by_definition(write_bot("learner", LEARNER), deals=50)
    assert job.entrants[0].compiled
    assert not played.handed_back


@pytest.mark.parametrize("method", ["choose", "round_over"])
def test_python_catches_up_after_a_hand_back_and_prints_nothing_twice(write_bot, capsys, method):
    printing = f"def {method}(self, view):\n            if view.double == 3: print('at', view.seat, len(view.history))"
    bot = write_bot("learner", LEARNER.replace(f"def {method}(self, view):", printing))
    job, _ = assert_plays_by_definition(bot, trial=False)
    assert job.entrants[0].compiled
    lines = collections.Counter(capsys.readouterr().out.splitlines())
    # Once plain, once by the definition and once compiled.
    assert lines
    assert all(count % 3 == 0 for count in lines.values())


def test_a_class_gives_the_same_figures_at_any_jobs_and_takes_parameters(write_bot):
    bot = write_bot("learner", LEARNER)
    one, three = (chickensim.tourney([bot, f"{bot}:caution=0"], rounds=3000, seed=1, jobs=jobs) for jobs in (1, 3))
    assert figures(one) == figures(three)
    assert one.standings["points"].nunique() == 2


def test_a_class_passes_check(write_bot):
    assert chickensim.check(write_bot("learner", LEARNER), quiet=True)


def test_a_global_and_a_field_are_one_strategy_in_every_command(capfd, tmp_path):
    in_a_class, in_a_global = (CASES / "memory" / f"{name}.py" for name in ("in_a_class", "in_a_global"))
    options = {"against": "heaviest", "seed": 1}
    expected = chickensim.tourney(in_a_class, rounds=6000, jobs=1, **options).standings["points"].tolist()
    assert "lasts for one game" not in capfd.readouterr().err
    for more in ({"jobs": 2}, {"jobs": 1, "plain": True}):
        assert chickensim.tourney(in_a_global, rounds=6000, **options, **more).standings["points"].tolist() == expected
        assert capfd.readouterr().err.count("keeps in `last_played` lasts for one game at one seat") == 1
    chickensim.tourney(in_a_global, rounds=2000, jobs=1, out=tmp_path / "run", **options)
    assert chickensim.resume(tmp_path / "run", rounds=6000, jobs=2).standings["points"].tolist() == expected
    assert chickensim.check(in_a_global, quiet=True)


@pytest.mark.parametrize("plain", [True, False])
@pytest.mark.parametrize("kept", ["[]", "set()", "iter(range(10**6))"])
def test_an_import_and_a_cache_are_not_paid_for_in_each_game(write_bot, tmp_path, plain, kept):
    change = {"[]": "KEPT.append(0)", "set()": "KEPT.add(view.double)"}.get(kept, "next(KEPT)")
    bot = write_bot("slow", f"""
        import functools, json, re, struct

        # None of these can be pickled, and none remembers anything.
        TOOLS = [functools.cmp_to_key(max), json.JSONDecoder(), re.match("a", "a"), struct.Struct("i")]

        def pay(what):
            with open({str(tmp_path / "paid")!r}, "a") as file:
                file.write(what)

        pay("i")
        KEPT = {kept}

        @functools.cache
        def table(number):
            pay("c")
            return [number]

        def choose(view):
            {change}
            return view.moves[table(view.double % 2)[0]]
    """)  # fmt: skip
    play_deals(job_for([bot], plain=plain, trial=False), 0, 40)
    paid = (tmp_path / "paid").read_text()
    assert paid.count("i") <= 3
    assert 2 <= paid.count("c") <= 4


def test_the_copies_that_are_imported_for_each_game_are_let_go():
    job = job_for([CASES / "memory" / "top_generator.py"], plain=True, trial=False, rules="double-six")

    def loaded_after(deals):
        play_deals(job, 0, deals)
        players_of(job)[0].forget_games()
        gc.collect()
        return sum(name.endswith(".top_generator") for name in sys.modules)

    assert loaded_after(1) == loaded_after(10)


def test_a_change_that_is_tidied_away_by_the_end_of_each_round_is_still_the_seats_own(write_bot):
    source = """
        SEEN = [0] * 5000
        class Bot:
            def choose(self, view):
                SEEN[view.yard_size] += 1
                return view.moves[sum(SEEN) % len(view.moves)]
            def round_over(self, view):
                SEEN[:] = [0] * 5000
    """
    assert_plays_by_definition(write_bot("tidy", source), trial=False)


def test_what_a_seat_lets_go_of_is_freed_within_the_game(write_bot):
    """It makes some 600 MB of lists in a game. Past 256 MB, it would be handed back."""
    source = """
        class Bot:
            def __init__(self):
                self.rows = [[0], [0]]
            def choose(self, view):
                self.rows = [self.rows[1], [view.yard_size] * 1_000_000]
                return view.moves[self.rows[0][-1] % len(view.moves)]
    """
    job = job_for([write_bot("spender", source), "heaviest"], players=2, trial=False)
    assert not play_deals(job, 0, 1).handed_back
    assert 0 < players_of(job)[0].compilation.memories._rows["heap_size"].max() < 17_000_000


def test_a_dataclass_is_not_taken_for_a_change_and_so_costs_no_haste(write_bot):
    source = """
        import dataclasses

        @dataclasses.dataclass
        class Row:
            worth: int

        def choose(view):
            return max(view.moves, key=lambda move: Row(move.points).worth)
    """
    job = job_for([write_bot("mine", source)], plain=True, trial=False)
    play_deals(job, 0, 1)
    assert players_of(job)[0].seats.state.watcher.slips == 0


def test_a_class_may_be_given_from_python():
    class Last:
        def choose(self, view):
            return view.moves[-1]

    options = {"against": "heaviest", "rounds": 80, "seed": 1, "jobs": 1}
    points = chickensim.tourney([Last, lambda view: view.moves[-1]], **options).standings["points"]
    assert points["Last"] == points["lambda"]


def test_a_class_whose_instances_draw_at_random_has_one_for_each_game(write_bot):
    source = """
        import random
        class Bot:
            def __init__(self):
                self.place = random.randint(0, 1)
            def choose(self, view):
                return view.moves[self.place]
    """
    job, _ = assert_plays_by_definition(write_bot("moody", source))
    assert job.entrants[0].compiled


@pytest.mark.long
@pytest.mark.parametrize(
    ("line", "what"), [("1 / 0", "raised ZeroDivisionError"), ("while True: pass", "took more than")]
)
def test_a_fault_in_round_over_is_the_bots(write_bot, line, what):
    source = f"""
        class Bot:
            def choose(self, view):
                return view.moves[0]
            def round_over(self, view):
                {line}
    """
    with pytest.raises(BotError, match=rf"late {what}.*late.py:5"):
        chickensim.tourney(["heaviest", write_bot("late", source)], rounds=10, jobs=1, move_timeout=0.5)


def test_a_parameter_of_a_class_needs_a_default(write_bot):
    source = "class Bot:\n    def __init__(self, name):\n        pass\n    def choose(self, view):\n        pass\n"
    with pytest.raises(InputError, match=r"mine.py:2: the parameter 'name' needs a default"):
        job_for([write_bot("mine", source)])


def test_two_entries_of_one_file_share_no_module():
    def margins(*signs):
        job = job_for([f"{MEMO}:sign={sign}" for sign in signs], against="heaviest")
        return play_deals(job, 0, 10).tally.sums[1].tolist()

    assert margins(1, -1) == margins(1) + margins(-1)
    assert margins(-1)[0] / (10 * 4 * 10 * 3) < -10


@pytest.mark.parametrize("kept", ["view", "copy.copy(view)", "copy.deepcopy(view)"])
def test_a_view_that_is_kept_stays_as_it_was(write_bot, kept):
    source = f"""
        import copy
        KEPT = []
        def reading(view):
            return view.hand, view.moves, view.played, len(view.history), view.yard_size, view.total(0)
        def choose(view):
            KEPT.append(({kept}, reading(view)))
            assert all(reading(view) == then for view, then in KEPT)
            return view.moves[0]
    """
    assert_plays_by_definition(write_bot("keeper", source), deals=2)


@pytest.mark.parametrize(
    "source",
    [
        "WEIGHTS = open('weights.txt').read()\ndef choose(view):\n    return view.moves[0]",
        "import numpy\ndef choose(view):\n    numpy.loadtxt('weights.txt')",
    ],
    ids=["on import", "in play"],
)
def test_a_bot_that_misses_a_file_beside_it_is_shown_the_line_to_write(write_bot, source):
    write_bot("weights.txt", "1")
    with pytest.raises(BotError, match=r"write: Path\(__file__\).parent / 'weights.txt'"):
        chickensim.tourney(write_bot("mine", source), rounds=10, jobs=1)
