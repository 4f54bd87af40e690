"""What a bot keeps: a class's instances, a module's values, and views."""

from pathlib import Path

import pytest
from in_process import job_for, records_of
from processes import figures

import chickensim
from chickensim import BotError, InputError
from chickensim.jobs.batch import play_deals
from chickensim.players.preparation import players_of

MEMO = Path(__file__).with_name("cases") / "memo.py"

LEARNER = """
    LOG = []

    class Bot:
        def __init__(self, caution: float = 1.0):
            self.caution, self.rounds, self.passes = caution, [], 0

        def choose(self, view):
            assert len(self.rounds) == len(view.rules.doubles) - 1 - view.rounds_left
            assert {seat for seat, *_ in self.rounds} <= {view.seat}
            return view.moves[int(self.caution * self.passes) % len(view.moves)]

        def round_over(self, view):
            self.passes += sum(turn.passed for turn in view.history)
            self.rounds.append((view.seat, view.double, len(view.history), view.moves))
            if not view.rounds_left:
                LOG.append(self.rounds)
"""


def module_of(job, entrant=0):
    return players_of(job)[entrant].namespaces[0]


def test_each_seat_has_an_instance_for_each_game_that_is_shown_every_round(write_bot):
    job = job_for([write_bot("learner", LEARNER), "heaviest"], "records", "games", rules="double-six")
    assert "remembers from round to round" in job.entrants[0].why_plain
    played = play_deals(job, 0, 80).details
    rounds = iter(played["records"])
    expected = []
    for seating in played["games"]["entrants"].reshape(160, -1)[:, :4]:
        game = [next(rounds) for _ in range(7)]
        expected += [
            [(seat, each.double, len(each.turns), ()) for each in game] for seat in range(4) if not seating[seat]
        ]
    assert sorted(module_of(job)["LOG"]) == sorted(expected)


def test_a_class_gives_the_same_figures_at_any_jobs_and_takes_parameters(write_bot):
    bot = write_bot("learner", LEARNER)
    one, three = (chickensim.tourney([bot, f"{bot}:caution=0"], rounds=3000, seed=1, jobs=jobs) for jobs in (1, 3))
    assert figures(one) == figures(three)
    assert one.standings["points"].nunique() == 2


def test_a_class_passes_check(write_bot):
    assert chickensim.check(write_bot("learner", LEARNER), quiet=True)


def test_check_finds_what_a_class_keeps_in_its_module_and_points_to_the_instance(write_bot):
    leaky = LEARNER.replace("int(self.caution * self.passes)", "len(LOG) // 4")
    [failed] = [
        step for step in chickensim.check(write_bot("leaky", leaky), quiet=True).steps if step.outcome == "failed"
    ]
    assert failed.name == "repeatable"
    assert "keep it in a `class Bot`" in failed.detail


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
    bot = write_bot("moody", source)
    assert "each instance draws at random" in job_for([bot]).entrants[0].why_plain
    assert records_of([bot], deals=2) == records_of([bot], deals=2, plain=True)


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
            return view.moves[0]
    """
    job = job_for([write_bot("keeper", source)])
    play_deals(job, 0, 2)
    module = module_of(job)
    assert len(module["KEPT"]) > 100
    assert all(module["reading"](view) == then for view, then in module["KEPT"])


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
