import json
import signal
import subprocess
import sys

import numpy as np
import pytest
from in_process import job_for

import chickensim
from chickensim import InputError
from chickensim.jobs.batch import play_deals
from chickensim.jobs.dispatcher import deals_in_order
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.source import BotSource
from chickensim.workbench import parameter_search, tune
from chickensim.workbench.search_space import axes_of, parse_ranges

# Each parameter holds the bot back until it is changed. A `divisor` of 0 or less breaks it.
HOBBLED = """
    def choose(view, greed=0.0, careless=True, patience=3, divisor=1):
        if divisor <= 0:
            raise ValueError("no such divisor")
        if (careless and view.hand_size(view.seat) % 2) or len(view.history) < 8 * patience:
            return view.choice(view.moves)
        return max(view.moves, key=lambda move: greed * move.points + view.random())
"""


def entrant(**parameters):
    return PreparedBot("mine", "mine.py", BotSource("", "", "", ""), "", parameters, parameters, compiled=True)


@pytest.mark.long
def test_floats_ints_and_bools_are_all_tuned_past_candidates_that_break(cli, write_bot):
    write_bot("hobbled", HOBBLED)
    arguments = ("tune", "hobbled.py", "--against", "heaviest", "--rounds", "300k", "--seed", 1, "--json")
    done = cli(*arguments, "--jobs", 1)
    found = json.loads(done.stdout)
    parameters = found["parameters"]
    assert parameters["greed"] > 0.2
    assert parameters["careless"] is False
    assert type(parameters["patience"]) is int and parameters["patience"] <= 1
    assert found["best"].startswith(f"hobbled.py:greed={parameters['greed']},careless=false,patience=")
    assert found["improved"] and found["gain"]["low"] > 8
    assert done.stderr.count("no such divisor") == 1
    assert cli(*arguments, "--jobs", 2).stdout == done.stdout


def test_the_gain_is_that_of_the_printed_bot_on_deals_that_the_search_never_played(monkeypatch):
    spans = []

    def noting(pool, job, deals):
        spans.append((deals.start, deals.stop))
        return deals_in_order(pool, job, deals)

    for module in (parameter_search, tune):
        monkeypatch.setattr(module, "deals_in_order", noting)
    state = np.random.get_state()[1].copy()
    found = chickensim.tune("variety:breadth=-9", range={"breadth": (-9, 1)}, rounds="100k", seed=2, jobs=1)
    assert (np.random.get_state()[1] == state).all()
    assert -9 < found.parameters["breadth"] <= 1

    *searched, (start, stop) = spans
    assert start >= max(end for _, end in searched)
    job = job_for([found.best], against="variety:breadth=-9", seed=2)
    margin = play_deals(job, start, stop).tally.sums[1, 0] / (4 * 10 * 3 * (stop - start))
    assert found.gain["mean"] == pytest.approx(margin)
    assert repr(found).splitlines()[-1] == found.best


def test_it_says_when_it_found_nothing_better():
    # Every candidate in this range plays as the bot does, or worse.
    found = chickensim.tune("variety", range={"breadth": (-50, -20)}, rounds="20k", seed=3, jobs=1)
    assert (found.improved, found.best, found.parameters) == (False, "variety", {"breadth": 2.0})
    assert found.gain == {"mean": 0, "low": 0, "high": 0}
    assert found.finalist["gain"]["high"] < 0
    assert "Found nothing better than variety." in repr(found)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_ends_with_the_best_so_far(tmp_path):
    arguments = ["tune", "variety:breadth=-9", "--rounds", "2M", "--seed", "4", "--jobs", "1", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": tmp_path}
    # A shell's background job inherits SIGINT ignored.
    main = "import signal as s; s.signal(s.SIGINT, s.default_int_handler); from chickensim.cli import main; main()"
    with subprocess.Popen([sys.executable, "-c", main, *arguments], **pipes) as process:
        next(line for line in process.stderr if line.startswith("Generation"))
        process.send_signal(signal.SIGINT)
        found = json.loads(process.communicate(timeout=120)[0])
    assert process.returncode == 130
    assert not found["complete"] and found["generations"] < 24
    assert found["gain"]["low"] > 0


def test_the_strategy_finds_the_middle_of_a_noisy_bowl_in_two_dozen_dimensions():
    axes = axes_of(entrant(**{f"w{index}": float(index % 3) for index in range(24)}), {}, [])
    strategy, random = parameter_search._strategy(axes, 26, seed=5), np.random.default_rng(5)
    target = random.normal(1, 2, 24)

    def miss(position):
        return float(
            np.square([axis.value_at(along) for axis, along in zip(axes, position, strict=True)] - target).sum()
        )

    for _ in range(116):
        positions = strategy.ask()
        strategy.tell(positions, [miss(position) + random.normal() for position in positions])
    assert miss(strategy.result.xfavorite) < miss(np.zeros(24)) / 50


def test_values_are_short_and_stay_in_range():
    bot = entrant(tiny=0.001, narrow=100.0, whole=2, held=1.0)
    ranges = parse_ranges(["Narrow=100.001..100.002", "whole=-0.5:"])
    tiny, narrow, whole = axes_of(bot, ranges, ["tiny,narrow", "whole"])
    assert tiny.value_at(1 / 3) == 0.00123
    assert [narrow.value_at(position) for position in (-9, 1, 9)] == [100.001, 100.00125, 100.002]
    assert [whole.value_at(position) for position in (-9, 0, 10)] == [0, 2, 16]


@pytest.mark.parametrize(
    ("ranges", "only", "message"),
    [
        (["loyalty"], [], "NAME=LOW:HIGH"),
        (["loyalty=0:1", "loyalty=0:2"], [], "twice"),
        (["loyality=0:1"], [], "Did you mean 'loyalty'"),
        (["loyalty=2:1"], [], "at least two values"),
        (["depth=1.2:2.5"], [], "at least two values"),
        (["loyalty=a:b"], [], "two numbers"),
        (["loyalty=nan:1"], [], "two numbers"),
        (["bold=0:1"], [], "true or false"),
        (["loyalty=0:1"], ["depth"], "--only leaves out"),
        ([], ["deph"], "Did you mean 'depth'"),
    ],
)
def test_bad_ranges_are_refused(ranges, only, message):
    with pytest.raises(InputError, match=message):
        axes_of(entrant(loyalty=1.5, depth=2, bold=False), parse_ranges(ranges), only)


def test_a_bot_without_parameters_is_told_how_to_get_some(cli):
    assert "no parameters to tune" in cli("tune", "heaviest", "--jobs", 1, status=2).stderr
