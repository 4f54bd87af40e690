"""Features give what their Python gives, whether they are compiled, handed back or plain throughout."""

import numpy as np
import pytest

from chickensim.bot.world import world_of
from chickensim.bots._graph import OPEN_WIDTHS
from chickensim.compiler import native_function
from chickensim.engine.episodes import TO_BEGIN
from chickensim.engine.table import Table
from chickensim.learning.features import describe_outcome
from chickensim.learning.rollouts import Rollouts, graph_rows
from chickensim.players.describer import Describer, floats, integers
from chickensim.rl.encoding import Encoding, Observer
from chickensim.rl.lanes import Lanes
from chickensim.rules import load_rules

EVERY_LANE = np.arange(12)
SEEN = []


def dealt(rules=None):
    lanes = Lanes([rules or load_rules("texas", 3)] * len(EVERY_LANE))
    lanes.rows["seed"], lanes.rows["state"] = EVERY_LANE, TO_BEGIN
    lanes.play()
    return lanes


def draws(world, power):
    """With a power of 64 or more, it is handed back after it has drawn."""
    view = world.view(world.seat)
    drawn = np.array([[view.random(), move.points] for move in view.moves], np.float32)
    return np.full(1, 2**power % 1000, np.int32), drawn.T


def remembers(world, power):
    SEEN.append(power)
    return draws(world, power)


def in_python(features, lanes, powers):
    described = [features(world_of(table), power) for table, power in zip(lanes.tables, powers, strict=True)]
    return [np.concatenate([array.ravel() for array in arrays]) for arrays in zip(*described, strict=True)]


def asked_in_python(describer, monkeypatch):
    """A list that gains the place of each table that plain Python describes."""
    asked, ask = [], describer._describe_in_python
    monkeypatch.setattr(describer, "_describe_in_python", lambda index: (asked.append(index), ask(index)))
    return asked


@pytest.mark.parametrize("features", [draws, remembers])
def test_a_table_that_is_handed_back_gets_pythons_answer(features, monkeypatch, capsys):
    lanes, twins, powers = dealt(), dealt(), [70, 1, 2, 3, 80, 90, 4, 5, 6, 7, 8, 99]
    describer = Describer(features, lanes.tables, 1, [integers(), floats()])
    assert ("runs as plain Python" in capsys.readouterr().err) == (features is remembers)
    asked = asked_in_python(describer, monkeypatch)
    # The first time, the outputs also have to grow. The second time, the draws go on from those of the first.
    for _ in range(2):
        asked.clear()
        np.testing.assert_equal(describer.describe(EVERY_LANE, power=powers), in_python(features, twins, powers))
        assert asked == ([0, 4, 5, 11] if features is draws else EVERY_LANE.tolist())
    assert [array.shape for array in describer.describe(EVERY_LANE[:0], power=1)] == [(0,), (0,)]


@pytest.mark.parametrize("rows", [[floats(), floats()], [integers()], [integers(), floats(), floats()]])
def test_arrays_that_do_not_match_the_outputs_are_refused(rows):
    with pytest.raises(TypeError, match=r"draws returned arrays of \['int32', 'float32'\], not of"):
        Describer(draws, dealt().tables, 1, rows).describe(EVERY_LANE[:1], power=1)


@pytest.mark.parametrize("highest", [9, *(pytest.param(each, marks=pytest.mark.long) for each in (12, 18))])
def test_the_learners_features_stay_compiled_and_are_pythons(highest, monkeypatch):
    rules = load_rules("texas", 3, {"highest": highest})
    lanes = dealt(rules)
    rows = [floats(), floats(), *graph_rows(lanes, OPEN_WIDTHS)]
    for_critic, asked = Describer(describe_outcome, lanes.tables, lanes.words, rows), []
    for describer, arguments in [(Rollouts(lanes)._describer, {}), (for_critic, {"place": 1, "faces_field": 1})]:
        handed_back = asked_in_python(describer, monkeypatch)
        compiled = [array.ravel() for array in describer.describe(EVERY_LANE, **arguments)]
        plain = [describer._features(world_of(table), **arguments) for table in lanes.tables]
        np.testing.assert_equal(compiled, [np.concatenate(arrays, axis=None) for arrays in zip(*plain, strict=True)])
        asked += handed_back

    observer = Observer(rules, Encoding(rules), lanes.tables)
    observed = asked_in_python(observer, monkeypatch)
    observer.seats[:] = lanes.rows["seat"]
    observer.fill(len(EVERY_LANE))
    assert observer.masks.any(axis=1).all()
    assert asked == observed == []


def test_numba_is_given_nothing_from_outside_the_engine():
    with pytest.raises(TypeError, match="numba compiles only the engine"):
        native_function(world_of, Table, 1, lambda: None)
