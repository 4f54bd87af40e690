"""Today's features and layers against those of 0.1.0, on which the bots that `train` has written depend."""

import importlib
import itertools
from pathlib import Path

import numpy as np
import pytest
from tables import choices

from chickensim import quantize
from chickensim.bot.view import view_of
from chickensim.bots import champion
from chickensim.bots._features import describe
from chickensim.bots._network import best_move, load_network, network_of, ratings_by, read_policy
from chickensim.roster.shipped import shipped_folder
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
    generalist = released("_generalist")
    network = load_network(Path(generalist.__file__).with_name("generalist.npz"))
    for view in views(rules, players, 5):
        for today, then in zip(describe(view, True)[:3], released("_features").describe(view, True), strict=True):
            np.testing.assert_array_equal(today, then)
        np.testing.assert_array_equal(128 * ratings_by(network, view), generalist.ratings_of(view))
        assert best_move(network, view) == generalist.choose(view)


@pytest.mark.parametrize(("rules", "players"), [*TABLES[:3], ("texas", 2)])
def test_the_champions_integers_err_by_less_than_a_tenth_of_a_point(rules, players):
    weights = read_policy(shipped_folder() / ("duel.npz" if players == 2 else "crowd.npz"))
    exact, quick, errors = network_of(weights), network_of(weights, quantize), []
    for view in views(rules, players, 3):
        np.testing.assert_array_equal(ratings_by(quick, view), champion.ratings_of(view))
        errors.append(np.ptp(ratings_by(quick, view) - ratings_by(exact, view)))
    assert 0 < max(errors) < 0.1 / 20
