"""Today's features and layers against those of 0.1.0, on which the bots that `train` has written depend."""

import importlib
import itertools

import numpy as np
import pytest
from in_process import job_for
from tables import choices

from chickensim.bot.view import view_of
from chickensim.bots import _generalist, champion
from chickensim.bots._features import describe
from chickensim.bots._network import quantized, rate_moves
from chickensim.bots.search import master
from chickensim.bots.search._belief_net import infer_beliefs
from chickensim.jobs.batch import play_deals
from chickensim.rules import load_rules
from chickensim.store.migrations.shipped_bots import released_files

TABLES = [
    ("texas", 4),
    ("double-six", 2),
    ({"highest": 18, "hand": 15}, 3),
    ({"hand": 12, "toes": 4, "blank": 1000, "double_blank": 0}, 2),
    ({"base": "trains", "draw": "until-playable", "drawn_in_open": "keep", "blank": 3}, 8),
]


@pytest.fixture
def released(tmp_path, monkeypatch):
    """Imports a module of the released bots."""
    package = f"bots_of_{tmp_path.name}"
    for name, content in released_files().items():
        (path := tmp_path / package / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.replace(b"chickensim.bots", package.encode()) if name.endswith(".py") else content)
    monkeypatch.syspath_prepend(tmp_path)
    return lambda name: importlib.import_module(f"{package}.{name}")


def views(rules, players, step):
    tables = itertools.islice(choices(load_rules(rules, players), 1, rounds=2), 0, None, step)
    return (view_of(table, table.seat) for table in tables)


@pytest.mark.parametrize(("rules", "players"), TABLES)
def test_features_and_ratings_are_as_released_to_the_last_bit(released, rules, players):
    for view in views(rules, players, 5):
        for today, then in zip(describe(view, True), released("_features").describe(view, True), strict=True):
            np.testing.assert_array_equal(today, then)
        np.testing.assert_array_equal(_generalist.ratings_of(view), released("_generalist").ratings_of(view))


def test_a_pooling_network_is_as_released_to_the_last_bit(released):
    for view in itertools.islice(views("double-six", 2, 2), 3):
        then = released("search._belief_net").infer_beliefs(released("search.master").BELIEF_NET, view)
        np.testing.assert_array_equal(infer_beliefs(master.BELIEF_NET, view), then)


@pytest.mark.parametrize(("rules", "players"), TABLES)
def test_the_champions_integers_err_by_less_than_what_it_takes_for_close(rules, players):
    network = champion.network_for(load_rules(rules, players).highest, players)
    quick, errors = quantized(network), []
    for view in views(rules, players, 1):
        errors.append(np.ptp(rate_moves(quick, view, describe(view)) - champion.ratings_of(view)))
    assert 0 < max(errors) < champion.CLOSE


def test_the_champion_makes_the_moves_of_its_floats(write_bot):
    source = """
        from chickensim.bots.champion import ratings_of

        def choose(view):
            return view.moves[int(ratings_of(view).argmax())]
    """
    exact, quick = (
        play_deals(job_for([bot], against="heaviest", players=2, trial=False), 0, 500).tally
        for bot in (write_bot("floats", source), "champion")
    )
    np.testing.assert_equal(vars(exact), vars(quick))
